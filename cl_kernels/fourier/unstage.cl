/* dft and stft: the final kernel of the `fft` variant, for an output that is an image or has
 * padding lanes. A work-item copies one element, or one texel, from the scratch memory to the
 * output.
 *
 * Options: those of common/general_output.cl */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/fourier/args.h"

KERNEL fourier_unstage(OUTPUT output, EACH_INPUT(DECLARE_INPUT) global const float *scratch,
                       fourier_args args) {
    EACH_RESULT(out, &args.general) {
        float value = out.is_element ? scratch[address_of(&args.results, out.index)] : 0;
        put_result(output, &args.general, &out, finish(value, &args.general.numbers));
    }
}
