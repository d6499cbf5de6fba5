/* The CPU reference. It loops over dense row-major arrays in double, shares no index maths with
 * the kernels, and says with each value how far a right kernel may be from it. */
#ifndef WEFT_REFERENCE_REFERENCE_H
#define WEFT_REFERENCE_REFERENCE_H

#include "base/call.h"

typedef struct {
    void *values;   /* row-major, in the output's type */
    float *allowed; /* each element's error bound, in stored units; NULL if every bit must match */
} weft_expected;

/* Computes the call's expected output, which weft_expected_free() frees. `inputs` are row-major, in
 * their own types. `op` and `then` name the op and its fused activation; `then` may be NULL. */
weft_status weft_reference_run(const weft_call *call, const char *op, const char *then,
                               const void *const *inputs, weft_expected *expected);

/* What the reference needs to know about the op of one step of an epilogue. */
typedef struct {
    const char *name;
    const weft_parameter *parameters;
    int input_count;
} weft_step_op;

/* Applies the call's epilogue to `head`, the expected result of the main op, which is in f32 and is
 * not empty. `ops` has an entry for each step. */
weft_status weft_reference_run_epilogue(const weft_call *call, const weft_step_op *ops,
                                        const void *const *inputs, const weft_expected *head,
                                        weft_expected *expected);
void weft_expected_free(weft_expected *expected);

#endif
