/* Resize, and its predecessor Upsample. Weft's ops do the last two or three axes where they give
 * the standard's result, and resize_axis.c does the rest. For each axis, `from` and `to` are its
 * sizes before and after, and `is_ratio` says that its scale is to / from. */
#include <math.h>
#include <string.h>

#include "import/onnx/op.h"
#include "import/onnx/ops/resize_axis.h"

/* The resize that a node asks for, along each axis of its input. */
typedef struct {
    int rank;
    weft_onnx_axis_resize along[WEFT_MAX_RANK];
} resizing;

/* Upsample, and Resize of opset 10, have other defaults and take their scales as the second
 * input. */
static bool is_legacy(const weft_onnx_call *call) {
    return call->node->opset < 11 || strcmp(call->node->op->name, "Upsample") == 0;
}

/* The node's attributes on every axis, with a scale of 1. */
static resizing unchanged(const weft_onnx_call *call) {
    weft_onnx_axis_resize how = {
        weft_onnx_string(call, "mode", "nearest"),
        weft_onnx_string(call, "coordinate_transformation_mode",
                         is_legacy(call) ? "asymmetric" : "half_pixel"),
        weft_onnx_string(call, "nearest_mode", is_legacy(call) ? "floor" : "round_prefer_floor"),
        weft_onnx_integer(call, "antialias", 0),
        weft_onnx_integer(call, "exclude_outside", 0),
        weft_onnx_real(call, "cubic_coeff_a", -0.75),
        weft_onnx_real(call, "extrapolation_value", 0),
        .scale = 1,
        .is_ratio = true,
        .crop_end = 1};
    how.mode = strcmp(how.mode, "bilinear") == 0 ? "linear" : how.mode;
    resizing request = {weft_rank(call->x)};
    for (int axis = 0; axis < request.rank; axis++) {
        how.from = how.to = weft_sizes(call->x).size[axis];
        request.along[axis] = how;
    }
    return request;
}

/* An input with no elements counts as left out. */
static weft_value *given_input(const weft_onnx_call *call, int index) {
    weft_value *input = call->inputs[index];
    return input && weft_value_count(input) > 0 ? input : NULL;
}

static weft_value *scales_of(weft_builder *b, const weft_onnx_call *call) {
    const weft_onnx_attribute *scales = weft_onnx_find_attribute(call->node, "scales");
    if (scales)
        return weft_borrowed(b, WEFT_F32, WEFT_SHAPE((int64_t)scales->n_reals), scales->reals);
    return given_input(call, is_legacy(call) ? 1 : 2);
}

static void set_size(weft_builder *b, weft_onnx_axis_resize *how, double size, double scale) {
    if (!(size >= 0 && size <= WEFT_MAX_ELEMENTS) || (size > 0 && how->from == 0)) {
        WEFT_MALFORMED(b, "an axis of %g can't be resized to %g", (double)how->from, size);
        return;
    }
    how->to = (int64_t)size;
    how->scale = scale;
    how->is_ratio = (float)(size / (double)how->from) == (float)scale;
}

/* Each size is multiplied by its scale in float, where 10 * 0.7 gives the 7 that was meant. */
static void read_scales(weft_builder *b, const weft_onnx_call *call, weft_value *scales,
                        weft_shape axes, resizing *request) {
    weft_require_count(b, "scales", weft_value_count(scales), axes.rank);
    const void *data = weft_build_evaluate(b, scales, "scales");
    for (int index = 0; data && index < axes.rank; index++) {
        weft_onnx_axis_resize *how = &request->along[axes.size[index]];
        float scale = (float)weft_element_load(weft_value_type(scales), data, index);
        if (!(scale > 0))
            WEFT_MALFORMED(b, "a scale is %g, and must be more than 0", scale);
        set_size(b, how, floorf((float)how->from * scale), scale);
        if (is_legacy(call) && scale < 1)
            /* The legacy ops round a coordinate up along an axis that shrinks. */
            how->rounding = "ceil";
    }
}

/* With a keep_aspect_ratio_policy, all listed axes take the smallest or the largest of their
 * scales. */
