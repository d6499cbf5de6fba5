/* What the rows of the elementwise ops, in ops.c, logic_ops.c and bitwise_ops.c, share. */
#ifndef WEFT_OPS_ELEMENTWISE_OPS_H
#define WEFT_OPS_ELEMENTWISE_OPS_H

#include "ops/core/families.h"

extern const weft_variant weft_elementwise_variants[];

/* An `infer` that broadcasts all the inputs together, as NumPy does. The exception is a 1-D weight
 * of an op with `has_channel_weights`, which lines up with axis 1. */
weft_status weft_infer_broadcast(weft_call *call);

/* The fields that start every elementwise op's row. */
#define WEFT_ELEMENTWISE_OP(op, text)                                                              \
    .name = #op, .summary = (text), .may_run_in_place = true, .family = WEFT_FAMILY_ELEMENTWISE,   \
    .variants = weft_elementwise_variants
/* The fields of an op whose two inputs broadcast together. */
#define WEFT_TWO_INPUTS                                                                            \
    .input_names = "a b", .fewest_inputs = 2, .most_inputs = 2, .broadcasts = true,                \
    .infer = weft_infer_broadcast

#endif
