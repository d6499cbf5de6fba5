/* Reductions, the general variant: one team for each element of the output. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/common/merge_items.cl"
#include "cl_kernels/reduce/args.h"

INLINE partial fold_share(const reduce_args *args, INPUT(1) input, const int *kept) {
    const view_args *view = &args->general.views[1];
    /* An axis is 0 in one of the two indices, so their addresses add. */
    int base = address_of(view, kept) - view->offset;
    partial own = partial_of_nothing();
    for (uint term = TEAM_MEMBER; term < args->terms.count; term += ITEMS_PER_OUTPUT) {
        int index[RANK];
        advance_to(&args->terms, term, index);
        number value =
            LOAD_NUMBER(1, input, base + address_of(view, index), &args->general.numbers);
        own = merge(own, partial_of(value, term));
    }
    return own;
}

KERNEL reduce_general(OUTPUT output, INPUT(1) input, reduce_args args) {
    MERGE_MEMORY(shared);
    const numbers_args *numbers = &args.general.numbers;
    EACH_RESULT(here, &args.general) {
        partial own = here.is_element ? fold_share(&args, input, here.index) : partial_of_nothing();
        put_result(output, &args.general, &here,
                   conclude(merge_items(own, shared), numbers->terms, numbers));
    }
}
