/* Holding a result to what was expected of it. */
#ifndef WEFT_HARNESS_COMPARE_H
#define WEFT_HARNESS_COMPARE_H

#include "harness/execute.h"

typedef struct {
    int64_t wrong_elements, dirty_lanes, touched_guards;
    /* The element that is furthest over its bound, or else nearest to it; -1 if all are equal. */
    int64_t worst;
    double got, expected, error, allowed;
    bool lacks_finite;    /* there are elements, but none is expected to be finite within a bound */
    bool is_inconclusive; /* it lacks them for no good reason, so it is no pass */
    bool has_other_shape; /* than was expected, so no element could be compared */
} weft_verdict;

/* Any NaN matches any other, unless the op only moves bits. */
weft_verdict weft_compare(const weft_array *got, const weft_expected *expected, weft_domain domain);
/* The same for the values, and it also counts what was written where it should not be. */
weft_verdict weft_judge(const weft_case *trial, const weft_outcome *outcome,
                        const weft_expected *expected);
/* Where all that went in was finite and nothing that came out is, agreeing with the reference shows
 * nothing. This marks such a verdict, unless it has failed already. */
void weft_verdict_require_finite(weft_verdict *verdict, const weft_case *trial);
/* For a result of that shape, and an expectation of another. */
weft_verdict weft_verdict_of_other_shape(const weft_shape *shape);
bool weft_verdict_passes(const weft_verdict *verdict);
/* Adds a phrase such as "worst at [0,2,1]: 0.5 for 0.5000001, error 1.2e-07 of 4e-07 allowed". */
void weft_verdict_describe(const weft_verdict *verdict, const weft_shape *shape, weft_text *text);

/* Turns another library's result into an expectation, and takes its data. `reference` widens the
 * bounds where a sum cancels. The array must have the shape of the call's output. */
weft_status weft_expect_peer(const weft_call *call, const weft_expected *reference,
                             weft_array *peer, weft_expected *expected);
/* The same for any result, within `tolerance` of the largest value, or to the bit if that is 0.
 * Unless it is NULL, `least` has a bound for each element that counts where it is wider. */
weft_status weft_expect_within(double tolerance, const weft_description *result, const float *least,
                               weft_array *peer, weft_expected *expected);

#endif
