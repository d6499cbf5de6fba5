/* The elementwise ops on the bits of integers: their rows in the op table, and their typed C
 * functions. Their arithmetic is in cl_kernels/common/functions.cl and wide_functions.cl. */
#include "ops/elementwise/ops.h"

#define BITWISE(op, text) WEFT_ELEMENTWISE_OP(op, text), .arithmetic = WEFT_INTEGERS_ONLY

const weft_op weft_bitwise_ops[] = {
    {BITWISE(bitwise_and, "the bits that are set in both a and b"), WEFT_TWO_INPUTS},
    {BITWISE(bitwise_or, "the bits that are set in a or b"), WEFT_TWO_INPUTS},
    {BITWISE(bitwise_xor, "the bits that differ between a and b"), WEFT_TWO_INPUTS},
    {BITWISE(bitwise_not, "x with every bit flipped"), WEFT_ONE_INPUT, .broadcasts = true,
     .infer = weft_infer_broadcast},
    {BITWISE(bitwise_left_shift, "a << b; a negative b shifts out every bit"), WEFT_TWO_INPUTS},
    {BITWISE(bitwise_right_shift,
             "a >> b, filled with a's sign; a negative b shifts out every bit"),
     WEFT_TWO_INPUTS},
    {NULL},
};

// clang-format off
WEFT_BINARY_FUNCTION(bitwise_and) WEFT_BINARY_FUNCTION(bitwise_or)
WEFT_BINARY_FUNCTION(bitwise_xor) WEFT_UNARY_FUNCTION(bitwise_not)
WEFT_BINARY_FUNCTION(bitwise_left_shift) WEFT_BINARY_FUNCTION(bitwise_right_shift)
    // clang-format on
