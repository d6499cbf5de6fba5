/* gather_nd, the `general` variant:
 *
 *   y[b..., i..., k...] = x[b..., indices[b..., i..., :], k...]
 *
 * The host lines both inputs' views up with the output's axes. A work-item makes one element of the
 * output, or one texel of an image. A tuple that is outside x gives zero.
 *
 * Options: those of common/general_output.cl and index/tuples.cl. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/index/tuples.cl"

KERNEL index_general_gather_nd(OUTPUT output, INPUT(1) x, global const void *indices,
                               gather_nd_args args DECLARE_STATUS) {
    const numbers_args *numbers = &args.general.numbers;
    EACH_RESULT(out, &args.general) {
        bits stored = fill_of(numbers);
        if (out.is_element) {
            int address = address_of(&args.general.views[2], out.index);
            int offset = offset_of_tuple(&args.tuple, indices, address);
            if (offset != OUTSIDE)
                stored = LOAD_ONE(1, x, address_of(&args.general.views[1], out.index) + offset);
#ifdef REPORTS
            else
                report_tuple(&args.tuple, indices, address, status + faults.report);
#endif
        }
        put_result(output, &args.general, &out, finish(decode(1, stored, numbers), numbers));
    }
}
