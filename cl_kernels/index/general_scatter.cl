/* scatter_nd and scatter_elements: the final kernel of the `general` variant, which is the one for
 * GPUs. The main kernel has listed each target's updates in the scratch memory. A work-item makes
 * one element of the output, or one texel of an image, from x and those updates. It also checks the
 * tuple that has its number.
 *
 * Options: those of common/general_output.cl and index/tuples.cl, and
 *   REDUCTION  the function that combines an element with an update, such as op_add. If it is not
 *              defined, the last update replaces the element. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/gpu/sort.cl"
#include "cl_kernels/index/tuples.cl"

/* The element of an update that belongs to the output's element `index`. */
INLINE number update_at(const general_scatter_args *args, INPUT(3) updates, uint update,
                        const int *index) {
    int address = address_of_number(&args->general.views[3], &args->targets.shape, update) +
                  address_of(&args->general.views[SLICE_VIEW], index);
    return LOAD_NUMBER(3, updates, address, &args->general.numbers);
}

INLINE number updated(const general_scatter_args *args, INPUT(1) x, INPUT(3) updates,
                      global const void *scratch, const int *index) {
    uint target = steps_to(index, args->target_step);
#ifdef REDUCTION
    global const entry *sorted = (global const entry *)scratch + args->first_entry;
    uint count = args->targets.count, at = count_before(sorted, count, (entry)(0, target));
    number operands[2];
    operands[0] = NUMBER_AT(1, x, &args->general, index);
    ROLLED(; at < count && sorted[at].y == target; at++) {
        operands[1] = update_at(args, updates, sorted[at].x, index);
        operands[0] = REDUCTION(operands, 0);
    }
    return operands[0];
#else
    int last = ((global const int *)scratch)[target];
    return last < 0 ? NUMBER_AT(1, x, &args->general, index)
                    : update_at(args, updates, last, index);
#endif
}

KERNEL index_general_scatter(OUTPUT output, INPUT(1) x, global const void *indices,
                             INPUT(3) updates, global const void *scratch,
                             general_scatter_args args DECLARE_STATUS) {
    EACH_RESULT(out, &args.general) {
        number value = out.is_element ? updated(&args, x, updates, scratch, out.index) : (number)0;
        put_result(output, &args.general, &out, finish(value, &args.general.numbers));
    }
#ifdef REPORTS
    if (OUTPUT_NUMBER < args.targets.count)
        report_update(&args.targets, indices, OUTPUT_NUMBER, status + faults.report);
#endif
}
