/* Random cases. */
#ifndef WEFT_HARNESS_DRAW_H
#define WEFT_HARNESS_DRAW_H

#include "base/random.h"
#include "harness/case.h"

/* A bound case of the op, in random shapes, layouts and types and with a seed of its own. Its text
 * and that seed are all it takes to run it again. Whether or not this succeeds, it must be freed.
 */
weft_status weft_case_draw(const weft_op *op, weft_random *random, weft_case *trial);

#endif
