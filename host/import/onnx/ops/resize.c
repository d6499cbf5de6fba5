/* Resize, and Upsample before it. */
#include <math.h>
#include <string.h>

#include "import/onnx/op.h"
#include "import/onnx/ops/resize_axis.h"

typedef struct {
    int rank;
    weft_onnx_axis_resize along[WEFT_MAX_RANK];
} resizing;

static bool is_early(const weft_onnx_call *call) {
    return call->node->opset < 11 || strcmp(call->node->op->name, "Upsample") == 0;
}

static resizing unchanged(const weft_onnx_call *call) {
    weft_onnx_axis_resize way = {
        weft_onnx_string(call, "mode", "nearest"),
        weft_onnx_string(call, "coordinate_transformation_mode",
                         is_early(call) ? "asymmetric" : "half_pixel"),
        weft_onnx_string(call, "nearest_mode", is_early(call) ? "floor" : "round_prefer_floor"),
        weft_onnx_integer(call, "antialias", 0),
        weft_onnx_integer(call, "exclude_outside", 0),
        weft_onnx_real(call, "cubic_coeff_a", -0.75),
        weft_onnx_real(call, "extrapolation_value", 0),
        .scale = 1,
        .is_ratio = true,
        .crop_end = 1};
    way.mode = strcmp(way.mode, "bilinear") == 0 ? "linear" : way.mode;
    resizing all = {weft_rank(call->x)};
    for (int axis = 0; axis < all.rank; axis++) {
        way.from = way.to = weft_sizes(call->x).size[axis];
        all.along[axis] = way;
    }
    return all;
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
    return given_input(call, is_early(call) ? 1 : 2);
}

static void set_size(weft_builder *b, weft_onnx_axis_resize *way, double size, double scale) {
    if (!(size >= 0 && size <= WEFT_MAX_ELEMENTS) || (size > 0 && way->from == 0)) {
        WEFT_MALFORMED(b, "an axis of %g can't be resized to %g", (double)way->from, size);
        return;
    }
    way->to = (int64_t)size;
    way->scale = scale;
    way->is_ratio = (float)(size / (double)way->from) == (float)scale;
}

/* The product is taken in float, where 10 * 0.7 is the 7 that was meant. */
static void read_scales(weft_builder *b, const weft_onnx_call *call, weft_value *scales,
                        weft_shape axes, resizing *all) {
    weft_require_count(b, "scales", weft_value_count(scales), axes.rank);
    const void *data = weft_build_know(b, scales, "scales");
    for (int index = 0; data && index < axes.rank; index++) {
        weft_onnx_axis_resize *way = &all->along[axes.size[index]];
        float scale = (float)weft_element_load(weft_value_type(scales), data, index);
        if (!(scale > 0))
            WEFT_MALFORMED(b, "a scale is %g, and must be more than 0", scale);
        set_size(b, way, floorf((float)way->from * scale), scale);
        if (is_early(call) && scale < 1)
            way->rounding = "ceil";
    }
}

static void read_sizes(weft_builder *b, const weft_onnx_call *call, weft_shape axes,
                       resizing *all) {
    weft_integer_list sizes = weft_onnx_integers(b, call, "sizes", 3);
    if (!weft_require_count(b, "sizes", sizes.count, axes.rank))
        return;
    double least = INFINITY, most = 0;
    for (int index = 0; index < axes.rank; index++) {
        weft_onnx_axis_resize *way = &all->along[axes.size[index]];
        double size = (double)sizes.values[index];
        set_size(b, way, size, size / (double)way->from);
        least = fmin(least, way->scale);
        most = fmax(most, way->scale);
    }
    bool fits_inside = weft_onnx_string_is(call, "keep_aspect_ratio_policy", "not_larger");
    if (!fits_inside && !weft_onnx_string_is(call, "keep_aspect_ratio_policy", "not_smaller"))
        return;
    double scale = fits_inside ? least : most;
    for (int index = 0; index < axes.rank; index++) {
        weft_onnx_axis_resize *way = &all->along[axes.size[index]];
        set_size(b, way, round(scale * (double)way->from), scale);
    }
}

static void read_crop(weft_builder *b, weft_value *crop, weft_shape axes, resizing *all) {
    weft_require_count(b, "roi", crop ? weft_value_count(crop) : 0, 2 * (int64_t)axes.rank);
    const void *data = crop ? weft_build_know(b, crop, "a roi") : NULL;
    for (int index = 0; data && index < axes.rank; index++) {
        weft_onnx_axis_resize *way = &all->along[axes.size[index]];
        way->crop_start = weft_element_load(weft_value_type(crop), data, index);
        way->crop_end = weft_element_load(weft_value_type(crop), data, axes.rank + index);
    }
}

static bool changes(const weft_onnx_axis_resize *way) {
    return way->to != way->from || (way->to > 0 && !way->is_ratio) || way->crop_start != 0 ||
           way->crop_end != 1;
}

/* Weft's resize follows PyTorch there, whose floats can fall just short of a whole number. */
static bool strays_in_floats(const weft_onnx_axis_resize *way) {
    enum { MOST_COMPARED = 1 << 14 };
    if (strcmp(way->coordinates, "asymmetric") != 0 || strcmp(way->rounding, "floor") != 0)
        return false;
    float scale = (float)way->from / (float)way->to;
    for (int64_t place = 0; place < way->to; place++)
        if (place == MOST_COMPARED ||
            (int64_t)((float)place * scale) != place * way->from / way->to)
            return true;
    return false;
}

