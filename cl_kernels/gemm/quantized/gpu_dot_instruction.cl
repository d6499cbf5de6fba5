/* Defines add_dot(sum, x, weights) for gemm/quantized/gpu_dot.cl. It adds the dot product of four
 * bytes of x and four signed bytes of weights to the sum, by one instruction if the compiler has
 * one. X_IS_SIGNED says whether it takes x's bytes as signed.
 *
 * The host names the device's instruction with HAS_DP4A, HAS_AMD_DOT, HAS_ARM_DOT,
 * HAS_QUALCOMM_DOT or HAS_KHRONOS_DOT, once it has passed gemm/quantized/gpu_dot_proof.cl. The
 * compiler's own macros tell AMD's generations apart. */
#include "cl_kernels/common/language.cl"

#if defined(HAS_DP4A)
#define X_IS_SIGNED 1
INLINE int add_dot(int sum, uint x, uint weights) {
    __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(x), "r"(weights));
    return sum;
}

#elif defined(HAS_AMD_DOT) &&                                                                      \
    (defined(__gfx906__) || defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) ||   \
     defined(__gfx1030__) || defined(__gfx1031__) || defined(__gfx1032__) ||                       \
     defined(__gfx1034__) || defined(__gfx1035__) || defined(__gfx1036__))
#define X_IS_SIGNED 1
#define add_dot(sum, x, weights) __builtin_amdgcn_sdot4(x, weights, sum, false)

#elif defined(HAS_AMD_DOT) && (defined(__GFX11__) || defined(__GFX12__))
#define X_IS_SIGNED 1
#define add_dot(sum, x, weights) __builtin_amdgcn_sudot4(true, x, true, weights, sum, false)

#elif defined(HAS_ARM_DOT) && defined(cl_arm_integer_dot_product_int8)
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable
#define X_IS_SIGNED 1
#define add_dot(sum, x, weights) ((sum) + arm_dot(as_char4(x), as_char4(weights)))

#elif defined(HAS_QUALCOMM_DOT) && defined(cl_qcom_dot_product8)
#pragma OPENCL EXTENSION cl_qcom_dot_product8 : enable
#define X_IS_SIGNED 0
#define add_dot(sum, x, weights) qcom_dot8_acc(weights, x, sum)

#elif defined(HAS_KHRONOS_DOT) && defined(__opencl_c_integer_dot_product_input_4x8bit_packed)
#define X_IS_SIGNED 1
#define add_dot(sum, x, weights) ((sum) + dot_4x8packed_ss_int(x, weights))

#else
#define X_IS_SIGNED 0
/* The fallback. Once inlined, each word is unpacked only once for a whole register tile, and 24-bit
 * products are as fast as floats on most GPUs. */
INLINE int add_dot(int sum, uint x, uint weights) {
    int4 a = convert_int4(as_uchar4(x)), b = convert_int4(as_char4(weights));
    return mad24(a.w, b.w, mad24(a.z, b.z, mad24(a.y, b.y, mad24(a.x, b.x, sum))));
}
#endif
