/* The references of pack_blocks and unpack_blocks. */
#include "reference/blocks/packing.h"

#include "base/type.h"
#include "reference/evaluation.h"

enum { INTEGERS, SCALES, ZERO_POINTS };

static int64_t row_length(const weft_description *tensor) {
    return weft_shape_size_from_end(&tensor->shape, 1);
}

/* A field is unsigned, so a signed integer is raised by the middle of the range. */
static uint32_t field_of(weft_block_format format, bool is_signed, uint8_t stored) {
    return (stored + (is_signed ? (uint32_t)weft_block_middle(format) : 0)) % (1U << format.bits);
}

static void put_header(const weft_evaluation *evaluation, weft_block_format format, int64_t block,
                       uint32_t *words) {
    const weft_description *inputs = evaluation->call->inputs;
    double zero_point = weft_block_middle(format);
    if (evaluation->call->input_count > ZERO_POINTS) {
        weft_type type = inputs[ZERO_POINTS].type;
        const uint8_t *stored = evaluation->inputs[ZERO_POINTS];
        zero_point = weft_type_of(type)->is_float
                         ? weft_element_load(type, stored, block)
                         : field_of(format, type == WEFT_I8, stored[block]);
    }
    double scale = weft_element_load(inputs[SCALES].type, evaluation->inputs[SCALES], block);
    weft_block_write_header(format, scale, zero_point, words);
}

/* The output starts as zeros. */
static void pack_blocks(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    weft_block_format format = weft_block_format_of(&call->arguments);
    bool is_signed = call->inputs[INTEGERS].type == WEFT_I8;
    int64_t length = row_length(&call->inputs[INTEGERS]), left = length;
    const uint8_t *q = evaluation->inputs[INTEGERS];
    uint32_t *words = evaluation->expected.values;
    for (int64_t block = 0, blocks = weft_shape_count(&call->inputs[SCALES].shape); block < blocks;
         block++, words += weft_block_words(format)) {
        put_header(evaluation, format, block, words);
        uint32_t *fields = words + weft_block_header_words(format);
        int64_t count = weft_min(left, format.size);
        for (int64_t bit = 0; bit < count * format.bits; bit += format.bits)
            fields[bit / 32] |= field_of(format, is_signed, *q++) << bit % 32;
        left = left > count ? left - count : length;
    }
}

static double number_in(weft_type type, uint32_t bits) {
    uint16_t half = (uint16_t)bits;
    return weft_element_load(type, type == WEFT_F16 ? (const void *)&half : &bits, 0);
}

double weft_unpack_row(weft_block_format format, const uint32_t *words, int64_t count,
                       double *weights) {
    weft_type type = format.header == WEFT_F16_PAIR ? WEFT_F16 : WEFT_F32;
    double most_steps = 0;
    for (; count > 0; count -= format.size, words += weft_block_words(format)) {
        double scale = number_in(type, words[0]);
        double zero_point = format.header == WEFT_F32_SCALE
                                ? weft_block_middle(format)
                                : number_in(type, type == WEFT_F16 ? words[0] >> 16 : words[1]);
        const uint32_t *fields = words + weft_block_header_words(format);
        for (int64_t bit = 0; bit < weft_min(count, format.size) * format.bits; bit += format.bits)
            *weights++ =
                ((fields[bit / 32] >> bit % 32) % (1U << format.bits) - zero_point) * scale;
        most_steps = isfinite(scale + zero_point)
                         ? fmax(most_steps, fabs(zero_point) + (1 << format.bits))
                         : INFINITY;
    }
    return most_steps;
}

static size_t row_bytes(const weft_call *call) {
    return (size_t)row_length(&call->output) * sizeof(double);
}

/* The subtraction and the multiplication each round by half an ulp. */
static void unpack_blocks(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    int64_t length = row_length(&call->output);
    const uint32_t *words = evaluation->inputs[0];
    double *weights = evaluation->scratch;
    for (int64_t at = 0, count = weft_shape_count(&call->output.shape); at < count;
         words += row_length(&call->inputs[0])) {
        weft_unpack_row(weft_block_format_of(&call->arguments), words, length, weights);
        for (int64_t k = 0; k < length; k++)
            weft_put_real(evaluation, at++, weft_within_ulps(weights[k], 2));
    }
}

const weft_reference weft_packing_references[] = {
    {"pack_blocks", pack_blocks},
    {"unpack_blocks", unpack_blocks, .scratch_bytes = row_bytes},
    {NULL}};
