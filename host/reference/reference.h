/* The CPU reference. It loops over dense row-major arrays in double, shares no index maths with
 * the kernels, and says with each value how far a right kernel may be from it. */
#ifndef WEFT_REFERENCE_REFERENCE_H
#define WEFT_REFERENCE_REFERENCE_H

#include "base/call.h"

typedef struct {
    void *values;   /* row-major, in the output's type */
    float *allowed; /* each element's error bound, in stored units; NULL if every bit must match */
} weft_expected;

/* `inputs` are row-major, in their own types. `op` and `then` are names; `then` may be NULL. */
weft_status weft_reference_run(const weft_call *call, const char *op, const char *then,
                               const void *const *inputs, weft_expected *expected);
void weft_expected_free(weft_expected *expected);

#endif
