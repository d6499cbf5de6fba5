/* Multiplies quads of unsigned bytes by quads of signed ones, on a CPU.
 *
 * Options:
 * HAS_VNNI  defined if the processor has AVX-512 VNNI, with which that is one instruction */
#include "cl_kernels/gemm/quantized/cpu_quads.cl"

#define IN_EACH_BYTE(byte) ((byte)*0x01010101U)
/* What is added to a stored input to make it an unsigned byte. Flipping a byte's top bit adds 128.
 */
#define X_SHIFT (is_signed_byte(OPERAND_X) ? 128 : 0)

/* add_products() adds to each lane the products of its unsigned bytes in `x` and its signed ones in
 * `weights`. It takes PARTS calls to add all four. */
#if defined(HAS_AVX512) && defined(HAS_VNNI)
enum { PARTS = 1 };

INLINE uint16 add_products(uint16 sums, uint16 x, uint16 weights, int part) {
    /* The builtin needs a compiler that targets VNNI, and a packaged PoCL targets Skylake. */
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(x), "v"(weights));
    return sums;
}
#else
/* A part is the even bytes or the odd ones, widened to 16 bits, whose two products are one
 * instruction on x86 (pmaddwd). The instruction for pairs of bytes would saturate. */
enum { PARTS = 2 };

INLINE uint8 add_eight_pairs(uint8 sums, short16 x, short16 weights) {
#if defined(HAS_AVX512) || defined(HAS_AVX2)
    return sums + __builtin_astype(__builtin_ia32_pmaddwd256(x, weights), uint8);
#else
    int16 products = convert_int16(x * weights);
    return sums + as_uint8(products.even + products.odd);
#endif
}

INLINE uint16 add_products(uint16 sums, uint16 x, uint16 weights, int part) {
    x = x >> 8 * part & 0x00ff00ff;
    weights = part ? weights : weights << 8;
#ifdef HAS_AVX512
    typedef short shorts __attribute__((vector_size(64)));
    shorts widened = __builtin_astype(weights, shorts) >> 8;
    return sums + __builtin_astype(__builtin_ia32_pmaddwd512(__builtin_astype(x, shorts), widened),
                                   uint16);
#else
    return (uint16)(add_eight_pairs(sums.lo, as_short16(x.lo), as_short16(weights.lo) >> 8),
                    add_eight_pairs(sums.hi, as_short16(x.hi), as_short16(weights.hi) >> 8));
#endif
}
#endif

#define EACH_PART(part) UNROLLED(int part = 0; part < PARTS; part++)
