/* Broadcasts an elementwise op's inputs to the output's shape, and describes the op as a loop nest
 * (layouts/nest.h): one loop for each axis, with each operand's step along each loop. */
#include "ops/elementwise/nest.h"

#include "base/integers.h"

weft_problem weft_elementwise_broadcast(const weft_problem *problem) {
    return weft_problem_broadcast(problem, problem->call->op->channels_first ||
                                               weft_goes_by_channel(problem->call));
}

weft_nest weft_elementwise_nest(const weft_problem *problem) {
    weft_problem broadcast = weft_elementwise_broadcast(problem);
    const weft_shape *shape = &problem->views[0].shape;
    /* A scalar gets one loop of size 1. */
    weft_nest nest = {.loop_count = (int)weft_max(shape->rank, 1), .size = {1}};
    for (int axis = 0; axis < shape->rank; axis++)
        nest.size[axis] = shape->size[axis];
    weft_index_map index_maps[MAX_OPERANDS];
    for (int operand = 0; operand < MAX_OPERANDS; operand++)
        index_maps[operand] = weft_index_map_identity(shape->rank);
    weft_nest_place(&nest, broadcast.views, index_maps, weft_problem_operands(problem));
    return nest;
}
