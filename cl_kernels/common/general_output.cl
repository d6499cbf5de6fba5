/* How a general variant walks the output. A team of ITEMS_PER_OUTPUT work-items makes one element,
 * or of an image one texel, since that is the least that can be written there. */
#include "cl_kernels/common/functions.cl"
#include "layouts/accessors.cl"

#define TEAM_NUMBER ((uint)get_global_id(0) / ITEMS_PER_OUTPUT)
#define TEAM_MEMBER ((uint)get_local_id(0) % ITEMS_PER_OUTPUT)

enum { RESULTS = IS_IMAGE(0) ? TEXEL_LANES : 1 };

typedef struct {
    int index[RANK];
    bool is_in_output; /* the last group's teams may have no result, and still meet its barriers */
    bool is_element;   /* and not a padding lane */
    uint4 texel;       /* so far */
    int displacement;  /* from the place that the output's view gives it */
} result;

INLINE result first_result(const order_args *order) {
    uint number = TEAM_NUMBER * RESULTS;
    result first = {{0}, number < order->count};
    first.is_element = advance_to(order, number, first.index) && first.is_in_output;
    return first;
}

INLINE void move_to_next_lane(const order_args *order, result *here) {
    EACH_AXIS(axis) {
        here->index[axis] += axis == order->block_axis;
        here->is_element &= axis != order->block_axis || here->index[axis] < order->blocked_size;
    }
}

#define EACH_RESULT(here, map)                                                                     \
    result here = first_result(&(map)->order);                                                     \
    ROLLED(int lane = 0; lane < RESULTS; lane++, move_to_next_lane(&(map)->order, &here))

/* The last step for each result. A padding lane gets zero, whatever the value. */
INLINE void put_result(OUTPUT output, const general_args *map, result *here, result_bits value) {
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
