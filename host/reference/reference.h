/* The CPU reference. It loops over dense row-major arrays in double, shares no index maths with
 * the kernels, and says with each value how far a right kernel may be from it. */
#ifndef WEFT_REFERENCE_REFERENCE_H
#define WEFT_REFERENCE_REFERENCE_H

#include "base/call.h"

typedef struct weft_reference weft_reference;

typedef struct {
    void *values;   /* row-major, in the output's type */
    float *allowed; /* each element's error bound, in stored units; NULL if every bit must match */
} weft_expected;

/* `inputs` are row-major, in their own types. `then` may be NULL. */
weft_status weft_reference_run(const weft_call *call, const weft_reference *op,
                               const weft_reference *then, const void *const *inputs,
                               weft_expected *expected);
void weft_expected_free(weft_expected *expected);

extern const weft_reference weft_reference_convert, weft_reference_batch_norm,
    weft_reference_linear;
extern const weft_reference weft_reference_add, weft_reference_sub, weft_reference_mul,
    weft_reference_div, weft_reference_pow, weft_reference_maximum, weft_reference_minimum,
    weft_reference_prelu;
extern const weft_reference weft_reference_relu, weft_reference_sigmoid, weft_reference_hardsigmoid,
    weft_reference_hardswish, weft_reference_silu, weft_reference_tanh, weft_reference_gelu,
    weft_reference_exp, weft_reference_log, weft_reference_sqrt, weft_reference_erf,
    weft_reference_neg, weft_reference_abs, weft_reference_clip, weft_reference_leaky_relu;
extern const weft_reference weft_reference_mean, weft_reference_sum, weft_reference_amax,
    weft_reference_amin, weft_reference_argmax;
extern const weft_reference weft_reference_adaptive_avg_pool2d, weft_reference_adaptive_max_pool2d,
    weft_reference_avg_pool2d, weft_reference_max_pool2d;
extern const weft_reference weft_reference_pixel_shuffle, weft_reference_pixel_unshuffle,
    weft_reference_depth_to_space, weft_reference_space_to_depth, weft_reference_space_to_batch_nd,
    weft_reference_batch_to_space_nd;
/* Identity, flatten and reshape keep the row-major order, and share the first. */
extern const weft_reference weft_reference_reshape, weft_reference_permute, weft_reference_slice;

#endif
