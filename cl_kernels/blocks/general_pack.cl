/* pack_blocks, the `general` variant, which suits every layout. A work-item makes one word of the
 * output: a part of a block's header, or some of its fields.
 *
 * The options are those of the included files. */
#include "cl_kernels/blocks/args.h"
#include "cl_kernels/common/blocks.cl"
#include "cl_kernels/common/general_output.cl"

#define INTEGERS 1
#define SCALES 2
#define ZERO_POINTS 3

/* The bits of an input's element in the output's row `index`, at `place` along the last axis. */
#define BITS_AT(operand, args, index, place)                                                       \
    LOAD_ONE(operand, JOIN(input, operand),                                                        \
             address_in_row(&(args)->general.views[operand], index, place))

/* A field is unsigned, so a signed integer is raised by the middle of the range. */
INLINE uint as_field(uint stored) {
    return (stored & FIELD_MASK) ^ (type_of(INTEGERS) == type_i8 ? MIDDLE : 0);
}

/* Every NaN is stored as the same one, since devices differ in which bits of a NaN they keep. */
INLINE uint header_bits(float number) {
    if (BLOCK_HEADER == header_f16_pair)
        return number == number ? to_halves(number) : 0x7e00;
    return number == number ? as_uint(number) : 0x7fc00000;
}

INLINE uint header_word(EACH_INPUT(DECLARE_INPUT) const blocks_args *args, const int *index,
                        int block, int word_in_block) {
    const numbers_args *numbers = &args->general.numbers;
    float scale = decode_real(SCALES, BITS_AT(SCALES, args, index, block), numbers);
    float zero_point = MIDDLE;
#if INPUT_COUNT == ZERO_POINTS
    uint stored = BITS_AT(ZERO_POINTS, args, index, block);
    zero_point =
        bytes_of(ZERO_POINTS) == 1 ? as_field(stored) : decode_real(ZERO_POINTS, stored, numbers);
#endif
    if (BLOCK_HEADER == header_f16_pair)
        return header_bits(scale) | header_bits(zero_point) << 16;
    return header_bits(word_in_block == 0 ? scale : zero_point);
}

/* The fields past the end of the block, or of the row, are 0. */
INLINE uint fields_word(INPUT(INTEGERS) input1, const blocks_args *args, const int *index,
                        int block, int first) {
    int count = min(min((int)BLOCK_TERMS, args->length - block * BLOCK_TERMS) - first, (int)FIELDS);
    uint fields = 0;
    ROLLED(int field = 0; field < count; field++) {
        fields |= as_field(BITS_AT(INTEGERS, args, index, block * BLOCK_TERMS + first + field))
                  << field * BLOCK_BITS;
    }
    return fields;
}

KERNEL blocks_general_pack(OUTPUT output, EACH_INPUT(DECLARE_INPUT) blocks_args args) {
    EACH_RESULT(out, &args.general) {
        int block = out.index[RANK - 1] / BLOCK_WORDS, place = out.index[RANK - 1] % BLOCK_WORDS;
        uint packed = 0;
        if (out.is_element)
            packed =
                place < HEADER_WORDS
                    ? header_word(EACH_INPUT(PASS_INPUT)(&args), out.index, block, place)
                    : fields_word(input1, &args, out.index, block, (place - HEADER_WORDS) * FIELDS);
        put_result(output, &args.general, &out, packed);
    }
}
