#include "report/json.h"

#include "base/file.h"

#include <math.h>

json_t *json_measured(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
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
