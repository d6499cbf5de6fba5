/* The final kernel of argsort and nms. It copies the positions that they have found from the
 * scratch memory to an output of any layout and type. A work-item stores one element or texel.
 *
 * Options: those of common/general_output.cl. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/search/args.h"

KERNEL search_general_positions(OUTPUT output, EACH_INPUT(DECLARE_INPUT) global const int *scratch,
                                positions_args args) {
    EACH_RESULT(out, &args.general) {
        int position = out.is_element ? scratch[(uint)address_of(&args.found, out.index)] : 0;
        put_result(output, &args.general, &out, encode_whole(position, &args.general.numbers));
    }
}
