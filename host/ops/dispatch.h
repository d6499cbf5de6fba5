/* From a checked call to a kernel in the queue. */
#ifndef WEFT_OPS_DISPATCH_H
#define WEFT_OPS_DISPATCH_H

#include "ops/op.h"
#include "runtime/tensor.h"

/* Chooses a variant, or remembers the choice, and launches it. Off the compute queue it is part of
 * a transfer, to which a forced variant does not apply. It takes the context's lock. */
weft_status weft_dispatch(const weft_call *call, weft_tensor *const *inputs, weft_tensor *output,
                          weft_queue queue);

#endif
