/* The final kernel of a recurrence whose output is an image, or does not have its units side by
 * side. It copies the results from the scratch memory, where views[1] finds them. A work-item makes
 * one element of the output, or one texel of an image.
 *
 * Options: those of common/general_output.cl, and
 * HAS_PACKED_WEIGHTS  defined if the variant has them, since all its kernels are passed them */
#include "cl_kernels/common/general_output.cl"

KERNEL recurrent_store_results(OUTPUT output,
                               EACH_INPUT(DECLARE_INPUT)
#ifdef HAS_PACKED_WEIGHTS
                                   global const void *packed,
#endif
                               global const NUMBER *scratch, general_args args) {
    EACH_RESULT(out, &args) {
        number value = out.is_element ? scratch[address_of(&args.views[1], out.index)] : 0;
        put_result(output, &args, &out, finish(value, &args.numbers));
    }
}
