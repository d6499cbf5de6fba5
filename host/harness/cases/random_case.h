/* Draws a random case of an op. The op's sampler gives the shapes and parameters, and this file
 * adds the layouts, the types, the other tags and a fused activation. */
#ifndef WEFT_HARNESS_CASES_RANDOM_CASE_H
#define WEFT_HARNESS_CASES_RANDOM_CASE_H

#include "base/random.h"
#include "harness/cases/case.h"

/* Draws a bound case with a seed of its own. Its text and that seed are enough to run it again.
 * Free the case even after a failure. */
weft_status weft_case_draw(const weft_op *op, weft_random *random, weft_case *test_case);

/* Everything but shapes and layouts that a case's kernels are compiled for: the op, the types,
 * which operands are images, and the activation. Cases that share a likeness need fewer
 * compilations. */
typedef struct {
    weft_call call;
    bool in_place, names_result_type;
} weft_likeness;

weft_likeness weft_case_likeness(const weft_case *bound);
/* As weft_case_draw(), for a case with that likeness. */
weft_status weft_case_draw_like(const weft_likeness *like, weft_random *random,
                                weft_case *test_case);

#endif
