/* Places the values that have a destination: the graph's outputs in the caller's tensors, and a
 * concat's inputs in its result. A destination is passed back through the view ops that can be
 * undone, so that those need no launch either. */
#ifndef WEFT_GRAPH_MEMORY_DESTINATIONS_H
#define WEFT_GRAPH_MEMORY_DESTINATIONS_H

#include "graph/memory/plan.h"

/* Works from the last node to the first. It must run when only the graph's inputs are placed. */
void weft_place_destinations(weft_memory_plan *plan);

#endif
