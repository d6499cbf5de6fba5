/* A group's tile of a product: where its inputs come from, and its sums.
 *
 * The group is ITEMS_DOWN by ITEMS_ACROSS, with runs of ITEM_SPACING neighbours going across. An
 * item sums ROWS rows by VEC4S quads of columns, which interleave with its neighbours'.
 *
 * LAYERS         so many such sets of items make the group, each with terms of its own
 * IS_PADDED      a tap may lie outside the input
 * IS_RAGGED      the channels end inside a quad
 * HAS_LONG_SUMS  a part has more than LONGEST_RUN_OF_TERMS
 * IN_TWO_STAGES  the sums go to scratch memory, for gemm/split_k_reduction.cl */
#include "cl_kernels/gemm/epilogue.cl"
#include "cl_kernels/gemm/gpu_terms.cl"

typedef JOIN(SUMMED, 4) summed4;

enum { TILE_ROWS = ITEMS_DOWN * ROWS, TILE_VEC4S = ITEMS_ACROSS * VEC4S };

enum { LAYER_ITEMS = ITEMS_DOWN * ITEMS_ACROSS };

#define ITEM_LAYER (LAYERS > 1 ? (uint)get_local_id(0) / LAYER_ITEMS : 0)
#define ITEM_IN_LAYER ((uint)get_local_id(0) - ITEM_LAYER * LAYER_ITEMS)
#define ITEM_DOWN (ITEM_IN_LAYER / ITEM_SPACING % ITEMS_DOWN)
#define ITEM_ACROSS                                                                                \
    (ITEM_IN_LAYER / (ITEM_SPACING * ITEMS_DOWN) * ITEM_SPACING + ITEM_IN_LAYER % ITEM_SPACING)
#define EACH_ROW(row) UNROLLED(int row = 0; row < ROWS; row++)
#define EACH_VEC4(across) UNROLLED(int across = 0; across < VEC4S; across++)
#define EACH_SUM(row, across) EACH_ROW(row) EACH_VEC4(across)

#if IS_PACKED
#define DECLARE_PACKED INPUT(packed) packed,
#define WEIGHTS packed
#define DECLARE_WEIGHTS INPUT(packed) weights
#else
#define DECLARE_PACKED
#define WEIGHTS input2
#define DECLARE_WEIGHTS INPUT(OPERAND_WEIGHTS) weights
#endif
#if IN_TWO_STAGES
#define DECLARE_SCRATCH global summed *scratch,
#define TARGET scratch
#define DECLARE_TARGET global summed *target
#else
#define DECLARE_SCRATCH
#define TARGET output
#define DECLARE_TARGET OUTPUT target
#endif
#define DECLARE_BUFFERS OUTPUT output, EACH_INPUT(DECLARE_INPUT) DECLARE_PACKED DECLARE_SCRATCH

typedef struct {
    const gpu_product_args *args;
    subproblem own;
    int first_row, first_vec4;
    int stored_columns;             /* the last group has the lanes that pad the output too */
    int part, first_term, end_term; /* in quads */
} tile;

INLINE tile tile_of(const gpu_product_args *args) {
    uint group = (uint)get_global_id(0) / GROUP_SIZE;
    tile here = {args};
    here.first_vec4 = take_index(&group, args->tiles_across) * TILE_VEC4S;
    here.first_row = take_index(&group, args->tiles_down) * TILE_ROWS;
    here.part = take_index(&group, args->parts);
    here.own = subproblem_numbered(&args->product, group);
    here.stored_columns =
        args->product.columns +
        (here.own.group == args->product.groups - 1 ? args->product.padding_lanes : 0);
    here.first_term = (here.part * LAYERS + ITEM_LAYER) * args->part_vec4s;
    here.end_term = min(here.first_term + args->part_vec4s, args->terms.vec4s);
    return here;
}

typedef struct {
    int address, y, x;
} pixel;

/* Rows past the last repeat it. */
INLINE pixel pixel_of(const tile *here, int operand, int row) {
    const gpu_product_args *args = here->args;
    const operand_args *axes = &args->product.operands[operand];
    const phase *down = &here->own.y, *right = &here->own.x;
    uint image = min(here->first_row + row, args->rows - 1);
    int x = take_index(&image, args->x_places), y = take_index(&image, args->y_places);
    pixel at;
    at.y = operand == OPERAND_X ? down->first_input + y * down->input_step
                                : down->first_output + y * down->output_step;
    at.x = operand == OPERAND_X ? right->first_input + x * right->input_step
                                : right->first_output + x * right->output_step;
    at.address = here->own.offsets[operand] + along(axes->image, image) + along(axes->y, at.y) +
                 along(axes->x, at.x);
    return at;
}