static bool suits_op(const weft_onnx_axis_resize *way) {
    const char *coordinates = way->coordinates;
    bool is_nearest = strcmp(way->mode, "nearest") == 0;
    bool is_plain =
        is_nearest || (strcmp(way->mode, "linear") == 0 && !(way->antialiases && way->scale < 1));
    bool has_coordinates =
        strcmp(coordinates, "half_pixel") == 0 || strcmp(coordinates, "pytorch_half_pixel") == 0 ||
        strcmp(coordinates, "asymmetric") == 0 ||
        (strcmp(coordinates, "tf_half_pixel_for_nn") == 0 && is_nearest && changes(way));
    return is_plain && way->to > 0 && !(is_nearest && strays_in_floats(way)) &&
           (strcmp(coordinates, "align_corners") == 0 || (has_coordinates && way->is_ratio));
}

static weft_value *resize_planes(weft_builder *b, weft_value *x,
                                 const weft_onnx_axis_resize *pair) {
    bool is_nearest = strcmp(pair->mode, "nearest") == 0;
    return WEFT_APPLY(b, "resize", x, WEFT_NUMBERS("size", (double)pair[0].to, (double)pair[1].to),
                      WEFT_WORD("mode", is_nearest ? "nearest" : "bilinear"),
                      WEFT_WORD("coordinates", pair->coordinates),
                      WEFT_WORD(is_nearest ? "rounding" : NULL, pair->rounding));
}

static bool keeps_size(const weft_onnx_axis_resize *way) {
    return way->to == way->from && way->crop_start == 0 && way->crop_end == 1;
}

/* A scale such as 1.1 can leave a size as it is. ONNX Runtime ignores such scales if the whole
 * shape stays, and wherever it filters an axis at a time: to antialias, or for a cubic in N,H,W,C.
 */
static void drop_idle_scales(resizing *all) {
    bool keeps_shape = true;
    for (int axis = 0; axis < all->rank; axis++)
        keeps_shape &= keeps_size(&all->along[axis]);
    bool is_cubic_nhwc =
        all->rank == 4 && strcmp(all->along->mode, "cubic") == 0 && all->along[1].scale != 1;
    for (weft_onnx_axis_resize *way = all->along; way < all->along + all->rank; way++) {
        if (keeps_size(way) && (keeps_shape || way->antialiases || is_cubic_nhwc)) {
            way->scale = 1;
            way->is_ratio = true;
        }
    }
}

static weft_value *resample(weft_builder *b, weft_value *x, const resizing *all) {
    weft_value *y = x;
    int left = all->rank;
    const weft_onnx_axis_resize *pair = &all->along[weft_max(left - 2, 0)];
    if (left >= 2 && (changes(&pair[0]) || changes(&pair[1])) && suits_op(&pair[0]) &&
        suits_op(&pair[1]) && strcmp(pair[0].rounding, pair[1].rounding) == 0) {
        y = resize_planes(b, y, pair);
        left -= 2;
    }
    for (int axis = 0; axis < left; axis++)
        if (changes(&all->along[axis]))
            y = weft_onnx_resize_axis(b, y, axis, &all->along[axis]);
    return weft_as_result_type(b, y, weft_value_type(x));
}

/* ONNX Runtime truncates a linear blend. The nudge keeps a whole result, such as that of equal
 * neighbours, from falling one short by the rounding of its weights. */
static weft_value *interpolate_bytes(weft_builder *b, const weft_onnx_call *call,
                                     const resizing *all) {
    weft_type type = weft_value_type(call->x);
    if ((type != WEFT_I8 && type != WEFT_U8) || weft_onnx_string_is(call, "mode", "cubic") ||
        weft_onnx_integer(call, "antialias", 0))
        return WEFT_LACKING(
            b,
            "interpolating integers, unless they are bytes and it is linear with no antialiasing");
    weft_value *y = resample(b, weft_as_type(b, call->x, WEFT_F32), all);
    return weft_as_type(b, weft_with_scalar(b, "mul", y, 1 + 0x1p-21), type);
}

static weft_value *resize(weft_builder *b, const weft_onnx_call *call) {
    resizing all = unchanged(call);
    weft_shape axes = weft_onnx_axis_list(b, weft_onnx_integers(b, call, "axes", -1), all.rank);
    weft_value *scales = scales_of(b, call);
    if (!scales == !given_input(call, 3))
        return WEFT_MALFORMED(b, "it needs either scales or sizes");
    if (scales)
        read_scales(b, call, scales, axes, &all);
    else
        read_sizes(b, call, axes, &all);
    if (weft_onnx_string_is(call, "coordinate_transformation_mode", "tf_crop_and_resize"))
        read_crop(b, given_input(call, 1), axes, &all);
    drop_idle_scales(&all);
    bool is_nearest = strcmp(weft_onnx_string(call, "mode", "nearest"), "nearest") == 0;
    return weft_is_float(call->x) || is_nearest ? resample(b, call->x, &all)
                                                : interpolate_bytes(b, call, &all);
}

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
