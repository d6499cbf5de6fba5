/* How a call of `resize` maps output coordinates to input ones, in ONNX's terms. The defaults
 * depend on `mode` and `align_corners`, so they are worked out here, for both the kernels' planners
 * and the reference. */
#ifndef WEFT_BASE_RESAMPLING_H
#define WEFT_BASE_RESAMPLING_H

#include "base/call.h"

typedef enum {
    WEFT_HALF_PIXEL,
    WEFT_PYTORCH_HALF_PIXEL,
    WEFT_ALIGN_CORNERS,
    WEFT_ASYMMETRIC,
    WEFT_TF_HALF_PIXEL,
} weft_coordinates;

typedef enum {
    WEFT_FLOOR,
    WEFT_CEIL,
    WEFT_ROUND_PREFER_FLOOR,
    WEFT_ROUND_PREFER_CEIL,
} weft_rounding;

typedef struct {
    weft_coordinates coordinates;
    weft_rounding rounding;
    /* The source index is floor(i * scale) computed in float, as in PyTorch's nearest mode. That
     * product can fall just short of a whole number, and Weft must do the same to match PyTorch bit
     * for bit. */
    bool is_in_floats;
} weft_resampling;

static inline weft_resampling weft_resampling_of(const weft_call *call) {
    const weft_arguments *arguments = &call->arguments;
    int usual = weft_arguments_integer(arguments, "align_corners") ? WEFT_ALIGN_CORNERS
                : call->interpolates                               ? WEFT_HALF_PIXEL
                                                                   : WEFT_ASYMMETRIC;
    weft_resampling way = {
        (weft_coordinates)weft_arguments_integer_or(arguments, "coordinates", 0, usual),
        (weft_rounding)weft_arguments_integer_or(arguments, "rounding", 0, WEFT_FLOOR)};
    way.is_in_floats =
        !call->interpolates && way.coordinates == WEFT_ASYMMETRIC && way.rounding == WEFT_FLOOR;
    return way;
}

#endif
