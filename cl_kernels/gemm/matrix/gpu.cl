/* Convolutions and matrix products of halves on a GPU's matrix engines, the `matrix` variant: an
 * implicit GEMM (gemm/args.h) that sums in float.
 *
 * As in gemm/gpu_shared.cl, a work-group computes one tile of the output for one split of K, and
 * steps through it by way of local memory. At each step a work-item fetches its share of the next
 * 32 terms, while its subgroup multiplies the current ones (gemm/matrix/gpu_step.cl). At the end it
 * finishes and stores ROWS rows by VEC4S vec4s of columns.
 *
 * Options, besides those of gemm/gpu_group.cl and gemm/matrix/gpu_instruction.cl:
 * IS_X_WIDE  each eight channels of x are contiguous and aligned, so that one instruction can load
 *            them */
#include "cl_kernels/gemm/matrix/gpu_fetch.cl"
#include "cl_kernels/gemm/matrix/gpu_step.cl"

INLINE void store_to_local(const fetched *next, local uint4 *memory) {
    EACH_FETCH(turn, X_VECTORS) {
        put_x(memory, ROW_OF(turn * GROUP_SIZE), ROW_OF(ITEM), AT_TURN(PLACE_OF, turn),
              next->x[turn]);
    }
    EACH_FETCH(turn, BLOCKS) {
        put_weights(memory, AT_TURN(K4_OF_BLOCK, turn), AT_TURN(VEC4_OF_BLOCK, turn),
                    next->weights[turn]);
    }
}

/* Hands each sum to the work-item that stores it. The engine deals the sums out in its own pattern,
 * in which neighbouring work-items would write neighbouring memory in only some layouts. */
INLINE void exchange(local uint4 *memory, const engine_sums *dealt, accumulators *sums) {
    UNROLLED(int pass = 0; pass < PASSES; pass++) {
        put_sums(memory, dealt, pass);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED(int row = 0; row < ROWS / PASSES; row++) {
            EACH_VEC4(across) {
                sums->settled[pass * (ROWS / PASSES) + row][across] = take_sums(
                    memory, ITEM_DOWN + row * ITEMS_DOWN, ITEM_ACROSS + across * ITEMS_ACROSS);
            }
        }
        if (pass + 1 < PASSES)
            barrier(CLK_LOCAL_MEM_FENCE);
    }
}

ENGINE_KERNEL gemm_matrix_gpu(DECLARE_BUFFERS gpu_product_args args DECLARE_STATUS) {
    local uint4 memory[LOCAL_MEMORY];
    gpu_tile tile;
    find_tile(&args, &tile);
    window rows[X_TURNS];
    find_windows(&args, &tile, rows);
    int k4 = tile.split * args.split_vec4s, end = min(k4 + args.split_vec4s, args.terms.vec4s);
    fetched next;
    fetch(input1, WEIGHTS, &args, &tile, rows, k4, end, &next);
    engine_sums dealt;
    start_engine_sums(&dealt);
    do {
        store_to_local(&next, memory);
        k4 += MATRIX_STEP_VEC4S;
        /* The barrier keeps a compiler from putting these loads off until after the multiplication,
         * which is meant to hide their wait. After the last step they load nothing. */
        fetch(input1, WEIGHTS, &args, &tile, rows, k4, end, &next);
        barrier(CLK_LOCAL_MEM_FENCE);
        multiply_step(memory, &dealt);
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (k4 < end);
    accumulators sums;
    exchange(memory, &dealt, &sums);
    destinations to;
    locate_sums(&args, &tile, &to);
    peaks seen = NO_PEAKS;
    store_sums(TARGET, EACH_INPUT(PASS_INPUT)(&args), &tile, &to, &sums, &seen);
    REPORT_PEAKS(seen);
}
