/* All data movement, the general variant: each work-item follows the recipe of layouts/movement.h
 * backwards, from its element of the output to the input. */
#include "cl_kernels/functions.cl"
#include "layouts/accessors.cl"

/* The row-major number, in the source's window, of the output's element. */
static uint source_number(const remap_plan *plan, const int *index) {
    uint target = 0, source = 0;
    EACH_AXIS(axis) {
        target = target * plan->target_size[axis] + index[axis] - plan->target_start[axis];
    }
    /* Unrolled, since indexing a plan by a variable makes GPU compilers copy it, and Mesa crash. */
    UNROLLED(int part = 0; part < 2 * RANK + 2; part++) {
        if (part >= plan->part_count)
            continue;
        source += target % plan->part_size[part] * plan->part_source_stride[part];
        target /= plan->part_size[part];
    }
    return source;
}

static bits read_or_fill(const remap_plan *plan, global const void *input, uint source) {
    int index[RANK];
    bool is_inside = true;
    UNROLLED(int axis = RANK - 1; axis >= 0; axis--) {
        int place = source % plan->source_size[axis];
        source /= plan->source_size[axis];
        index[axis] = plan->source_start[axis] + place * plan->source_step[axis];
        is_inside &= (uint)index[axis] < plan->input_size[axis];
    }
    return is_inside ? load_one(1, input, address_of(&plan->map.views[1], index))
                     : fill_of(&plan->map.numbers);
}

KERNEL remap(global void *output, global const void *input, remap_plan plan) {
    if (get_global_id(0) >= plan.map.walk.count)
        return;
    int index[RANK];
    result_bits result = 0;
    if (walk_to(&plan.map.walk, get_global_id(0), index)) {
        bits stored = read_or_fill(&plan, input, source_number(&plan, index));
        result = finish(decode(1, stored, &plan.map.numbers), &plan.map.numbers);
    }
    store_one(output, address_of(&plan.map.views[0], index), result);
}
