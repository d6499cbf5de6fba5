/* Chooses the variant for a problem, and prepares its kernel sequence. The caller of each function
 * must hold the context's lock. */
#ifndef WEFT_OPS_DISPATCH_CHOICE_H
#define WEFT_OPS_DISPATCH_CHOICE_H

#include "ops/dispatch/kernel_sequence.h"
#include "ops/dispatch/naming.h"

/* Prepares the first of the profile's variants that suits the problem, or else the general one.
 * After a failure, `sequence->variant` is the variant that failed. */
weft_status weft_choose_default(weft_context *context, const weft_problem *problem,
                                weft_kernel_sequence *sequence);
/* Prepares the problem's tuning, if it has one that can still be planned and built, and else the
 * default. */
weft_status weft_choose_best(weft_context *context, const weft_problem *problem,
                             weft_kernel_sequence *sequence);
/* As weft_sequence_prepare(), for the choice's variant with its knobs set. */
weft_status weft_choice_prepare(weft_context *context, const weft_choice *choice,
                                const weft_problem *problem, weft_kernel_sequence *sequence);
/* Whether the context lets the general variant take over after such a failure. */
bool weft_may_fall_back(const weft_context *context, weft_status failure);
/* After `sequence->variant` has failed, prepares the general variant in its place and leaves a note
 * in the context. It returns `failure` instead if the context is strict or forces a variant, or if
 * the general variant would not help. */
weft_status weft_choose_fallback(weft_context *context, const weft_problem *problem,
                                 weft_status failure, weft_kernel_sequence *sequence);
/* Whether a sequence that failed may have overwritten an input, so that it can't be run again on
 * another variant. That is so if it works in place and is queued in pieces, of which some may have
 * run. */
bool weft_may_have_spoiled_input(const weft_problem *problem, const weft_kernel_sequence *sequence,
                                 weft_buffer *const *buffers);

#endif
