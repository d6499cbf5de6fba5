/* Which variant does a job. All these need the context's lock. */
#ifndef WEFT_OPS_DISPATCH_CHOICE_H
#define WEFT_OPS_DISPATCH_CHOICE_H

#include "ops/dispatch/kernel_sequence.h"
#include "ops/dispatch/naming.h"

/* The first of the profile's variants that suits the job. After a failure, `work` names the variant
 * that failed. */
weft_status weft_choose_default(weft_context *context, const weft_problem *problem,
                                weft_kernel_sequence *sequence);
/* The job's tuning, if it has one that still plans and builds, and else the default. */
weft_status weft_choose_best(weft_context *context, const weft_problem *problem,
                             weft_kernel_sequence *sequence);
/* As weft_sequence_prepare(), with the knobs set. */
weft_status weft_choice_prepare(weft_context *context, const weft_choice *choice,
                                const weft_problem *problem, weft_kernel_sequence *sequence);
/* Prepares the general variant in place of the one that failed, with a note, or gives the failure
 * back if that is not allowed or would not help. */
weft_status weft_choose_fallback(weft_context *context, const weft_problem *problem,
                                 weft_status failure, weft_kernel_sequence *sequence);
/* Pieces of a launch that ran before one failed may have written over an input. */
bool weft_may_have_spoiled_input(const weft_problem *problem, const weft_kernel_sequence *sequence,
                                 weft_buffer *const *buffers);

#endif
