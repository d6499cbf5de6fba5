/* From a checked call to a kernel in the queue. */
#ifndef WEFT_OPS_DISPATCH_DISPATCH_H
#define WEFT_OPS_DISPATCH_DISPATCH_H

#include "ops/core/op.h"
#include "runtime/memory/tensor.h"

/* Chooses a variant, or remembers the choice, and launches it. It takes the context's lock. */
weft_status weft_dispatch(const weft_call *call, weft_tensor *const *inputs, weft_tensor *output);
/* The same for a plain copy between two tensors of one shape, which no forced variant applies to.
 */
weft_status weft_dispatch_copy(weft_tensor *source, weft_tensor *target, weft_queue queue);

#endif
