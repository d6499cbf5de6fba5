/* What the rows of the elementwise ops share. */
#ifndef WEFT_OPS_ELEMENTWISE_OPS_H
#define WEFT_OPS_ELEMENTWISE_OPS_H

#include "ops/core/families.h"

extern const weft_variant weft_elementwise_variants[];

/* An `infer` that broadcasts all the inputs together, as NumPy does, but for weights that go
 * by channel. */
weft_status weft_infer_broadcast(weft_call *call);

#define WEFT_MAP(op, text)                                                                         \
    .name = #op, .summary = (text), .is_elementwise = true, .family = WEFT_FAMILY_ELEMENTWISE,     \
    .variants = weft_elementwise_variants
#define WEFT_TWO_INPUTS                                                                            \
    .input_names = "a b", .fewest_inputs = 2, .most_inputs = 2, .broadcasts = true,                \
    .infer = weft_infer_broadcast

#endif
