/* gather and gather_elements: the `general` variant, which suits every layout. A work-item makes
 * one element of the output, or one texel of an image.
 *
 * Options: those of common/general_output.cl and index/gather.cl. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/index/gather.cl"

KERNEL index_general(OUTPUT output, INPUT(1) x, global const void *indices,
                     index_args args DECLARE_STATUS) {
    const view_args *views = args.general.views;
    EACH_RESULT(out, &args.general) {
        bits stored = fill_of(&args.general.numbers);
        int offset = 0;
        if (out.is_element &&
            look_up(&args, indices, address_of(&views[2], out.index), OWN_REPORT, &offset))
            stored = LOAD_ONE(1, x, address_of(&views[1], out.index) + offset);
        put_result(output, &args.general, &out, gathered(&args, stored));
    }
}
