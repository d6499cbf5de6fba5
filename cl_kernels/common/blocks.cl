/* Reads weights that are packed by blocks, for scalars and vectors alike. host/base/blocks.h
 * describes the format. A term is a weight's index in its row, and a vector's lanes are rows.
 *
 * Options:
 *   BLOCK_BITS    the bits of a field: 2, 4 or 8. Without it, this file defines only that, as 0
 *   BLOCK_TERMS   the weights in a block
 *   BLOCK_HEADER  header_f32, header_f32_pair or header_f16_pair */
#include "cl_kernels/common/element.cl"

#ifndef BLOCK_BITS
#define BLOCK_BITS 0
#else
enum { header_f32, header_f32_pair, header_f16_pair };
enum {
    FIELDS = 32 / BLOCK_BITS, /* in a word */
    FIELD_MASK = (1 << BLOCK_BITS) - 1,
    MIDDLE = 1 << (BLOCK_BITS - 1),
    HEADER_WORDS = BLOCK_HEADER == header_f32_pair ? 2 : 1,
    BLOCK_WORDS = HEADER_WORDS + (BLOCK_TERMS + FIELDS - 1) / FIELDS,
};

/* Where a term's header starts in its row, which word has its field, and which field that is. */
INLINE int header_of_term(uint term) {
    return term / BLOCK_TERMS * BLOCK_WORDS;
}

INLINE int word_of_term(uint term) {
    return header_of_term(term) + HEADER_WORDS + term % BLOCK_TERMS / FIELDS;
}

INLINE uint field_of_term(uint term) {
    return term % BLOCK_TERMS % FIELDS;
}

/* The scale is in a header's first word, and the zero point in its last. */
INLINE real scale_in(word first) {
    return BLOCK_HEADER == header_f16_pair ? from_halves(CONVERT(ushort, first)) : AS(float, first);
}

INLINE real zero_point_in(word last) {
    return BLOCK_HEADER == header_f16_pair   ? from_halves(CONVERT(ushort, last >> 16))
           : BLOCK_HEADER == header_f32_pair ? AS(float, last)
                                             : (real)MIDDLE;
}

/* steps_in() gives a field less the zero point, for a `field` that is a constant. */
#if defined(HAS_AVX512) && !defined(IS_SCALAR) && BLOCK_BITS <= 4
/* A permutation looks each lane's lowest four bits up in a vector of 16 floats. */
INLINE real steps_in(word fields, int field, real zero_point) {
    int16 table = (LANE_NUMBERS & (int)FIELD_MASK) - (BLOCK_HEADER == header_f32 ? MIDDLE : 0);
    real found =
        __builtin_ia32_permvarsf512(convert_float16(table), as_int16(fields >> field * BLOCK_BITS));
    return BLOCK_HEADER == header_f32 ? found : found - zero_point;
}
#else
/* The field is left where it lies,
 * and gets the exponent at which its lowest bit counts as 1. That takes one logical instruction and
 * a subtraction, where a shift, a mask and a conversion would take more, and on NVIDIA's GPUs much
 * longer. Only the upper half of the word must move, to lie within a float's fraction. */
INLINE real steps_in(word fields, int field, real zero_point) {
    int bit = field * BLOCK_BITS % 16;
    uint exponent = (uint)(127 + 23 - bit) << 23;
    float offset = as_float(exponent);
    word lower = field < FIELDS / 2 ? fields : fields >> 16;
    real raised = AS(float, (lower & (uint)FIELD_MASK << bit) | exponent);
    return BLOCK_HEADER == header_f32 ? raised - (offset + MIDDLE) : raised - offset - zero_point;
}
#endif

/* A whole weight, for any `field`. `first` and `last` are its header's words. */
INLINE real weight_in(word fields, uint field, word first, word last) {
    return steps_in(fields >> field * BLOCK_BITS, 0, zero_point_in(last)) * scale_in(first);
}
#endif
