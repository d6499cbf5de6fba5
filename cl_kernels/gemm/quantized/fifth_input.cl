/* What a quantized product does with its fifth input, a vector. In a dynamic product that is the
 * range of x, from which the kernel finds x's scale and zero point before it starts. In any other
 * it is a table, in which each requantized result is looked up. Without the input, the macros here
 * do nothing.
 *
 * Options, besides those of common/functions.cl:
 * IS_DYNAMIC  the product is dynamic; by default 0 */
#include "cl_kernels/common/functions.cl"
#include "cl_kernels/gemm/args.h"

#ifndef IS_DYNAMIC
#define IS_DYNAMIC 0
#endif
#define HAS_FIFTH (INPUT_COUNT >= OPERAND_FIFTH)
#define HAS_TABLE (HAS_FIFTH && !IS_DYNAMIC)

/* The input, in a function that has the kernel's inputs as parameters. */
#if HAS_FIFTH
#define FIFTH_BUFFER input5
#else
#define FIFTH_BUFFER 0
#endif

/* A product has no real parameters, so the host keeps the vector's offset and stride there. */
INLINE int address_in_fifth(const numbers_args *numbers, int index) {
    return numbers->parameters[0] + index * numbers->parameters[1];
}

#if IS_DYNAMIC
#ifdef IS_SCALAR
#define FIRST_LANE(value) (value)
#else
#define FIRST_LANE(value) (value).s0
#endif

/* Puts x's zero point where a static product has it, and x's scale in the range's place. Returns
 * the zero point. */
INLINE int take_range(global const float *range, numbers_args *numbers) {
    real lowest = range[address_in_fifth(numbers, 0)];
    real scale = scale_of_range(lowest, range[address_in_fifth(numbers, 1)]);
    real zero_point =
        zero_point_of_range(lowest, scale) - (type_of(OPERAND_X) == type_qi8 ? 128 : 0);
    numbers->scale[OPERAND_FIFTH] = FIRST_LANE(scale);
    numbers->zero_point[OPERAND_X] = FIRST_LANE(zero_point);
    return (int)FIRST_LANE(zero_point);
}

/* A kernel starts with one of these, for its general_args or its product_args. */
#define TAKE_RANGE_IN_GENERAL(general) take_range(input5, &(general).numbers)
#define TAKE_RANGE(product)                                                                        \
    (product).operands[OPERAND_X].zero_point = take_range(input5, &(product).numbers)
#else
#define TAKE_RANGE_IN_GENERAL(general)
#define TAKE_RANGE(product)
#endif

#if HAS_TABLE
#define LOOK_UP(table, index, numbers)                                                             \
    ((global const uchar *)(table))[address_in_fifth(numbers, index)]
#else
#define LOOK_UP(table, index, numbers) (index)
#endif
