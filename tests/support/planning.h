/* Runs the planning that comes before a kernel is compiled, without a device. */
#ifndef WEFT_TESTS_SUPPORT_PLANNING_H
#define WEFT_TESTS_SUPPORT_PLANNING_H

#include "graph/memory/plan.h"
#include "ops/dispatch/naming.h"

/* A context with that profile and the limits of a typical device, but no OpenCL objects. There is
 * one for each profile, and it is never released. */
weft_context *paper_context(const char *profile);

/* Runs the passes on a recorded net, and plans it for row-major inputs and outputs. */
weft_status plan_net(weft_net *net, const weft_context *context, weft_memory_plan *plan);
/* Has each of the op's variants plan the call, and compiles nothing. `settings` may be NULL. */
void sketch_variants(weft_context *context, const weft_call *call, const weft_settings *settings);

#endif
