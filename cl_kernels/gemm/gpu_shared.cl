/* Convolutions and matrix products on a desktop GPU, the `shared` variant: an implicit GEMM
 * (gemm/args.h), tiled through local memory.
 *
 * A work-group computes one tile of the output, and each work-item sums ROWS rows by VEC4S vec4s
 * (vectors of four) of columns. A work-item's rows and vec4s interleave with its neighbours': its
 * row r is ITEM_DOWN + r * ITEMS_DOWN of the tile, and its vec4 v is ITEM_ACROSS + v *
 * ITEMS_ACROSS.
 *
 * The host may divide K into ranges called splits, each for another work-group, whose sums a final
 * kernel adds. `k4` is an index along K in vec4s. The group steps through its split by STEP_VEC4S
 * vec4s. Its work-items fetch each step's x and weights once between them, and share them through
 * local memory. The next step's loads are in flight while the group multiplies.
 *
 * Options, besides those of gemm/gpu_store.cl:
 * ITEMS_DOWN, ITEMS_ACROSS  the work-group's work-items along M and N
 * ITEM_SPACING              this many consecutive work-items go across before the next go down, so
 *                           that they write neighbouring memory
 * FETCHED_ROWS              this many consecutive work-items fetch the same k4 of neighbouring rows
 *                           of x. It is 1 if a row's k4s are closer together in memory than its
 * rows HAS_ONE_TAP               K is only the channels, as in a matrix product TRANSPOSED the op
 * is conv_transpose2d */
#include "cl_kernels/gemm/gpu_store.cl"

enum { TILE_ROWS = ITEMS_DOWN * ROWS, TILE_VEC4S = ITEMS_ACROSS * VEC4S };

#define ITEM ((uint)get_local_id(0))
#define ITEM_DOWN (ITEM / ITEM_SPACING % ITEMS_DOWN)
#define ITEM_ACROSS (ITEM / (ITEM_SPACING * ITEMS_DOWN) * ITEM_SPACING + ITEM % ITEM_SPACING)

/* The vec4s of x and of the weights in one step, and how many of each a work-item fetches. */
enum {
    X_VEC4S = TILE_ROWS * STEP_VEC4S,
    WEIGHT_VEC4S = STEP_VEC4S * VEC4 * TILE_VEC4S,
    X_TURNS = (X_VEC4S + GROUP_SIZE - 1) / GROUP_SIZE,
    WEIGHT_TURNS = (WEIGHT_VEC4S + GROUP_SIZE - 1) / GROUP_SIZE,
    X_PITCH = STEP_VEC4S + 1, /* odd, so that neighbouring rows lie in different banks */
};

/* Runs the statement after it for each of `count` vec4s that this work-item fetches, of which
 * FETCHED is the number. */
#define EACH_FETCH(turn, count)                                                                    \
    UNROLLED(int turn = 0; turn < ((count) + GROUP_SIZE - 1) / GROUP_SIZE; turn++)                 \
    if ((turn + 1) * GROUP_SIZE <= (count) || FETCHED(turn) < (count))
#define FETCHED(turn) (ITEM + (turn)*GROUP_SIZE)

/* Where the vec4 of that number lies in a step of x, and of the weights. Consecutive numbers go
 * down FETCHED_ROWS rows of x before they go along K. */
#define ROW_OF(number)                                                                             \
    ((number) % FETCHED_ROWS + (number) / (FETCHED_ROWS * STEP_VEC4S) * FETCHED_ROWS)
#define K4_OF(number) ((number) / FETCHED_ROWS % STEP_VEC4S)
#define TERM_OF(number) ((number) / TILE_VEC4S)
#define VEC4_ACROSS_OF(number) ((number) % TILE_VEC4S)
/* One of those four for this work-item's turn. All sizes are powers of two, so each is a sum of a
 * part for the work-item and a constant, which is mostly 0. A compiler then sees that the turns
 * share their arithmetic. */
#define AT_TURN(part, turn) (part(ITEM) + part((turn)*GROUP_SIZE))

/* A transposed convolution must skip a tap outside its input, since a zero in its place would make
 * NaN of an infinite weight. In local memory each row of x ends in one vec4 of padding (see
 * X_PITCH), which holds a flag for each vec4 of the row: whether it lies inside. */
#define IS_INSIDE(row) ((local ushort *)((row) + STEP_VEC4S))

/* Where a row's first tap lies in x, which may be in the padding: its address at channel 0, and its
 * position in the image. */
typedef struct {
    uint address, y, x;
} window;

INLINE window window_of(const gpu_tile *tile, int row) {
    pixel at = pixel_numbered(tile->args, tile->down * TILE_ROWS + row);
    window first;
    first.y = input_position(&tile->sub.y, at.y, 0);
    first.x = input_position(&tile->sub.x, at.x, 0);
    first.address = address_of_pixel(tile, OPERAND_X, at.image, first.y, first.x);
    return first;
}

INLINE k_position position_of(const gpu_tile *tile, uint k4) {
#if HAS_ONE_TAP
    return (k_position){0, 0, k4 * VEC4};
#else
    return k_position_of(&tile->args->terms, k4);
#endif
}

