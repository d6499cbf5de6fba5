/* Permutes, slices, reshapes and broadcasts views, without moving any data. The functions that
 * return a bool fail where strides cannot express the result. */
#ifndef WEFT_LAYOUTS_TRANSFORM_H
#define WEFT_LAYOUTS_TRANSFORM_H

#include "layouts/view.h"

/* A window is a grid laid over a tensor: its element `index` is the tensor's element start + index
 * * step, which may lie outside the tensor. It describes slices, paddings and crops. */
typedef struct {
    weft_shape shape;
    int64_t start[WEFT_MAX_RANK];
    int64_t step[WEFT_MAX_RANK];
} weft_window;

/* The window that is the whole tensor. */
weft_window weft_window_over(const weft_shape *shape);

/* Axis k of the result is axis order[k] of the view. */
weft_view weft_view_permute(const weft_view *view, const int *order);
/* The window must lie inside the view. Fails if it cuts through a block of the blocked axis. */
bool weft_view_slice(const weft_view *view, const weft_window *window, weft_view *result);
/* The same elements in the same logical order, in a shape of the same count. */
bool weft_view_reshape(const weft_view *view, const weft_shape *shape, weft_view *result);

/* Puts an axis of size 1 before `axis`. */
weft_view weft_view_insert_axis(const weft_view *view, int axis);
/* The view with `count` axes of size 1 in place of its axes from `first` up to `end`. */
weft_view weft_view_collapse(const weft_view *view, int first, int end, int count);
/* Puts axes of size 1 in front until the view has that rank. */
weft_view weft_view_raise_rank(const weft_view *view, int rank);
/* Repeats the view to fill `shape`, as NumPy does, by strides of 0. */
weft_view weft_view_broadcast(const weft_view *view, const weft_shape *shape);

#endif
