/* A proof is the known-answer test that a feature (runtime/devices/features.h) must pass on a
 * device before any op uses it. cl_kernels/gpu/proof.cl has the kernels' side. */
#ifndef WEFT_RUNTIME_PROGRAMS_PROOF_H
#define WEFT_RUNTIME_PROGRAMS_PROOF_H

#include "runtime/context.h"

/* Proves each feature whose bit is set in `features`, unless that has been done. One that fails is
 * taken out of the context's device, with a note, and `have_passed` is then false. An error means
 * that a proof could not be tried, as for lack of memory, and the next call tries again. */
weft_status weft_features_prove(weft_context *context, unsigned features, bool *have_passed);

#endif