/* Quads past the last repeat it. */
INLINE int column_of(const tile *here, int across) {
    return min(here->first_vec4 + across, here->args->terms.column_vec4s - 1) * VEC4;
}

INLINE int2 reach_of(const tile *here, term one) {
    return (int2)(one.x * here->own.x.tap_reach, one.y * here->own.y.tap_reach);
}

INLINE bool is_inside(const tile *here, pixel at, term one) {
    const product_args *product = &here->args->product;
    int2 reach = reach_of(here, one);
    return one.exists && (!IS_PADDED || ((uint)(at.y + reach.y) < product->y.input_size &&
                                         (uint)(at.x + reach.x) < product->x.input_size));
}

/* A convolution's padding is zeros, but a transposed one has no terms there, and an infinite weight
 * tells the two apart. */
INLINE bool has_terms(const tile *here, pixel at, uint number) {
    return !TRANSPOSED ||
           is_inside(here, at, term_numbered(&here->args->terms, &here->own, number));
}

/* Four channels from `first` on. Those from `end` on are zero, whatever lies there. */
INLINE quartet load_x(INPUT(OPERAND_X) x, const tile *here, pixel at, term one, int first,
                      int end) {
    const product_args *product = &here->args->product;
    const operand_args *axes = &product->operands[OPERAND_X];
    if (!is_inside(here, at, one))
        return 0;
    int2 reach = reach_of(here, one);
    int address = at.address + reach.y * axes->y.stride + reach.x * axes->x.stride;
    if (IS_RUN(OPERAND_X)) {
        quartet all = CENTRED(LOAD_VEC4(OPERAND_X, x, address + along(axes->channel, first)), axes);
        return IS_RAGGED ? (quartet)(all.x, first + 1 < end ? all.y : 0,
                                     first + 2 < end ? all.z : 0, first + 3 < end ? all.w : 0)
                         : all;
    }
#define CHANNEL_OF(lane) (IS_DEPTHWISE ? (first + lane) / product->multiplier : first + lane)
#define CHANNEL(lane)                                                                              \
    (IS_RAGGED && first + lane >= end                                                              \
         ? 0                                                                                       \
         : LOAD_NUMBER(OPERAND_X, x, address + along(axes->channel, CHANNEL_OF(lane)),             \
                       &product->numbers))
    return to_vec4(VEC4_OF(CHANNEL));
}

INLINE quartet load_terms(INPUT(OPERAND_X) x, const tile *here, pixel at, uint number) {
    int channels = here->args->product.channels, first = here->own.group * channels;
    term one = term_numbered(&here->args->terms, &here->own, number);
    return load_x(x, here, at, one, first + one.channel, first + channels);
}

INLINE quartet load_weights(DECLARE_WEIGHTS, const tile *here, uint number, int lane, int column) {
#if IS_PACKED
    int address = packed_address(&here->args->terms, &here->own, number, lane, column);
    return CENTRED(BY_KIND(load_vec4_from_, packed)(OPERAND_WEIGHTS, weights, address),
                   &here->args->product.operands[OPERAND_WEIGHTS]);
#else
    return gather_weights(weights, here->args, &here->own, number, lane, column);
#endif
}

typedef struct {
    summed4 running[ROWS][VEC4S], settled[ROWS][VEC4S];
} sums;

INLINE void start_sums(sums *all) {
    EACH_SUM(row, across) {
        all->running[row][across] = all->settled[row][across] = 0;
    }
}

INLINE summed4 total_of(const sums *all, int row, int across) {
    return HAS_LONG_SUMS ? all->running[row][across] + all->settled[row][across]
                         : all->running[row][across];
}

#if REQUANTIZES
INLINE summed4 add_by_lane(summed4 sum, quartet x, quartet weights) {
    return as_uint4(mad24(x, weights, as_int4(sum)));
}
#else
INLINE float4 add_by_lane(float4 sum, quartet x, quartet weights) {
    return sum + convert_float4(x * weights);
}

/* Only these four products are added as halves. */
INLINE float4 add_products(float4 sum, quartet x, const quartet *weights) {
#if IN_HALVES
    return sum + convert_float4(x.x * weights[0] + x.y * weights[1] + x.z * weights[2] +
                                x.w * weights[3]);
#else
    return sum + x.x * weights[0] + x.y * weights[1] + x.z * weights[2] + x.w * weights[3];
#endif
}
#endif

/* Call it between steps, with the quads of terms that are done. */
INLINE void settle_if_due(sums *all, uint done) {
    enum { RUN_VEC4S = 256 };
    if (HAS_LONG_SUMS && done % RUN_VEC4S == 0)
        EACH_SUM(row, across) {
            all->settled[row][across] += all->running[row][across];
            all->running[row][across] = 0;
        }
}
