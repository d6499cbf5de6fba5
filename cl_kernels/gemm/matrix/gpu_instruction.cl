/* The matrix engines' instructions, and nothing else, so that a test can put an emulation in this
 * file's place. Each computes D = A * B + C for small matrices, where A and B hold halves and C and
 * D floats. All the lanes of a subgroup (a warp) run it together, and each lane passes its part of
 * each matrix, which is called a fragment. Halves are passed as bits, two to a word.
 *
 * Options, of which one is defined:
 * MMA_TERMS  NVIDIA's mma.sync, with this K: 16, or 8 on compute capability 7.5
 * MAD_LANES  Intel's matrix_mad, with this many lanes in a subgroup: 8 on Arc A-series, or 16 */
#include "cl_kernels/common/language.cl"

/* An emulation passes fragments between lanes through this many uint4s of local memory. */
enum { EMULATION_MEMORY = 0 };

#ifdef MMA_TERMS
/* A warp is 32 consecutive work-items. */
#define ENGINE_KERNEL KERNEL
#define SUBGROUP_NUMBER ((uint)get_local_id(0) / 32)
#define SUBGROUP_LANE ((uint)get_local_id(0) % 32)

/* The assembly is volatile so that it is never moved into a branch that only some lanes take. */
#if MMA_TERMS == 16
INLINE float4 mma_m16n8k16(uint4 a, uint2 b, float4 c) {
    float d0, d1, d2, d3;
    __asm__ volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                     "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};"
                     : "=f"(d0), "=f"(d1), "=f"(d2), "=f"(d3)
                     : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "f"(c.x),
                       "f"(c.y), "f"(c.z), "f"(c.w));
    return (float4)(d0, d1, d2, d3);
}
#else
INLINE float4 mma_m16n8k8(uint2 a, uint b, float4 c) {
    float d0, d1, d2, d3;
    __asm__ volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
                     "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%7, %8, %9, %10};"
                     : "=f"(d0), "=f"(d1), "=f"(d2), "=f"(d3)
                     : "r"(a.x), "r"(a.y), "r"(b), "f"(c.x), "f"(c.y), "f"(c.z), "f"(c.w));
    return (float4)(d0, d1, d2, d3);
}
#endif

#else
#define ENGINE_KERNEL __attribute__((intel_reqd_sub_group_size(MAD_LANES))) KERNEL
#define SUBGROUP_NUMBER get_sub_group_id()
#define SUBGROUP_LANE get_sub_group_local_id()

/* Not every version of Intel's compiler declares the function. */
#define matrix_mad intel_sub_group_f16_f16_matrix_mad_k16
#if MAD_LANES == 8
float8 __attribute__((overloadable)) matrix_mad(int8 a, int8 b, float8 c);
#else
float8 __attribute__((overloadable)) matrix_mad(short8 a, int8 b, float8 c);
#endif
#endif
