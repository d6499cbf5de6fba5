/* Runs a composite (ops/core/compose.h) on tensors, call by call. */
#ifndef WEFT_OPS_DISPATCH_COMPOSITE_H
#define WEFT_OPS_DISPATCH_COMPOSITE_H

#include "ops/core/op.h"

/* Is told of each call of a composite once it is queued, for a check. */
typedef struct {
    weft_status (*on_call)(void *owner, const char *op, weft_tensor *const *inputs, int input_count,
                           const weft_argument *arguments, const weft_result *result,
                           weft_tensor *y);
    void *owner;
} weft_call_observer;

/* weft_run_outputs() for a composite, and for no more outputs than it has. `observer` may be
 * NULL. */
weft_status weft_composite_run(const weft_op *op, weft_tensor *const *inputs, int input_count,
                               const weft_argument *arguments, const weft_output_request *outputs,
                               int output_count, const weft_call_observer *observer);

#endif
