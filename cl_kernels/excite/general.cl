/* The second launch of squeeze_excite's `general` variant. A work-item multiplies one element, or
 * one texel of an image, by the gate that excite/general_gates.cl has left in scratch memory.
 *
 * The options are those of common/general_output.cl. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/excite/args.h"

KERNEL excite_general(OUTPUT output, EACH_INPUT(DECLARE_INPUT) global const float *scratch,
                      excite_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    EACH_RESULT(out, &args.general) {
        number value = 0;
        if (out.is_element)
            value = NUMBER_AT(EXCITED, input1, &args.general, out.index) *
                    scratch[(size_t)out.index[0] * (args.channels + args.units) + out.index[1]];
        put_result(output, &args.general, &out,
                   finish_with(value, 0, &args.general.numbers, out.is_element, &seen));
    }
    REPORT_PEAKS(seen);
}
