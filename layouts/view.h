/* A view says where each element of a logical shape lies in a buffer. Every layout is one. */
#ifndef WEFT_LAYOUTS_VIEW_H
#define WEFT_LAYOUTS_VIEW_H

#include "base/shape.h"

/* In elements: address = offset + sum of index[axis] * stride[axis], except that the blocked
 * axis adds index / block * stride + index % block. Strides are never negative. */
typedef struct {
    weft_shape shape;
    int64_t stride[WEFT_MAX_RANK];
    int64_t offset;
    int block;      /* 1 if no axis is blocked */
    int block_axis; /* -1 if none */
} weft_view;

enum { WEFT_FIRST_LAYOUT = WEFT_NCHW, WEFT_LAST_LAYOUT = WEFT_IMAGE };

const char *weft_layout_name(weft_layout layout);
/* Refuses a bad shape, a layout that no tensor can be created in, and a pair that is too large. */
weft_status weft_layout_check(const weft_shape *shape, weft_layout layout);

/* For WEFT_IMAGE it is the order of the texels with no gaps, which is nchw4c. */
weft_view weft_view_dense(const weft_shape *shape, weft_layout layout);
/* Whether the view is that layout, from its offset on. */
bool weft_view_is_dense(const weft_view *view, weft_layout layout);
/* The first layout of a buffer that the view is, or WEFT_STRIDED. */
weft_layout weft_view_layout(const weft_view *view);
/* Whether each element and each padding lane has the same address in both. */
bool weft_view_equal(const weft_view *a, const weft_view *b);

int64_t weft_view_address(const weft_view *view, const int64_t *index);
/* How many strides long the axis is: its size, or its number of blocks. */
int64_t weft_view_steps(const weft_view *view, int axis);
/* The one along which elements lie closest. */
int weft_view_innermost_axis(const weft_view *view);
/* Whether every so many neighbours along the axis, padding lanes too, are an aligned run. */
bool weft_view_lies_in_runs(const weft_view *view, int lane_axis, int lanes);
/* The shape with the lanes that pad the last block. */
weft_shape weft_view_padded_shape(const weft_view *view);
/* After the blocked axis; 0 if there is none. */
int weft_view_padding_lanes(const weft_view *view);
/* One past the last address, padding lanes included. */
int64_t weft_view_end(const weft_view *view);

/* Whether two views of one buffer may have a byte in common. It can err only towards true. */
bool weft_view_may_overlap(const weft_view *a, int a_bytes, const weft_view *b, int b_bytes);

#endif
