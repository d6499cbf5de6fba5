/* dft and stft: the `general` variant. A work-item makes one part of one bin, or one texel of an
 * image, as the sum that defines it:
 *
 *   y[k] = the sum over n of x[n] * exp(-2 pi i k n / length)
 *
 * Options: those of fourier/signal.cl */
#include "cl_kernels/fourier/signal.cl"

KERNEL fourier_general(OUTPUT output, EACH_INPUT(DECLARE_INPUT) fourier_args args) {
    EACH_RESULT(out, &args.general) {
        int index[RANK], bin = 0;
        EACH_AXIS(axis) {
            bin += axis == args.axis ? out.index[axis] : 0;
            index[axis] = axis == args.axis || axis == RANK - 1 ? 0 : out.index[axis];
        }
        transform_place place = place_at(&args, index);
        bool is_imaginary = out.index[RANK - 1];
        float sum = 0, excess = 0;
        ROLLED(int n = 0, phase = 0; out.is_element && n < args.length; n++) {
            float2 sample =
                sample_of(EACH_INPUT(PASS_INPUT)(&args), place.x_address, place.first_sample, n);
            float2 term = complex_product(sample, root_of_unity(&args, phase));
            ADD_COMPENSATED(float, sum, excess, is_imaginary ? term.y : term.x);
            phase += phase + bin >= args.length ? bin - args.length : bin;
        }
        put_result(output, &args.general, &out,
                   finish(part_of_result(&args, bin, is_imaginary, sum), &args.general.numbers));
    }
}