static void read_sizes(weft_builder *b, const weft_onnx_call *call, weft_shape axes,
                       resizing *request) {
    weft_integer_list sizes = weft_onnx_integers(b, call, "sizes", 3);
    if (!weft_require_count(b, "sizes", sizes.count, axes.rank))
        return;
    double least = INFINITY, most = 0;
    for (int index = 0; index < axes.rank; index++) {
        weft_onnx_axis_resize *how = &request->along[axes.size[index]];
        double size = (double)sizes.values[index];
        set_size(b, how, size, size / (double)how->from);
        least = fmin(least, how->scale);
        most = fmax(most, how->scale);
    }
    bool fits_inside = weft_onnx_string_is(call, "keep_aspect_ratio_policy", "not_larger");
    if (!fits_inside && !weft_onnx_string_is(call, "keep_aspect_ratio_policy", "not_smaller"))
        return;
    double scale = fits_inside ? least : most;
    for (int index = 0; index < axes.rank; index++) {
        weft_onnx_axis_resize *how = &request->along[axes.size[index]];
        set_size(b, how, round(scale * (double)how->from), scale);
    }
}

static void read_crop(weft_builder *b, weft_value *crop, weft_shape axes, resizing *request) {
    weft_require_count(b, "roi", crop ? weft_value_count(crop) : 0, 2 * (int64_t)axes.rank);
    const void *data = crop ? weft_build_evaluate(b, crop, "a roi") : NULL;
    for (int index = 0; data && index < axes.rank; index++) {
        weft_onnx_axis_resize *how = &request->along[axes.size[index]];
        how->crop_start = weft_element_load(weft_value_type(crop), data, index);
        how->crop_end = weft_element_load(weft_value_type(crop), data, axes.rank + index);
    }
}

static bool changes(const weft_onnx_axis_resize *how) {
    return how->to != how->from || (how->to > 0 && !how->is_ratio) || how->crop_start != 0 ||
           how->crop_end != 1;
}

/* For asymmetric coordinates rounded down, Weft's `resize` computes the index in floats, as PyTorch
 * does. This says whether any such index differs from the exact one. An axis that is too long to
 * compare counts as differing. */
static bool float_index_differs(const weft_onnx_axis_resize *how) {
    enum { MOST_COMPARED = 1 << 14 };
    if (strcmp(how->coordinates, "asymmetric") != 0 || strcmp(how->rounding, "floor") != 0)
        return false;
    float scale = (float)how->from / (float)how->to;
    for (int64_t position = 0; position < how->to; position++)
        if (position == MOST_COMPARED ||
            (int64_t)((float)position * scale) != position * how->from / how->to)
            return true;
    return false;
}

/* Whether Weft's `resize` gives the standard's result along this axis. */
static bool suits_op(const weft_onnx_axis_resize *how) {
    const char *coordinates = how->coordinates;
    bool is_nearest = strcmp(how->mode, "nearest") == 0;
    bool is_plain =
        is_nearest || (strcmp(how->mode, "linear") == 0 && !(how->antialiases && how->scale < 1));
    bool has_coordinates =
        strcmp(coordinates, "half_pixel") == 0 || strcmp(coordinates, "pytorch_half_pixel") == 0 ||
        strcmp(coordinates, "asymmetric") == 0 ||
        (strcmp(coordinates, "tf_half_pixel_for_nn") == 0 && is_nearest && changes(how));
    return is_plain && how->to > 0 && !(is_nearest && float_index_differs(how)) &&
           (strcmp(coordinates, "align_corners") == 0 || (has_coordinates && how->is_ratio));
}

/* How many of the last axes one of Weft's ops should resize together: 3, 2 or none. It must suit
 * them all, and they must round alike. */
static int count_joint_axes(const resizing *request) {
    const weft_onnx_axis_resize *end = request->along + request->rank;
    int count = 0;
    while (count < weft_min(request->rank, 3) && suits_op(end - 1 - count) &&
           strcmp(end[-1 - count].rounding, end[-1].rounding) == 0)
        count++;
    /* The third axis from the end is a depth only after N and C. */
    if (count == 3 && request->rank >= 5 && changes(end - 3))
        return 3;
    return count >= 2 && (changes(end - 2) || changes(end - 1)) ? 2 : 0;
}

/* Adds Weft's `resize` or `resize3d`. `sides` describes the last `count` axes. */
static weft_value *resize_jointly(weft_builder *b, weft_value *x,
                                  const weft_onnx_axis_resize *sides, int count) {
    bool is_nearest = strcmp(sides->mode, "nearest") == 0;
    weft_list size = {count};
    for (int side = 0; side < count; side++)
        size.values[side] = (double)sides[side].to;
    return WEFT_APPLY(b, count == 3 ? "resize3d" : "resize", x, {"size", size},
                      WEFT_WORD("mode", is_nearest   ? "nearest"
                                        : count == 3 ? "trilinear"
                                                     : "bilinear"),
                      WEFT_WORD("coordinates", sides->coordinates),
                      WEFT_WORD(is_nearest ? "rounding" : NULL, sides->rounding));
}

