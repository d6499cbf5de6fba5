/* The op roi_align, which pools each of a list of boxes to a fixed size: its shape rule, its row of
 * the op table, and its typed call. */
#include <inttypes.h>
#include <math.h>

#include "base/type.h"
#include "ops/core/families.h"
#include "ops/warp/warp.h"

enum { X, BOXES, BATCH_INDICES };
enum { LARGEST_SAMPLING_RATIO = 64 };

static const char *const modes[] = {[WEFT_ROI_AVERAGE] = "avg", [WEFT_ROI_MAX] = "max", NULL};

static weft_status check_boxes(const weft_call *call) {
    const weft_shape *boxes = &call->inputs[BOXES].shape;
    const weft_description *indices = &call->inputs[BATCH_INDICES];
    if (boxes->rank != 2 || boxes->size[1] != 4)
        return WEFT_REFUSE("the boxes must be Kx4, as x1,y1,x2,y2, and are %s",
                           weft_shape_text(boxes).text);
    if (indices->shape.rank != 1 || indices->shape.size[0] != boxes->size[0])
        return WEFT_REFUSE("there are %" PRId64
                           " boxes, and the batch indices are %s; give one for "
                           "each box",
                           boxes->size[0], weft_shape_text(&indices->shape).text);
    if (indices->type != WEFT_I32 && indices->type != WEFT_I64)
        return WEFT_REFUSE("the batch indices are %s, and must be i32 or i64",
                           weft_type_of(indices->type)->name);
    return weft_warp_check_floats(call, BOXES, "the boxes");
}

static weft_status infer_roi_align(weft_call *call) {
    WEFT_TRY(weft_warp_check_input(call, 2));
    WEFT_TRY(check_boxes(call));
    int64_t ratio = weft_arguments_integer(&call->arguments, "sampling_ratio");
    if (ratio > LARGEST_SAMPLING_RATIO)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "sampling_ratio=%" PRId64 " is past the limit of %d",
                         ratio, LARGEST_SAMPLING_RATIO);
    call->reports = true;
    call->output.shape =
        WEFT_SHAPE(call->inputs[BOXES].shape.size[0], call->inputs[X].shape.size[1],
                   weft_arguments_integer_or(&call->arguments, "size", 0, 1),
                   weft_arguments_integer_or(&call->arguments, "size", 1, 1));
    return WEFT_OK;
}

/* An adaptive number of samples is counted for boxes that cover all of x. */
static double count_taps(const weft_call *call) {
    const weft_shape *x = &call->inputs[X].shape, *y = &call->output.shape;
    double ratio = (double)weft_arguments_integer(&call->arguments, "sampling_ratio");
    double taps = (double)weft_shape_count(y);
    for (int axis = 2; axis < y->rank; axis++)
        taps *= 2 * (ratio > 0 ? ratio : ceil((double)x->size[axis] / (double)y->size[axis]));
    return taps;
}

static void describe_roi_align(const weft_call *call, weft_warp *warp) {
    const weft_arguments *arguments = &call->arguments;
    bool is_aligned = weft_arguments_integer(arguments, "aligned");
    warp->side = 2;
    warp->blend = weft_arguments_integer(arguments, "mode") == WEFT_ROI_MAX ? "largest" : "mean";
    for (int axis = 0; axis < 2; axis++)
        warp->args.axes[axis].bins = (int)call->output.shape.size[2 + axis];
    warp->args.spatial_scale = (float)weft_arguments_list(arguments, "spatial_scale")->values[0];
    warp->args.box_shift = is_aligned ? -0.5F : 0;
    warp->args.least_extent = is_aligned ? -INFINITY : 1;
    warp->args.sampling_ratio = (int)weft_arguments_integer(arguments, "sampling_ratio");
    warp->args.batch_size = (int)call->inputs[X].shape.size[0];
}

const weft_op weft_roi_align_ops[] = {
    {WEFT_WARP_OP(roi_align, "pools each box of x to a height and a width, by linear samples"),
     .input_names = "x boxes batch_indices", .fewest_inputs = 3, .most_inputs = 3,
     .parameters = WEFT_PARAMETERS(
         {"size", "the result's height and width", WEFT_PAIR, WEFT_POSITIVE, WEFT_REQUIRED},
         {"spatial_scale", "turns a box's coordinates into x's", WEFT_REAL, .fallback = 1},
         {"sampling_ratio", "the samples along a bin's side; 0 takes one for each element",
          WEFT_INTEGER, WEFT_NOT_NEGATIVE},
         {"aligned", "an element's centre is at 0.5, and a box may be smaller than one element",
          WEFT_FLAG},
         {"mode", "the samples' average or, as in ONNX, the largest of their weighted elements",
          WEFT_CHOICE, .choices = modes}),
     .arithmetic = WEFT_SAMPLES, .f32_depths = {0, 1}, .indexes_batch = true,
     .count_taps = count_taps},
    {NULL},
};

weft_status weft_roi_align(weft_tensor *x, weft_tensor *boxes, weft_tensor *batch_indices,
                           weft_list size, double spatial_scale, int sampling_ratio, bool aligned,
                           weft_roi_mode mode, const weft_result *result, weft_tensor **y) {
    return weft_run("roi_align", (weft_tensor *[]){x, boxes, batch_indices}, 3,
                    WEFT_ARGUMENTS(WEFT_GIVEN_LIST(size), WEFT_GIVEN(spatial_scale),
                                   WEFT_GIVEN(sampling_ratio), WEFT_GIVEN(aligned),
                                   WEFT_CHOSEN(mode, modes)),
                    result, y);
}
