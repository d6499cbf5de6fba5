/* The ops that sample a picture at positions which another tensor gives, AffineGrid, which makes
 * such positions, and Col2Im. */
#include "import/onnx/ops/windows.h"

/* Opset 20 renamed bilinear and bicubic. */
static weft_value *grid_sample(weft_builder *b, const weft_onnx_call *call) {
    const char *mode = weft_onnx_string(call, "mode", "linear");
    int axes = weft_rank(call->x) - 2;
    if (axes == 1 || axes > 3)
        return WEFT_LACKING(b, "a grid of %d axes", axes);
    return weft_build(
        b, "grid_sample", call->inputs, 2,
        WEFT_ARGUMENTS(
            WEFT_WORD("mode", strncmp(mode, "bi", 2) == 0 ? mode + 2 : mode),
            WEFT_WORD("padding_mode", weft_onnx_string(call, "padding_mode", "zeros")),
            WEFT_NUMBERS("align_corners", weft_onnx_integer(call, "align_corners", 0) != 0)),
        NULL);
}

/* The coordinates of an axis's elements, from -1 to 1. As in the standard's reference, a single
 * element is at -1 if the corners are aligned. */
static weft_value *coordinates_along(weft_builder *b, int64_t size, bool aligns_corners) {
    weft_value *coordinates;
    float *table = weft_build_zeros(b, WEFT_F32, WEFT_SHAPE(size), &coordinates);
    double span = (double)weft_max(size - aligns_corners, 1);
    for (int64_t index = 0; table && index < size; index++)
        table[index] = (float)((double)(2 * index + !aligns_corners) / span - 1);
    return coordinates;
}

/* grid[n, i, j] = theta[n, :, 2] + theta[n, :, 1] * rows[i] + theta[n, :, 0] * columns[j]. The
 * terms broadcast, so only the last addition has the grid's size. */
static weft_value *affine_grid(weft_builder *b, const weft_onnx_call *call) {
    weft_integer_list size = weft_onnx_integers(b, call, "size", 1);
    weft_shape theta = weft_sizes(call->x), column = WEFT_SHAPE(size.count ? size.values[0] : 0);
    int axes = size.count - 2;
    if ((axes != 2 && axes != 3) ||
        !weft_shape_equal(&theta, &WEFT_SHAPE(size.values[0], axes, axes + 1)))
        return WEFT_MALFORMED(b,
                              "theta is %s, and must be Nx2x3 for a size of N,C,H,W, or Nx3x4 "
                              "for N,C,D,H,W",
                              weft_shape_text(&theta).text);
    for (int axis = 0; axis <= axes; axis++)
        weft_shape_append(&column, axis < axes ? 1 : axes);
    bool aligns_corners = weft_onnx_integer(call, "align_corners", 0);
    weft_value *grid = weft_as_shape(b, weft_sliced(b, call->x, 2, axes, axes + 1, 1), column);
    for (int axis = 0; axis < axes; axis++) {
        if (size.values[2 + axis] < 0)
            return WEFT_MALFORMED(b, "a size is negative");
        weft_value *coordinates = weft_along_axis(
            b, coordinates_along(b, size.values[2 + axis], aligns_corners), 1 + axis, axes + 2);
        weft_value *slope = weft_sliced(b, call->x, 2, axes - 1 - axis, axes - axis, 1);
        grid = weft_binary(b, "add", grid,
                           weft_binary(b, "mul", weft_as_shape(b, slope, column), coordinates));
    }
    return grid;
}

/* Before opset 16 there was no shift by half a pixel. */
static weft_value *roi_align(weft_builder *b, const weft_onnx_call *call) {
    const char *coordinates =
        weft_onnx_string(call, "coordinate_transformation_mode",
                         call->node->opset < 16 ? "output_half_pixel" : "half_pixel");
    return weft_build(
        b, "roi_align", call->inputs, 3,
        WEFT_ARGUMENTS(
            WEFT_NUMBERS("size", (double)weft_onnx_integer(call, "output_height", 1),
                         (double)weft_onnx_integer(call, "output_width", 1)),
            WEFT_NUMBERS("spatial_scale", weft_onnx_real(call, "spatial_scale", 1)),
            WEFT_NUMBERS("sampling_ratio", (double)weft_onnx_integer(call, "sampling_ratio", 0)),
            WEFT_NUMBERS("aligned", strcmp(coordinates, "half_pixel") == 0),
            WEFT_WORD("mode", weft_onnx_string(call, "mode", "avg"))),
        NULL);
}

