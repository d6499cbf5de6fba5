/* Lazy transposes. TensorFlow Lite's pictures are N,H,W,C, and Weft's ops take N,C,H,W. A permute
 * before and after each op would keep the passes from fusing neighbours. So each of the model's
 * tensors is held in the net with its axes in whatever order suited its producer, and is permuted
 * only when a reader needs another order. */
#ifndef WEFT_IMPORT_TFLITE_AXIS_ORDER_H
#define WEFT_IMPORT_TFLITE_AXIS_ORDER_H

#include "import/builder.h"

/* Axis k of the held value is axis `axes[k]` of the model's tensor. */
typedef struct {
    int axes[WEFT_MAX_RANK];
} weft_axis_order;

#define WEFT_MODEL_ORDER ((weft_axis_order){{0, 1, 2, 3, 4, 5, 6, 7}})
/* The order of an N,H,W,C tensor that is held as N,C,H,W. */
#define WEFT_NCHW_ORDER ((weft_axis_order){{0, 3, 1, 2, 4, 5, 6, 7}})
/* The same for a volume: N,D,H,W,C held as N,C,D,H,W. */
#define WEFT_NCDHW_ORDER ((weft_axis_order){{0, 4, 1, 2, 3, 5, 6, 7}})

/* A tensor of the model: the net's value that holds it, and the order of that value's axes. */
typedef struct {
    weft_value *held;
    weft_axis_order order;
} weft_permuted;

/* Wraps a value whose axes are in the model's order. */
static inline weft_permuted weft_from_model_order(weft_value *held) {
    return (weft_permuted){held, WEFT_MODEL_ORDER};
}

/* Wraps an N,C,H,W value that stands for an N,H,W,C tensor. */
static inline weft_permuted weft_from_nchw(weft_value *held) {
    return (weft_permuted){held, WEFT_NCHW_ORDER};
}

/* Wraps a value whose axes are in the same order as x's. */
static inline weft_permuted weft_permuted_like(weft_permuted x, weft_value *held) {
    return (weft_permuted){held, x.order};
}

bool weft_is_in_model_order(weft_permuted x);
/* The shape of x as the model sees it. */
weft_shape weft_model_sizes(weft_permuted x);
/* The axis of `x.held` that is the model's `axis`, which may be negative. */
int weft_held_axis(weft_builder *b, weft_permuted x, int64_t axis);

/* These three return x's value with its axes in a given order, and add a permute only if one is
 * needed. */
weft_value *weft_in_order(weft_builder *b, weft_permuted x, weft_axis_order order);
weft_value *weft_in_model_order(weft_builder *b, weft_permuted x);
/* Fails unless x has four axes. */
weft_value *weft_in_nchw(weft_builder *b, weft_permuted x);
/* Reshapes x to a shape of the model's. Unless that is x's shape already, the result is in the
 * model's order. */
weft_permuted weft_reshaped(weft_builder *b, weft_permuted x, weft_shape shape);
/* Inserts an axis of size 1, which becomes the model's `axis`. That may be negative. */
weft_permuted weft_with_axis(weft_builder *b, weft_permuted x, int64_t axis);
/* Drops each of the model's axes k for which bit k of `axes` is set. Its size must be 1. */
weft_permuted weft_without_axes(weft_builder *b, weft_permuted x, unsigned axes);
/* Brings the inputs into one order, in which they broadcast as they do in the model. Sets `held` to
 * their values, and returns the order. */
weft_axis_order weft_align_orders(weft_builder *b, const weft_permuted *inputs, int count,
                                  weft_value **held);

#endif
