/* A model's tensor is held with its axes in whichever order suited the op that made it. They are
 * permuted only for an op that needs another, so nothing comes between ops that could be fused. */
#ifndef WEFT_IMPORT_TFLITE_ARRANGEMENT_H
#define WEFT_IMPORT_TFLITE_ARRANGEMENT_H

#include "import/builder.h"

/* What is held has the model's axis `axes[k]` as its axis k. */
typedef struct {
    int axes[WEFT_MAX_RANK];
} weft_order;

#define WEFT_MODELS_ORDER ((weft_order){{0, 1, 2, 3, 4, 5, 6, 7}})
/* Of N,H,W,C that is held as N,C,H,W. */
#define WEFT_PLANES_ORDER ((weft_order){{0, 3, 1, 2, 4, 5, 6, 7}})

typedef struct {
    weft_value *held;
    weft_order order;
} weft_arranged;

static inline weft_arranged weft_from_ordered(weft_value *held) {
    return (weft_arranged){held, WEFT_MODELS_ORDER};
}

static inline weft_arranged weft_from_planes(weft_value *held) {
    return (weft_arranged){held, WEFT_PLANES_ORDER};
}

static inline weft_arranged weft_arranged_like(weft_arranged x, weft_value *held) {
    return (weft_arranged){held, x.order};
}

bool weft_is_ordered(weft_arranged x);
/* As the model has them. */
weft_shape weft_arranged_sizes(weft_arranged x);
/* Where the model's axis is held; it may be negative. */
int weft_held_axis(weft_builder *b, weft_arranged x, int64_t axis);

weft_value *weft_rearranged(weft_builder *b, weft_arranged x, weft_order order);
weft_value *weft_ordered(weft_builder *b, weft_arranged x);
/* Fails unless it has four axes. */
weft_value *weft_planes(weft_builder *b, weft_arranged x);
weft_arranged weft_reshaped(weft_builder *b, weft_arranged x, weft_shape shape);
/* With an axis of size 1 that is then the model's `axis`, which may be negative. */
weft_arranged weft_with_axis(weft_builder *b, weft_arranged x, int64_t axis);
/* Bit k of `axes` drops the model's axis k, whose size must be 1. */
weft_arranged weft_without_axes(weft_builder *b, weft_arranged x, unsigned axes);
/* Gives all in one order, in which they broadcast as they do in the model's. */
weft_order weft_align(weft_builder *b, const weft_arranged *inputs, int count, weft_value **held);

#endif
