/* The elementwise ops that give or take bool: their rows in the op table, and their typed C
 * functions. Their arithmetic is in cl_kernels/common/functions.cl. */
#include "ops/elementwise/ops.h"

/* The fields of an op whose result is a bool. */
#define PREDICATE(op, text)                                                                        \
    WEFT_ELEMENTWISE_OP(op, text), .arithmetic = WEFT_TESTS, .is_discontinuous = true

const weft_op weft_logic_ops[] = {
    {PREDICATE(equal, "a == b"), WEFT_TWO_INPUTS},
    {PREDICATE(not_equal, "a != b, which NaN always is"), WEFT_TWO_INPUTS},
    {PREDICATE(less, "a < b; for a > b, swap them"), WEFT_TWO_INPUTS},
    {PREDICATE(less_equal, "a <= b; for a >= b, swap them"), WEFT_TWO_INPUTS},
    {PREDICATE(logical_and, "neither a nor b is 0"), WEFT_TWO_INPUTS},
    {PREDICATE(logical_or, "a or b is not 0"), WEFT_TWO_INPUTS},
    {PREDICATE(logical_not, "x == 0"), WEFT_ONE_INPUT, .broadcasts = true,
     .infer = weft_infer_broadcast},
    {WEFT_ELEMENTWISE_OP(where, "a where the condition holds, else b"),
     .input_names = "condition a b", .fewest_inputs = 3, .most_inputs = 3,
     .arithmetic = WEFT_SELECTS, .broadcasts = true, .infer = weft_infer_broadcast},
    {NULL},
};

// clang-format off
WEFT_BINARY_FUNCTION(equal) WEFT_BINARY_FUNCTION(not_equal)
WEFT_BINARY_FUNCTION(less) WEFT_BINARY_FUNCTION(less_equal)
WEFT_BINARY_FUNCTION(logical_and) WEFT_BINARY_FUNCTION(logical_or) WEFT_UNARY_FUNCTION(logical_not)

weft_status weft_where(weft_tensor *condition, weft_tensor *a, weft_tensor *b,
                       const weft_result *result, weft_tensor **y) {
    return weft_run("where", (weft_tensor *[]){condition, a, b}, 3, NULL, result, y);
}
// clang-format on
