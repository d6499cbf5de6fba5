/* Identifies a problem, so that what was planned for it can serve again. */
#ifndef WEFT_OPS_DISPATCH_FINGERPRINT_H
#define WEFT_OPS_DISPATCH_FINGERPRINT_H

#include "base/digest.h"
#include "ops/core/problem.h"

/* A digest of all that planning depends on, within one context. `forced` may be NULL. */
weft_digest weft_problem_fingerprint(const weft_problem *problem, const weft_variant *forced);

#endif
