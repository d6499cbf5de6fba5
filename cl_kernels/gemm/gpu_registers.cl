/* Convolutions and matrix products on a GPU, the `registers` variant: an implicit GEMM
 * (gemm/args.h) that stages no operands in local memory. That suits phones, and a small M on any
 * GPU.
 *
 * A work-item sums a strip (gemm/gpu_strip.cl) of ROWS outputs by VEC4S vec4s (vectors of four) of
 * columns in registers, over its range of K. It loops over the taps outside and the channels
 * inside. All that concerns a tap, such as the test for the padding, is done outside, so the inner
 * loop only loads, multiplies and counts. `k4` is an index along K in vec4s.
 *
 * A layer is a set of work-items that covers the work-group's tile once. If there are several, they
 * sum different ranges of K, and gemm/gpu_layers.cl adds up their sums.
 *
 * Options, besides those of gemm/gpu_strip.cl:
 * HAS_LAYERS   a work-group has more than one layer
 * REQUANTIZES  the operands are quantized, and the inner loop is gemm/quantized/gpu_dot.cl */
#include "cl_kernels/gemm/gpu_cursor.cl"
#include "cl_kernels/gemm/gpu_layers.cl"

#if REQUANTIZES
#include "cl_kernels/gemm/quantized/gpu_dot.cl"
#else
/* Only a quantized product keeps totals besides its sums. */
typedef int byte_totals;
#define start_totals(totals)
#define load_totals(packed, args, tile, own, starts_k, totals)
#define take_off_zero_points(args, totals, vec4s, sums)

/* The inner loop's body: adds one vec4 of K to all of this work-item's sums. */
INLINE void add_terms(INPUT(OPERAND_X) x, DECLARE_WEIGHTS, const gpu_product_args *args,
                      const gpu_tile *tile, const k_cursor *cursor, accumulators *sums,
                      byte_totals *totals) {
    vec4 terms[ROWS], factors[VEC4][VEC4S];
    load_rows(x, args, tile, cursor, terms);
    EACH_LANE(lane, TERM_LANES) {
        EACH_VEC4(across) {
            factors[lane][across] = load_factors(weights, args, tile, cursor, lane, across);
        }
    }
    EACH_ROW(row) {
        /* A transposed convolution has no terms outside its input. Zeros in their place would make
         * NaN of an infinite weight. */
        if (!TRANSPOSED || DROPS_PADDING || cursor->places[row] != OUTSIDE)
            add_products(sums, row, terms[row], factors);
    }
}
#endif

/* The inner loop is unrolled this many times. A work-item with few sums has too little arithmetic
 * to hide the latency of its loads, so it issues several at once. */
enum { K_UNROLL = ROWS * VEC4S > 2 ? 1 : 4 };

/* The inner loop's test comes after its body. A way around the loop would take registers that a
 * Mali does not have, but other kernels' loops are shorter with the test first. */
enum { TESTS_LAST = DROPS_PADDING && K_UNROLL == 1 };

/* Adds that many vec4s of K, at least one, from `position` on. They all belong to one tap, whose
 * weights the cursor has found. */
INLINE void add_tap(INPUT(OPERAND_X) x, DECLARE_WEIGHTS, const gpu_product_args *args,
                    const gpu_tile *tile, const strip *own, int vec4s, k_position position,
                    k_cursor *cursor, accumulators *sums, byte_totals *totals) {
    find_inputs(x, args, tile, own, position, cursor);
    ROLLED(; K_UNROLL > 1 && vec4s >= K_UNROLL; vec4s -= K_UNROLL) {
        UNROLLED(int turn = 0; turn < K_UNROLL; turn++) {
            add_terms(x, weights, args, tile, cursor, sums, totals);
            step_cursor(args, cursor);
        }
    }
    ROLLED(; TESTS_LAST || vec4s > 0; vec4s--) {
        add_terms(x, weights, args, tile, cursor, sums, totals);
        step_cursor(args, cursor);
        if (TESTS_LAST && vec4s <= 1)
            break;
    }
}

