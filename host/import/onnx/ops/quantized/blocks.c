/* ONNX Runtime's MatMulNBits and GatherBlockQuantized, and DequantizeLinear by blocks. All are
 * lowered to ops on packed rows (base/blocks.h). */
#include "import/onnx/ops/quantized/blocks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/blocks.h"
#include "graph/passes/edit.h"
#include "import/derived.h"

/* Rows of weights as ONNX Runtime stores them. `fields` has each row's as bytes. So has `zeros`,
 * unless it is floats or NULL. Only the inputs' numbers of elements matter, and not their shapes.
 */
typedef struct {
    weft_value *fields, *scales, *zeros;
    weft_block_format format;
    int64_t rows, length;
} stored_rows;

static weft_block_format format_for(int64_t bits, int64_t size, const weft_value *scales,
                                    const weft_value *zeros) {
    bool are_halves =
        weft_value_type(scales) == WEFT_F16 && (!zeros || weft_value_type(zeros) != WEFT_F32);
    return (weft_block_format){(int)bits, (int)size,
                               are_halves ? WEFT_F16_PAIR
                               : zeros    ? WEFT_F32_PAIR
                                          : WEFT_F32_SCALE};
}

static int64_t bytes_of_fields(weft_block_format format, int64_t count) {
    return weft_divide_up(count * format.bits, 8);
}

/* The members of the packing recipe's `inputs`, and of its `numbers`. */
enum { FIELDS, SCALES, ZEROS, STORED_INPUTS };
enum { BITS, SIZE, HEADER, ROWS };

static double zero_point_of(const weft_value *zeros, const uint8_t *data, weft_block_format format,
                            int64_t blocks, int64_t row, int64_t block) {
    if (!zeros || !data)
        return weft_block_middle(format);
    if (weft_is_float(zeros))
        return weft_element_load(weft_value_type(zeros), data, row * blocks + block);
    int64_t bit = block * format.bits;
    return data[row * bytes_of_fields(format, blocks) + bit / 8] >> bit % 8 &
           ((1 << format.bits) - 1);
}

/* The bytes of a block's fields are those of its words, since the host is little-endian. */
static void pack_rows(const weft_recipe *recipe, void *const *data, uint32_t *words) {
    weft_value *const *inputs = recipe->inputs;
    weft_block_format format = {(int)recipe->numbers[BITS], (int)recipe->numbers[SIZE],
                                (weft_block_header)recipe->numbers[HEADER]};
    int64_t rows = (int64_t)recipe->numbers[ROWS], blocks = weft_value_count(inputs[SCALES]) / rows;
    int64_t row_bytes = weft_value_count(inputs[FIELDS]) / rows;
    int64_t block_bytes = bytes_of_fields(format, format.size);
    for (int64_t row = 0; row < rows; row++) {
        const uint8_t *fields = (const uint8_t *)data[FIELDS] + row * row_bytes;
        for (int64_t block = 0; block < blocks; block++, words += weft_block_words(format)) {
            weft_block_write_header(
                format,
                weft_element_load(weft_value_type(inputs[SCALES]), data[SCALES],
                                  row * blocks + block),
                zero_point_of(inputs[ZEROS], data[ZEROS], format, blocks, row, block), words);
            memcpy(words + weft_block_header_words(format), fields + block * block_bytes,
                   (size_t)weft_min(block_bytes, row_bytes - block * block_bytes));
        }
    }
}

static weft_status copy_input(weft_net *net, const weft_recipe *recipe, int index, void **data) {
    const weft_value *input = recipe->inputs[index];
    return weft_constant_copy(net, input, 0, weft_value_count(input), &data[index]);
}

static weft_status read_packed(weft_net *net, const weft_recipe *recipe, int64_t first,
                               int64_t count, void *words) {
    (void)first;
    void *data[STORED_INPUTS] = {0};
    weft_status status = copy_input(net, recipe, FIELDS, data);
    if (!status)
        status = copy_input(net, recipe, SCALES, data);
    if (!status && recipe->inputs[ZEROS])
        status = copy_input(net, recipe, ZEROS, data);
    if (!status)
        pack_rows(recipe, data, memset(words, 0, (size_t)count * sizeof(uint32_t)));
    for (int index = 0; index < STORED_INPUTS; index++)
        free(data[index]);
    return status;
}

