/* The format of weights that are quantized by blocks, and the arguments of the ops that read them.
 *
 * A row of weights is cut into blocks of `size`, and the last may be partly filled. A weight is
 * (field - zero point) * scale, where the field is an unsigned integer of `bits` bits, and the zero
 * point and the scale are its block's. Packed, a row is a list of i32 words. Each block has a
 * header of one or two words, and then its fields, the first in a word's lowest bits. A row of
 * packed words is thus complete in itself, so rows can be gathered and concatenated. */
#ifndef WEFT_BASE_BLOCKS_H
#define WEFT_BASE_BLOCKS_H

#include "base/call.h"
#include "base/integers.h"

enum { WEFT_LARGEST_BLOCK = 1 << 20 };

/* An op without these parameters gives a format of 0 bits. */
static inline weft_block_format weft_block_format_of(const weft_arguments *arguments) {
    return (weft_block_format){(int)weft_arguments_integer(arguments, "bits"),
                               (int)weft_arguments_integer(arguments, "block"),
                               (weft_block_header)weft_arguments_integer(arguments, "header")};
}

static inline bool weft_call_has_blocks(const weft_call *call) {
    return weft_arguments_integer(&call->arguments, "bits") != 0;
}

static inline int weft_block_header_words(weft_block_format format) {
    return format.header == WEFT_F32_PAIR ? 2 : 1;
}

static inline int weft_block_fields_per_word(weft_block_format format) {
    return 32 / format.bits;
}

/* The words of one block, with its header. */
static inline int64_t weft_block_words(weft_block_format format) {
    return weft_block_header_words(format) +
           weft_divide_up(format.size, weft_block_fields_per_word(format));
}

/* The words of a packed row of that many weights. */
static inline int64_t weft_block_row_words(weft_block_format format, int64_t weights) {
    return weft_divide_up(weights, format.size) * weft_block_words(format);
}

/* The zero point of a block that has none of its own. */
static inline int weft_block_middle(weft_block_format format) {
    return 1 << (format.bits - 1);
}

/* Writes a block's header. For a pair of halves, both numbers must be halves. */
void weft_block_write_header(weft_block_format format, double scale, double zero_point,
                             uint32_t *words);

/* The values of the parameters `header` and `gate`, each ended by NULL. A gate's word is the name
 * of its activation. */
extern const char *const weft_block_headers[WEFT_F16_PAIR + 2];
extern const char *const weft_gates[WEFT_REGLU + 2];

/* The format as three entries of a list of arguments. */
#define WEFT_BLOCK_ARGUMENTS(format)                                                               \
    WEFT_NUMBERS("bits", (format).bits), WEFT_NUMBERS("block", (format).size),                     \
        WEFT_WORD("header", (size_t)(format).header <= WEFT_F16_PAIR                               \
                                ? weft_block_headers[(format).header]                              \
                                : NULL)

static inline weft_gate weft_call_gate(const weft_call *call) {
    return (weft_gate)weft_arguments_integer(&call->arguments, "gate");
}

/* For fused_linear and block_linear: whether the fourth input is a norm's weight. It may instead be
 * an input of the epilogue. */
static inline bool weft_call_normalizes(const weft_call *call) {
    return call->input_count - (call->epilogue ? call->epilogue->input_count : 0) == 4;
}

#endif
