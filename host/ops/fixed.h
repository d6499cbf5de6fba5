/* A call that is planned once, for where its tensors lie, and then run many times. It has kernels
 * of its own, which keep their arguments from run to run. All these need the context's lock. */
#ifndef WEFT_OPS_FIXED_H
#define WEFT_OPS_FIXED_H

#include "ops/op.h"
#include "runtime/tensor.h"

typedef struct weft_fixed weft_fixed;

/* Chooses a variant, builds it and packs constant weights. A forced variant applies where the op
 * has it and it suits. `operands` are the output and then the inputs, and the output is not empty.
 * The call, with what it points at, is copied. */
weft_status weft_fixed_create(const weft_call *call, const weft_tensor *const *operands,
                              weft_fixed **fixed);
weft_status weft_fixed_create_untuned(const weft_call *call, const weft_tensor *const *operands,
                                      weft_fixed **fixed);
/* NULL is ignored. */
void weft_fixed_release(weft_context *context, weft_fixed *fixed);

/* Of the buffer that a run needs beside its operands', which other calls may use in between. */
size_t weft_fixed_scratch_bytes(const weft_fixed *fixed);
const weft_job *weft_fixed_job(const weft_fixed *fixed);
const char *weft_fixed_variant(const weft_fixed *fixed);

/* The operands' buffers may change from run to run, but not whether each is an image or may be
 * misaligned. It counts as an op for weft_launch_begin(). `reports` is the status buffer. */
weft_status weft_fixed_run(weft_context *context, weft_fixed *fixed, weft_buffer *const *operands,
                           weft_buffer *scratch, weft_buffer *reports);

#endif