/* A constant as a vector. A table and a layer that share their bytes in different shapes thus get
 * the same packed rows, which the device holds once. */
static weft_value *flattened(weft_builder *b, weft_value *x) {
    weft_value *vector = NULL;
    if (!x || !weft_prepare_for_recipe(b, x, "the weights"))
        return NULL;
    weft_description description = {weft_value_type(x), WEFT_SHAPE(weft_value_count(x))};
    b->status = weft_net_value(b->net, &description, &vector);
    if (!b->status)
        b->status = weft_constant_set_alias(b->net, vector, x);
    return vector;
}

/* The first `count` fields of each row of bytes, as one u8 each. */
static weft_value *spread_fields(weft_builder *b, weft_value *bytes, int bits, int64_t rows,
                                 int64_t count) {
    int64_t per_byte = 8 / bits, row_bytes = weft_value_count(bytes) / rows;
    weft_value *shifts;
    uint8_t *distances = weft_build_zeros(b, WEFT_U8, WEFT_SHAPE(per_byte), &shifts);
    for (int field = 0; distances && field < per_byte; field++)
        distances[field] = (uint8_t)(field * bits);
    weft_value *fields = weft_binary(
        b, "bitwise_right_shift", weft_as_shape(b, bytes, WEFT_SHAPE(rows, row_bytes, 1)), shifts);
    return weft_sliced(b, weft_as_shape(b, fields, WEFT_SHAPE(rows, row_bytes * per_byte)), 1, 0,
                       count, 1);
}

static weft_value *pack_blocks(weft_builder *b, weft_value *q, weft_value *scales,
                               weft_value *zeros, weft_block_format format) {
    return weft_build(b, "pack_blocks", (weft_value *[]){q, scales, zeros}, zeros ? 3 : 2,
                      WEFT_ARGUMENTS(WEFT_BLOCK_ARGUMENTS(format)), NULL);
}

static weft_value *unpack_blocks(weft_builder *b, weft_value *packed, weft_block_format format,
                                 int64_t length, weft_type type) {
    return weft_build(
        b, "unpack_blocks", &packed, 1,
        WEFT_ARGUMENTS(WEFT_BLOCK_ARGUMENTS(format), WEFT_NUMBERS("length", (double)length)),
        WEFT_RESULT(.type = type));
}

/* Weights that are not constant are packed on the device, in each run. */
static weft_value *pack_in_each_run(weft_builder *b, const stored_rows *stored) {
    int bits = stored->format.bits;
    weft_shape blocks =
        WEFT_SHAPE(stored->rows, weft_divide_up(stored->length, stored->format.size));
    weft_value *zeros = stored->zeros;
    if (zeros)
        zeros = weft_is_float(zeros) ? weft_as_shape(b, zeros, blocks)
                                     : spread_fields(b, zeros, bits, stored->rows, blocks.size[1]);
    return pack_blocks(b, spread_fields(b, stored->fields, bits, stored->rows, stored->length),
                       weft_as_shape(b, stored->scales, blocks), zeros, stored->format);
}

/* Checks the scales and the zero points. The caller has checked the number of `fields`. */
static weft_value *packed_rows(weft_builder *b, const stored_rows *stored) {
    weft_block_format format = stored->format;
    weft_value *zeros = stored->zeros;
    int64_t blocks = weft_divide_up(stored->length, format.size);
    if (weft_value_type(stored->fields) != WEFT_U8 || !weft_is_float(stored->scales) ||
        (zeros && !weft_is_float(zeros) && weft_value_type(zeros) != WEFT_U8))
        return WEFT_MALFORMED(b, "its weights must be uint8, its scales floats, and its zero "
                                 "points either");
    weft_require_count(b, "the scales", weft_value_count(stored->scales), stored->rows * blocks);
    if (zeros)
        weft_require_count(b, "the zero points", weft_value_count(zeros),
                           stored->rows *
                               (weft_is_float(zeros) ? blocks : bytes_of_fields(format, blocks)));
    if (b->status)
        return &b->placeholder;
    if (!stored->fields->is_constant || !stored->scales->is_constant ||
        (zeros && !zeros->is_constant))
        return pack_in_each_run(b, stored);
    weft_recipe recipe = {
        read_packed,
        {flattened(b, stored->fields), flattened(b, stored->scales), flattened(b, zeros)},
        .numbers = {format.bits, format.size, format.header, (double)stored->rows}};
    return weft_derived(b, WEFT_I32,
                        WEFT_SHAPE(stored->rows, weft_block_row_words(format, stored->length)),
                        &recipe);
}

