/* Says which problems the `winograd` variant takes, on any device. */
#include "ops/gemm/winograd/variant.h"

#include "base/type.h"

static bool has_three_taps(const conv_axis_args *axis) {
    return axis->taps == 3 && axis->stride == 1;
}

/* A direct sum of whole numbers is exact, and Winograd's is not. A comparison, a rounding or a
 * conversion to integers that reads the result would magnify the difference. */
static bool must_be_exact(const weft_call *call) {
    return call->is_compared || (call->then && call->then->is_discontinuous) ||
           !weft_type_of(call->output.type)->is_float;
}

bool weft_winograd_suits(const weft_product *product) {
    const product_args *args = &product->args;
    const weft_call *call = product->problem.call;
    return args->groups == 1 && !call->sums_integers && !must_be_exact(call) &&
           has_three_taps(&args->y) && has_three_taps(&args->x);
}
