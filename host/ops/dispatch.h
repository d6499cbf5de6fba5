/* From a checked call to a kernel in the queue. */
#ifndef WEFT_OPS_DISPATCH_H
#define WEFT_OPS_DISPATCH_H

#include "ops/op.h"
#include "runtime/tensor.h"

/* Chooses a variant, or remembers the choice, and launches it. `obeys_forced` is false for work
 * that the caller did not ask for by name. It takes the context's lock. */
weft_status weft_dispatch(const weft_call *call, weft_tensor *const *inputs, weft_tensor *output,
                          bool obeys_forced);

#endif