/* A block must be whole bytes. */
static int64_t block_size_of(weft_builder *b, const weft_onnx_call *call, int64_t bits) {
    int64_t size = weft_onnx_integer(call, "block_size", 128);
    if (size > 0 && size <= WEFT_LARGEST_BLOCK && size * bits % 8 == 0)
        return size;
    WEFT_LACKING(b, "block_size=%" PRId64, size);
    return 8;
}

/* `accuracy_level` only allows a runtime to round x, which Weft does not. */
static weft_value *matmul_n_bits(weft_builder *b, const weft_onnx_call *call) {
    weft_value *fields = call->inputs[1], *scales = call->inputs[2], *zeros = call->inputs[3];
    weft_value *bias = call->inputs[5];
    if (call->inputs[4])
        return WEFT_LACKING(b, "the input g_idx, which reorders the weights among the blocks");
    if (weft_value_count(fields) == 0)
        return WEFT_LACKING(b, "empty weights");
    int64_t bits = weft_onnx_integer(call, "bits", 4), size = block_size_of(b, call, bits);
    stored_rows stored = {fields,
                          scales,
                          zeros,
                          format_for(bits, size, scales, zeros),
                          weft_onnx_integer(call, "N", 0),
                          weft_onnx_integer(call, "K", 0)};
    if (stored.rows < 1 || stored.length < 1)
        return WEFT_MALFORMED(b, "its N and K must be positive");
    weft_require_count(b, "the last axis of A", weft_shape_size_from_end(weft_shape_of(call->x), 1),
                       stored.length);
    int64_t row_bytes = bytes_of_fields(stored.format, weft_round_up(stored.length, size));
    if (!weft_require_count(b, "B", weft_value_count(fields),
                            weft_multiply(stored.rows, row_bytes)))
        return &b->placeholder;
    return weft_build(b, "block_linear", (weft_value *[]){call->x, packed_rows(b, &stored), bias},
                      bias ? 3 : 2, WEFT_ARGUMENTS(WEFT_BLOCK_ARGUMENTS(stored.format)), NULL);
}

/* Swaps an axis with the last. */
static weft_value *swapped(weft_builder *b, weft_value *x, int axis) {
    weft_list order = {x ? weft_rank(x) : 0};
    if (axis >= order.count - 1)
        return x;
    for (int index = 0; index < order.count; index++)
        order.values[index] = index;
    order.values[axis] = order.count - 1;
    order.values[order.count - 1] = axis;
    return WEFT_APPLY(b, "permute", x, {"axes", order});
}

/* Packs integers that are one to an element, in blocks along their last axis, and sets the format's
 * header. ONNX's default zero point is 0. One that all blocks share in the middle of the range
 * takes no room. */
static weft_value *packed_integers(weft_builder *b, weft_value *q, weft_value *scales,
                                   weft_value *zeros, weft_block_format *format) {
    weft_type type = weft_value_type(q);
    int32_t shared;
    if (weft_onnx_shared_zero(b, zeros, type, &shared) &&
        shared == (type == WEFT_I8 ? 0 : weft_block_middle(*format)))
        zeros = NULL;
    else if (!zeros)
        zeros = weft_expanded(b, weft_scalar(b, type, 0), weft_sizes(scales));
    *format = format_for(format->bits, format->size, scales, zeros);
    weft_value *packed = pack_blocks(b, q, scales, zeros, *format);
    if (!b->status && packed->is_constant && !packed->open_elements)
        b->status = weft_net_freeze(b->net, packed->producer);
    return packed;
}

/* The packed rows of GatherBlockQuantized's uint8 data, in which several fields may share a byte.
 */
static weft_value *packed_bytes(weft_builder *b, const weft_onnx_call *call,
                                weft_block_format *format, int64_t length) {
    weft_value *scales = call->inputs[2], *zeros = call->inputs[3];
    weft_shape shape = weft_sizes(call->x);
    *format = format_for(format->bits, format->size, scales, zeros);
    stored_rows stored = {
        call->x, scales, zeros, *format, weft_shape_product(&shape, 0, shape.rank - 1), length};
    shape.size[shape.rank - 1] = weft_block_row_words(*format, length);
    return weft_as_shape(b, packed_rows(b, &stored), shape);
}

