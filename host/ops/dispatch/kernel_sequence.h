/* A job's work: the built kernels that its variant planned, kept so that they can be queued again.
 */
#ifndef WEFT_OPS_DISPATCH_KERNEL_SEQUENCE_H
#define WEFT_OPS_DISPATCH_KERNEL_SEQUENCE_H

#include "ops/core/problem.h"

typedef struct {
    const weft_variant *variant;
    weft_prepared_kernel own, pack_kernel, final_kernel;
    size_t scratch_bytes; /* 0 if it has no finisher */
    weft_storage packed;  /* of 0 bytes if it reads the weights as they are */
    weft_digest packed_recipe;
} weft_kernel_sequence;

/* Memory beside the operands'. What is NULL is borrowed from the pool if the work needs it. */
typedef struct {
    weft_buffer *packed; /* for weights that are not constant */
    weft_buffer *scratch;
    weft_buffer *status; /* for a call that reports faults; no one reads one that is borrowed */
} weft_spares;

/* What can be told of a work without compiling. */
typedef struct {
    weft_digest launches; /* the same for works that queue the same kernels with the same plans */
    bool is_built;        /* the context has all its programs */
} weft_sketch;

/* False if the variant does not suit the job. */
bool weft_sequence_sketch(const weft_context *context, const weft_variant *variant,
                          const weft_problem *problem, weft_sketch *sketch);
/* WEFT_UNSUPPORTED, with no message, if the variant does not suit the job. */
weft_status weft_sequence_prepare(weft_context *context, const weft_variant *variant,
                                  const weft_problem *problem, weft_kernel_sequence *sequence);
/* The packed copy that is kept with constant weights, which is made if there is none. */
weft_status weft_sequence_pack_constant(weft_context *context, const weft_problem *problem,
                                        const weft_kernel_sequence *sequence, weft_buffer *weights,
                                        weft_buffer **copy);
/* `buffers` are the operands', and have room for WEFT_KERNEL_BUFFERS. */
weft_status weft_sequence_enqueue(weft_context *context, const weft_problem *problem,
                                  const weft_kernel_sequence *sequence, weft_buffer **buffers,
                                  weft_spares spares);

#endif
