/* Elementwise ops, the general variant: one work-item for each element of the output. */
#include "cl_kernels/functions.cl"
#include "layouts/accessors.cl"

#define READ(operand, data)                                                                        \
    if (operand <= INPUT_COUNT)                                                                    \
    x[operand - 1] =                                                                               \
        load_number(operand, data, address_of(&plan.views[operand], index), &plan.numbers)

KERNEL map(global void *output, global const void *input1, global const void *input2,
           global const void *input3, global const void *input4, global const void *input5,
           map_plan plan) {
    if (get_global_id(0) >= plan.walk.count)
        return;
    int index[RANK];
    result_bits result = 0;
    if (walk_to(&plan.walk, get_global_id(0), index)) {
        number x[PLAN_OPERANDS - 1];
        READ(1, input1);
        READ(2, input2);
        READ(3, input3);
        READ(4, input4);
        READ(5, input5);
        result = finish(FUNCTION(x, plan.numbers.parameters), &plan.numbers);
    }
    store_one(output, address_of(&plan.views[0], index), result);
}
