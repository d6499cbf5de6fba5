/* Convolutions and matrix products on a desktop GPU, the `shared` variant: an implicit GEMM
 * (gemm/args.h), tiled through local memory.
 *
 * A work-group computes one tile of the output, and each work-item sums ROWS rows by VEC4S vec4s
 * (vectors of four) of columns: see gemm/gpu_group.cl.
 *
 * The host may divide K into ranges called splits, each for another work-group, whose sums a final
 * kernel adds. `k4` is an index along K in vec4s. The group steps through its split by STEP_VEC4S
 * vec4s. Its work-items fetch each step's x and weights once between them, and share them through
 * local memory. The next step's loads are in flight while the group multiplies.
 *
 * The options are listed in gemm/gpu_group.cl. */
#include "cl_kernels/gemm/gpu_group.cl"
#include "cl_kernels/gemm/linear/gpu_blocks.cl"

/* The vec4s of the weights in one step, and how many of them a work-item fetches. */
enum {
    WEIGHT_VEC4S = STEP_VEC4S * VEC4 * TILE_VEC4S,
    WEIGHT_TURNS = (WEIGHT_VEC4S + GROUP_SIZE - 1) / GROUP_SIZE,
    X_PITCH = STEP_VEC4S + 1, /* odd, so that neighbouring rows lie in different banks */
};

/* Where the vec4 of that number lies in a step of the weights. */
#define TERM_OF(number) ((number) / TILE_VEC4S)
#define VEC4_ACROSS_OF(number) ((number) % TILE_VEC4S)

/* A transposed convolution must skip a tap outside its input, since a zero in its place would make
 * NaN of an infinite weight. In local memory each row of x ends in one vec4 of padding (see
 * X_PITCH), which holds a flag for each vec4 of the row: whether it lies inside. */
#define IS_INSIDE(row) ((local ushort *)((row) + STEP_VEC4S))

/* A work-item's share of the next step, held in registers until local memory is free. */
typedef struct {
    vec4 x[X_TURNS];
    held_vec4 weights[WEIGHT_TURNS];
    int is_inside[X_TURNS];
} fetched;

/* Loads a row's vec4 number `k4` into next->x[turn]. It is zeros outside the input, and from the
 * vec4 `end` on. */
INLINE void fetch_x(INPUT(OPERAND_X) x, const gpu_product_args *args, const gpu_tile *tile,
                    const window *row, int k4, int end, int turn, fetched *next) {
    x_source from = locate_x(args, tile, row, k4, end);
    next->is_inside[turn] = from.is_inside;
    next->x[turn] = 0;
    if (from.is_inside)
        next->x[turn] =
            without_spare_lanes(load_channels(x, &args->product, from.address, from.offsets),
                                from.channel, from.end_channel);
}

/* Loads the step that starts at k4 = `first`. Vec4s from `end` on are zeros. */
INLINE void fetch(INPUT(OPERAND_X) x, DECLARE_WEIGHTS, const gpu_product_args *args,
                  const gpu_tile *tile, const window *rows, int first, int end, fetched *next) {
    EACH_FETCH(turn, X_VECTORS) {
        fetch_x(x, args, tile, &rows[turn], first + AT_TURN(PLACE_OF, turn), end, turn, next);
    }
    EACH_FETCH(turn, WEIGHT_VEC4S) {
        int column =
            loaded_vec4(args, tile->across * TILE_VEC4S + AT_TURN(VEC4_ACROSS_OF, turn), 1);
#if BLOCK_BITS
        next->weights[turn] = hold(fetch_blocks(weights, &args->product, column * VEC4,
                                                first * VEC4 + AT_TURN(TERM_OF, turn),
                                                min(end * VEC4, args->product.channels)));
#elif IS_PACKED
        /* Packed weights are padded with zeros to whole steps. */
        uint offset =
            offset_of_term(args, tile, first * VEC4) + AT_TURN(TERM_OF, turn) * PACKED_PITCH(args);
        next->weights[turn] = load_packed(weights, args, offset, column, 0);
#else
        uint term = first * VEC4 + AT_TURN(TERM_OF, turn);
        next->weights[turn] = 0;
        if (term < end * VEC4)
            next->weights[turn] =
                gather_weights(weights, &args->product, &tile->sub, position_of(args, term / VEC4),
                               term % VEC4, column * VEC4);
#endif
    }
}

/* Writes the fetched vec4s to local memory. */
INLINE void store_to_local(const fetched *next, local vec4 *x, local vec4 *weights) {
    EACH_FETCH(turn, X_VECTORS) {
        local vec4 *row = x + AT_TURN(ROW_OF, turn) * X_PITCH;
        local ushort *flags = IS_INSIDE(row);
        row[AT_TURN(PLACE_OF, turn)] = next->x[turn];
        if (TRANSPOSED)
            flags[AT_TURN(PLACE_OF, turn)] = next->is_inside[turn];
    }
    EACH_FETCH(turn, WEIGHT_VEC4S) {
        weights[FETCHED(turn)] = release(next->weights[turn]);
    }
}

/* The inner loop's body: adds the step's vec4 number `in_step` to all of this work-item's sums. */
INLINE void multiply(local vec4 *x, local const vec4 *weights, int in_step, accumulators *sums) {
    vec4 factors[VEC4][VEC4S];
    EACH_LANE(lane, TERM_LANES) {
        EACH_VEC4(across) {
            factors[lane][across] =
                weights[(in_step * VEC4 + lane) * TILE_VEC4S + ITEM_ACROSS + across * ITEMS_ACROSS];
        }
    }
    EACH_INDEX(row, ROWS) {
        local vec4 *terms = x + (ITEM_DOWN + (int)row * ITEMS_DOWN) * X_PITCH;
        if (!TRANSPOSED || IS_INSIDE(terms)[in_step])
            add_products(sums, row, terms[in_step], factors);
    }
}

KERNEL gemm_gpu_shared(DECLARE_BUFFERS gpu_product_args args DECLARE_STATUS) {
    local vec4 x[TILE_ROWS * X_PITCH], weights[WEIGHT_VEC4S];
    gpu_tile tile;
    find_tile(&args, &tile);
    window rows[X_TURNS];
    find_windows(&args, &tile, rows);
    int k4 = tile.split * args.split_vec4s, end = min(k4 + args.split_vec4s, args.terms.vec4s);
    fetched next;
    fetch(input1, WEIGHTS, &args, &tile, rows, k4, end, &next);
    accumulators sums;
    start_sums(&sums);
    do {
        int last = end_of_run(k4, end);
        do {
            store_to_local(&next, x, weights);
            barrier(CLK_LOCAL_MEM_FENCE);
            k4 += STEP_VEC4S;
            if (k4 < end)
                fetch(input1, WEIGHTS, &args, &tile, rows, k4, end, &next);
            /* Intel's compiler would not unroll a loop this long, whatever the pragma. */
            multiply(x, weights, 0, &sums);
            multiply(x, weights, 1, &sums);
            multiply(x, weights, 2, &sums);
            multiply(x, weights, 3, &sums);
            barrier(CLK_LOCAL_MEM_FENCE);
        } while (k4 < last);
        settle(&sums);
    } while (SETTLES && k4 < end);
    destinations to;
    locate_sums(&args, &tile, &to);
    peaks seen = NO_PEAKS;
    store_sums(TARGET, EACH_INPUT(PASS_INPUT)(&args), &tile, &to, &sums, &seen);
    REPORT_PEAKS(seen);
}
