/* The `vector` and `transpose` variants, for GPUs: output = FUNCTION(input1, input2, ...) at each
 * point of a loop nest, which is the op and its layouts as nested loops (layouts/nest.h). They run
 * the elementwise ops. With the function `copy` they also run the movement ops, such as transposes,
 * and the resample ops that have a nest. host/ops/gpu/vector.c plans both.
 *
 * In `vector`, STAGED is 0. Neighbouring work-items write neighbouring vectors, in the output's
 * memory order. One work-item takes TURNS vectors, GROUP_SIZE vectors apart, and issues all their
 * loads before it uses any, to keep the memory busy.
 *
 * In `transpose`, some inputs lie in another order than the output. One work-group takes a box, a
 * few steps of a few loops (layouts/box.h). Its work-items first stage each such input: they copy
 * its box into local memory, reading in the first such input's order. After a barrier they write
 * the box's output as `vector` does. The nest's last affine index is an element's position in the
 * box, in the output's order.
 *
 * Options, besides those of gpu/lane_coordinates.cl:
 *   FUNCTION       the op's function in common/functions.cl, such as op_add
 *   LANES          the elements in a vector that is written
 *   TURNS          the vectors that a work-item writes in one batch
 *   STAGED         bit k is set if operand k goes through local memory
 *   STAGED_COUNT   the number of those operands
 *   READ_LANES     the elements in a vector that is read into local memory
 *   READ_TURNS     the vectors that a work-item reads into local memory in one batch
 *   BOX_ELEMENTS   the most elements that a box has
 *   EVEN_ORDERS    bit ORDER_WRITTEN or ORDER_READ is set if all the vectors of that order
 *                  have one shape: they cover up to two loops whole, and a part of the next
 *   COVERED_SIZES  for each of those two orders, the sizes of the two covered loops; 1 for none
 *   IS_RAGGED      0 if all the lanes of a vector always exist or are missing together */
#include "cl_kernels/gpu/lane_coordinates.cl"

#define IS_STAGED(operand) (STAGED >> (operand)&1)

/* A tile is the local memory for one staged input's box. Each element takes a `bits`, and
 * PLACE_IN_BOX adds gaps against bank conflicts. */
enum { TILE_LENGTH = PLACE_IN_BOX(BOX_ELEMENTS) };

constant int covered_sizes[] = {COVERED_SIZES};

/* Moves a point from a vector's lane 0 to another lane, in an order that is in EVEN_ORDERS. The
 * sizes are constants, so this needs no division at run time. */
INLINE void go_to_lane(const nest_args *args, point *at, int order, int lane) {
    int loop = first_loop(order);
    UNROLLED(int place = 0; place < 2; place++) {
        int size = covered_sizes[2 * order + place];
        step_along(args, at, loop, lane % size);
        lane /= size;
        loop += size > 1;
    }
    step_along(args, at, loop, lane);
}

/* Finds the coordinates of the vector that starts at position `number` of an iteration order,
 * counted from `corner`. */
INLINE void lanes_numbered(const nest_args *args, const point *corner, int order, uint number,
                           int lanes, lane_coordinates *vector) {
    uint count = args->count[order];
    uint exists = number < count;
    vector->lanes[0] = *corner;
    advance(args, &vector->lanes[0], order, number);
    UNROLLED(int lane = 1; lane < lanes; lane++) {
        if (EVEN_ORDERS >> order & 1) {
            vector->lanes[lane] = vector->lanes[0];
            go_to_lane(args, &vector->lanes[lane], order, lane);
        } else {
            vector->lanes[lane] = *corner;
            advance(args, &vector->lanes[lane], order, number + lane);
        }
        exists |= (uint)(number + lane < count) << lane;
    }
    apply_bounds_checks(args, vector, lanes,
                        IS_RAGGED        ? exists
                        : number < count ? ALL_OF(lanes)
                                         : 0);
}

/* Where position `number` of a staged operand's box lies in local memory. Its tile follows those of
 * the staged operands before it. */
INLINE int place_in_tiles(int operand, uint number) {
    return popcount(STAGED & ALL_OF(operand)) * TILE_LENGTH + PLACE_IN_BOX(number);
}

#define LOAD_IF(operand, is_wanted, lanes)                                                         \
    if (is_wanted)                                                                                 \
        loaded[turn][operand] = load_##operand(input##operand, args, &coordinates[turn], lanes);
#define LOAD_STAGED(operand) LOAD_IF(operand, IS_STAGED(operand), READ_LANES)
#define LOAD_DIRECT(operand) LOAD_IF(operand, !IS_STAGED(operand), LANES)

