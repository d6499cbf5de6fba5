/* The arithmetic of a quantized product in cpu_tile.cl. Two consecutive terms are multiplied at
 * once, as the two 16-bit integers of a 32-bit lane, which is one instruction on x86 (pmaddwd). */
#include "cl_kernels/gemm/cpu_terms.cl"

/* In each lane, adds x.low * weights.low + x.high * weights.high, where low and high are the signed
 * 16-bit parts. */
INLINE uint16 add_pairs(uint16 sums, int x, int16 weights) {
#if defined(HAS_AVX512)
    typedef short shorts __attribute__((vector_size(64)));
#define SHORTS(lanes) __builtin_astype(lanes, shorts)
    return sums +
           __builtin_astype(__builtin_ia32_pmaddwd512(SHORTS((int16)x), SHORTS(weights)), uint16);
#elif defined(HAS_AVX2)
#define EIGHT_PAIRS(side)                                                                          \
    __builtin_astype(__builtin_ia32_pmaddwd256(as_short16((int8)x), as_short16(weights.side)),     \
                     uint8)
    return sums + (uint16)(EIGHT_PAIRS(lo), EIGHT_PAIRS(hi));
#else
    int16 low = convert_int16(convert_short16(weights)) * (short)x;
    return sums + as_uint16(low + (weights >> 16) * (x >> 16));
#endif
}

INLINE int16 pair_of(int16 first, int16 second) {
    return as_int16((as_uint16(first) & 0xffff) | as_uint16(second) << 16);
}

/* Pairs the weights of `count` terms from k = `first` on, with their zero point subtracted. They
 * come from the packed copy if the option IS_PACKED is 1. An odd last term is paired with 0. */
INLINE void pair_weights(const product_args *restrict args, const subproblem *restrict sub,
                         const buffers *restrict data, int vector, int first, int count,
                         int16 *restrict pairs) {
#if IS_PACKED
    global const uchar *bytes =
        (global const uchar *)data->packed + packed_address(args, sub, vector, first);
    int zero_point = args->operands[OPERAND_WEIGHTS].zero_point;
#define STEPS(term)                                                                                \
    steps_of(OPERAND_WEIGHTS, load_vector(OPERAND_WEIGHTS, bytes + (term)*LANES, 0), zero_point)
#else
    real gathered[CHUNK];
    gather_weights(args, sub, data->weights, vector, first, count, gathered);
#define STEPS(term) convert_int16(gathered[term])
#endif
    ROLLED(long pair = 0; pair < count / 2; pair++) {
        pairs[pair] = pair_of(STEPS(2 * pair), STEPS(2 * pair + 1));
    }
    if (count % 2)
        pairs[count / 2] = pair_of(STEPS(count - 1), 0);
}
