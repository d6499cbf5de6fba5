/* The weights of a quantized product in the `tile` variant. A quad is four consecutive terms, as
 * the four bytes of a 32-bit lane. Weights are signed bytes there, so 128 is taken off unsigned
 * ones and off their zero point. Packed weights are laid out as [subproblem][vector][k / 4][16][k %
 * 4], with zeros after the last term. */
#include "cl_kernels/gemm/cpu_terms.cl"

enum { QUAD = 4 };

INLINE bool is_signed_byte(int operand) {
    return types[operand] == type_qi8 || types[operand] == type_i8;
}

/* What is taken off a stored weight to make it a signed byte. */
#define WEIGHTS_SHIFT (is_signed_byte(OPERAND_WEIGHTS) ? 0 : 128)

/* The index of the vector of packed quads that starts with that term. */
INLINE int packed_quad(const product_args *args, const subproblem *sub, int vector, int term) {
    int quads = divide_up(largest_depth(args), QUAD);
    return (sub->number * divide_up(args->columns, LANES) + vector) * quads + term / QUAD;
}

/* Makes the quads of `count` terms from k = `first` on, which is at most CHUNK, from the caller's
 * unpacked tensor. A kernel without the option REQUANTIZES gathers weights as they are stored. */
OUT_OF_LINE void gather_quads(const product_args *restrict args, const subproblem *restrict sub,
                              global const void *weights, int vector, int first, int count,
                              uint16 *restrict quads) {
    int added = (REQUANTIZES ? args->operands[OPERAND_WEIGHTS].zero_point : 0) - WEIGHTS_SHIFT;
    real gathered[CHUNK + QUAD];
    gather_weights(args, sub, weights, vector, first, count, gathered);
    UNROLLED(int term = 0; term < QUAD; term++) {
        gathered[count + term] = -added;
    }
    ROLLED(int quad = 0; quad * QUAD < count; quad++) {
        uint16 bytes = 0;
        UNROLLED(int term = 0; term < QUAD; term++) {
            bytes |= as_uint16((convert_int16(gathered[quad * QUAD + term]) + added) & 255)
                     << 8 * term;
        }
        quads[quad] = bytes;
    }
}
