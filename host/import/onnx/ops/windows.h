/* The sliding windows of convolutions and pools, read from a node's attributes. */
#ifndef WEFT_IMPORT_ONNX_OPS_WINDOWS_H
#define WEFT_IMPORT_ONNX_OPS_WINDOWS_H

#include "import/onnx/op.h"

/* The attributes of a window, for an op's row. */
#define WEFT_ONNX_WINDOWS                                                                          \
    "auto_pad:NOTSET|VALID|SAME_UPPER|SAME_LOWER pads:ints strides:ints dilations:ints "

/* The window along one axis. `size` is the input's, `taps` is the kernel's size, and `before` and
 * `after` are the pads. */
typedef struct {
    int64_t size, taps, stride, dilation, before, after;
} weft_onnx_window;

typedef struct {
    int count; /* the spatial axes of x, which follow N and C; 0 after a failure */
    weft_onnx_window along[WEFT_MAX_RANK];
    bool is_same; /* auto_pad is SAME_UPPER or SAME_LOWER */
} weft_onnx_windows;

/* A window of one tap, which leaves its axis as it is. */
#define WEFT_ONNX_NO_WINDOW ((weft_onnx_window){1, 1, 1, 1})

/* The number of elements from the first tap to the last. */
static inline int64_t weft_onnx_extent(const weft_onnx_window *window) {
    return (window->taps - 1) * window->dilation + 1;
}

/* The padding of both sides together that gives ceil(size / stride) windows. It is negative if the
 * last window ends before the input does. */
static inline int64_t weft_onnx_same_padding(const weft_onnx_window *window) {
    int64_t last_start = (weft_divide_up(window->size, window->stride) - 1) * window->stride;
    return last_start + weft_onnx_extent(window) - window->size;
}

/* Reads the windows for a kernel of the sizes `taps`. Under auto_pad, all pads are 0. */
weft_onnx_windows weft_onnx_read_windows(weft_builder *b, const weft_onnx_call *call,
                                         weft_integer_list taps);
/* Like weft_onnx_read_windows(), but with the pads that SAME gives a convolution or a pool. */
weft_onnx_windows weft_onnx_padded_windows(weft_builder *b, const weft_onnx_call *call,
                                           weft_integer_list taps);
/* Divides `total` between the two sides. An odd element goes to the end for SAME_UPPER, and else to
 * the start. A negative total goes wholly to the end. */
void weft_onnx_split_padding(const weft_onnx_call *call, int64_t total, weft_onnx_window *window);

/* The windows of the two or three axes that one of Weft's ops works along. */
typedef struct {
    int count;
    weft_onnx_window along[3];
} weft_onnx_sides;

/* The last `count` windows. If there is only one, it is the width's. */
weft_onnx_sides weft_onnx_last_windows(const weft_onnx_windows *windows, int count);

/* The arguments of Weft's ops that describe those windows. */
typedef struct {
    weft_argument kernel, stride, dilation, padding;
} weft_onnx_window_arguments;

weft_onnx_window_arguments weft_onnx_arguments_for(const weft_onnx_sides *sides);

/* These make arguments for Weft's 2-D ops from `pair`, the windows of the height and the width. */
#define WEFT_ONNX_PAIR(name, pair, field)                                                          \
    WEFT_NUMBERS(name, (double)(pair)[0].field, (double)(pair)[1].field)
#define WEFT_ONNX_PADDING(pair)                                                                    \
    WEFT_NUMBERS("padding", (double)(pair)[0].before, (double)(pair)[1].before,                    \
                 (double)(pair)[0].after, (double)(pair)[1].after)

#endif
