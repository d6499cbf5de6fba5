/* The proof (gpu/proof.cl) of add_dot(). A work-item tries it on random bytes and sums, which tell
 * a signed byte from an unsigned one, and on the bytes with the largest products, which would show
 * a narrow or saturating sum.
 *
 * Options: those of gemm/quantized/gpu_dot_instruction.cl. */
#include "cl_kernels/gemm/quantized/gpu_dot_instruction.cl"
#include "cl_kernels/gpu/proof.cl"

INLINE int byte_at(uint bytes, int place, bool is_signed) {
    int byte = bytes >> 8 * place & 255;
    return is_signed && byte > 127 ? byte - 256 : byte;
}

INLINE bool adds_rightly(int sum, uint x, uint weights) {
    int expected = sum;
    UNROLLED(int place = 0; place < 4; place++) {
        expected += byte_at(x, place, X_IS_SIGNED) * byte_at(weights, place, true);
    }
    return add_dot(sum, x, weights) == expected;
}

KERNEL gemm_quantized_gpu_dot_proof(PROOF_PARAMETERS) {
    uint item = get_local_id(0);
    bool is_right = true;
    ROLLED(uint trial = 0; trial < 8; trial++) {
        uint first = 3 * (trial * GROUP_SIZE + item);
        uint x = random_bits(seed, first), weights = random_bits(seed, first + 1);
        if (trial == 0) {
            x = item & 1 ? 0x80808080 : 0xffffffff;
            weights = item & 2 ? 0x80808080 : 0x7f7f7f7f;
        }
        is_right &= adds_rightly(as_int(random_bits(seed, first + 2)) / 4, x, weights);
    }
    marks[item] = is_right;
}
