/* Simulates a memory plan on the host. Each element of each value carries a unique tag in place of
 * a number, so a value that is overwritten too soon, or read from the wrong place, is found. */
#ifndef WEFT_TESTS_GRAPH_PLAN_SIMULATION_H
#define WEFT_TESTS_GRAPH_PLAN_SIMULATION_H

#include "graph/memory/plan.h"

/* Whether every task finds its inputs where the plan says, and the outputs end in the caller's
 * tensors. */
bool simulate_plan(const weft_memory_plan *plan);

#endif
