/* y[..., m, n] = bias[..., m, n] + the sum over k of a[..., m, k] * b[..., k, n], with broadcasts
 * as strides of 0. The general variant: one team for each element of the output. */
#include "cl_kernels/product_plans.h"
#include "cl_kernels/team.cl"
#include "layouts/accessors.cl"

enum { ROW = RANK - 2, COLUMN };

static int address_at_start_of(const view_plan *view, const int *index, int skipped) {
    int address = view->offset;
    EACH_AXIS(axis) {
        address += axis == skipped ? 0 : offset_along(view, axis, index[axis]);
    }
    return address;
}

static partial fold_share(const matmul_plan *plan, global const void *a, global const void *b,
                          const int *index) {
    const view_plan *left = &plan->map.views[OPERAND_X], *right = &plan->map.views[OPERAND_WEIGHTS];
    const numbers_plan *numbers = &plan->map.numbers;
    int row = address_at_start_of(left, index, COLUMN);
    int column = address_at_start_of(right, index, ROW);
    partial own = partial_of_nothing();
    for (uint k = TEAM_MEMBER; k < plan->depth; k += TEAM_SIZE) {
        number x = load_number(OPERAND_X, a, row + offset_along(left, COLUMN, k), numbers);
        number w = load_number(OPERAND_WEIGHTS, b, column + offset_along(right, ROW, k), numbers);
        own = merge(own, partial_of(x * w, 0));
    }
    return own;
}

KERNEL matmul(global void *output, EACH_INPUT(DECLARE_INPUT) matmul_plan plan) {
    local partial shared[GROUP_SIZE];
    const view_plan *views = plan.map.views;
    int index[RANK];
    bool has_result = TEAM_NUMBER < plan.map.walk.count;
    bool is_element = has_result && walk_to(&plan.map.walk, TEAM_NUMBER, index);
    partial all = merge_team(
        is_element ? fold_share(&plan, input1, input2, index) : partial_of_nothing(), shared);
    if (!has_result || TEAM_MEMBER != 0)
        return;
#if INPUT_COUNT == 3
    if (is_element)
        all.value += load_number(OPERAND_BIAS, input3, address_of(&views[OPERAND_BIAS], index),
                                 &plan.map.numbers);
#endif
    store_one(output, address_of(&views[0], index),
              is_element ? finish(all.value, &plan.map.numbers) : 0);
}
