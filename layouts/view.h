/* A view says where each element of a logical shape lies in a buffer. Every layout is a view, and
 * so is a slice, a permutation or a broadcast of one (layouts/transform.h). */
#ifndef WEFT_LAYOUTS_VIEW_H
#define WEFT_LAYOUTS_VIEW_H

#include "base/shape.h"

/* In elements: address = offset + sum of index[axis] * stride[axis], except that the blocked
 * axis adds index / block * stride + index % block. Strides are never negative. */
typedef struct {
    weft_shape shape;
    int64_t stride[WEFT_MAX_RANK];
    int64_t offset;
    int block;      /* the elements in a block; 1 if no axis is blocked */
    int block_axis; /* -1 if none */
} weft_view;

/* The range of layouts that a tensor can be created in. */
enum { WEFT_FIRST_LAYOUT = WEFT_NCHW, WEFT_LAST_LAYOUT = WEFT_IMAGE };

const char *weft_layout_name(weft_layout layout);
/* Refuses a bad shape, a layout that no tensor can be created in, and a shape that has too many
 * elements once the layout's padding lanes are counted. */
weft_status weft_layout_check(const weft_shape *shape, weft_layout layout);

/* The view of a whole tensor in that layout. For WEFT_IMAGE it is the order of the texels with no
 * gaps between rows, which is nchw4c. */
weft_view weft_view_dense(const weft_shape *shape, weft_layout layout);
/* Whether the view equals the dense view in that layout, apart from its offset. */
bool weft_view_is_dense(const weft_view *view, weft_layout layout);
/* The first buffer layout in which the view is dense, or WEFT_STRIDED. */
weft_layout weft_view_layout(const weft_view *view);
/* Whether each element and each padding lane has the same address in both. */
bool weft_view_equal(const weft_view *a, const weft_view *b);

int64_t weft_view_address(const weft_view *view, const int64_t *index);
/* The axis's size, or its number of blocks if it is the blocked one. */
int64_t weft_view_steps(const weft_view *view, int axis);
/* The axis along which elements lie closest together: the blocked one, if there is one. */
int weft_view_innermost_axis(const weft_view *view);
/* Lists the axes from the outermost in memory to the innermost. Those of size 1 come first. */
void weft_view_memory_order(const weft_view *view, int *order);
/* Whether each group of `lanes` neighbours along `lane_axis`, padding lanes included, is
 * consecutive in memory and starts at a multiple of `lanes`. */
bool weft_view_lies_in_runs(const weft_view *view, int lane_axis, int lanes);
/* The shape with its blocked axis rounded up to whole blocks. */
weft_shape weft_view_padded_shape(const weft_view *view);
/* How many padding lanes the last block has; 0 if no axis is blocked. */
int weft_view_padding_lanes(const weft_view *view);
/* One past the last address, padding lanes included. */
int64_t weft_view_end(const weft_view *view);

/* Whether two views of one buffer, with elements of those sizes, may have a byte in common. It may
 * return true for views that are apart, but never false for views that overlap. */
bool weft_view_may_overlap(const weft_view *a, int a_bytes, const weft_view *b, int b_bytes);

#endif
