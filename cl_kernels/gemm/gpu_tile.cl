/* What the GPU kernels share: a work-group's tile of the output, the loads of x and the weights,
 * and a work-item's accumulators. gpu_shared.cl, gpu_registers.cl and gpu_depthwise.cl include it
 * through gpu_store.cl.
 *
 * A vec4 is four neighbouring columns or terms, and `k4` is an index along K in vec4s. "Down" is
 * along M, and "across" is along N. A work-item's rows and vec4s of columns interleave with its
 * neighbours': its row r is ITEM_DOWN + r * ITEMS_DOWN of the tile, and its vec4 v is ITEM_ACROSS +
 * v * ITEMS_ACROSS.
 *
 * Options, besides those of the two included files:
 * ROWS, VEC4S               a work-item computes ROWS rows by VEC4S vec4s of columns
 * ITEMS_DOWN, ITEMS_ACROSS  the work-items that cover a tile, along M and N
 * ITEM_SPACING              this many consecutive work-items go across before the next go down, so
 *                           that they touch neighbouring memory
 * LAYERS                    the work-group covers its tile this many times, and each layer of
 *                           work-items sums a different range of K
 * IS_PACKED                 the kernel takes packed weights, of the kind KIND_packed
 * IS_PADDED                 a tap may lie outside the input
 * TRANSPOSED                the op is conv_transpose2d
 * IS_RAGGED                 the last vec4 of channels is partly filled
 * HAS_LONG_SUMS             a work-item sums more than LONGEST_RUN_OF_TERMS float terms
 * STORES_PARTIAL_SUMS       the sums go to scratch memory, for gemm/split_k_reduction.cl */
#include "cl_kernels/gemm/epilogue.cl"
#include "cl_kernels/gemm/gpu_terms.cl"

typedef JOIN(SUMMED, 4) summed4;

enum { TILE_ROWS = ITEMS_DOWN * ROWS, TILE_VEC4S = ITEMS_ACROSS * VEC4S };

enum { LAYER_ITEMS = ITEMS_DOWN * ITEMS_ACROSS };

/* This work-item's position in its work-group. */
#define ITEM_LAYER (LAYERS > 1 ? (uint)get_local_id(0) / LAYER_ITEMS : 0)
#define ITEM_IN_LAYER ((uint)get_local_id(0) - ITEM_LAYER * LAYER_ITEMS)
#define ITEM_DOWN (ITEM_IN_LAYER / ITEM_SPACING % ITEMS_DOWN)
#define ITEM_ACROSS                                                                                \
    (ITEM_IN_LAYER / (ITEM_SPACING * ITEMS_DOWN) * ITEM_SPACING + ITEM_IN_LAYER % ITEM_SPACING)
#define EACH_ROW(row) UNROLLED(int row = 0; row < ROWS; row++)
#define EACH_VEC4(across) UNROLLED(int across = 0; across < VEC4S; across++)
#define EACH_SUM(row, across) EACH_ROW(row) EACH_VEC4(across)

/* DECLARE_BUFFERS declares a kernel's buffer parameters. Among them, WEIGHTS names the one that the
 * weights are read from, and TARGET the one that the sums are stored to. DECLARE_WEIGHTS and
 * DECLARE_TARGET declare a function's parameters for those two. */
#if IS_PACKED
#define DECLARE_PACKED INPUT(packed) packed,
#define WEIGHTS packed
#define DECLARE_WEIGHTS INPUT(packed) weights
#else
#define DECLARE_PACKED
#define WEIGHTS input2
#define DECLARE_WEIGHTS INPUT(OPERAND_WEIGHTS) weights
#endif
#if STORES_PARTIAL_SUMS
#define DECLARE_SCRATCH global summed *scratch,
#define TARGET scratch
#define DECLARE_TARGET global summed *target
#else
#define DECLARE_SCRATCH
#define TARGET output
#define DECLARE_TARGET OUTPUT target
#endif
#define DECLARE_BUFFERS OUTPUT output, EACH_INPUT(DECLARE_INPUT) DECLARE_PACKED DECLARE_SCRATCH

