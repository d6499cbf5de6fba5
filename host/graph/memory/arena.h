/* Lays the arena blocks into chunks (buffers and images), the largest block first. Blocks that are
 * never alive at the same time may overlap. */
#ifndef WEFT_GRAPH_MEMORY_ARENA_H
#define WEFT_GRAPH_MEMORY_ARENA_H

#include "graph/memory/plan.h"

/* Makes the plan's chunks, gives each arena block its chunk and offset, and sets `live_bytes`.
 * Every value must have been placed. */
weft_status weft_plan_arena(weft_memory_plan *plan);

#endif
