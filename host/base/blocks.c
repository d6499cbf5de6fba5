/* The words that name the headers and the gates, and the writing of a block's header. */
#include "base/blocks.h"

#include <math.h>

#include "base/type.h"

const char *const weft_block_headers[] = {
    [WEFT_F32_SCALE] = "f32", [WEFT_F32_PAIR] = "f32_pair", [WEFT_F16_PAIR] = "f16_pair", NULL};

const char *const weft_gates[] = {
    [WEFT_NO_GATE] = "none",         [WEFT_SWIGLU] = "silu", [WEFT_GEGLU] = "gelu",
    [WEFT_GEGLU_TANH] = "gelu_tanh", [WEFT_REGLU] = "relu",  NULL};

/* Every NaN is stored as the same one, since devices differ in which bits of a NaN they keep. */
static uint32_t bits_of(weft_type type, double number) {
    if (isnan(number))
        return type == WEFT_F16 ? 0x7e00 : 0x7fc00000;
    union {
        uint16_t half;
        uint32_t single;
    } bits;
    weft_element_store(type, &bits, 0, number);
    return type == WEFT_F16 ? bits.half : bits.single;
}

void weft_block_write_header(weft_block_format format, double scale, double zero_point,
                             uint32_t *words) {
    words[0] = format.header == WEFT_F16_PAIR
                   ? bits_of(WEFT_F16, scale) | bits_of(WEFT_F16, zero_point) << 16
                   : bits_of(WEFT_F32, scale);
    if (format.header == WEFT_F32_PAIR)
        words[1] = bits_of(WEFT_F32, zero_point);
}
