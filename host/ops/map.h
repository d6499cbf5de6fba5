/* What the rows of the elementwise ops share. */
#ifndef WEFT_OPS_MAP_H
#define WEFT_OPS_MAP_H

#include "ops/families.h"

extern const weft_variant weft_map_variants[];

/* An `infer` that broadcasts all the inputs together, as NumPy does, but for weights that go
 * by channel. */
weft_status weft_infer_broadcast(weft_call *call);

/* Whether the second input is a vector along the channels, where broadcasting would put it along
 * another axis. */
static inline bool weft_goes_by_channel(const weft_call *call) {
    return call->op->has_channel_weights && call->inputs[0].shape.rank > 2 &&
           call->inputs[1].shape.rank == 1;
}

#define WEFT_MAP(op, text)                                                                         \
    .name = #op, .summary = (text), .is_elementwise = true, .variants = weft_map_variants
#define WEFT_TWO_INPUTS                                                                            \
    .input_names = "a b", .fewest_inputs = 2, .most_inputs = 2, .infer = weft_infer_broadcast,     \
    .sample = weft_sample_binary

#endif