/* Whole packed rows are gathered, and then unpacked. An index outside the axis gives a row of
 * zeros, whose scales are 0. */
static weft_value *gather_block_quantized(weft_builder *b, const weft_onnx_call *call) {
    weft_value *x = call->x, *scales = call->inputs[2], *zeros = call->inputs[3];
    int rank = weft_rank(x), stored_bits = weft_onnx_input_bits(call, 0);
    int axis = weft_build_axis(b, rank, weft_onnx_integer(call, "gather_axis", 0));
    int blocked = weft_build_axis(b, rank, weft_onnx_integer(call, "quantize_axis", 1));
    int64_t bits = stored_bits < 8 ? stored_bits : weft_onnx_integer(call, "bits", 4);
    weft_block_format format = {(int)bits, (int)block_size_of(b, call, bits)};
    if (b->status || weft_value_count(x) == 0)
        return WEFT_LACKING(b, "an empty table");
    int64_t length = weft_sizes(x).size[blocked] * stored_bits / bits;
    if (blocked == rank - 1 && axis != blocked) {
        weft_value *packed = stored_bits < 8 ? packed_integers(b, x, scales, zeros, &format)
                                             : packed_bytes(b, call, &format, length);
        return unpack_blocks(b, weft_gather_or_zero(b, packed, call->inputs[1], axis), format,
                             length, weft_value_type(scales));
    }
    if (stored_bits != bits)
        return WEFT_LACKING(b, "uint8 data whose blocks are not along its last axis");
    if (!zeros && stored_bits == 8)
        zeros = weft_scalar(b, WEFT_U8, weft_block_middle(format));
    weft_value *table =
        weft_onnx_dequantize(b, x, (weft_onnx_scaling){scales, zeros, blocked, format.size});
    return weft_as_type(b, weft_gather_or_zero(b, table, call->inputs[1], axis),
                        weft_value_type(scales));
}

/* Scales by channel are blocks as long as the other axis. Bytes with such scales are left to the
 * quantized products. */
weft_value *weft_onnx_dequantize_by_blocks(weft_builder *b, weft_value *x,
                                           weft_onnx_scaling scaling, int bits, weft_type type) {
    weft_value *scales = scaling.scale, *zeros = scaling.zero;
    bool is_by_channel = scaling.block <= 0;
    if (!x->is_constant || !scales->is_constant || (zeros && !zeros->is_constant) ||
        (weft_value_type(x) != WEFT_I8 && weft_value_type(x) != WEFT_U8) || weft_rank(x) != 2 ||
        weft_value_count(x) == 0 || weft_rank(scales) != (is_by_channel ? 1 : 2) ||
        weft_value_count(scales) == 1 || !weft_is_float(scales) || (is_by_channel && bits == 8) ||
        (zeros && !weft_shape_equal(weft_shape_of(zeros), weft_shape_of(scales))))
        return NULL;
    int axis = weft_build_axis(b, 2, scaling.axis) ^ is_by_channel;
    int64_t length = weft_sizes(x).size[axis];
    /* A block that covers a whole row may be any longer size, and the fast kernels want words. */
    int64_t size =
        is_by_channel || scaling.block >= length ? weft_round_up(length, 32) : scaling.block;
    if (size > WEFT_LARGEST_BLOCK)
        return NULL;
    weft_shape column = WEFT_SHAPE(weft_value_count(scales), 1);
    scales = is_by_channel ? weft_as_shape(b, scales, column) : swapped(b, scales, axis);
    zeros = is_by_channel && zeros ? weft_as_shape(b, zeros, column) : swapped(b, zeros, axis);
    weft_block_format format = {bits, (int)size};
    weft_value *packed = packed_integers(b, swapped(b, x, axis), scales, zeros, &format);
    return swapped(b, unpack_blocks(b, packed, format, length, type), axis);
}

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_blocks[] = {
    {"com.microsoft.MatMulNBits", 1, 3, 6, matmul_n_bits, WEFT_ONNX_FLOATS,
     "K:int! N:int! bits:2|4|8 block_size:int! accuracy_level:int weight_prepacked:0"},
    {"com.microsoft.GatherBlockQuantized", 1, 3, 4, gather_block_quantized,
     .attributes = "bits:2|4|8 block_size:int gather_axis:int quantize_axis:int"},
    {NULL},
};
