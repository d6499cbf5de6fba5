/* Random cases. */
#ifndef WEFT_HARNESS_CASES_RANDOM_CASE_H
#define WEFT_HARNESS_CASES_RANDOM_CASE_H

#include "base/random.h"
#include "harness/cases/case.h"

/* A bound case of the op, in random shapes, layouts and types and with a seed of its own. Its text
 * and that seed are all it takes to run it again. Whether or not this succeeds, it must be freed.
 */
weft_status weft_case_draw(const weft_op *op, weft_random *random, weft_case *trial);

/* What specialises a case's kernels, but for its shapes and layouts: the op, the types, which
 * operands are images, and the activation. */
typedef struct {
    weft_call call;
    bool in_place, names_result_type;
} weft_likeness;

weft_likeness weft_case_likeness(const weft_case *bound);
/* As weft_case_draw(), for a case that will share many kernels with the other. */
weft_status weft_case_draw_like(const weft_likeness *like, weft_random *random, weft_case *trial);

#endif
