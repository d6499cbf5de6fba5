/* The sliding windows of col2im, max_pool_indices and deform_sample, along two or three axes. */
#ifndef WEFT_OPS_WARP_WINDOWS_H
#define WEFT_OPS_WARP_WINDOWS_H

#include "ops/warp/warp.h"

/* The windows along one axis. */
typedef struct {
    int64_t kernel, stride, dilation;
    int64_t before, after; /* the padding */
    int64_t extent;        /* from a window's first element to its last */
} weft_warp_window;

/* The windows along one of `axes` spatial axes. If the call has no stride, they lie side by side.
 */
weft_warp_window weft_warp_window_of(const weft_call *call, int axis, int axes);
/* Checks the call's windows, and counts them along each axis of `plane`, which they slide over. */
weft_status weft_warp_count_windows(const weft_call *call, const weft_shape *plane,
                                    weft_shape *counts);
/* The spatial axes of a shape that starts with N and C. */
weft_shape weft_warp_plane_of(const weft_shape *shape);
/* Fills in each axis's kernel, stride, dilation and padding. */
void weft_warp_describe_windows(const weft_call *call, weft_warp *warp);

#endif
