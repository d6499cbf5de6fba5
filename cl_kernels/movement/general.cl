/* All data movement, the general variant: each work-item follows the recipe of layouts/movement.h
 * backwards, from its element of the output to the input. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/movement/args.h"

/* The row-major number, in the source's window, of the output's element. */
INLINE uint source_number(const movement_args *args, const int *index) {
    uint target = 0, source = 0;
    EACH_AXIS(axis) {
        target = target * args->target_size[axis] + index[axis] - args->target_start[axis];
    }
    /* Unrolled, since indexing a plan by a variable makes GPU compilers copy it, and Mesa crash. */
    UNROLLED(int part = 0; part < 2 * RANK + 2; part++) {
        if (part >= args->part_count)
            continue;
        source += target % args->part_size[part] * args->part_source_stride[part];
        target /= args->part_size[part];
    }
    return source;
}

INLINE bits read_or_fill(const movement_args *args, INPUT(1) input, uint source) {
    int index[RANK];
    bool is_inside = true;
    UNROLLED(int axis = RANK - 1; axis >= 0; axis--) {
        int place = source % args->source_size[axis];
        source /= args->source_size[axis];
        index[axis] = args->source_start[axis] + place * args->source_step[axis];
        is_inside &= (uint)index[axis] < args->input_size[axis];
    }
    return is_inside ? LOAD_ONE(1, input, address_of(&args->general.views[1], index))
                     : fill_of(&args->general.numbers);
}

KERNEL movement_general(OUTPUT output, INPUT(1) input, movement_args args) {
    const numbers_args *numbers = &args.general.numbers;
    EACH_RESULT(here, &args.general) {
        bits stored =
            here.is_element ? read_or_fill(&args, input, source_number(&args, here.index)) : 0;
        put_result(output, &args.general, &here, finish(decode(1, stored, numbers), numbers));
    }
}