/* A work-group's tile, and the range of K that this work-item sums for it. */
typedef struct {
    const gpu_product_args *args;
    subproblem sub;
    int first_row, first_vec4; /* the tile's corner: along M, and along N in vec4s */
    int stored_columns; /* N, plus the output's padding lanes in the last group of channels */
    int split;          /* which of the work-groups that share the tile's K this is */
    int first_k4, end_k4;
} gpu_tile;

/* Work-groups are numbered along N (the fastest), M, the splits of K, and the subproblems. */
INLINE gpu_tile tile_of(const gpu_product_args *args) {
    uint group = (uint)get_global_id(0) / GROUP_SIZE;
    gpu_tile tile = {args};
    tile.first_vec4 = take_index(&group, args->tiles_across) * TILE_VEC4S;
    tile.first_row = take_index(&group, args->tiles_down) * TILE_ROWS;
    tile.split = take_index(&group, args->splits);
    tile.sub = subproblem_numbered(&args->product, group);
    tile.stored_columns =
        args->product.columns +
        (tile.sub.group == args->product.groups - 1 ? args->product.padding_lanes : 0);
    tile.first_k4 = (tile.split * LAYERS + ITEM_LAYER) * args->split_vec4s;
    tile.end_k4 = min(tile.first_k4 + args->split_vec4s, args->terms.vec4s);
    return tile;
}

/* Where a row lies in an operand: its address at channel 0, and its position in the image. For x,
 * that is the position of the row's first tap, which may lie in the padding. */
typedef struct {
    int address, y, x;
} pixel;

/* Locates a row of the tile in an operand. Rows past the end of M repeat the last one. */
INLINE pixel pixel_of(const gpu_tile *tile, int operand, int row) {
    const gpu_product_args *args = tile->args;
    const operand_args *axes = &args->product.operands[operand];
    const phase *down = &tile->sub.y, *right = &tile->sub.x;
    /* m = (image * y_outputs + y) * x_outputs + x, so the image is left once x and y are taken. */
    uint image = min(tile->first_row + row, args->rows - 1);
    int x = take_index(&image, args->x_outputs), y = take_index(&image, args->y_outputs);
    pixel at;
    at.y = operand == OPERAND_X ? down->first_input + y * down->input_step
                                : down->first_output + y * down->output_step;
    at.x = operand == OPERAND_X ? right->first_input + x * right->input_step
                                : right->first_output + x * right->output_step;
    at.address = tile->sub.offsets[operand] + along(axes->image, image) + along(axes->y, at.y) +
                 along(axes->x, at.x);
    return at;
}

/* The first column of the tile's vec4 number `across`. Vec4s past the end of N repeat the last
 * one. */
INLINE int column_of(const gpu_tile *tile, int across) {
    return min(tile->first_vec4 + across, tile->args->terms.column_vec4s - 1) * VEC4;
}

/* How far a tap lies from the first tap in the input, as (x, y). */
INLINE int2 tap_offset_of(const gpu_tile *tile, k_position position) {
    return (int2)(position.x * tile->sub.x.tap_distance, position.y * tile->sub.y.tap_distance);
}

/* Whether a row's tap lies inside the input. A negative position is large as an unsigned number. */
INLINE bool is_inside(const gpu_tile *tile, pixel at, k_position position) {
    const product_args *product = &tile->args->product;
    int2 tap_offset = tap_offset_of(tile, position);
    return position.exists && (!IS_PADDED || ((uint)(at.y + tap_offset.y) < product->y.input_size &&
                                              (uint)(at.x + tap_offset.x) < product->x.input_size));
}

/* Whether a row has terms at k4. A convolution's padding is zeros that are multiplied, but a
 * transposed convolution has no terms outside its input. The two differ if a weight is infinite. */
INLINE bool has_terms(const gpu_tile *tile, pixel at, uint k4) {
    return !TRANSPOSED || is_inside(tile, at, k_position_of(&tile->args->terms, &tile->sub, k4));
}

/* Loads four channels of x from `first` on, at one tap of a row. A tap outside the input gives
 * zeros, and so do the channels from `end` on, whatever memory holds there. */
