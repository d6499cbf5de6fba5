/* Lets gemm/gpu_shared.cl read weights by blocks from their panels (gemm/linear/pack_panels.cl). A
 * work-item fetches the words of a vec4 of weights, and unpacks them only as it writes them to
 * local memory, so that the loads are in flight while the group multiplies.
 *
 * Options, besides those of the included files:
 * UNPACKS_LATE  1 if there are registers to hold the words so long. Otherwise a vec4 is unpacked as
 *               soon as it is fetched */
#include "cl_kernels/common/blocks.cl"
#include "cl_kernels/gemm/gpu_tile.cl"
#include "cl_kernels/gemm/linear/args.h"

#if BLOCK_BITS
/* Four columns of one term: the words with their fields, the first words of their headers, the last
 * ones, and which field is the term's. Mesa would keep a struct of these in private memory. */
typedef uint16 packed_vec4;

/* A term from `end` on gets a scale of 0. */
INLINE packed_vec4 fetch_blocks(global const void *weights, const product_args *product, int column,
                                uint term, uint end) {
    enum { LINE = PANEL_ROWS / VEC4 };
    const operand_args *axes = &product->operands[OPERAND_WEIGHTS];
    global const uint4 *panels = weights;
    uint start = (uint)(axes->offset + along(axes->image, column)) / VEC4;
    uint4 fields = 0, first = 0, last = 0;
    if (term < end) {
        fields = panels[start + word_of_term(term) * LINE];
        first = panels[start + header_of_term(term) * LINE];
        last = panels[start + (header_of_term(term) + HEADER_WORDS - 1) * LINE];
    }
    return (packed_vec4)(fields, first, last, (uint4)field_of_term(term));
}

INLINE float4 unpack(packed_vec4 stored) {
    return (float4)(weight_in(stored.s0, stored.sc, stored.s4, stored.s8),
                    weight_in(stored.s1, stored.sc, stored.s5, stored.s9),
                    weight_in(stored.s2, stored.sc, stored.s6, stored.sa),
                    weight_in(stored.s3, stored.sc, stored.s7, stored.sb));
}
#endif

/* What a work-item holds of a vec4 of weights between its fetch and its use. */
#if UNPACKS_LATE
typedef packed_vec4 held_vec4;
#define hold(fetched) (fetched)
#define release unpack
#else
typedef vec4 held_vec4;
#define hold unpack
#define release(held) (held)
#endif
