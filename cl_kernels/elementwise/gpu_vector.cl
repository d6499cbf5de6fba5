/* Maps and movement on a GPU: the `vector` and `transpose` variants.
 *
 * Neighbouring work-items write neighbouring packs of LANES elements. Each takes TURNS of them, and
 * asks for all their inputs before it uses any, to keep the memory busy.
 *
 * The inputs in the bit set STAGED lie in another order. A group then takes a box of at most
 * BOX_ELEMENTS, and first reads it into local memory in their order, READ_LANES at a time. The last
 * form is an element's number in the box. */
#include "cl_kernels/gpu/lane_coordinates.cl"

#define IS_STAGED(operand) (STAGED >> (operand)&1)
#define EACH_TURN(turn, turns) UNROLLED(int turn = 0; turn < (turns); turn++)

enum { TILE_WORDS = PLACE_IN_TILE(BOX_ELEMENTS) };

/* Bit `walk` of EVEN_ORDERS says that all its packs have one shape: up to two digits that they
 * cover, whose sizes are these or else 1, and a part of the next. */
constant int covered_sizes[] = {COVERED_SIZES};

INLINE point lane_from(const nest_args *args, point first, int order, int lane) {
    int loop = first_loop(order);
    UNROLLED(int place = 0; place < 2; place++) {
        int size = covered_sizes[2 * order + place];
        first = stepped(args, first, loop, lane % size);
        lane /= size;
        loop += size > 1;
    }
    return stepped(args, first, loop, lane);
}

INLINE void lanes_numbered(const nest_args *args, point corner, int order, uint number, int lanes,
                           lane_coordinates *here) {
    uint count = args->count[order];
    point first = advanced(args, corner, order, number);
    uint exists = 0;
    EACH_LANE(lane, lanes) {
        here->lanes[lane] = EVEN_ORDERS >> order & 1 ? lane_from(args, first, order, lane)
                                                     : advanced(args, corner, order, number + lane);
        exists |= (uint)(number + lane < count) << lane;
    }
    apply_guards(args, here, lanes, IS_RAGGED ? exists : number < count ? ALL_OF(lanes) : 0);
}

INLINE int place_in_tiles(int operand, uint number) {
    return popcount(STAGED & ALL_OF(operand)) * TILE_WORDS + PLACE_IN_TILE(number);
}

#define LOAD_IF(operand, is_due, lanes)                                                            \
    if (is_due)                                                                                    \
        loaded[turn][operand] = load_##operand(input##operand, args, &spots[turn], lanes);
#define LOAD_STAGED(operand) LOAD_IF(operand, IS_STAGED(operand), READ_LANES)
#define LOAD_DIRECT(operand) LOAD_IF(operand, !IS_STAGED(operand), LANES)

#define STAGE(operand)                                                                             \
    if (IS_STAGED(operand))                                                                        \
        tiles[place_in_tiles(operand, spots[turn].lanes[lane].value[AFFINES - 1])] =               \
            bits_in(operand, loaded[turn][operand], lane);

INLINE void stage_vectors(EACH_INPUT(DECLARE_INPUT) const nest_args *args, point corner, uint first,
                          local uint *tiles) {
    lane_coordinates spots[READ_TURNS];
    vector_bits loaded[READ_TURNS][MAX_OPERANDS];
    EACH_TURN(turn, READ_TURNS) {
        lanes_numbered(args, corner, ORDER_READ, first + turn * GROUP_SIZE * READ_LANES, READ_LANES,
                       &spots[turn]);
        EACH_INPUT(LOAD_STAGED);
    }
    EACH_TURN(turn, READ_TURNS) {
        EACH_LANE(lane, READ_LANES) {
            if (spots[turn].exists >> lane & 1) {
                EACH_INPUT(STAGE);
            }
        }
    }
}

/* LLVM may cut a load into its lanes unless something is done to it as a whole. */
#define DECODE(operand)                                                                            \
    stored = IS_STAGED(operand) ? tiles[place_in_tiles(operand, first + lane)]                     \
                                : bits_in(operand, loaded[operand] | args->zero, lane);            \
    x[operand - 1] = decode(operand, is_filled ? fill_of(numbers) : stored, numbers);

INLINE void write_vector(OUTPUT output, const nest_args *args, const lane_coordinates *here,
                         const vector_bits *loaded, uint first, local const uint *tiles,
                         peaks *seen) {
    const numbers_args *numbers = &args->numbers;
    result_bits values[LANES];
    EACH_LANE(lane, LANES) {
        bool is_filled = (here->is_element ^ here->is_read) >> lane & 1;
        number x[MAX_OPERANDS - 1];
        uint stored;
        EACH_INPUT(DECODE);
        values[lane] = finish_with(FUNCTION(x, numbers->parameters), x, numbers,
                                   here->is_element >> lane & 1, seen);
    }
    store_lanes(output, args, here, LANES, values);
}

INLINE void write_vectors(OUTPUT output, EACH_INPUT(DECLARE_INPUT) const nest_args *args,
                          point corner, uint first, local const uint *tiles, peaks *seen) {
    lane_coordinates spots[TURNS];
    vector_bits loaded[TURNS][MAX_OPERANDS];
    EACH_TURN(turn, TURNS) {
        lanes_numbered(args, corner, ORDER_WRITTEN, first + turn * GROUP_SIZE * LANES, LANES,
                       &spots[turn]);
        EACH_INPUT(LOAD_DIRECT);
    }
    EACH_TURN(turn, TURNS) {
        if (spots[turn].is_stored)
            write_vector(output, args, &spots[turn], loaded[turn],
                         first + turn * GROUP_SIZE * LANES, tiles, seen);
    }
}

KERNEL elementwise_gpu_vector(OUTPUT output,
                              EACH_INPUT(DECLARE_INPUT) nest_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    uint item = get_local_id(0), group = (uint)get_global_id(0) / GROUP_SIZE;
#if STAGED
    local uint tiles[STAGED_COUNT * TILE_WORDS];
    point corner = advanced(&args, origin_of(&args), ORDER_BOXES, group);
    uint count = args.count[ORDER_WRITTEN];
    ROLLED(uint done = 0; done < count; done += READ_TURNS * GROUP_SIZE * READ_LANES) {
        stage_vectors(EACH_INPUT(PASS_INPUT) & args, corner, done + item * READ_LANES, tiles);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED(uint done = 0; done < count; done += TURNS * GROUP_SIZE * LANES) {
        write_vectors(output, EACH_INPUT(PASS_INPUT) & args, corner, done + item * LANES, tiles,
                      &seen);
    }
#else
    write_vectors(output, EACH_INPUT(PASS_INPUT) & args, origin_of(&args),
                  (group * TURNS * GROUP_SIZE + item) * LANES, 0, &seen);
#endif
    REPORT_PEAKS(seen);
}
