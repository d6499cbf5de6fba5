/* How a general variant walks the output. A team of TEAM_SIZE work-items makes one element, or of
 * an image one texel, since that is the least that can be written there. */
#include "cl_kernels/functions.cl"
#include "layouts/accessors.cl"

#define TEAM_NUMBER ((uint)get_global_id(0) / TEAM_SIZE)
#define TEAM_MEMBER ((uint)get_local_id(0) % TEAM_SIZE)

enum { RESULTS = IS_IMAGE(0) ? TEXEL_LANES : 1 };

typedef struct {
    int index[RANK];
    bool is_in_output; /* the last group's teams may have no result, and still meet its barriers */
    bool is_element;   /* and not a padding lane */
    uint4 texel;       /* so far */
    int displacement;  /* from the place that the output's view gives it */
} result;

INLINE result first_result(const walk_plan *walk) {
    uint number = TEAM_NUMBER * RESULTS;
    result first = {{0}, number < walk->count};
    first.is_element = walk_to(walk, number, first.index) && first.is_in_output;
    return first;
}

INLINE void move_to_next_lane(const walk_plan *walk, result *here) {
    EACH_AXIS(axis) {
        here->index[axis] += axis == walk->block_axis;
        here->is_element &= axis != walk->block_axis || here->index[axis] < walk->blocked_size;
    }
}

#define EACH_RESULT(here, map)                                                                     \
    result here = first_result(&(map)->walk);                                                      \
    ROLLED(int lane = 0; lane < RESULTS; lane++, move_to_next_lane(&(map)->walk, &here))

/* The last step for each result. A padding lane gets zero, whatever the value. */
INLINE void put_result(OUTPUT output, const map_plan *map, result *here, result_bits value) {
    if (!here->is_in_output || TEAM_MEMBER != 0)
        return;
    int address = address_of(&map->views[0], here->index) + here->displacement;
    value = here->is_element ? value : 0;
#if IS_IMAGE(0)
    here->texel = (uint4)(here->texel.yzw, value);
    if (address % TEXEL_LANES == TEXEL_LANES - 1)
        write_texel(output, address, here->texel);
#else
    store_one(output, address, value);
#endif
}

/* An input's number at the same index as the result. */
#define NUMBER_AT(operand, memory, map, index)                                                     \
    LOAD_NUMBER(operand, memory, address_of(&(map)->views[operand], index), &(map)->numbers)
