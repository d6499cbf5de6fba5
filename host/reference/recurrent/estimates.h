/* Arithmetic on estimates, for an op whose errors feed back into it. Each function bounds its
 * result by what its operands' errors can do to it, plus a kernel's own rounding. An estimate with
 * an infinite error is undetermined, and so is all that follows from it. */
#ifndef WEFT_REFERENCE_RECURRENT_ESTIMATES_H
#define WEFT_REFERENCE_RECURRENT_ESTIMATES_H

#include "base/recurrence.h"
#include "reference/estimate.h"

weft_estimate weft_estimate_sum(weft_estimate a, weft_estimate b);
weft_estimate weft_estimate_difference(weft_estimate a, weft_estimate b);
weft_estimate weft_estimate_product(weft_estimate a, weft_estimate b);
/* 1 / sqrt(x), for an x that a kernel can't make less than `least`. */
weft_estimate weft_estimate_inverse_root(weft_estimate x, double least);
/* Clips x to the range from -limit to limit. A limit of 0 is none. */
weft_estimate weft_estimate_limited(weft_estimate x, double limit);
weft_estimate weft_estimate_activated(weft_estimate x, weft_gate_activation activation,
                                      double alpha, double beta);

/* A sum of many terms, which a kernel may add in any order. It starts as {0}. */
typedef struct {
    weft_estimate sum;
    double magnitudes;
    int64_t terms;
} weft_running_sum;

void weft_running_sum_add(weft_running_sum *running, weft_estimate term);
weft_estimate weft_running_sum_total(weft_running_sum running);

#endif