static weft_value *deform_conv(weft_builder *b, const weft_onnx_call *call) {
    enum { X, WEIGHTS, OFFSETS, BIAS, MASK };
    weft_value **inputs = call->inputs;
    weft_shape weights = weft_sizes(inputs[WEIGHTS]), offsets = weft_sizes(inputs[OFFSETS]);
    if (weights.rank == 3 || weights.rank > 4)
        return WEFT_LACKING(b, "a window of %d axes", weights.rank - 2);
    weft_integer_list taps = {.count = 2, .values = weights.size + 2};
    weft_integer_list declared = weft_onnx_integers(b, call, "kernel_shape", -1);
    if (weights.rank != 4 ||
        (declared.count && (declared.count != 2 || declared.values[0] != taps.values[0] ||
                            declared.values[1] != taps.values[1])))
        return WEFT_MALFORMED(b, "the weights are %s, and must be O, I and the kernel_shape",
                              weft_shape_text(&weights).text);
    int64_t groups = weft_onnx_integer(call, "offset_group", 1);
    if (groups < 1 ||
        offsets.size[1] != weft_multiply(2 * groups, weft_shape_product(&weights, 2, 4)))
        return WEFT_MALFORMED(b,
                              "the offsets are %s, and must have two channels for each "
                              "offset_group and element of the kernel",
                              weft_shape_text(&offsets).text);
    weft_onnx_windows windows = weft_onnx_read_windows(b, call, taps);
    return weft_build(
        b, "deform_conv2d",
        (weft_value *[]){inputs[X], inputs[OFFSETS], inputs[WEIGHTS], inputs[BIAS], inputs[MASK]},
        5,
        WEFT_ARGUMENTS(WEFT_ONNX_PAIR("stride", windows.along, stride),
                       WEFT_ONNX_PADDING(windows.along),
                       WEFT_ONNX_PAIR("dilation", windows.along, dilation),
                       WEFT_NUMBERS("groups", (double)weft_onnx_integer(call, "group", 1))),
        NULL);
}

/* A list of an attribute or an input, as the argument `name`, which an empty list leaves out. */
static weft_argument listed(weft_builder *b, const weft_onnx_call *call, const char *name,
                            const char *source, int input, int count) {
    weft_integer_list list = weft_onnx_integers(b, call, source, input);
    weft_argument argument = {.name = name};
    if (list.count || input >= 0)
        weft_require_count(b, source, list.count, count);
    for (int index = 0; !b->status && index < list.count; index++)
        argument.numbers.values[argument.numbers.count++] = (double)list.values[index];
    return argument;
}

static weft_value *col2im(weft_builder *b, const weft_onnx_call *call) {
    int axes = weft_onnx_integers(b, call, "image_shape", 1).count;
    if (axes != 2 && axes != 3)
        return WEFT_LACKING(b, "an image of %d axes", axes);
    return WEFT_APPLY(b, "col2im", call->x, listed(b, call, "size", "image_shape", 1, axes),
                      listed(b, call, "kernel", "block_shape", 2, axes),
                      listed(b, call, "stride", "strides", -1, axes),
                      listed(b, call, "padding", "pads", -1, 2 * axes),
                      listed(b, call, "dilation", "dilations", -1, axes));
}

#define GRID_SAMPLE                                                                                \
    2, 2, grid_sample, WEFT_ONNX_FLOATS,                                                           \
        "mode:linear|bilinear|nearest|cubic|bicubic padding_mode:zeros|border|reflection "         \
        "align_corners:int"
#define SLIDING "pads:ints strides:ints dilations:ints "

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_warps[] = {
    {"GridSample", 16, GRID_SAMPLE},
    {"com.microsoft.GridSample", 1, GRID_SAMPLE},
    {"AffineGrid", 20, 2, 2, affine_grid, WEFT_ONNX_WIDENED, "align_corners:0|1"},
    {"RoiAlign", 10, 3, 3, roi_align, WEFT_ONNX_FLOATS,
     "coordinate_transformation_mode:half_pixel|output_half_pixel mode:avg|max output_height:int "
     "output_width:int sampling_ratio:int spatial_scale:float"},
    {"DeformConv", 19, 3, 5, deform_conv, WEFT_ONNX_FLOATS,
     SLIDING "kernel_shape:ints group:int offset_group:int"},
    {"Col2Im", 18, 3, 3, col2im, WEFT_ONNX_FLOATS, SLIDING},
    {NULL},
};