/* A work-item's share of the next step, held in registers until local memory is free. */
typedef struct {
    vec4 x[X_TURNS], weights[WEIGHT_TURNS];
    int is_inside[X_TURNS];
} fetched;

/* Loads a row's vec4 number `k4` into next->x[turn]. It is zeros outside the input, and from the
 * vec4 `end` on. */
INLINE void fetch_x(INPUT(OPERAND_X) x, const gpu_tile *tile, const window *row, int k4, int end,
                    int turn, fetched *next) {
    const product_args *product = &tile->args->product;
    const operand_args *axes = &product->operands[OPERAND_X];
    k_position position = position_of(tile, k4);
    uint down = position.y * tile->sub.y.tap_distance,
         right = position.x * tile->sub.x.tap_distance;
    bool is_inside = (k4 < end) & has_tap(&tile->sub, position);
    if (IS_PADDED)
        is_inside &=
            (row->y + down < product->y.input_size) & (row->x + right < product->x.input_size);
    int first = tile->sub.group * product->channels, last = first + product->channels;
    first += position.channel;
    uint address = row->address + down * axes->y.stride + right * axes->x.stride;
    int4 offsets = offsets_of_channels(product, first, last, 1);
    next->is_inside[turn] = is_inside;
    next->x[turn] = 0;
    if (is_inside)
        next->x[turn] =
            without_spare_lanes(load_channels(x, product, address, offsets), first, last);
}

/* Loads the step that starts at k4 = `first`. Vec4s from `end` on are zeros. */
INLINE void fetch(INPUT(OPERAND_X) x, DECLARE_WEIGHTS, const gpu_tile *tile, const window *rows,
                  int first, int end, fetched *next) {
    EACH_FETCH(turn, X_VEC4S) {
        fetch_x(x, tile, &rows[turn], first + AT_TURN(K4_OF, turn), end, turn, next);
    }
    EACH_FETCH(turn, WEIGHT_VEC4S) {
        int column =
            loaded_vec4(tile, tile->across * TILE_VEC4S + AT_TURN(VEC4_ACROSS_OF, turn), 1);
#if IS_PACKED
        /* Packed weights are padded with zeros to whole steps. */
        uint offset =
            offset_of_term(tile, first * VEC4) + AT_TURN(TERM_OF, turn) * PACKED_PITCH(tile);
        next->weights[turn] = load_packed(weights, tile, offset, column, 0);
#else
        uint term = first * VEC4 + AT_TURN(TERM_OF, turn);
        next->weights[turn] = 0;
        if (term < end * VEC4)
            next->weights[turn] =
                gather_weights(weights, &tile->args->product, &tile->sub,
                               position_of(tile, term / VEC4), term % VEC4, column * VEC4);
#endif
    }
}

/* Writes the fetched vec4s to local memory. */
INLINE void store_to_local(const fetched *next, local vec4 *x, local vec4 *weights) {
    EACH_FETCH(turn, X_VEC4S) {
        x[AT_TURN(ROW_OF, turn) * X_PITCH + AT_TURN(K4_OF, turn)] = next->x[turn];
        if (TRANSPOSED)
            IS_INSIDE(x + AT_TURN(ROW_OF, turn) * X_PITCH)
        [AT_TURN(K4_OF, turn)] = next->is_inside[turn];
    }
    EACH_FETCH(turn, WEIGHT_VEC4S) {
        weights[FETCHED(turn)] = next->weights[turn];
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

INLINE void locate_sums(const gpu_tile *tile, destinations *to) {
    EACH_ROW(row) {
        uint number = tile->down * TILE_ROWS + ITEM_DOWN + row * ITEMS_DOWN;
        locate_row(tile, pixel_numbered(tile->args, number), number < tile->args->rows, row, to);
    }
    EACH_VEC4(across) {
        to->columns[across] =
            (tile->across * TILE_VEC4S + ITEM_ACROSS + across * ITEMS_ACROSS) * VEC4;
    }
}

KERNEL gemm_gpu_shared(DECLARE_BUFFERS gpu_product_args args DECLARE_STATUS) {
    local vec4 x[TILE_ROWS * X_PITCH], weights[WEIGHT_VEC4S];
    gpu_tile tile;
    find_tile(&args, &tile);
    window rows[X_TURNS];
    UNROLLED(int turn = 0; turn < X_TURNS; turn++) {
        rows[turn] = window_of(&tile, AT_TURN(ROW_OF, turn));
    }
    int k4 = tile.split * args.split_vec4s, end = min(k4 + args.split_vec4s, args.terms.vec4s);
    fetched next;
    fetch(input1, WEIGHTS, &tile, rows, k4, end, &next);
    accumulators sums;
    start_sums(&sums);
    do {
        int last = end_of_run(k4, end);
        do {
            store_to_local(&next, x, weights);
            barrier(CLK_LOCAL_MEM_FENCE);
            k4 += STEP_VEC4S;
            if (k4 < end)
                fetch(input1, WEIGHTS, &tile, rows, k4, end, &next);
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
    locate_sums(&tile, &to);
    peaks seen = NO_PEAKS;
    store_sums(TARGET, EACH_INPUT(PASS_INPUT)(&tile), &to, &sums, &seen);
    REPORT_PEAKS(seen);
}
