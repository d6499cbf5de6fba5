/* Elementwise ops, the general variant: one work-item for each element of the output. */
#include "cl_kernels/functions.cl"
#include "layouts/accessors.cl"

#define READ(operand)                                                                              \
    x[operand - 1] = load_number(operand, input##operand, address_of(&plan.views[operand], index), \
                                 &plan.numbers);

KERNEL map(global void *output, EACH_INPUT(DECLARE_INPUT) map_plan plan) {
    if (get_global_id(0) >= plan.walk.count)
        return;
    int index[RANK];
    result_bits result = 0;
    if (walk_to(&plan.walk, get_global_id(0), index)) {
        number x[PLAN_OPERANDS - 1];
        EACH_INPUT(READ);
        result = finish(FUNCTION(x, plan.numbers.parameters), &plan.numbers);
    }
    store_one(output, address_of(&plan.views[0], index), result);
}