INLINE vec4 load_x(INPUT(OPERAND_X) x, const gpu_tile *tile, pixel at, k_position position,
                   int first, int end) {
    const product_args *product = &tile->args->product;
    const operand_args *axes = &product->operands[OPERAND_X];
    if (!is_inside(tile, at, position))
        return 0;
    int2 tap_offset = tap_offset_of(tile, position);
    int address = at.address + tap_offset.y * axes->y.stride + tap_offset.x * axes->x.stride;
    if (IS_RUN(OPERAND_X)) {
        vec4 values = CENTRED(LOAD_VEC4(OPERAND_X, x, address + along(axes->channel, first)), axes);
        return IS_RAGGED ? (vec4)(values.x, first + 1 < end ? values.y : 0,
                                  first + 2 < end ? values.z : 0, first + 3 < end ? values.w : 0)
                         : values;
    }
#define CHANNEL_OF(lane) (IS_DEPTHWISE ? (first + lane) / product->multiplier : first + lane)
#define CHANNEL(lane)                                                                              \
    (IS_RAGGED && first + lane >= end                                                              \
         ? 0                                                                                       \
         : LOAD_NUMBER(OPERAND_X, x, address + along(axes->channel, CHANNEL_OF(lane)),             \
                       &product->numbers))
    return to_vec4(VEC4_OF(CHANNEL));
}

/* Loads x[row, 4 * k4] and the next three terms. */
INLINE vec4 load_terms(INPUT(OPERAND_X) x, const gpu_tile *tile, pixel at, uint k4) {
    int channels = tile->args->product.channels, first = tile->sub.group * channels;
    k_position position = k_position_of(&tile->args->terms, &tile->sub, k4);
    return load_x(x, tile, at, position, first + position.channel, first + channels);
}

/* Loads weights[4 * k4 + lane, column] and the next three columns. */
INLINE vec4 load_weights(DECLARE_WEIGHTS, const gpu_tile *tile, uint k4, int lane, int column) {
#if IS_PACKED
    int address = packed_address(&tile->args->terms, &tile->sub, k4, lane, column);
    return CENTRED(BY_KIND(load_vec4_from_, packed)(OPERAND_WEIGHTS, weights, address),
                   &tile->args->product.operands[OPERAND_WEIGHTS]);
#else
    return gather_weights(weights, tile->args, &tile->sub, k4, lane, column);
#endif
}

/* A work-item's sums. Terms are added to `running`. `settled` is used only if HAS_LONG_SUMS: see
 * settle_if_due(). */
typedef struct {
    summed4 running[ROWS][VEC4S], settled[ROWS][VEC4S];
} accumulators;

INLINE void start_sums(accumulators *sums) {
    EACH_SUM(row, across) {
        sums->running[row][across] = sums->settled[row][across] = 0;
    }
}

INLINE summed4 total_of(const accumulators *sums, int row, int across) {
    return HAS_LONG_SUMS ? sums->running[row][across] + sums->settled[row][across]
                         : sums->running[row][across];
}

#if !REQUANTIZES
/* Adds four terms to the sums of four columns. With IN_HALVES the four products are added as
 * halves, and their sum is added as a float. */
INLINE float4 add_products(float4 sum, vec4 x, const vec4 *weights) {
#if IN_HALVES
    return sum + convert_float4(x.x * weights[0] + x.y * weights[1] + x.z * weights[2] +
                                x.w * weights[3]);
#else
    return sum + x.x * weights[0] + x.y * weights[1] + x.z * weights[2] + x.w * weights[3];
#endif
}
#endif

/* Keeps a long sum within its error bound, by moving the running sums into the settled ones every
 * RUN_VEC4S vec4s. Call it between steps, with the number of vec4s of K that are done. */
INLINE void settle_if_due(accumulators *sums, uint done) {
    enum { RUN_VEC4S = 256 };
    if (HAS_LONG_SUMS && done % RUN_VEC4S == 0)
        EACH_SUM(row, across) {
            sums->settled[row][across] += sums->running[row][across];
            sums->running[row][across] = 0;
        }
}