/* Stores one lane of a staged input in its tile, at the lane's position in the box. */
#define STAGE(operand)                                                                             \
    if (IS_STAGED(operand))                                                                        \
        tiles[place_in_tiles(operand, coordinates[turn].lanes[lane].value[AFFINES - 1])] =         \
            bits_in(operand, loaded[turn][operand], lane);

/* Copies READ_TURNS vectors of each staged input into local memory, from position `first` on. */
INLINE void stage_vectors(EACH_INPUT(DECLARE_INPUT) const nest_args *args, const point *corner,
                          uint first, local bits *tiles) {
    lane_coordinates coordinates[READ_TURNS];
    vector_bits loaded[READ_TURNS][MAX_OPERANDS];
    EACH_INDEX(turn, READ_TURNS) {
        lanes_numbered(args, corner, ORDER_READ, first + (uint)turn * GROUP_SIZE * READ_LANES,
                       READ_LANES, &coordinates[turn]);
        EACH_INPUT(LOAD_STAGED);
    }
    EACH_INDEX(turn, READ_TURNS) {
        EACH_LANE(lane, READ_LANES) {
            if (coordinates[turn].exists >> lane & 1) {
                EACH_INPUT(STAGE);
            }
        }
    }
}

/* Decodes one lane of an input into x[]. LLVM may split a vector load into a load for each lane
 * unless the vector is used as a whole, so it is ORed with args->zero. */
#define DECODE(operand)                                                                            \
    stored = IS_STAGED(operand) ? tiles[place_in_tiles(operand, first + (uint)lane)]               \
                                : bits_in(operand, loaded[operand] | args->zero, lane);            \
    x[operand - 1] = decode(operand, is_filled ? fill_of(numbers) : stored, numbers);

/* Computes and stores the vector at position `first` of the output's order. `loaded` holds the
 * vectors of the inputs that are not staged. */
INLINE void write_vector(OUTPUT output, const nest_args *args, const lane_coordinates *vector,
                         const vector_bits *loaded, uint first, local const bits *tiles,
                         peaks *seen) {
    const numbers_args *numbers = &args->numbers;
    result_bits values[LANES];
    EACH_INDEX(lane, LANES) {
        /* The lane is an element of the output but lies outside the input, so it takes the padding
         * value. */
        bool is_filled = (vector->is_element ^ vector->is_read) >> lane & 1;
        number x[MAX_OPERANDS - 1];
        bits stored;
        EACH_INPUT(DECODE);
        values[lane] = finish_with(FUNCTION(x, numbers->parameters), x, numbers,
                                   vector->is_element >> lane & 1, seen);
    }
    store_lanes(output, args, vector, LANES, values);
}

/* Computes and stores TURNS vectors, from position `first` on. */
INLINE void write_vectors(OUTPUT output, EACH_INPUT(DECLARE_INPUT) const nest_args *args,
                          const point *corner, uint first, local const bits *tiles, peaks *seen) {
    lane_coordinates coordinates[TURNS];
    vector_bits loaded[TURNS][MAX_OPERANDS];
    EACH_INDEX(turn, TURNS) {
        lanes_numbered(args, corner, ORDER_WRITTEN, first + (uint)turn * GROUP_SIZE * LANES, LANES,
                       &coordinates[turn]);
        EACH_INPUT(LOAD_DIRECT);
    }
    EACH_INDEX(turn, TURNS) {
        if (coordinates[turn].is_stored)
            write_vector(output, args, &coordinates[turn], loaded[turn],
                         first + (uint)turn * GROUP_SIZE * LANES, tiles, seen);
    }
}

/* EACH_INPUT(PASS_INPUT) ends in a comma, so the `& args` after it is an address. */
KERNEL elementwise_gpu_vector(OUTPUT output,
                              EACH_INPUT(DECLARE_INPUT) nest_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    uint item = get_local_id(0), group = (uint)get_global_id(0) / GROUP_SIZE;
    point corner;
    go_to_origin(&args, &corner);
#if STAGED
    local bits tiles[STAGED_COUNT * TILE_LENGTH];
    advance(&args, &corner, ORDER_BOXES, group);
    uint count = args.count[ORDER_WRITTEN];
    ROLLED(uint done = 0; done < count; done += READ_TURNS * GROUP_SIZE * READ_LANES) {
        stage_vectors(EACH_INPUT(PASS_INPUT)(&args), &corner, done + item * READ_LANES, tiles);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED(uint done = 0; done < count; done += TURNS * GROUP_SIZE * LANES) {
        write_vectors(output, EACH_INPUT(PASS_INPUT)(&args), &corner, done + item * LANES, tiles,
                      &seen);
    }
#else
    write_vectors(output, EACH_INPUT(PASS_INPUT)(&args), &corner,
                  (group * TURNS * GROUP_SIZE + item) * LANES, 0, &seen);
#endif
    REPORT_PEAKS(seen);
}
