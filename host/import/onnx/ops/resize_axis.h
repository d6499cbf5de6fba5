/* Resizes one axis by gathering with tables of indices and weights that the host computes. resize.c
 * uses it for the cases that Weft's op `resize` does not cover. */
#ifndef WEFT_IMPORT_ONNX_OPS_RESIZE_AXIS_H
#define WEFT_IMPORT_ONNX_OPS_RESIZE_AXIS_H

#include "import/builder.h"

/* How one axis is resized. The strings are values of Resize's attributes mode,
 * coordinate_transformation_mode and nearest_mode. */
typedef struct {
    const char *mode, *coordinates, *rounding;
    bool antialiases, excludes_outside;
    double cubic_a, outside_value; /* cubic_coeff_a and extrapolation_value */
    int64_t from, to;              /* the axis's size in the input and in the result */
    double scale;
    bool is_ratio;               /* the scale equals to / from, as a float */
    double crop_start, crop_end; /* the roi, as fractions of the axis */
} weft_onnx_axis_resize;

weft_value *weft_onnx_resize_axis(weft_builder *b, weft_value *x, int axis,
                                  const weft_onnx_axis_resize *how);

#endif
