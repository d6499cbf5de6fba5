/* Takes a checked call to kernels in the queue. Each context has a dispatch cache of kernel
 * sequences, so that a repeated call is not planned again. */
#ifndef WEFT_OPS_DISPATCH_DISPATCH_H
#define WEFT_OPS_DISPATCH_DISPATCH_H

#include "ops/core/op.h"
#include "runtime/memory/tensor.h"

/* Queues the call's kernels, after choosing a variant or finding its sequence in the cache. It
 * takes the context's lock. */
weft_status weft_dispatch(const weft_call *call, weft_tensor *const *inputs, weft_tensor *output);
/* As weft_dispatch(), for a copy between two tensors of one shape, on that queue. A variant that
 * the context forces does not apply to the copy. */
weft_status weft_dispatch_copy(weft_tensor *source, weft_tensor *target, weft_queue queue);
/* Whether a concat copies this input in a launch of its own. The kernels that join several inputs
 * would read it an element at a time, and it is large enough to repay a launch. */
bool weft_dispatch_joins_alone(const weft_tensor *input, const weft_tensor *output);

#endif
