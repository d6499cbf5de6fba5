/* The op col2im, which adds up a column for each sliding window into a picture or a volume: its
 * shape rule, its row of the op table, and its typed call. */
#include <inttypes.h>

#include "base/integers.h"
#include "ops/core/families.h"
#include "ops/warp/windows.h"

static weft_status infer_col2im(weft_call *call) {
    const weft_shape *x = &call->inputs[0].shape;
    const weft_list *size = weft_arguments_list(&call->arguments, "size");
    if (size->count < 2 || size->count > MOST_SPATIAL_AXES)
        return WEFT_REFUSE("size= must be H,W or D,H,W, and has %d numbers", size->count);
    weft_shape plane = WEFT_SCALAR, counts;
    for (int axis = 0; axis < size->count; axis++)
        weft_shape_append(&plane, (int64_t)size->values[axis]);
    WEFT_TRY(weft_warp_count_windows(call, &plane, &counts));
    int64_t rows = 1, columns = 1;
    for (int axis = 0; axis < plane.rank; axis++) {
        rows *= weft_warp_window_of(call, axis, plane.rank).kernel;
        columns = weft_multiply(columns, counts.size[axis]);
    }
    if (x->rank != 3 || x->size[1] % rows != 0 || x->size[2] != columns)
        return WEFT_REFUSE("there are %" PRId64 " windows of %" PRId64 " elements, so x must be N,"
                           "C*%" PRId64 ",%" PRId64 ", and is %s",
                           columns, rows, rows, columns, weft_shape_text(x).text);
    call->output.shape = WEFT_SHAPE(x->size[0], x->size[1] / rows);
    for (int axis = 0; axis < plane.rank; axis++)
        weft_shape_append(&call->output.shape, plane.size[axis]);
    return WEFT_OK;
}

static int64_t count_windows(const weft_call *call, int axis) {
    const weft_shape *y = &call->output.shape;
    weft_warp_window window = weft_warp_window_of(call, axis, y->rank - 2);
    return (window.before + y->size[2 + axis] + window.after - window.extent) / window.stride + 1;
}

/* A result tries each element of the kernel, or each window that can reach it. */
static int64_t count_samples(const weft_call *call, int axis) {
    weft_warp_window window = weft_warp_window_of(call, axis, call->output.shape.rank - 2);
    return weft_min(window.kernel, weft_min(weft_divide_up(window.extent, window.stride),
                                            count_windows(call, axis)));
}

static double count_taps(const weft_call *call) {
    double taps = (double)weft_shape_count(&call->output.shape);
    for (int axis = 0; axis < call->output.shape.rank - 2; axis++)
        taps *= (double)count_samples(call, axis);
    return taps;
}

static void describe_col2im(const weft_call *call, weft_warp *warp) {
    weft_warp_describe_windows(call, warp);
    warp->side = 1;
    warp->spreads_channels = true;
    for (int axis = 0; axis < call->output.shape.rank - 2; axis++) {
        warp->args.axes[axis].size = (int)count_windows(call, axis);
        warp->args.axes[axis].samples = (int)count_samples(call, axis);
    }
}

const weft_op weft_col2im_ops[] = {
    {WEFT_WARP_OP(col2im, "adds up a column for each sliding window, as PyTorch's fold"),
     WEFT_ONE_INPUT,
     .parameters = WEFT_PARAMETERS(
         {"size", "the result's H,W or D,H,W", WEFT_INTEGERS, WEFT_POSITIVE, WEFT_REQUIRED},
         {"kernel", "the window's sizes", WEFT_INTEGERS, WEFT_POSITIVE, WEFT_REQUIRED},
         {"stride", "between windows", WEFT_INTEGERS, WEFT_POSITIVE, .fallback = 1},
         {"padding", "for each axis, or all before and then all after", WEFT_INTEGERS,
          WEFT_NOT_NEGATIVE},
         {"dilation", "between the window's elements", WEFT_INTEGERS, WEFT_POSITIVE,
          .fallback = 1}),
     .arithmetic = WEFT_FLOATS_ONLY, .count_taps = count_taps},
    {NULL},
};

weft_status weft_col2im(weft_tensor *x, weft_list size, weft_list kernel, weft_list stride,
                        weft_list padding, weft_list dilation, const weft_result *result,
                        weft_tensor **y) {
    return WEFT_RUN_ON_X("col2im", WEFT_GIVEN_LIST(size), WEFT_GIVEN_LIST(kernel),
                         WEFT_GIVEN_LIST(stride), WEFT_GIVEN_LIST(padding),
                         WEFT_GIVEN_LIST(dilation));
}
