/* The movement ops, `general` variant: permute, reshape, slice, the shuffles and the rest, in any
 * layouts. One work-item writes one element, or one texel of an image. A movement
 * (layouts/movement.h) takes a window of the source, reshapes it to a few axes called parts,
 * reorders them, and reshapes them to a window of the target. The kernel follows it backwards: from
 * the output's index to a row-major number in the target's window, through the reordered parts to a
 * number in the source's window, and from there to the input's index.
 *
 * Its options are those of common/general_output.cl, such as RANK, the number of axes. The family's
 * faster variants have no kernels here: they run elementwise/cpu_tile.cl and
 * elementwise/gpu_vector.cl with the function `copy`. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/movement/args.h"

/* The row-major number, in the source's window, of the element that goes to the output's
 * `index`. */
INLINE uint source_number(const movement_args *args, const int *index) {
    uint target = 0, source = 0;
    EACH_AXIS(axis) {
        target = target * args->target_size[axis] + index[axis] - args->target_start[axis];
    }
    /* This loop is unrolled because indexing `args` by a variable makes GPU compilers copy the
     * whole struct, and makes Mesa crash. A movement has at most 2 * RANK + 2 parts. */
    UNROLLED(int part = 0; part < 2 * RANK + 2; part++) {
        if (part >= args->part_count)
            continue;
        source += target % args->part_size[part] * args->part_source_stride[part];
        target /= args->part_size[part];
    }
    return source;
}

/* Reads element `source` of the source's window, or gives the padding value outside the input. */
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
    EACH_RESULT(current, &args.general) {
        bits stored = current.is_element
                          ? read_or_fill(&args, input, source_number(&args, current.index))
                          : 0;
        put_result(output, &args.general, &current, finish(decode(1, stored, numbers), numbers));
    }
}
