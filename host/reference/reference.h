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

/* What the reference needs of the op of a chain's step. */
typedef struct {
    const char *name;
    const weft_parameter *parameters;
    int input_count;
} weft_step_op;

/* What the call's chain makes of its head's result, which is in f32 and is not empty. */
weft_status weft_reference_follow(const weft_call *call, const weft_step_op *ops,
                                  const void *const *inputs, const weft_expected *head,
                                  weft_expected *expected);
void weft_expected_free(weft_expected *expected);

#endif
