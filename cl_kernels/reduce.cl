/* Reductions, the general variant: one team for each element of the output. */
#include "cl_kernels/team.cl"
#include "layouts/accessors.cl"

static partial fold_share(const reduce_plan *plan, global const void *input, const int *kept) {
    const view_plan *view = &plan->map.views[1];
    /* An axis is 0 in one of the two indices, so their addresses add. */
    int base = address_of(view, kept) - view->offset;
    partial own = partial_of_nothing();
    for (uint term = TEAM_MEMBER; term < plan->terms.count; term += TEAM_SIZE) {
        int index[RANK];
        walk_to(&plan->terms, term, index);
        number value = load_number(1, input, base + address_of(view, index), &plan->map.numbers);
        own = merge(own, partial_of(value, term));
    }
    return own;
}

KERNEL reduce(global void *output, global const void *input, reduce_plan plan) {
    local partial shared[GROUP_SIZE];
    int index[RANK];
    bool has_result = TEAM_NUMBER < plan.map.walk.count;
    bool is_element = has_result && walk_to(&plan.map.walk, TEAM_NUMBER, index);
    partial all =
        merge_team(is_element ? fold_share(&plan, input, index) : partial_of_nothing(), shared);
    if (has_result && TEAM_MEMBER == 0)
        store_one(output, address_of(&plan.map.views[0], index),
                  is_element ? conclude(all, plan.map.numbers.terms, &plan.map.numbers) : 0);
}
