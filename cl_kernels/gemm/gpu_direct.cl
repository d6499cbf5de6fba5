/* The loop over K that gpu_registers.cl and gpu_depthwise.cl share. In both, each work-item loads
 * its own operands directly from global memory or an image, and relies on the caches for reuse. */
#include "cl_kernels/gemm/gpu_store.cl"

/* Whether all of this work-item's outputs lie past the end of M or N. */
#define IS_SPARE(tile, args)                                                                       \
    ((tile).first_row + ITEM_DOWN >= (args).rows ||                                                \
     ((tile).first_vec4 + ITEM_ACROSS) * VEC4 >= (tile).stored_columns)

/* The loop over K is unrolled this many times. A work-item with few sums has too little arithmetic
 * to hide the latency of its loads, so it issues several at once. */
enum { K_UNROLL = ROWS * VEC4S > 2 ? 1 : 4 };

/* Runs ADD(k4), which must add that step to `sums`, for each k4 in this work-item's range of K. */
#define SUM_OVER_K(tile, sums, ADD)                                                                \
    int k4 = (tile).first_k4;                                                                      \
    ROLLED(; k4 + K_UNROLL <= (tile).end_k4; k4 += K_UNROLL) {                                     \
        settle_if_due(&(sums), k4 - (tile).first_k4);                                              \
        UNROLLED(int turn = 0; turn < K_UNROLL; turn++) {                                          \
            ADD(k4 + turn);                                                                        \
        }                                                                                          \
    }                                                                                              \
    ROLLED(; K_UNROLL > 1 && k4 < (tile).end_k4; k4++) {                                           \
        ADD(k4);                                                                                   \
    }
