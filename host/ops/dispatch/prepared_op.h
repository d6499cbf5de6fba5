/* A prepared op is a problem that is planned once and run many times, as a graph's steps are. It
 * has its own cl_kernel objects, which keep their arguments from run to run. The caller of each
 * function must hold the context's lock. */
#ifndef WEFT_OPS_DISPATCH_PREPARED_OP_H
#define WEFT_OPS_DISPATCH_PREPARED_OP_H

#include "ops/core/op.h"
#include "runtime/memory/tensor.h"

typedef struct weft_prepared_op weft_prepared_op;

/* Chooses a variant, builds its kernels and packs constant weights. A variant that the context
 * forces is used if the op has it and it suits the problem. `operands` are the output, which must
 * not be empty, and then the inputs. The call is copied, with its epilogue and its shuffle. */
weft_status weft_prepared_op_create(const weft_call *call, const weft_tensor *const *operands,
                                    weft_prepared_op **prepared_op);
/* As weft_prepared_op_create(), but the tunings are ignored. */
weft_status weft_prepared_op_create_untuned(const weft_call *call,
                                            const weft_tensor *const *operands,
                                            weft_prepared_op **prepared_op);
/* NULL is ignored. */
void weft_prepared_op_release(weft_context *context, weft_prepared_op *prepared_op);

/* The size of the scratch buffer that a run needs. Other ops may use that buffer between runs. */
size_t weft_prepared_op_scratch_bytes(const weft_prepared_op *prepared_op);
const weft_problem *weft_prepared_op_problem(const weft_prepared_op *prepared_op);
const char *weft_prepared_op_variant(const weft_prepared_op *prepared_op);

/* Queues the kernels, as one op for weft_launch_begin(). The operands' buffers may change from run
 * to run, but not whether each is an image or may be misaligned. If the
 * variant fails, the op may fall back on the general one for good. */
weft_status weft_prepared_op_run(weft_context *context, weft_prepared_op *prepared_op,
                                 weft_buffer *const *operands, weft_buffer *scratch,
                                 weft_buffer *status_buffer);

#endif