static bool keeps_size(const weft_onnx_axis_resize *how) {
    return how->to == how->from && how->crop_start == 0 && how->crop_end == 1;
}

/* A scale such as 1.1 can leave a size as it is. ONNX Runtime ignores such a scale if the whole
 * shape stays the same, and also where it filters one axis at a time: to antialias, or for a cubic
 * in N,H,W,C. */
static void drop_idle_scales(resizing *request) {
    bool keeps_shape = true;
    for (int axis = 0; axis < request->rank; axis++)
        keeps_shape &= keeps_size(&request->along[axis]);
    bool is_cubic_nhwc = request->rank == 4 && strcmp(request->along->mode, "cubic") == 0 &&
                         request->along[1].scale != 1;
    for (weft_onnx_axis_resize *how = request->along; how < request->along + request->rank; how++) {
        if (keeps_size(how) && (keeps_shape || how->antialiases || is_cubic_nhwc)) {
            how->scale = 1;
            how->is_ratio = true;
        }
    }
}

/* Resizes the last axes at once if one of Weft's ops suits them, and all others that change one by
 * one. */
static weft_value *resample(weft_builder *b, weft_value *x, const resizing *request) {
    int joint = count_joint_axes(request), remaining = request->rank - joint;
    weft_value *y = joint ? resize_jointly(b, x, &request->along[remaining], joint) : x;
    for (int axis = 0; axis < remaining; axis++)
        if (changes(&request->along[axis]))
            y = weft_onnx_resize_axis(b, y, axis, &request->along[axis]);
    return weft_as_result_type(b, y, weft_value_type(x));
}

/* ONNX Runtime truncates interpolated bytes. The factor just above 1 keeps a whole result, such as
 * that of equal neighbours, from truncating to one less because the weights were rounded. */
static weft_value *interpolate_bytes(weft_builder *b, const weft_onnx_call *call,
                                     const resizing *request) {
    weft_type type = weft_value_type(call->x);
    if ((type != WEFT_I8 && type != WEFT_U8) || weft_onnx_string_is(call, "mode", "cubic") ||
        weft_onnx_integer(call, "antialias", 0))
        return WEFT_LACKING(
            b,
            "interpolating integers, unless they are bytes and it is linear with no antialiasing");
    weft_value *y = resample(b, weft_as_type(b, call->x, WEFT_F32), request);
    return weft_as_type(b, weft_with_scalar(b, "mul", y, 1 + 0x1p-21), type);
}

static weft_value *resize(weft_builder *b, const weft_onnx_call *call) {
    resizing request = unchanged(call);
    weft_shape axes = weft_onnx_axis_list(b, weft_onnx_integers(b, call, "axes", -1), request.rank);
    weft_value *scales = scales_of(b, call);
    /* Exactly one of the scales and the sizes, which are input 3, must be given. */
    if (!scales == !given_input(call, 3))
        return WEFT_MALFORMED(b, "it needs either scales or sizes");
    if (scales)
        read_scales(b, call, scales, axes, &request);
    else
        read_sizes(b, call, axes, &request);
    if (weft_onnx_string_is(call, "coordinate_transformation_mode", "tf_crop_and_resize"))
        read_crop(b, given_input(call, 1), axes, &request);
    drop_idle_scales(&request);
    bool is_nearest = strcmp(weft_onnx_string(call, "mode", "nearest"), "nearest") == 0;
    return weft_is_float(call->x) || is_nearest ? resample(b, call->x, &request)
                                                : interpolate_bytes(b, call, &request);
}

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_resize[] = {
    {"Upsample", 7, 1, 2, resize, .attributes = "mode:nearest|linear|bilinear scales:floats"},
    {"Resize", 10, 1, 4, resize,
     .attributes = "mode:nearest|linear|cubic axes:ints antialias:0|1 exclude_outside:0|1 "
                   "coordinate_transformation_mode:half_pixel|half_pixel_symmetric|asymmetric|"
                   "pytorch_half_pixel|align_corners|tf_half_pixel_for_nn|tf_crop_and_resize "
                   "nearest_mode:round_prefer_floor|round_prefer_ceil|floor|ceil "
                   "keep_aspect_ratio_policy:stretch|not_larger|not_smaller "
                   "cubic_coeff_a:float extrapolation_value:float"},
    {NULL},
};
