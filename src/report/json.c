#include "report/json.h"

#include "base/file.h"

#include <math.h>
#include <stdlib.h>

json_t *json_measured(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_rounded(double value)
{
    return isfinite(value) ? json_integer(llround(value)) : json_null();
}

double json_measurement(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

json_t *json_text(const char *text)
{
    if (!text || !*text)
        return json_null();
    json_t *string = json_string(text);
    if (string)
        return string;
    struct path plain = path_format("%s", text);
    for (char *byte = plain.text; *byte; byte++)
        if (*byte & 0x80)
            *byte = '?';
    return json_string(plain.text);
}

const char *json_text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

json_t *json_element(const json_t *object, const char *key, size_t i)
{
    return json_array_get(json_object_get(object, key), i);
}

json_t *json_entry(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new_nocheck(object, key, json_object());
    return json_object_get(object, key);
}

double json_add(json_t *object, const char *key, double amount)
{
    const double sum = json_number_value(json_object_get(object, key)) + amount;
    if (!isnan(amount))
        json_object_set_new(object, key, json_measured(sum));
    return sum;
}

json_t *json_values(json_t *object)
{
    json_t *values = json_array(), *value;
    const char *key;
    json_object_foreach (object, key, value)
        json_array_append(values, value);
    return values;
}

struct sorted {
    double number;
    json_t *value;
};

static int by_number(const void *a, const void *b)
{
    const struct sorted *first = a, *second = b;
    return (first->number > second->number) - (first->number < second->number);
}

void json_sort(json_t *array, const char *key, enum direction direction)
{
    const size_t count = json_array_size(array);
    struct sorted *order = count ? calloc(count, sizeof *order) : nullptr;
    if (!order)
        return;
    for (size_t i = 0; i < count; i++) {
        json_t *value = json_incref(json_array_get(array, i));
        order[i] = (struct sorted){fmin(direction * json_measurement(value, key), INFINITY), value};
    }
    qsort(order, count, sizeof *order, by_number);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(array, i, order[i].value);
    free(order);
}
