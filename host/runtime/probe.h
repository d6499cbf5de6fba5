/* What checks and benchmarks need of a context beyond its public calls. */
#ifndef WEFT_RUNTIME_PROBE_H
#define WEFT_RUNTIME_PROBE_H

#include "runtime/devices/profile.h"

const weft_device *weft_context_device(const weft_context *context);

/* Whether it was asked to, and its device can. */
bool weft_context_multiplies_halves(const weft_context *context);

/* Changes the `variant` option; NULL lets the profile choose again. An op that has no variant of
 * that name then fails as WEFT_INVALID_ARGUMENT, and one that it does not suit as WEFT_UNSUPPORTED.
 * The conversions inside reads and writes are not affected. */
void weft_context_force_variant(weft_context *context, const char *variant);
/* From the start of the last op's first kernel to the end of its last, once they have finished; 0
 * if it launched none, or if the context is not profiling. */
double weft_context_last_op_ms(weft_context *context);
/* A context that has many kernels lets them all go, but not between a +1 here and its -1. */
void weft_context_hold_kernels(weft_context *context, int change);
/* The kernel NAME of cl_kernels/NAME.cl, built with those options. The context owns it. */
weft_status weft_context_kernel(weft_context *context, const char *name, const char *options,
                                cl_kernel *kernel);

#endif
