/* The variants of rotary_embedding, and what its row and their planners both know of a call. */
#ifndef WEFT_OPS_ROTARY_PLANNERS_H
#define WEFT_OPS_ROTARY_PLANNERS_H

#include "cl_kernels/rotary/args.h"
#include "ops/core/problem.h"

extern const weft_variant weft_rotary_variants[];

static inline int64_t weft_rotary_table_columns(const weft_call *call) {
    return weft_shape_size_from_end(&call->inputs[ROTARY_COS - 1].shape, 1);
}

/* How many of the elements along x's last axis are rotated. */
static inline int64_t weft_rotary_width(const weft_call *call) {
    int64_t width = weft_arguments_integer(&call->arguments, "width");
    return width ? width : 2 * weft_rotary_table_columns(call);
}

#endif
