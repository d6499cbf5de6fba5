/* Maps and movement on a GPU: the `vector` and `transpose` variants.
 *
 * Neighbouring work-items write neighbouring packs of LANES elements. Each takes TURNS of them, and
 * asks for all their inputs before it uses any, to keep the memory busy.
 *
 * The inputs in the bit set STAGED lie in another order. A group then takes a box of at most
 * BOX_ELEMENTS, and first reads it into local memory in their order, READ_LANES at a time. The last
 * form is an element's number in the box. */
#include "cl_kernels/spots.cl"

#define IS_STAGED(operand) (STAGED >> (operand)&1)
#define EACH_TURN(turn, turns) UNROLLED(int turn = 0; turn < (turns); turn++)

enum { TILE_WORDS = PLACE_IN_TILE(BOX_ELEMENTS) };

/* Bit `walk` of EVEN_WALKS says that all its packs have one shape: up to two digits that they
 * cover, whose sizes are these or else 1, and a part of the next. */
constant int covered_sizes[] = {COVERED_SIZES};

INLINE point lane_from(const nest_plan *plan, point first, int walk, int lane) {
    int digit = first_digit(walk);
    UNROLLED(int place = 0; place < 2; place++) {
        int size = covered_sizes[2 * walk + place];
        first = stepped(plan, first, digit, lane % size);
        lane /= size;
        digit += size > 1;
    }
    return stepped(plan, first, digit, lane);
}

INLINE void spot_numbered(const nest_plan *plan, point corner, int walk, uint number, int lanes,
                          spot *here) {
    uint count = plan->count[walk];
    point first = walked(plan, corner, walk, number);
    uint exists = 0;
    EACH_LANE(lane, lanes) {
        here->lanes[lane] = EVEN_WALKS >> walk & 1 ? lane_from(plan, first, walk, lane)
                                                   : walked(plan, corner, walk, number + lane);
        exists |= (uint)(number + lane < count) << lane;
    }
    apply_guards(plan, here, lanes, IS_RAGGED ? exists : number < count ? ALL_OF(lanes) : 0);
}

INLINE int place_in_tiles(int operand, uint number) {
    return popcount(STAGED & ALL_OF(operand)) * TILE_WORDS + PLACE_IN_TILE(number);
}

#define LOAD_IF(operand, is_due, lanes)                                                            \
    if (is_due)                                                                                    \
        loaded[turn][operand] = load_##operand(input##operand, plan, &spots[turn], lanes);
#define LOAD_STAGED(operand) LOAD_IF(operand, IS_STAGED(operand), READ_LANES)
#define LOAD_DIRECT(operand) LOAD_IF(operand, !IS_STAGED(operand), LANES)

#define STAGE(operand)                                                                             \
    if (IS_STAGED(operand))                                                                        \
        tiles[place_in_tiles(operand, spots[turn].lanes[lane].value[FORMS - 1])] =                 \
            bits_in(operand, loaded[turn][operand], lane);

INLINE void stage_packs(EACH_INPUT(DECLARE_INPUT) const nest_plan *plan, point corner, uint first,
                        local uint *tiles) {
    spot spots[READ_TURNS];
    pack loaded[READ_TURNS][PLAN_OPERANDS];
    EACH_TURN(turn, READ_TURNS) {
        spot_numbered(plan, corner, WALK_READ, first + turn * GROUP_SIZE * READ_LANES, READ_LANES,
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
                                : bits_in(operand, loaded[operand] | plan->zero, lane);            \
    x[operand - 1] = decode(operand, is_filled ? fill_of(numbers) : stored, numbers);

INLINE void write_pack(OUTPUT output, const nest_plan *plan, const spot *here, const pack *loaded,
                       uint first, local const uint *tiles, peaks *seen) {
    const numbers_plan *numbers = &plan->numbers;
    result_bits values[LANES];
    EACH_LANE(lane, LANES) {
        bool is_filled = (here->is_element ^ here->is_read) >> lane & 1;
        number x[PLAN_OPERANDS - 1];
        uint stored;
        EACH_INPUT(DECODE);
        values[lane] = finish_with(FUNCTION(x, numbers->parameters), x, numbers,
                                   here->is_element >> lane & 1, seen);
    }
    store_spot(output, plan, here, LANES, values);
}

INLINE void write_packs(OUTPUT output, EACH_INPUT(DECLARE_INPUT) const nest_plan *plan,
                        point corner, uint first, local const uint *tiles, peaks *seen) {
    spot spots[TURNS];
    pack loaded[TURNS][PLAN_OPERANDS];
    EACH_TURN(turn, TURNS) {
        spot_numbered(plan, corner, WALK_WRITTEN, first + turn * GROUP_SIZE * LANES, LANES,
                      &spots[turn]);
        EACH_INPUT(LOAD_DIRECT);
    }
    EACH_TURN(turn, TURNS) {
        if (spots[turn].is_stored)
            write_pack(output, plan, &spots[turn], loaded[turn], first + turn * GROUP_SIZE * LANES,
                       tiles, seen);
    }
}

KERNEL map_packs(OUTPUT output, EACH_INPUT(DECLARE_INPUT) nest_plan plan DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    uint item = get_local_id(0), group = (uint)get_global_id(0) / GROUP_SIZE;
#if STAGED
    local uint tiles[STAGED_COUNT * TILE_WORDS];
    point corner = walked(&plan, origin_of(&plan), WALK_BOXES, group);
    uint count = plan.count[WALK_WRITTEN];
    ROLLED(uint done = 0; done < count; done += READ_TURNS * GROUP_SIZE * READ_LANES) {
        stage_packs(EACH_INPUT(PASS_INPUT) & plan, corner, done + item * READ_LANES, tiles);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED(uint done = 0; done < count; done += TURNS * GROUP_SIZE * LANES) {
        write_packs(output, EACH_INPUT(PASS_INPUT) & plan, corner, done + item * LANES, tiles,
                    &seen);
    }
#else
    write_packs(output, EACH_INPUT(PASS_INPUT) & plan, origin_of(&plan),
                (group * TURNS * GROUP_SIZE + item) * LANES, 0, &seen);
#endif
    REPORT_PEAKS(seen);
}
