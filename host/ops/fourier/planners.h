/* What the fourier family's rows and planners share. */
#ifndef WEFT_OPS_FOURIER_PLANNERS_H
#define WEFT_OPS_FOURIER_PLANNERS_H

#include "ops/core/problem.h"

/* A call of dft or stft, with its defaults filled in. */
typedef struct {
    int axis;           /* of x, which holds the samples; an STFT puts its frames before it */
    int64_t length;     /* of one transform */
    int64_t frame_step; /* 0 in a DFT */
    bool is_inverse, is_onesided;
} weft_transform;

/* The call's x has at least two axes, and its `axis` is one of them. */
weft_transform weft_transform_of(const weft_call *call);
/* The sum of the prime factors of a length, which is about how many terms go into each result of an
 * FFT. */
int64_t weft_sum_of_factors(int64_t length);

bool weft_fourier_plan_general(const weft_problem *problem, weft_launch *launch);
bool weft_fourier_plan_fft(const weft_problem *problem, weft_launch *launch);

#endif
