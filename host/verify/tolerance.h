/* Bounds for comparing two results of which neither is the reference's, such as Weft's and another
 * library's. No bound can be derived for each element, so all get one in proportion to the largest.
 */
#ifndef WEFT_VERIFY_TOLERANCE_H
#define WEFT_VERIFY_TOLERANCE_H

#include "verify/array.h"

/* The share of the largest value by which two right results may differ. */
static inline double weft_tolerance(bool has_halves) {
    return has_halves ? 4e-3 : 1e-4;
}

/* Allocates a bound for each element of `expected`, for the caller to free: `tolerance` times its
 * largest finite magnitude if it holds floats, and else `steps`. */
weft_status weft_bounds_from_largest(const weft_array *expected, double tolerance, int steps,
                                     float **allowed);

#endif
