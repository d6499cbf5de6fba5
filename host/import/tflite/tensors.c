/* Reads a tensor of a TensorFlow Lite file: its type, shape, quantization and data. */
#include <inttypes.h>
#include <string.h>

#include "base/integers.h"
#include "base/type.h"
#include "import/tflite/parsed_model.h"

/* The fields of the schema's tables Tensor, QuantizationParameters and Buffer, and the code of
 * int4. */
enum {
    SHAPE,
    TYPE,
    BUFFER,
    NAME,
    QUANTIZATION,
    IS_VARIABLE,
    SPARSITY,
    SIGNATURE,
    EXTERNAL_BUFFER = 10
};
enum { SCALES = 2, ZERO_POINTS, DETAILS_KIND, CHANNEL_AXIS = 6 };
enum { BUFFER_DATA, BUFFER_OFFSET, BUFFER_BYTES };
enum { INT4 = 17 };

/* The element types, by their codes. One without a weft_type is unsupported. Constants of int4 are
 * widened to int8 as they are read. */
static const struct {
    const char *name;
    weft_type type;
} types[] = {
    {"float32", WEFT_F32},
    {"float16", WEFT_F16},
    {"int32", WEFT_I32},
    {"uint8", WEFT_U8},
    {"int64", WEFT_I64},
    {"string"},
    {"bool", WEFT_BOOL},
    {"int16"},
    {"complex64"},
    {"int8", WEFT_I8},
    {"float64"},
    {"complex128"},
    {"uint64"},
    {"resource"},
    {"variant"},
    {"uint32"},
    {"uint16"},
    {"int4", WEFT_I8},
    {"bfloat16"},
};

static weft_status read_type(int64_t code, bool is_constant, weft_type *type) {
    if (code >= WEFT_LENGTH(types))
        return WEFT_FAIL(WEFT_UNSUPPORTED, "the type number %" PRId64, code);
    if (!types[code].type || (code == INT4 && !is_constant))
        return WEFT_FAIL(WEFT_UNSUPPORTED, "the type %s", types[code].name);
    *type = types[code].type;
    return WEFT_OK;
}

/* Reads the shape. A size that is negative in the field shape_signature is open, which means that
 * each run may choose it, and becomes -1. */
static weft_status read_shape(weft_flatbuffer_table source, bool is_constant, weft_shape *shape) {
    weft_flatbuffer_vector sizes = weft_flatbuffer_numbers(source, SHAPE, 4);
    weft_flatbuffer_vector signature = weft_flatbuffer_numbers(source, SIGNATURE, 4);
    if (sizes.count > WEFT_MAX_RANK)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "more than %d axes", WEFT_MAX_RANK);
    shape->rank = sizes.count;
    for (int axis = 0; axis < shape->rank; axis++) {
        bool is_open = !is_constant && signature.count == sizes.count &&
                       weft_flatbuffer_integer_at(signature, axis) < 0;
        shape->size[axis] = is_open ? -1 : weft_max(weft_flatbuffer_integer_at(sizes, axis), -1);
    }
    if (is_constant && weft_shape_check(shape) != WEFT_OK)
        return WEFT_INVALID_ARGUMENT;
    return WEFT_OK;
}

/* Checks and stores a scale for each channel. */
static weft_status read_channels(weft_flatbuffer_table source, weft_flatbuffer_vector scales,
                                 weft_flatbuffer_vector zero_points, weft_tflite_tensor *tensor) {
    int64_t axis = tensor->shape.rank == 1 ? 0 : weft_flatbuffer_integer(source, CHANNEL_AXIS, 4);
    if (axis < 0 || axis >= tensor->shape.rank || tensor->shape.size[axis] != scales.count ||
        (zero_points.count > 1 && zero_points.count != scales.count))
        return WEFT_REFUSE("its %d scales and %d zero points don't fit its axis %" PRId64,
                           scales.count, zero_points.count, axis);
    tensor->quantization.scale = 1;
    tensor->scales = scales;
    tensor->zero_points = zero_points;
    tensor->channel_axis = (int)axis;
    return WEFT_OK;
}

/* Only 8-bit tensors keep their scales. An int32 bias has scales too, but they only repeat the
 * product of the input's and the weights'. */
static weft_status read_quantization(weft_flatbuffer_table source, weft_tflite_tensor *tensor) {
    if (weft_flatbuffer_integer(source, DETAILS_KIND, 1) != 0)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "a quantization by blocks or of its own kind");
    weft_flatbuffer_vector scales = weft_flatbuffer_numbers(source, SCALES, 4);
    weft_flatbuffer_vector zero_points = weft_flatbuffer_numbers(source, ZERO_POINTS, 8);
    if (scales.count == 0 || (tensor->type != WEFT_I8 && tensor->type != WEFT_U8))
        return WEFT_OK;
    tensor->quantization.scale = weft_flatbuffer_real_at(scales, 0);
    if (scales.count > 1)
        WEFT_TRY(read_channels(source, scales, zero_points, tensor));
    if (zero_points.count > 0 && weft_is_quantized(tensor->quantization))
        tensor->quantization.zero_point =
            (int32_t)weft_clamp(weft_flatbuffer_integer_at(zero_points, 0), INT32_MIN, INT32_MAX);
    return weft_type_check(tensor->type, tensor->quantization);
}

