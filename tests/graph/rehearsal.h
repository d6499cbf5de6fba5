/* Runs a plan on the host, with a mark of its own in place of each element. */
#ifndef WEFT_TESTS_GRAPH_REHEARSAL_H
#define WEFT_TESTS_GRAPH_REHEARSAL_H

#include "graph/memory/plan.h"

/* Whether each task finds its inputs where the plan says, and the caller its outputs. */
bool rehearse(const weft_memory_plan *plan);

#endif
