/* What the planners, the passes and the reference share of separable_conv2d and squeeze_excite, the
 * ops that stand for blocks of mobile networks. Each has activations inside it, which a parameter
 * names. */
#ifndef WEFT_BASE_MOBILE_BLOCKS_H
#define WEFT_BASE_MOBILE_BLOCKS_H

#include "base/call.h"

enum { SEPARABLE_X, SEPARABLE_WEIGHTS, SEPARABLE_BIAS, SEPARABLE_FILTERS, SEPARABLE_SCALES };
enum { EXCITE_X, EXCITE_W1, EXCITE_B1, EXCITE_W2, EXCITE_B2 };

/* The first three are clamps, which a quantized result can take. */
typedef enum {
    WEFT_INNER_NONE,
    WEFT_INNER_RELU,
    WEFT_INNER_RELU6,
    WEFT_INNER_HARDSWISH,
    WEFT_INNER_SILU,
    WEFT_INNER_SIGMOID,
    WEFT_INNER_HARDSIGMOID,
    WEFT_INNER_COUNT
} weft_inner_choice;

/* The words for those, ended by NULL. */
extern const char *const weft_inner_choices[];

/* An activation as an elementwise op and its real parameters. */
typedef struct {
    const char *op; /* NULL for none */
    float parameters[2];
} weft_inner_activation;

/* A hardsigmoid has its usual slope and offset. */
weft_inner_activation weft_inner_activation_for(weft_inner_choice choice);
/* The call's `activation`, and a squeeze_excite's `gate`. */
weft_inner_activation weft_inner_activation_of(const weft_call *call);
weft_inner_activation weft_excite_gate_of(const weft_call *call);

/* The tensor between the two convolutions of a separable_conv2d, which is never stored. */
weft_description weft_separable_middle(const weft_call *call);

#endif
