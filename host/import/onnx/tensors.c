/* ONNX's element types, and the ways that a file stores a tensor: as raw bytes, as a list of
 * numbers, or in an external file. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "base/shape.h"
#include "base/type.h"
#include "import/files.h"
#include "import/onnx/parsed_model.h"

/* The element types, by their numbers in the standard's DataType. One without a weft_type is
 * unsupported. */
static const struct {
    const char *name;
    weft_type type;
} elements[] = {
    {"undefined"},
    {"float", WEFT_F32},
    {"uint8", WEFT_U8},
    {"int8", WEFT_I8},
    {"uint16"},
    {"int16"},
    {"int32", WEFT_I32},
    {"int64", WEFT_I64},
    {"string"},
    {"bool", WEFT_BOOL},
    {"float16", WEFT_F16},
    {"double"},
    {"uint32"},
    {"uint64"},
    {"complex64"},
    {"complex128"},
    {"bfloat16"},
    {"float8e4m3fn"},
    {"float8e4m3fnuz"},
    {"float8e5m2"},
    {"float8e5m2fnuz"},
    {"uint4"},
    {"int4"},
    {"float4e2m1"},
    {"float8e8m0"},
    {"uint2"},
    {"int2"},
    {"float6e2m3"},
    {"float6e3m2"},
};

weft_status weft_onnx_type(int64_t element, weft_type *type) {
    if (element < 0 || element >= WEFT_LENGTH(elements))
        return WEFT_FAIL(WEFT_UNSUPPORTED, "the type numbered %" PRId64, element);
    *type = elements[element].type;
    return *type ? WEFT_OK : WEFT_FAIL(WEFT_UNSUPPORTED, "the type %s", elements[element].name);
}

static const char *external_entry(const WeftOnnx__Tensor *stored, const char *key) {
    for (size_t index = 0; index < stored->n_external; index++)
        if (strcmp(stored->external[index]->key, key) == 0)
            return stored->external[index]->value;
    return NULL;
}

/* Parses an entry of the external data as a number. If the entry is absent, `count` keeps its
 * value. */
static weft_status read_count(const WeftOnnx__Tensor *stored, const char *key, uint64_t *count) {
    const char *text = external_entry(stored, key);
    if (!text)
        return WEFT_OK;
    char *end;
    errno = 0;
    *count = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || errno)
        return WEFT_REFUSE("its %s, '%s', is not a number of bytes", key, text);
    return WEFT_OK;
}

static weft_status check_amount(uint64_t found, uint64_t wanted, const char *unit) {
    if (found == wanted)
        return WEFT_OK;
    return WEFT_REFUSE("it has %" PRIu64 " %s, and its shape needs %" PRIu64, found, unit, wanted);
}

static weft_status read_external(weft_onnx_reader *reader, const WeftOnnx__Tensor *stored,
                                 size_t bytes, const void **data) {
    const char *location = external_entry(stored, "location");
    uint64_t offset = 0, length = bytes;
    if (!location)
        return WEFT_REFUSE("it is said to be in another file, which is not named");
    if (!reader->path)
        return WEFT_REFUSE("it is in the file %s; load such a model by its path", location);
    WEFT_TRY(read_count(stored, "offset", &offset));
    WEFT_TRY(read_count(stored, "length", &length));
    /* A length of 0 counts as not given. */
    WEFT_TRY(check_amount(length ? length : bytes, bytes, "bytes"));
    weft_data_file *file;
    WEFT_TRY_ALLOCATE(reader->heap, file, 1);
    *file = (weft_data_file){*reader->data_files, location};
    *reader->data_files = file;
    /* External data does not count against the limit on what inlined functions may take. */
    reader->most_bytes += bytes;
    weft_status status =
        weft_file_read_beside(reader->path, location, offset, bytes, reader->heap, data);
    return status ? WEFT_FAIL(status, "its file %s: %s", location, weft_last_error()) : WEFT_OK;
}

