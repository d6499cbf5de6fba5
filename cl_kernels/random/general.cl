/* random_uniform and random_normal: the `general` variant. A work-item makes one element of the
 * output, or one texel of an image. The input is not read.
 *
 * Options: those of common/general_output.cl and random/generator.cl */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/random/generator.cl"

KERNEL random_general(OUTPUT output, INPUT(1) like, random_args args) {
    EACH_RESULT(out, &args.general) {
        uint element = 0;
        EACH_AXIS(axis) {
            element += out.index[axis] * args.strides[axis];
        }
        put_result(output, &args.general, &out,
                   finish(random_number(&args.generator, element), &args.general.numbers));
    }
}
