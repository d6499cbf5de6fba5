/* The last stage of a product: adds up its parts, and then the bias and all that is fused. The
 * parts lie in scratch memory, or where CLBlast has left the only one: in the output. */
#include "cl_kernels/gemm/general_epilogue.cl"

#if IS_IN_OUTPUT
#define DECLARE_SCRATCH
#define PARTS ((global const summed *)output)
#elif defined(KIND_packed)
#define DECLARE_SCRATCH INPUT(packed) packed, global const summed *PARTS,
#else
#define DECLARE_SCRATCH global const summed *PARTS,
#endif

KERNEL gemm_split_k_reduction(OUTPUT output, EACH_INPUT(DECLARE_INPUT)
                                                 DECLARE_SCRATCH split_k_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    EACH_RESULT(here, &args.general) {
        total sum = 0;
        int address = address_of(&args.parts, here.index);
        int count = here.is_element ? args.part_count : 0;
        _Pragma("unroll 8") for (int part = 0; part < count; part++) sum =
            add_to_total(sum, PARTS[address + part * args.part_stride]);
        scatter_result(&args.scatter, &here);
        put_sum(output, EACH_INPUT(PASS_INPUT)(&args.general), &here, sum, &seen);
    }
    REPORT_PEAKS(seen);
}
