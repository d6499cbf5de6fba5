/* Convolutions and matrix products on a desktop GPU, the `shared` variant: an implicit GEMM
 * (gemm/args.h), tiled through local memory.
 *
 * A work-group computes one tile of the output, and each work-item sums ROWS rows by VEC4S vec4s
 * (vectors of four) of columns. The host may divide K into ranges called splits, each for another
 * work-group, whose sums a final kernel adds. `k4` is an index along K in vec4s. The group steps
 * through its split by STEP_VEC4S vec4s. Its work-items fetch each step's x and weights once
 * between them, and share them through local memory. The next step's loads are in flight while the
 * group multiplies.
 *
 * Options, besides those of gemm/gpu_tile.cl:
 * FETCHES_DOWN  1 if neighbouring work-items fetch the same k4 of neighbouring rows of x, and 0 if
 *               they fetch neighbouring k4s of one row. The host picks what is closer in memory
 * TRANSPOSED    the op is conv_transpose2d */
#include "cl_kernels/gemm/gpu_store.cl"

/* The vec4s of x and of the weights in one step, and how many of each a work-item fetches. */
enum {
    X_VEC4S = TILE_ROWS * STEP_VEC4S,
    WEIGHT_VEC4S = STEP_VEC4S * VEC4 * TILE_VEC4S,
    X_TURNS = (X_VEC4S + GROUP_SIZE - 1) / GROUP_SIZE,
    WEIGHT_TURNS = (WEIGHT_VEC4S + GROUP_SIZE - 1) / GROUP_SIZE,
    X_PITCH = STEP_VEC4S + 1, /* odd, so that neighbouring rows lie in different banks */
};

/* Runs the statement after it for each of `count` vec4s that this work-item fetches. FETCHED is
 * that vec4's number, and for x, FETCHED_ROW and FETCHED_K4 are its position in the step. */
#define EACH_FETCH(turn, count)                                                                    \
    UNROLLED(int turn = 0; turn * GROUP_SIZE < (count); turn++)                                    \
    if ((turn + 1) * GROUP_SIZE <= (count) || FETCHED(turn) < (count))
#define FETCHED(turn) ((uint)get_local_id(0) + (turn)*GROUP_SIZE)
#define FETCHED_ROW(turn) (FETCHES_DOWN ? FETCHED(turn) % TILE_ROWS : FETCHED(turn) / STEP_VEC4S)
#define FETCHED_K4(turn) (FETCHES_DOWN ? FETCHED(turn) / TILE_ROWS : FETCHED(turn) % STEP_VEC4S)

/* A transposed convolution must skip a tap outside its input, since a zero in its place would make
 * NaN of an infinite weight. has_terms() is false for such a vec4 of x. In local memory each row of
 * x ends in one vec4 of padding (see X_PITCH), which holds that flag for each vec4 of the row. */
#define HAS_TERMS(row) ((local ushort *)((row) + STEP_VEC4S))

/* A work-item's share of the next step, held in registers until local memory is free. */
typedef struct {
    pixel pixels[X_TURNS];
    vec4 x[X_TURNS], weights[WEIGHT_TURNS];
    bool has_terms[X_TURNS];
} fetched;

/* Loads the step that starts at k4 = `first`. Vec4s past the end of the split are zeros. */
INLINE void fetch(INPUT(OPERAND_X) x, DECLARE_WEIGHTS, const gpu_tile *tile, int first,
                  fetched *next) {
    EACH_FETCH(turn, X_VEC4S) {
        int k4 = first + FETCHED_K4(turn);
        next->has_terms[turn] = has_terms(tile, next->pixels[turn], k4);
        next->x[turn] = k4 < tile->end_k4 ? load_terms(x, tile, next->pixels[turn], k4) : (vec4)0;
    }
    EACH_FETCH(turn, WEIGHT_VEC4S) {
        uint in_step = FETCHED(turn) / TILE_VEC4S;
        int k4 = first + in_step / VEC4, column = column_of(tile, FETCHED(turn) % TILE_VEC4S);
        next->weights[turn] =
            k4 < tile->end_k4 ? load_weights(weights, tile, k4, in_step % VEC4, column) : (vec4)0;
    }
}

/* Writes the fetched vec4s to local memory. */
INLINE void store_to_local(const fetched *next, local vec4 *x, local vec4 *weights) {
    EACH_FETCH(turn, X_VEC4S) {
        x[FETCHED_ROW(turn) * X_PITCH + FETCHED_K4(turn)] = next->x[turn];
        if (TRANSPOSED)
            HAS_TERMS(x + FETCHED_ROW(turn) * X_PITCH)[FETCHED_K4(turn)] = next->has_terms[turn];
    }
    EACH_FETCH(turn, WEIGHT_VEC4S) {
        weights[FETCHED(turn)] = next->weights[turn];
    }
}

/* The inner loop's body: adds the step's vec4 number `in_step` to all of this work-item's sums. */
INLINE void multiply(local vec4 *x, local const vec4 *weights, int in_step, accumulators *sums) {
    vec4 factors[VEC4S][VEC4];
    EACH_VEC4(across) {
        EACH_LANE(lane, VEC4) {
            factors[across][lane] =
                weights[(in_step * VEC4 + lane) * TILE_VEC4S + ITEM_ACROSS + across * ITEMS_ACROSS];
        }
    }
    EACH_SUM(row, across) {
        local vec4 *row_terms = x + (ITEM_DOWN + row * ITEMS_DOWN) * X_PITCH;
        if (!TRANSPOSED || HAS_TERMS(row_terms)[in_step])
            sums->running[row][across] =
                add_products(sums->running[row][across], row_terms[in_step], factors[across]);
    }
}

KERNEL gemm_gpu_shared(DECLARE_BUFFERS gpu_product_args args DECLARE_STATUS) {
    local vec4 x[TILE_ROWS * X_PITCH], weights[WEIGHT_VEC4S];
    gpu_tile tile = tile_of(&args);
    fetched next;
    accumulators sums;
    UNROLLED(int turn = 0; turn < X_TURNS; turn++) {
        next.pixels[turn] = pixel_of(&tile, OPERAND_X, FETCHED_ROW(turn));
    }
    start_sums(&sums);
    fetch(input1, WEIGHTS, &tile, tile.first_k4, &next);
    ROLLED(int first = tile.first_k4; first < tile.end_k4; first += STEP_VEC4S) {
        store_to_local(&next, x, weights);
        barrier(CLK_LOCAL_MEM_FENCE);
        fetch(input1, WEIGHTS, &tile, first + STEP_VEC4S, &next);
        /* In a long sum, this now and then moves the sums to a second set of accumulators, to limit
         * their rounding error. */
        settle_if_due(&sums, first - tile.first_k4);
        UNROLLED(int in_step = 0; in_step < STEP_VEC4S; in_step++) {
            multiply(x, weights, in_step, &sums);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    peaks seen = NO_PEAKS;
    store_sums(TARGET, EACH_INPUT(PASS_INPUT)(&tile), &sums, &seen);
    REPORT_PEAKS(seen);
}
