/* Reductions, the `general` variant, which suits every layout. Each result is the sum, mean,
 * product, largest, smallest or argmax of the input's elements along the reduced axes. A pool whose
 * window is the whole plane runs here too.
 *
 * ITEMS_PER_OUTPUT work-items share one element of the output, or one texel of an image. Work-item
 * k of them folds (combines) the terms k, k + ITEMS_PER_OUTPUT and so on, and then they merge their
 * folds through local memory.
 *
 * Options: those of common/general_output.cl, and the REDUCE_ option of common/reducers.cl. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/common/merge_items.cl"
#include "cl_kernels/reduce/args.h"

/* Folds this work-item's terms of the result whose index is `kept`. */
INLINE partial fold_share(const reduce_args *args, INPUT(1) input, const int *kept) {
    const view_args *view = &args->general.views[1];
    /* A reduced axis is 0 in `kept`, and every other axis is 0 in a term's index, so the two
     * indices' offsets add. */
    int base = address_of(view, kept) - view->offset;
    partial fold = partial_of_nothing();
    for (uint term = ITEM_IN_OUTPUT; term < args->terms.count; term += ITEMS_PER_OUTPUT) {
        int index[RANK];
        index_of_number(&args->terms, term, index);
        number value =
            LOAD_NUMBER(1, input, base + address_of(view, index), &args->general.numbers);
        fold = merge(fold, partial_of(value, term));
    }
    return fold;
}

KERNEL reduce_general(OUTPUT output, INPUT(1) input, reduce_args args) {
    MERGE_MEMORY(items);
    const numbers_args *numbers = &args.general.numbers;
    EACH_RESULT(out, &args.general) {
        partial fold = out.is_element ? fold_share(&args, input, out.index) : partial_of_nothing();
        put_result(output, &args.general, &out,
                   conclude(merge_items(fold, items), numbers->terms, numbers));
    }
}
