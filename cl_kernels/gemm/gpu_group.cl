/* How the work-items of a group divide a tile between them, in the kernels that step through K by
 * way of local memory: gemm/gpu_shared.cl and gemm/matrix/gpu.cl.
 *
 * Each work-item stores ROWS rows by VEC4S vec4s of the output, which interleave with its
 * neighbours': its row r is ITEM_DOWN + r * ITEMS_DOWN of the tile, and its vec4 v is
 * ITEM_ACROSS + v * ITEMS_ACROSS. It also fetches a share of each step's x, which has STEP_VEC4S
 * vectors in each row. A vector is a vec4, or eight halves for a matrix engine.
 *
 * Options, besides those of gemm/gpu_store.cl:
 * ITEMS_DOWN    the work-group's work-items along M
 * ITEMS_ACROSS  the same along N
 * ITEM_SPACING  this many consecutive work-items go across before the next go down, so that they
 *               write neighbouring memory
 * FETCHED_ROWS  this many consecutive work-items fetch the same terms of neighbouring rows of x.
 *               It is 1 if a row's vectors are closer together in memory than the rows are.
 * HAS_ONE_TAP   K is only the channels, as in a matrix product */
#include "cl_kernels/gemm/gpu_store.cl"

enum { TILE_ROWS = ITEMS_DOWN * ROWS, TILE_VEC4S = ITEMS_ACROSS * VEC4S };

#define ITEM ((uint)get_local_id(0))
#define ITEM_DOWN (ITEM / ITEM_SPACING % ITEMS_DOWN)
#define ITEM_ACROSS (ITEM / (ITEM_SPACING * ITEMS_DOWN) * ITEM_SPACING + ITEM % ITEM_SPACING)

/* The vectors of x in one step, and how many of them a work-item fetches. */
enum { X_VECTORS = TILE_ROWS * STEP_VEC4S, X_TURNS = (X_VECTORS + GROUP_SIZE - 1) / GROUP_SIZE };

/* Runs the statement after it for each of `count` things that this work-item fetches, of which
 * FETCHED is the number. */
#define EACH_FETCH(turn, count)                                                                    \
    UNROLLED(int turn = 0; turn < ((count) + GROUP_SIZE - 1) / GROUP_SIZE; turn++)                 \
    if ((turn + 1) * GROUP_SIZE <= (count) || FETCHED(turn) < (count))
#define FETCHED(turn) (ITEM + (turn)*GROUP_SIZE)

/* The row of the vector of that number in a step of x, and its place in the row. Consecutive
 * numbers go down FETCHED_ROWS rows before they go along K. */
#define ROW_OF(number)                                                                             \
    ((number) % FETCHED_ROWS + (number) / (FETCHED_ROWS * STEP_VEC4S) * FETCHED_ROWS)
#define PLACE_OF(number) ((number) / FETCHED_ROWS % STEP_VEC4S)
/* Such a part of the number that this work-item fetches in a turn. All sizes are powers of two, so
 * it is a sum of a part for the work-item and a constant, which is mostly 0. A compiler then sees
 * that the turns share their arithmetic. */
#define AT_TURN(part, turn) (part(ITEM) + part((turn)*GROUP_SIZE))

/* Where a row's first tap lies in x, which may be in the padding: its address at channel 0, and its
 * position in the image. */
typedef struct {
    uint address, z, y, x;
} window;

INLINE window window_of(const gpu_product_args *args, const gpu_tile *tile, int row) {
    pixel at = pixel_numbered(args, tile->down * TILE_ROWS + row);
    window first;
    first.z = input_position(&tile->sub.z, at.z, 0);
    first.y = input_position(&tile->sub.y, at.y, 0);
    first.x = input_position(&tile->sub.x, at.x, 0);
    first.address = address_of_pixel(args, tile, OPERAND_X, at.image, first.z, first.y, first.x);
    return first;
}

/* Finds the window of the row that this work-item fetches from in each turn. */
INLINE void find_windows(const gpu_product_args *args, const gpu_tile *tile, window *rows) {
    UNROLLED(int turn = 0; turn < X_TURNS; turn++) {
        rows[turn] = window_of(args, tile, AT_TURN(ROW_OF, turn));
    }
}

INLINE k_position position_of(const gpu_product_args *args, uint k4) {
#if HAS_ONE_TAP
    return (k_position){0, 0, 0, k4 * VEC4};
#else
    return k_position_of(&args->terms, k4);
#endif
}

/* Where a vec4 of x is loaded from. */
typedef struct {
    int4 offsets;             /* from offsets_of_channels() */
    uint address;             /* the pixel's, at channel 0 */
    int channel, end_channel; /* the vec4's first channel, and the end of its group's */
    int is_inside;            /* if 0, the vec4 is zeros and must not be loaded */
} x_source;

/* Finds a row's vec4 number `k4`. It is zeros outside the input, and from the vec4 `end` on. */
INLINE x_source locate_x(const gpu_product_args *args, const gpu_tile *tile, const window *row,
                         int k4, int end) {
    const product_args *product = &args->product;
    const operand_args *axes = &product->operands[OPERAND_X];
    k_position position = position_of(args, k4);
    uint back = position.z * tile->sub.z.tap_distance, down = position.y * tile->sub.y.tap_distance,
         right = position.x * tile->sub.x.tap_distance;
    bool is_inside = (k4 < end) & has_tap(&tile->sub, position);
    if (IS_PADDED)
        is_inside &= has_plane(product, row->z + back) & (row->y + down < product->y.input_size) &
                     (row->x + right < product->x.input_size);
    x_source from;
    from.is_inside = is_inside;
    from.channel = tile->sub.group * product->channels + position.channel;
    from.end_channel = (tile->sub.group + 1) * product->channels;
    from.address =
        row->address + back * axes->z.stride + down * axes->y.stride + right * axes->x.stride;
    from.offsets = offsets_of_channels(product, from.channel, from.end_channel, 1);
    return from;
}

INLINE void locate_sums(const gpu_product_args *args, const gpu_tile *tile, destinations *to) {
    EACH_ROW(row) {
        uint number = tile->down * TILE_ROWS + ITEM_DOWN + row * ITEMS_DOWN;
        locate_row(args, tile, pixel_numbered(args, number), number < args->rows, row, to);
    }
    EACH_VEC4(across) {
        to->columns[across] =
            (tile->across * TILE_VEC4S + ITEM_ACROSS + across * ITEMS_ACROSS) * VEC4;
    }
}
