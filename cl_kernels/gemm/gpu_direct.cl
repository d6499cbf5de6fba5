/* The loop over K that gpu_registers.cl and gpu_depthwise.cl share. In both, each work-item loads
 * its own operands directly from global memory or an image, and relies on the caches for reuse.
 * `k4` is an index along K in vec4s, or in taps for a depthwise convolution. */
#include "cl_kernels/gemm/gpu_store.cl"

/* Whether this work-item is spare: its tile overhangs M or N, and all of its outputs lie past the
 * end. */
#define IS_SPARE(tile, args)                                                                       \
    ((tile).first_row + ITEM_DOWN >= (args).rows ||                                                \
     ((tile).first_vec4 + ITEM_ACROSS) * VEC4 >= (tile).stored_columns)

/* The loop over K is unrolled this many times. A work-item with few sums has too little arithmetic
 * to hide the latency of its loads, so it issues several at once. */
enum { K_UNROLL = ROWS * VEC4S > 2 ? 1 : 4 };

/* Runs ADD(k4), which must add that step to `sums`, for each k4 in this work-item's range of K. The
 * second loop takes the steps that the unrolled one leaves over. */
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