/* The vec4s from `position` to the end of its tap. */
INLINE int rest_of_tap(const terms_args *terms, k_position position) {
    return (int)terms->channel_vec4s.size - (position.channel >> 2);
}

/* Moves a position `vec4s` on, at most to the start of the next tap. */
INLINE void advance(const terms_args *terms, int vec4s, k_position *position) {
    position->channel += vec4s * VEC4;
    int ends_tap = position->channel == terms->channel_vec4s.size * VEC4;
    position->channel = ends_tap ? 0 : position->channel;
    position->x += ends_tap;
    int ends_line = position->x == terms->x_taps.size;
    position->x = ends_line ? 0 : position->x;
    position->y += ends_line;
#if IS_3D
    int ends_plane = position->y == terms->y_taps.size;
    position->y = ends_plane ? 0 : position->y;
    position->z += ends_plane;
#endif
}

/* Sums the vec4s of K from `first` up to `end` into sums->settled. */
INLINE void sum_over_k(INPUT(OPERAND_X) x, DECLARE_WEIGHTS, const gpu_product_args *args,
                       const gpu_tile *tile, const strip *own, int first, int end,
                       accumulators *sums) {
    const terms_args *terms = &args->terms;
    k_position position = k_position_of(terms, first);
    k_cursor cursor;
    byte_totals totals;
    start_totals(&totals);
    start_sums(sums);
#if DROPS_PADDING
    /* Packed weights run on from one tap to the next, so what found them needs no registers. */
    if (IS_PACKED)
        find_weights(weights, args, tile, own, first, position, &cursor);
    /* A run also ends with its tap, so that the running sums hold nothing of any other. */
    ROLLED(int left = end - first; left > 0;) {
        int vec4s = min(min(left, (int)RUN_VEC4S), rest_of_tap(terms, position));
        if (!IS_PACKED)
            find_weights(weights, args, tile, own, end - left, position, &cursor);
        add_tap(x, weights, args, tile, own, vec4s, position, &cursor, sums, &totals);
        if (IS_PADDED)
            drop_padding(args, tile, own, position, sums);
        settle(sums);
        advance(terms, vec4s, &position);
        left -= vec4s;
    }
#else
    int k4 = first;
    do {
        ROLLED(int last = end_of_run(k4, end); k4 < last;) {
            int vec4s = min(last - k4, rest_of_tap(terms, position));
            find_weights(weights, args, tile, own, k4, position, &cursor);
            add_tap(x, weights, args, tile, own, vec4s, position, &cursor, sums, &totals);
            advance(terms, vec4s, &position);
            k4 += vec4s;
        }
        settle(sums);
    } while (SETTLES && k4 < end);
    load_totals(weights, args, tile, own, first == 0, &totals);
    take_off_zero_points(args, &totals, k4 - first, sums);
#endif
}

KERNEL gemm_gpu_registers(DECLARE_BUFFERS gpu_product_args args DECLARE_STATUS) {
    TAKE_RANGE(args.product);
    gpu_tile tile;
    find_tile(&args, &tile);
    strip own = find_strip(&args, &tile, LAYERED_ITEM, 1);
    /* With layers, a spare work-item must still reach the barrier, so it sums an empty range. */
    if (own.is_spare && !HAS_LAYERS)
        return;
    int range = HAS_LAYERS ? (tile.split << args.shape.layer_bits) + own.layer : tile.split;
    int first = range * args.split_vec4s, end = min(first + args.split_vec4s, args.terms.vec4s);
    accumulators sums;
    sum_over_k(input1, WEIGHTS, &args, &tile, &own, first, HAS_LAYERS && own.is_spare ? first : end,
               &sums);
#if HAS_LAYERS
    local summed4 layer_sums[ROWS * VEC4S * GROUP_SIZE];
    merge_layers(&args, &own, &sums, layer_sums);
    if (own.layer > 0 || own.is_spare)
        return;
#endif
    peaks seen = NO_PEAKS;
    store_strip(TARGET, EACH_INPUT(PASS_INPUT)(&args), &tile, &own, 1, &sums, &seen);
    REPORT_PEAKS(seen);
}
