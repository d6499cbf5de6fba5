/* The op adaptive_avg_pool2d_backward, the gradient of an adaptive average pool. Each window's
 * gradient is shared evenly among the window's elements, and an element sums its shares of all the
 * windows that cover it. */
#include "base/integers.h"
#include "ops/core/families.h"
#include "ops/resample/ops.h"

static weft_status infer(weft_call *call) {
    weft_shape *shape = &call->output.shape;
    *shape = call->inputs[0].shape;
    if (shape->rank < 2)
        return WEFT_REFUSE("grad must end in a height and a width, and is %s",
                           weft_shape_text(shape).text);
    for (int side = 0; side < 2; side++)
        shape->size[shape->rank - 2 + side] =
            weft_arguments_integer_or(&call->arguments, "input_size", side, 0);
    return weft_resample_check_sides(call);
}

/* Along one axis, `source` maps an element to the first window that covers it, and `inverse` maps a
 * window to its first element. `reach` is how many more windows may cover the same element. */
static scaling_args scaling_of(const weft_call *call, int axis) {
    int64_t windows = call->inputs[0].shape.size[axis], length = call->output.shape.size[axis];
    bool windows_overlap = windows > 0 && length % windows != 0;
    return (scaling_args){.source = weft_ratio_args(windows, 0, length),
                          .inverse = weft_ratio_args(length, 0, weft_max(windows, 1)),
                          .reach = windows_overlap ? (int)weft_divide_up(windows, length) : 0};
}

static void describe(const weft_problem *problem, int rank, resample_args *args,
                     weft_text *options) {
    (void)rank;
    args->height = scaling_of(problem->call, problem->views[0].shape.rank - 2);
    args->width = scaling_of(problem->call, problem->views[0].shape.rank - 1);
    weft_text_add(options, " -DRESAMPLE_pool_gradient");
}

const weft_op weft_pool_gradient_ops[] = {
    {.name = "adaptive_avg_pool2d_backward",
     .summary = "the gradient of that pool's input, from the gradient of its result",
     .input_names = "grad",
     .fewest_inputs = 1,
     .most_inputs = 1,
     .parameters = WEFT_PARAMETERS({"input_size", "the height and width that were pooled",
                                    WEFT_PAIR, WEFT_POSITIVE, WEFT_REQUIRED}),
     .arithmetic = WEFT_FLOATS_ONLY,
     .channels_first = true,
     .infer = infer,
     .family = WEFT_FAMILY_RESAMPLE,
     .variants = weft_resample_variants,
     .sources = &(const weft_sources){describe}},
    {NULL},
};

weft_status weft_adaptive_avg_pool2d_backward(weft_tensor *grad, weft_list input_size,
                                              const weft_result *result, weft_tensor **y) {
    return weft_run("adaptive_avg_pool2d_backward", &grad, 1,
                    WEFT_ARGUMENTS(WEFT_GIVEN_LIST(input_size)), result, y);
}
