/* A call that is planned once, for where its tensors lie, and then run many times. It has kernels
 * of its own, which keep their arguments from run to run. All these need the context's lock. */
#ifndef WEFT_OPS_DISPATCH_PREPARED_OP_H
#define WEFT_OPS_DISPATCH_PREPARED_OP_H

#include "ops/core/op.h"
#include "runtime/memory/tensor.h"

typedef struct weft_prepared_op weft_prepared_op;

/* Chooses a variant, builds it and packs constant weights. A forced variant applies where the op
 * has it and it suits. `operands` are the output and then the inputs, and the output is not empty.
 * The call, with what it points at, is copied. */
weft_status weft_prepared_op_create(const weft_call *call, const weft_tensor *const *operands,
                                    weft_prepared_op **prepared_op);
weft_status weft_prepared_op_create_untuned(const weft_call *call,
                                            const weft_tensor *const *operands,
                                            weft_prepared_op **prepared_op);
/* NULL is ignored. */
void weft_prepared_op_release(weft_context *context, weft_prepared_op *prepared_op);

/* Of the buffer that a run needs beside its operands', which other calls may use in between. */
size_t weft_prepared_op_scratch_bytes(const weft_prepared_op *prepared_op);
const weft_problem *weft_prepared_op_problem(const weft_prepared_op *prepared_op);
const char *weft_prepared_op_variant(const weft_prepared_op *prepared_op);

/* The operands' buffers may change from run to run, but not whether each is an image or may be
 * misaligned. It counts as an op for weft_launch_begin(). `reports` is the status buffer. */
weft_status weft_prepared_op_run(weft_context *context, weft_prepared_op *prepared_op,
                                 weft_buffer *const *operands, weft_buffer *scratch,
                                 weft_buffer *reports);

#endif
