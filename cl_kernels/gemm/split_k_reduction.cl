/* The final kernel of a product: output = epilogue(bias + the sum of the splits' partial sums). A
 * split is a range of K that one work-group of the main kernel has summed.
 *
 * It follows a GPU kernel that splits K or can't store the output itself, and it follows CLBlast's
 * GEMM, which has no epilogue. A work-item computes one element of the output, or one texel of an
 * image.
 *
 * Options, besides those of gemm/general_epilogue.cl:
 * IS_IN_OUTPUT  there is one split, which CLBlast has left in the output. Otherwise the partial
 *               sums are in scratch memory
 * KIND_packed   if defined, the main kernel has packed weights. This kernel is passed the same
 *               buffers, and ignores that one */
#include "cl_kernels/gemm/general_epilogue.cl"

/* PARTIAL_SUMS is a macro for the output, or else the name of a parameter. */
#if IS_IN_OUTPUT
#define DECLARE_SCRATCH
#define PARTIAL_SUMS ((global const summed *)output)
#elif defined(KIND_packed)
#define DECLARE_SCRATCH INPUT(packed) packed, global const summed *PARTIAL_SUMS,
#else
#define DECLARE_SCRATCH global const summed *PARTIAL_SUMS,
#endif

KERNEL gemm_split_k_reduction(OUTPUT output, EACH_INPUT(DECLARE_INPUT)
                                                 DECLARE_SCRATCH split_k_args args DECLARE_STATUS) {
    TAKE_RANGE_IN_GENERAL(args.general);
    peaks seen = NO_PEAKS;
    EACH_RESULT(out, &args.general) {
        total sum = 0;
        int address = address_of(&args.partial_sums, out.index);
        int count = out.is_element ? args.split_count : 0;
        _Pragma("unroll 8") for (int split = 0; split < count; split++) sum =
            add_to_total(sum, PARTIAL_SUMS[address + split * args.split_stride]);
        scatter_result(&args.scatter, &out);
        put_sum(output, EACH_INPUT(PASS_INPUT)(&args.general), &out, sum, &seen);
    }
    REPORT_PEAKS(seen);
}
