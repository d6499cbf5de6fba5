/* What concat, pad, resize and the gradient of an adaptive pool share: the list of their variants,
 * and two helpers for the ops that scale the height and the width. */
#include "ops/resample/ops.h"

#include <inttypes.h>

#include "base/integers.h"
#include "ops/resample/planners.h"

weft_status weft_resample_check_sides(const weft_call *call) {
    const int64_t longest = 1 << 20;
    const weft_shape *from = &call->inputs[0].shape, *to = &call->output.shape;
    for (int axis = to->rank - weft_op_spatial_axes(call->op); axis < to->rank; axis++)
        if (weft_max(from->size[axis], to->size[axis]) > longest)
            return WEFT_FAIL(WEFT_UNSUPPORTED,
                             "a side goes from %" PRId64 " to %" PRId64
                             ", and the limit is %" PRId64 "; split the tensor",
                             from->size[axis], to->size[axis], longest);
    return WEFT_OK;
}

ratio_args weft_ratio_args(int64_t times, int64_t plus, int64_t over) {
    return (ratio_args){
        (int)times,     (int)plus, (int)over, (float)times / (float)over, (float)plus / (float)over,
        1 / (float)over};
}

const weft_variant weft_resample_variants[] = {
    {"general", weft_resample_plan_general},     {"tile", weft_resample_plan_tile},
    {"rows", weft_resample_plan_rows},           {"vector", weft_resample_plan_vector},
    {"transpose", weft_resample_plan_transpose}, {NULL}};
