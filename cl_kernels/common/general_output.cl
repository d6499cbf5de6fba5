/* How the general variants of all families find and store their results. A kernel loops with
 * EACH_RESULT, computes a value for the result's index, and passes it to put_result().
 *
 * Results are numbered in the output's memory order, padding lanes included. ITEMS_PER_OUTPUT
 * neighbouring work-items share one output. That is one element of a buffer, or the four lanes of
 * one texel, since nothing less can be written to an image.
 *
 * Options, besides those of common/functions.cl and layouts/accessors.cl:
 *   ITEMS_PER_OUTPUT  how many work-items share the terms of one output; 1 for most ops */
#include "cl_kernels/common/functions.cl"
#include "layouts/accessors.cl"

/* Which output this work-item works on, and its index among the work-items that share that
 * output. */
#define OUTPUT_NUMBER ((uint)get_global_id(0) / ITEMS_PER_OUTPUT)
#define ITEM_IN_OUTPUT ((uint)get_local_id(0) % ITEMS_PER_OUTPUT)

/* How many results one output holds. */
enum { RESULTS = IS_IMAGE(0) ? TEXEL_LANES : 1 };

/* The result that a work-item is computing. */
typedef struct {
    int index[RANK];
    bool is_in_output; /* false for spare work-items, which must still reach the barriers */
    bool is_element;   /* false for those too, and for a padding lane */
    uint4 texel;       /* the lanes collected so far, if the output is an image */
    int displacement;  /* added to the address, by a kernel with a fused shuffle */
} result;

/* This work-item's first result. index_of_number() fills in its index, and is false for a padding
 * lane. */
INLINE result first_result(const order_args *order) {
    uint number = OUTPUT_NUMBER * RESULTS;
    result first = {{0}, number < order->count};
    first.is_element = index_of_number(order, number, first.index) && first.is_in_output;
    return first;
}

/* Moves on to a texel's next lane, which is the next index along the blocked axis. */
INLINE void move_to_next_lane(const order_args *order, result *current) {
    EACH_AXIS(axis) {
        current->index[axis] += axis == order->block_axis;
        current->is_element &=
            axis != order->block_axis || current->index[axis] < order->blocked_size;
    }
}

/* Declares a `result` named `current`, and runs the statement that follows for each of this
 * work-item's RESULTS. `general` points to the kernel's general_args. */
#define EACH_RESULT(current, general)                                                              \
    result current = first_result(&(general)->order);                                              \
    ROLLED(int lane = 0; lane < RESULTS; lane++, move_to_next_lane(&(general)->order, &current))

/* Stores a result, or zero for a padding lane. Of the work-items that share an output, only the
 * first stores. An image's lanes are collected, and written together with the texel's last lane. */
INLINE void put_result(OUTPUT output, const general_args *general, result *current,
                       result_bits value) {
    if (!current->is_in_output || ITEM_IN_OUTPUT != 0)
        return;
    int address = address_of(&general->views[0], current->index) + current->displacement;
    value = current->is_element ? value : 0;
#if IS_IMAGE(0)
    current->texel = (uint4)(current->texel.yzw, value);
    if (address % TEXEL_LANES == TEXEL_LANES - 1)
        write_texel(output, address, current->texel);
#else
    store_one(output, address, value);
#endif
}

/* Loads and decodes the element of an input at `index`. */
#define NUMBER_AT(operand, memory, general, index)                                                 \
    LOAD_NUMBER(operand, memory, address_of(&(general)->views[operand], index), &(general)->numbers)
