/* A model's tensor is held with its axes in whichever order suited the op that made it. They are
 * permuted only for an op that needs another, so nothing comes between ops that could be fused. */
#ifndef WEFT_IMPORT_TFLITE_AXIS_ORDER_H
#define WEFT_IMPORT_TFLITE_AXIS_ORDER_H

#include "import/builder.h"

/* What is held has the model's axis `axes[k]` as its axis k. */
typedef struct {
    int axes[WEFT_MAX_RANK];
} weft_axis_order;

#define WEFT_MODEL_ORDER ((weft_axis_order){{0, 1, 2, 3, 4, 5, 6, 7}})
/* Of N,H,W,C that is held as N,C,H,W. */
#define WEFT_NCHW_ORDER ((weft_axis_order){{0, 3, 1, 2, 4, 5, 6, 7}})

typedef struct {
    weft_value *held;
    weft_axis_order order;
} weft_permuted;

static inline weft_permuted weft_from_model_order(weft_value *held) {
    return (weft_permuted){held, WEFT_MODEL_ORDER};
}

static inline weft_permuted weft_from_nchw(weft_value *held) {
    return (weft_permuted){held, WEFT_NCHW_ORDER};
}

static inline weft_permuted weft_permuted_like(weft_permuted x, weft_value *held) {
    return (weft_permuted){held, x.order};
}

bool weft_is_in_model_order(weft_permuted x);
/* As the model has them. */
weft_shape weft_model_sizes(weft_permuted x);
/* Where the model's axis is held; it may be negative. */
int weft_held_axis(weft_builder *b, weft_permuted x, int64_t axis);

weft_value *weft_in_order(weft_builder *b, weft_permuted x, weft_axis_order order);
weft_value *weft_in_model_order(weft_builder *b, weft_permuted x);
/* Fails unless it has four axes. */
weft_value *weft_in_nchw(weft_builder *b, weft_permuted x);
weft_permuted weft_reshaped(weft_builder *b, weft_permuted x, weft_shape shape);
/* With an axis of size 1 that is then the model's `axis`, which may be negative. */
weft_permuted weft_with_axis(weft_builder *b, weft_permuted x, int64_t axis);
/* Bit k of `axes` drops the model's axis k, whose size must be 1. */
weft_permuted weft_without_axes(weft_builder *b, weft_permuted x, unsigned axes);
/* Gives all in one order, in which they broadcast as they do in the model's. */
weft_axis_order weft_align_orders(weft_builder *b, const weft_permuted *inputs, int count,
                                  weft_value **held);

#endif
