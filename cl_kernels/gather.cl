/* The gather family, the general variant: one work-item for each element of the output. */
#include "cl_kernels/sources_of_concat.cl"
#include "cl_kernels/sources_of_pad.cl"
#include "cl_kernels/sources_of_pool_gradient.cl"
#include "cl_kernels/sources_of_resize.cl"

KERNEL gather(global void *output, EACH_INPUT(DECLARE_INPUT) gather_plan plan) {
    if (get_global_id(0) >= plan.map.walk.count)
        return;
    int index[RANK];
    result_bits result = 0;
    if (walk_to(&plan.map.walk, get_global_id(0), index))
        result = finish(gathered(EACH_INPUT(PASS_INPUT)(&plan), index, true), &plan.map.numbers);
    if (IS_OURS(&plan, index))
        store_one(output, address_of(&plan.map.views[0], index), result);
}
