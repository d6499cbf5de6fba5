/* What the ops of the resample family share. In these ops each element of the output is copied or
 * blended from the few elements of the inputs that its index points to. The rows are in
 * concat_op.c, pad_op.c, resize_op.c and pool_gradient_op.c. */
#ifndef WEFT_OPS_RESAMPLE_OPS_H
#define WEFT_OPS_RESAMPLE_OPS_H

#include "ops/resample/sources.h"

extern const weft_variant weft_resample_variants[];

/* For the ops that change the last two axes. Refuses a height or a width so large that divided(),
 * in cl_kernels/resample/taps.cl, would not be exact. */
weft_status weft_resample_check_sides(const weft_call *call);
/* The kernel arguments for the function (index * times + plus) / over. */
ratio_args weft_ratio_args(int64_t times, int64_t plus, int64_t over);

#endif