typedef struct {
    const uint8_t *data;
    int64_t bytes;
} span;

/* The bytes of a buffer; buffer 0 is always empty. An offset above 1 points past the FlatBuffer's
 * end, where files over 2 GiB keep their weights. */
static span find_data(weft_tflite_reader *reader, int64_t number) {
    if (number == 0)
        return (span){0};
    weft_flatbuffer_table buffer = weft_flatbuffer_table_at(&reader->file, reader->buffers, number);
    weft_flatbuffer_vector within = weft_flatbuffer_numbers(buffer, BUFFER_DATA, 1);
    uint64_t offset = weft_flatbuffer_integer(buffer, BUFFER_OFFSET, 8);
    if (offset <= 1)
        return (span){within.data, within.count};
    int64_t bytes = weft_flatbuffer_integer(buffer, BUFFER_BYTES, 8);
    const uint8_t *past = weft_flatbuffer_span(&reader->file, offset, bytes);
    return (span){past, past ? bytes : 0};
}

/* Unpacks signed 4-bit numbers, the low half of each byte first. */
static weft_status unpack_nibbles(weft_tflite_reader *reader, span *stored) {
    uint8_t *bytes;
    stored->bytes *= 2;
    WEFT_TRY(weft_tflite_spend(reader, stored->bytes));
    WEFT_TRY_ALLOCATE(reader->heap, bytes, stored->bytes);
    for (int64_t at = 0; at < stored->bytes; at++) {
        int nibble = stored->data[at / 2] >> 4 * (at % 2) & 15;
        bytes[at] = (uint8_t)(nibble < 8 ? nibble : nibble - 16);
    }
    stored->data = bytes;
    return WEFT_OK;
}

/* Points the tensor at its stored bytes, or at a copy if they are not aligned for its type. */
static weft_status take_dense(weft_tflite_reader *reader, span stored, weft_tflite_tensor *tensor) {
    int width = weft_type_of(tensor->type)->bytes;
    int64_t bytes = weft_shape_count(&tensor->shape) * width;
    if (stored.bytes < bytes)
        return WEFT_REFUSE("it has %" PRId64 " bytes, and its shape, %s, takes %" PRId64,
                           stored.bytes, weft_shape_text(&tensor->shape).text, bytes);
    tensor->data = stored.data;
    if ((uintptr_t)stored.data % width == 0)
        return WEFT_OK;
    uint8_t *aligned;
    WEFT_TRY(weft_tflite_spend(reader, bytes));
    WEFT_TRY_ALLOCATE(reader->heap, aligned, bytes);
    tensor->data = memcpy(aligned, stored.data, bytes);
    return WEFT_OK;
}

static bool is_empty(const weft_shape *shape) {
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->size[axis] < 0)
            return false;
    return weft_shape_check(shape) == WEFT_OK && weft_shape_count(shape) == 0;
}

weft_status weft_tflite_read_tensor(weft_tflite_reader *reader, weft_flatbuffer_table source,
                                    weft_tflite_tensor *tensor) {
    *tensor = (weft_tflite_tensor){weft_flatbuffer_text(source, NAME), .shape.rank = -1};
    span stored = find_data(reader, weft_flatbuffer_integer(source, BUFFER, 4));
    bool is_sparse = weft_flatbuffer_has(source, SPARSITY),
         is_constant = is_sparse || stored.bytes > 0;
    int64_t type = weft_flatbuffer_integer(source, TYPE, 1);
    WEFT_TRY(read_shape(source, is_constant, &tensor->shape));
    WEFT_TRY(read_type(type, is_constant, &tensor->type));
    WEFT_TRY(read_quantization(weft_flatbuffer_child(source, QUANTIZATION), tensor));
    if (weft_flatbuffer_integer(source, IS_VARIABLE, 1))
        return WEFT_FAIL(WEFT_UNSUPPORTED, "a tensor that keeps its state between runs");
    if (weft_flatbuffer_integer(source, EXTERNAL_BUFFER, 4))
        return WEFT_FAIL(WEFT_UNSUPPORTED, "weights in another file");
    if (type == INT4)
        WEFT_TRY(unpack_nibbles(reader, &stored));
    if (is_sparse)
        return weft_tflite_densify(reader, weft_flatbuffer_child(source, SPARSITY), stored.data,
                                   stored.bytes / weft_type_of(tensor->type)->bytes, tensor);
    if (is_empty(&tensor->shape))
        tensor->data = reader->file.data; /* any pointer will do to make it a constant */
    return is_constant ? take_dense(reader, stored, tensor) : WEFT_OK;
}
