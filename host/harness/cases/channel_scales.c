/* Turns the tags scale=FILE and qaxis= of a case into an extra, last input that holds a
 * quantization scale for each channel. A product here is an op with weights, such as a
 * convolution. */
#include "harness/cases/channel_scales.h"

#include <inttypes.h>
#include <math.h>

#include "base/product_inputs.h"

/* The input whose channels the scales go along. */
static weft_operand *scaled_input(weft_case *test_case) {
    return &test_case->inputs[test_case->op->has_weights ? WEIGHTS : X];
}

static bool is_op(const weft_case *test_case, const char *name) {
    return strcmp(test_case->op->name, name) == 0;
}

/* Moves the scales from an input's tags to the case. In a product the scales come after the bias,
 * so a product without a bias gets one of zeros. */
static weft_status take_from_input(weft_case *test_case) {
    weft_operand *scaled = scaled_input(test_case);
    test_case->scales = scaled->scales;
    scaled->scales = (weft_channel_scales){0};
    scaled->had_channel_scales = true;
    if (!test_case->op->has_weights)
        return weft_op_find("dequantize_by", &test_case->op);
    if (test_case->input_count == BIAS)
        test_case->inputs[test_case->input_count++] =
            (weft_operand){.description = {WEFT_I32}, .is_filled = true};
    return WEFT_OK;
}

weft_status weft_channel_scales_add(weft_case *test_case) {
    const weft_channel_scales *on_input = &scaled_input(test_case)->scales;
    bool converts = is_op(test_case, "convert");
    if (test_case->scales.path || test_case->scales.has_axis) {
        if (!converts && !is_op(test_case, "quantize"))
            return WEFT_REFUSE("only quantize can give its result a scale for each channel");
        WEFT_TRY(weft_op_find("quantize_by", &test_case->op));
    } else if (on_input->path && test_case->input_count < WEFT_KERNEL_INPUTS &&
               (test_case->op->has_weights || converts || is_op(test_case, "dequantize"))) {
        WEFT_TRY(take_from_input(test_case));
    } else {
        return WEFT_OK;
    }
    if (!test_case->scales.path)
        return WEFT_REFUSE("qaxis= goes with a file of scales, as in scale=s.npy:qaxis=0");
    test_case->inputs[test_case->input_count++] =
        (weft_operand){test_case->scales.path, {WEFT_F32}};
    return WEFT_OK;
}

static weft_status check_values(const weft_operand *scales) {
    for (int64_t at = 0; at < weft_shape_count(&scales->array.shape); at++) {
        float scale = ((const float *)scales->array.data)[at];
        if (!isnormal(scale) || scale < 0)
            return WEFT_REFUSE("%s has the scale %g, and each must be positive", scales->path,
                               scale);
    }
    return WEFT_OK;
}

/* Finds the axis that the scales go along. It is usually the channels, and for weights it must be
 * that of the output channels. */
static weft_status find_axis(weft_case *test_case, int *axis) {
    bool has_weights = test_case->op->has_weights;
    int usual = has_weights && !test_case->op->is_transposed ? 0 : 1;
    WEFT_TRY(weft_shape_axis(&scaled_input(test_case)->description.shape,
                             test_case->scales.has_axis ? test_case->scales.axis : usual, axis));
    if (has_weights && *axis != usual)
        return WEFT_REFUSE("the scales of w go along its outputs, which is qaxis=%d", usual);
    return WEFT_OK;
}

weft_status weft_channel_scales_fit(weft_case *test_case) {
    if (!test_case->scales.path)
        return WEFT_OK;
    int axis;
    WEFT_TRY(find_axis(test_case, &axis));
    const weft_shape *scaled_shape = &scaled_input(test_case)->description.shape;
    weft_operand *scales = &test_case->inputs[test_case->input_count - 1],
                 *bias = &test_case->inputs[BIAS];
    weft_shape shape = WEFT_SHAPE(weft_shape_count(&scales->array.shape));
    if (!test_case->op->has_weights && shape.size[0] != scaled_shape->size[axis])
        return WEFT_REFUSE("%s has %" PRId64 " scales, which don't fit axis %d of %s", scales->path,
                           shape.size[0], axis, weft_shape_text(scaled_shape).text);
    /* The bias of zeros that take_from_input() added has no shape yet. */
    if (test_case->op->has_weights && bias->is_filled && bias->description.shape.rank == 0)
        bias->description.shape = shape;
    /* Trailing axes of 1 make the scales broadcast along their axis. */
    while (!test_case->op->has_weights && axis + shape.rank < scaled_shape->rank)
        weft_shape_append(&shape, 1);
    scales->description.shape = scales->array.shape = shape;
    return check_values(scales);
}
