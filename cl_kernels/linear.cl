/* y[..., m] = sum over k of x[..., k] * w[m, k], plus bias[m]. The general variant: one team for
 * each element of the output. */
#include "cl_kernels/team.cl"
#include "layouts/accessors.cl"

enum { LAST = RANK - 1, X = 1, WEIGHT, BIAS };

static partial fold_share(const linear_plan *plan, global const void *x, global const void *weight,
                          const int *index) {
    const view_plan *views = plan->map.views;
    const numbers_plan *numbers = &plan->map.numbers;
    int x_row = address_of(&views[X], index) - offset_along(&views[X], LAST, index[LAST]);
    int weight_row = views[WEIGHT].offset + offset_along(&views[WEIGHT], LAST - 1, index[LAST]);
    partial own = partial_of_nothing();
    for (uint k = TEAM_MEMBER; k < plan->depth; k += TEAM_SIZE) {
        number a = load_number(X, x, x_row + offset_along(&views[X], LAST, k), numbers);
        number b = load_number(WEIGHT, weight, weight_row + offset_along(&views[WEIGHT], LAST, k),
                               numbers);
        own = merge(own, partial_of(a * b, 0));
    }
    return own;
}

KERNEL linear(global void *output, EACH_INPUT(DECLARE_INPUT) linear_plan plan) {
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
    if (is_element) {
        int address = views[BIAS].offset + offset_along(&views[BIAS], LAST, index[LAST]);
        all.value += load_number(BIAS, input3, address, &plan.map.numbers);
    }
#endif
    store_one(output, address_of(&views[0], index),
              is_element ? finish(all.value, &plan.map.numbers) : 0);
}
