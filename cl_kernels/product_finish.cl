/* Adds the bias and the activation to a product that CLBlast has left in the output. */
#include "cl_kernels/functions.cl"
#include "cl_kernels/product_plans.h"
#include "layouts/accessors.cl"

KERNEL product_finish(global void *output, EACH_INPUT(DECLARE_INPUT) map_plan plan) {
    int index[RANK];
    if (get_global_id(0) >= plan.walk.count || !walk_to(&plan.walk, get_global_id(0), index))
        return;
    int address = address_of(&plan.views[0], index);
    number sum = load_number(0, output, address, &plan.numbers);
#if INPUT_COUNT == 3
    sum += load_number(OPERAND_BIAS, input3, address_of(&plan.views[OPERAND_BIAS], index),
                       &plan.numbers);
#endif
    store_one(output, address, finish(sum, &plan.numbers));
}
