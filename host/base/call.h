/* One call of an op, checked and with its defaults filled in. It knows nothing of memory, so the
 * kernels' planners and the reference both start from it. */
#ifndef WEFT_BASE_CALL_H
#define WEFT_BASE_CALL_H

#include <string.h>

#include "base/epilogue.h"
#include "base/parameters.h"
#include "base/shape.h"

enum { WEFT_MAX_INPUTS = 64, WEFT_KERNEL_INPUTS = 5 }; /* of a call, and of one launch */

/* What the op computes with, between reading its inputs and storing its result. */
typedef enum {
    WEFT_BITS,     /* nothing: elements move as they are */
    WEFT_INTEGRAL, /* plain integers, which wrap in the inputs' type (a sum: in 64 bits) */
    WEFT_FLOATING, /* the numbers that the elements stand for */
} weft_domain;

typedef struct weft_call {
    const weft_op *op, *then;      /* `then` may be NULL */
    const weft_epilogue *epilogue; /* these two only in a graph: see ops/core/fusion.h */
    const struct weft_call *shuffle;
    weft_arguments arguments, then_arguments;
    weft_description output;
    weft_domain domain;
    bool interpolates;        /* an op that otherwise only moves data makes fractions this time */
    bool sums_integers;       /* it is a product of quantized tensors */
    bool wraps;               /* an integer keeps its low bits where it would saturate */
    bool is_on_host;          /* only the reference will run it, which can compute in i64 */
    bool may_multiply_halves; /* the context is allowed to; set by whoever needs a bound for it */
    bool is_compared;         /* a comparison or a rounding reads the result, in a graph */
    bool needs_floats; /* it must not multiply in half, even where the context is allowed to */
    bool reports;      /* its kernel reports faults, at that place among the sites of a run */
    int site;
    int input_count;
    weft_description inputs[WEFT_MAX_INPUTS]; /* last, so that a call need not touch them all */
} weft_call;

/* Past those that one kernel can take, inputs are set only up to `input_count`. */
static inline void weft_call_clear(weft_call *call) {
    memset(call, 0, offsetof(weft_call, inputs[WEFT_KERNEL_INPUTS]));
}

/* Whether a product's terms are halves, which a context may then multiply as they are. */
static inline bool weft_call_has_half_terms(const weft_call *call) {
    return call->inputs[0].type == WEFT_F16 && call->inputs[1].type == WEFT_F16;
}

typedef enum { WEFT_ROUNDS_TWICE, WEFT_ROUNDS_ONCE } weft_requantization;

/* Whether a quantized product follows ONNX's rule, and not TensorFlow Lite's. */
static inline bool weft_call_rounds_once(const weft_call *call) {
    return weft_arguments_integer(&call->arguments, "rounding") == WEFT_ROUNDS_ONCE;
}

static inline void weft_call_copy_all_but_inputs(weft_call *copy, const weft_call *call) {
    memcpy(copy, call, offsetof(weft_call, inputs));
}

/* The `axis` parameter, as one of the first input's from 0. */
static inline weft_status weft_call_axis(const weft_call *call, int *axis) {
    return weft_shape_axis(&call->inputs[0].shape, weft_arguments_integer(&call->arguments, "axis"),
                           axis);
}

#endif
