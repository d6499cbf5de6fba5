/* Makes a net's memory plan. Values with a destination are placed first. Then each other value is
 * placed in the order of the nodes, as a view of its input, over an input that dies, or in a new
 * block, and the tasks are listed. The arena is laid out last. */
#ifndef WEFT_GRAPH_MEMORY_PLANNING_H
#define WEFT_GRAPH_MEMORY_PLANNING_H

#include "graph/memory/plan.h"

/* `tensors` are the caller's inputs and then its outputs. No context is needed, so a plan can be
 * made for a device that is only described. */
weft_status weft_memory_plan_create(weft_net *net, const weft_profile *profile,
                                    const weft_device *device, const weft_signature *tensors,
                                    weft_memory_plan *plan);

#endif
