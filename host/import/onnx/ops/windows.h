/* The sliding windows of convolutions and pools. */
#ifndef WEFT_IMPORT_ONNX_OPS_WINDOWS_H
#define WEFT_IMPORT_ONNX_OPS_WINDOWS_H

#include "import/onnx/op.h"

#define WEFT_ONNX_WINDOWS                                                                          \
    "auto_pad:NOTSET|VALID|SAME_UPPER|SAME_LOWER pads:ints strides:ints dilations:ints "

/* Along one axis of the input. */
typedef struct {
    int64_t size, taps, stride, dilation, before, after;
} weft_onnx_window;

typedef struct {
    int count; /* x's axes but N and C; 0 after a failure */
    weft_onnx_window along[WEFT_MAX_RANK];
    bool keeps_size; /* auto_pad asks for that, and the pads are left for the op to work out */
} weft_onnx_windows;

/* Over an axis of one element, which it leaves as it is. */
#define WEFT_ONNX_NO_WINDOW ((weft_onnx_window){1, 1, 1, 1})

static inline int64_t weft_onnx_extent(const weft_onnx_window *window) {
    return (window->taps - 1) * window->dilation + 1;
}

/* On both sides together, for a window at every stride. It is negative if they end early. */
static inline int64_t weft_onnx_same_padding(const weft_onnx_window *window) {
    int64_t last_start = (weft_divide_up(window->size, window->stride) - 1) * window->stride;
    return last_start + weft_onnx_extent(window) - window->size;
}

weft_onnx_windows weft_onnx_read_windows(weft_builder *b, const weft_onnx_call *call,
                                         weft_integer_list taps);
/* The same with auto_pad's pads, for windows that gather. */
weft_onnx_windows weft_onnx_padded_windows(weft_builder *b, const weft_onnx_call *call,
                                           weft_integer_list taps);
/* An odd one goes to the end for SAME_UPPER, else to the start. */
void weft_onnx_share_padding(const weft_onnx_call *call, int64_t total, weft_onnx_window *window);

/* Arguments of Weft's ops, from the windows of rows and of columns. */
#define WEFT_ONNX_PAIR(name, pair, field)                                                          \
    WEFT_NUMBERS(name, (double)(pair)[0].field, (double)(pair)[1].field)
#define WEFT_ONNX_PADDING(pair)                                                                    \
    WEFT_NUMBERS("padding", (double)(pair)[0].before, (double)(pair)[1].before,                    \
                 (double)(pair)[0].after, (double)(pair)[1].after)

#endif
