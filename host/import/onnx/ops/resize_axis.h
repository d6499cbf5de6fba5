/* Resampling one axis by tables of places and weights, for what Weft's resize can't do. */
#ifndef WEFT_IMPORT_ONNX_OPS_RESIZE_AXIS_H
#define WEFT_IMPORT_ONNX_OPS_RESIZE_AXIS_H

#include "import/builder.h"

/* The words are those of Resize's attributes. */
typedef struct {
    const char *mode, *coordinates, *rounding;
    bool antialiases, excludes_outside;
    double cubic_a, outside_value;
    int64_t from, to;
    double scale;
    bool is_ratio;               /* the scale stands for to / from */
    double crop_start, crop_end; /* as shares of the axis */
} weft_onnx_axis_resize;

weft_value *weft_onnx_resize_axis(weft_builder *b, weft_value *x, int axis,
                                  const weft_onnx_axis_resize *way);

#endif
