/* Fetches a step's x and weights for gemm/matrix/gpu.cl, from any layout. The halves stay bits, so
 * the device need not have half arithmetic, and a vec4 of them is a uint2.
 *
 * A work-item fetches vectors of eight terms of x, and blocks of four terms by four columns of the
 * weights. The options are listed in gemm/matrix/gpu.cl. */
#include "cl_kernels/gemm/gpu_group.cl"

enum {
    BLOCKS = MATRIX_STEP_VEC4S * TILE_VEC4S,
    BLOCK_TURNS = (BLOCKS + GROUP_SIZE - 1) / GROUP_SIZE
};
/* Where the block of that number lies in a step. */
#define K4_OF_BLOCK(number) ((number) / TILE_VEC4S)
#define VEC4_OF_BLOCK(number) ((number) % TILE_VEC4S)

/* A work-item's share of the next step, held in registers until local memory is free. */
typedef struct {
    uint4 x[X_TURNS];
    uint2 weights[BLOCK_TURNS][VEC4];
} fetched;

/* Loads the four halves at those offsets from an address, or only the first `lanes`. A run needs
 * only its first offset. */
#define LOAD_HALVES(operand, memory, address, offsets, lanes)                                      \
    (IS_RUN(operand) ? LOAD_RUN(operand, memory, (address) + (offsets).x, VEC4).lo                 \
                     : joined(LOAD_ONE(operand, memory, (address) + (offsets).x),                  \
                              lanes > 1 ? LOAD_ONE(operand, memory, (address) + (offsets).y) : 0,  \
                              lanes > 2 ? LOAD_ONE(operand, memory, (address) + (offsets).z) : 0,  \
                              lanes > 3 ? LOAD_ONE(operand, memory, (address) + (offsets).w) : 0))

INLINE uint2 joined(uint first, uint second, uint third, uint fourth) {
    return (uint2)(first | second << 16, third | fourth << 16);
}

/* Loads a row's vec4 number `k4`. Lanes past the last channel become zeros, since memory may hold
 * anything there, and a NaN would survive its weight of zero. */
INLINE uint2 fetch_vec4(INPUT(OPERAND_X) x, const gpu_product_args *args, const gpu_tile *tile,
                        const window *row, int k4, int end) {
    x_source from = locate_x(args, tile, row, k4, end);
    uint2 halves = 0;
    if (from.is_inside)
        halves = LOAD_HALVES(OPERAND_X, x, from.address, from.offsets, TERM_LANES);
    int lanes = IS_RAGGED ? from.end_channel - from.channel : VEC4;
    return halves &
           joined(0xffff, lanes > 1 ? 0xffff : 0, lanes > 2 ? 0xffff : 0, lanes > 3 ? 0xffff : 0);
}

/* Loads that vec4 and the next. */
INLINE uint4 fetch_vector(INPUT(OPERAND_X) x, const gpu_product_args *args, const gpu_tile *tile,
                          const window *row, int k4, int end) {
#if IS_X_WIDE
    x_source from = locate_x(args, tile, row, k4, end);
    uint4 halves = 0;
    if (from.is_inside)
        halves = LOAD_RUN(OPERAND_X, x, from.address + from.offsets.x, 2 * VEC4);
    return halves;
#else
    return (uint4)(fetch_vec4(x, args, tile, row, k4, end),
                   fetch_vec4(x, args, tile, row, k4 + 1, end));
#endif
}

/* Loads the four terms of `k4`, for the vec4 of columns number `across`. It leaves alone those that
 * only pad K, unless the weights are packed and so have zeros there. */
INLINE void fetch_block(DECLARE_WEIGHTS, const gpu_product_args *args, const gpu_tile *tile, int k4,
                        int across, uint2 *terms) {
#if IS_PACKED
    uint first = offset_of_term(args, tile, k4 * VEC4) + loaded_vec4(args, across, 1);
    EACH_LANE(lane, TERM_LANES) {
        terms[lane] = ((global const uint2 *)weights)[first + lane * PACKED_PITCH(args)];
    }
#else
    const product_args *product = &args->product;
    k_position position = position_of(args, k4);
    int tap = address_of_tap(product, &tile->sub, position);
    int4 columns = offsets_of_columns(product, &tile->sub, across * VEC4);
    EACH_LANE(lane, TERM_LANES) {
        int address = tap + offset_of_channel(product, &tile->sub, position.channel + lane);
        if (!IS_RAGGED || position.channel + lane < product->channels)
            terms[lane] = LOAD_HALVES(OPERAND_WEIGHTS, weights, address, columns, VEC4);
    }
#endif
}

/* Loads the step that starts at k4 = `first`. Vec4s from `end` on are zeros. */
INLINE void fetch(INPUT(OPERAND_X) x, DECLARE_WEIGHTS, const gpu_product_args *args,
                  const gpu_tile *tile, const window *rows, int first, int end, fetched *next) {
    EACH_FETCH(turn, X_VECTORS) {
        next->x[turn] =
            fetch_vector(x, args, tile, &rows[turn], first + 2 * AT_TURN(PLACE_OF, turn), end);
    }
    EACH_FETCH(turn, BLOCKS) {
        int k4 = first + AT_TURN(K4_OF_BLOCK, turn);
        EACH_LANE(lane, VEC4) {
            next->weights[turn][lane] = 0;
        }
        if (k4 < end)
            fetch_block(weights, args, tile, k4,
                        tile->across * TILE_VEC4S + AT_TURN(VEC4_OF_BLOCK, turn),
                        next->weights[turn]);
    }
}
