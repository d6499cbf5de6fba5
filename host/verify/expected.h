/* The values and bounds that the CPU reference expects of a call. */
#ifndef WEFT_VERIFY_EXPECTED_H
#define WEFT_VERIFY_EXPECTED_H

#include "reference/reference.h"

/* Runs the reference for the call's op, and for any activation, epilogue and shuffle fused into it.
 * The inputs and the result are row-major. `multiplies_halves` widens the bounds of a product for a
 * context that does its arithmetic in f16. */
weft_status weft_expect_call(const weft_call *bound, bool multiplies_halves,
                             const void *const *inputs, weft_expected *expected);

#endif
