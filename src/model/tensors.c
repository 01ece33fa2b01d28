#include "model/tensors.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensors are used where they lie");

enum { LENGTH_SIZE = 8, ELEMENT_SIZE = 4, ALIGNMENT = 64, MAX_HEADER_SIZE = 1 << 20 };

static size_t element_count(const struct tensor *tensor)
{
    return tensor->rows * (tensor->columns ? tensor->columns : 1);
}

int tensors_open(struct tensors *tensors, struct bytes file, struct error *error)
{
    uint64_t length;
    uint32_t checksum;
    if (file.size <= LENGTH_SIZE)
        return error_set(error, "it is empty or truncated");
    memcpy(&length, file.data, LENGTH_SIZE);
    if (length > MAX_HEADER_SIZE || file.data[LENGTH_SIZE] != '{')
        return error_set(error, "it is not a model file; one from Python needs pcap_mpi_export.py");
    if (LENGTH_SIZE + length + sizeof checksum > file.size)
        return error_set(error, "it is truncated: it ends within its header");

    json_error_t fault;
    tensors->header = json_loadb(file.data + LENGTH_SIZE, length, JSON_REJECT_DUPLICATES, &fault);
    if (!tensors->header)
        return error_set(error, "its header is corrupt: %s", fault.text);
    tensors->data = file.data + LENGTH_SIZE + length;
    tensors->size = file.size - LENGTH_SIZE - length;

    json_int_t start, end;
    if (json_unpack(tensors->header, "{s:{s:[II]}}", "checksum", "data_offsets", &start, &end) < 0)
        return error_set(error, "it has no checksum: it is corrupt, or not a model of pcap-mpi");
    if (end > (json_int_t)tensors->size)
        return error_set(error, "it is truncated: %lld bytes are missing",
                         end - (json_int_t)tensors->size);
    memcpy(&checksum, file.data + file.size - sizeof checksum, sizeof checksum);
    if (checksum != bytes_crc(0, file.data, file.size - sizeof checksum))
        return error_set(error, "it is corrupt: its checksum does not match");
    if (length % ELEMENT_SIZE)
        return error_set(error, "its header is not padded to a multiple of four bytes");
    return 0;
}

void tensors_close(struct tensors *tensors)
{
    json_decref(tensors->header);
}

const char *tensors_text(const struct tensors *tensors, const char *key)
{
    return json_string_value(
        json_object_get(json_object_get(tensors->header, "__metadata__"), key));
}

int tensors_get(const struct tensors *tensors, struct tensor *tensor, struct error *error)
{
    const char *type;
    json_t *shape;
    json_int_t start, end, rows = 0, columns = 0;
    if (json_unpack(tensors->header, "{s:{s:s,s:o,s:[II!]}}", tensor->name, "dtype", &type, "shape",
                    &shape, "data_offsets", &start, &end) < 0)
        return error_set(error, "it lacks the tensor '%s'", tensor->name);
    bool is_matrix = json_array_size(shape) == 2;
    bool valid = strcmp(type, tensor->type) == 0 &&
                 json_unpack(shape, is_matrix ? "[II]" : "[I!]", &rows, &columns) == 0 &&
                 rows > 0 && rows <= INT32_MAX && columns >= is_matrix && columns <= INT32_MAX;
    tensor->rows = rows;
    tensor->columns = columns;
    if (!valid || start < 0 || start % ELEMENT_SIZE || end < start ||
        end > (json_int_t)tensors->size ||
        (size_t)(end - start) != element_count(tensor) * ELEMENT_SIZE)
        return error_set(error, "the tensor '%s' has a wrong type, shape or place", tensor->name);
    tensor->data = tensors->data + start;
    return 0;
}

const float *tensors_floats(const struct tensors *tensors, const char *name, size_t rows,
                            size_t columns, struct error *error)
{
    struct tensor tensor = {.type = "F32"};
    snprintf(tensor.name, sizeof tensor.name, "%s", name);
    if (tensors_get(tensors, &tensor, error) < 0)
        return nullptr;
    if (tensor.rows != rows || tensor.columns != columns) {
        error_set(error, "the tensor '%s' does not fit the others", name);
        return nullptr;
    }
    const float *values = tensor.data;
    for (size_t i = 0; i < element_count(&tensor); i++) {
        if (!isfinite(values[i])) {
            error_set(error, "the tensor '%s' holds a number that is not finite", name);
            return nullptr;
        }
    }
    return values;
}

/* Adds a tensor's entry to the header, and its bytes to `size`. */
static int describe(json_t *header, const struct tensor *tensor, size_t *size)
{
    json_int_t start = (json_int_t)*size;
    *size += element_count(tensor) * ELEMENT_SIZE;
    json_t *shape = json_pack(tensor->columns ? "[II]" : "[I]", (json_int_t)tensor->rows,
                              (json_int_t)tensor->columns);
    return json_object_set_new(header, tensor->name,
                               json_pack("{s:s,s:o,s:[II]}", "dtype", tensor->type, "shape", shape,
                                         "data_offsets", start, (json_int_t)*size));
}

int tensors_pack(json_t *metadata, const struct tensor *list, int count, struct bytes *file,
                 struct error *error)
{
    json_t *header = json_pack("{s:O}", "__metadata__", metadata);
    size_t size = 0;
    int failed = 0;
    for (int i = 0; i < count; i++)
        failed |= describe(header, &list[i], &size);
    failed |= describe(header, &(struct tensor){"checksum", "U32", 1, 0, nullptr}, &size);

    size_t text_size = json_dumpb(header, nullptr, 0, JSON_COMPACT);
    size_t start = (LENGTH_SIZE + text_size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    *file = (struct bytes){failed ? nullptr : bytes_allocate(start + size), start + size};
    if (file->data) {
        uint64_t length = start - LENGTH_SIZE;
        memset(mempcpy(file->data, &length, LENGTH_SIZE), ' ', length);
        json_dumpb(header, file->data + LENGTH_SIZE, length, JSON_COMPACT);
        char *at = file->data + start;
        for (int i = 0; i < count; i++)
            at = mempcpy(at, list[i].data, element_count(&list[i]) * ELEMENT_SIZE);
        uint32_t checksum = bytes_crc(0, file->data, at - file->data);
        memcpy(at, &checksum, sizeof checksum);
    }
    json_decref(header);
    return file->data ? 0 : error_set(error, "there is no memory for the model");
}