/* Elements of up to 32 bits, other than floats, are listed as one int32 each. For a half, the int32
 * holds its bits. */
static weft_status read_narrow(weft_heap *heap, const WeftOnnx__Tensor *stored,
                               weft_onnx_constant *constant) {
    void *data = weft_heap_allocate(heap, stored->n_narrow_integers,
                                    (size_t)weft_type_of(constant->type)->bytes);
    for (int64_t index = 0; data && index < (int64_t)stored->n_narrow_integers; index++) {
        if (constant->type == WEFT_F16)
            ((uint16_t *)data)[index] = (uint16_t)stored->narrow_integers[index];
        else if (constant->type == WEFT_I32)
            ((int32_t *)data)[index] = stored->narrow_integers[index];
        else
            ((uint8_t *)data)[index] = (uint8_t)stored->narrow_integers[index];
    }
    constant->data = data;
    return data ? WEFT_OK : WEFT_OUT_OF_MEMORY;
}

static weft_status read_elements(weft_onnx_reader *reader, const WeftOnnx__Tensor *stored,
                                 weft_onnx_constant *constant) {
    size_t count = (size_t)weft_shape_count(&constant->shape);
    size_t bytes = count * (size_t)weft_type_of(constant->type)->bytes;
    if (stored->is_external)
        return read_external(reader, stored, bytes, &constant->data);
    if (stored->raw.len > 0) {
        constant->data = stored->raw.data;
        return check_amount(stored->raw.len, bytes, "bytes");
    }
    if (constant->type == WEFT_F32) {
        constant->data = stored->floats;
        return check_amount(stored->n_floats, count, "elements");
    }
    if (constant->type == WEFT_I64) {
        constant->data = stored->wide_integers;
        return check_amount(stored->n_wide_integers, count, "elements");
    }
    WEFT_TRY(check_amount(stored->n_narrow_integers, count, "elements"));
    return read_narrow(reader->heap, stored, constant);
}

weft_status weft_onnx_decode(weft_onnx_reader *reader, const WeftOnnx__Tensor *stored,
                             weft_onnx_constant *constant) {
    weft_onnx_constant decoded = {0};
    WEFT_TRY(weft_onnx_type(stored->type, &decoded.type));
    if (stored->has_segment)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "a tensor in segments");
    if (stored->n_sizes > WEFT_MAX_RANK)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "more than %d axes", WEFT_MAX_RANK);
    for (size_t axis = 0; axis < stored->n_sizes; axis++)
        weft_shape_append(&decoded.shape, stored->sizes[axis]);
    WEFT_TRY(weft_shape_check(&decoded.shape));
    WEFT_TRY(read_elements(reader, stored, &decoded));
    *constant = decoded;
    return WEFT_OK;
}

/* Two of the numbers in DataType. */
enum { INT64 = 7, DOUBLE = 11 };

bool weft_onnx_has_doubles(const WeftOnnx__Tensor *stored) {
    return stored->type == DOUBLE;
}

/* A double is as wide as an int64, so the tensor is decoded as int64 and its bits are then
 * reread. */
weft_status weft_onnx_decode_doubles(weft_onnx_reader *reader, const WeftOnnx__Tensor *stored,
                                     weft_onnx_constant *constant) {
    WeftOnnx__Tensor as_bits = *stored;
    as_bits.type = INT64;
    as_bits.wide_integers = (int64_t *)(void *)stored->doubles;
    as_bits.n_wide_integers = stored->n_doubles;
    WEFT_TRY(weft_onnx_decode(reader, &as_bits, constant));
    float *floats;
    WEFT_TRY_ALLOCATE(reader->heap, floats, weft_shape_count(&constant->shape));
    for (int64_t index = 0; index < weft_shape_count(&constant->shape); index++) {
        double number;
        memcpy(&number, (const int64_t *)constant->data + index, sizeof number);
        floats[index] = (float)number;
    }
    *constant = (weft_onnx_constant){WEFT_F32, constant->shape, floats};
    return WEFT_OK;
}
