/* Deformable convolution: its shape rules, its rows of the op table, and its typed calls.
 *
 * deform_sample lays the moved windows side by side, as a picture with x's channels. A plain
 * convolution whose stride is its kernel then meets each window once. It takes the weights as they
 * are, and runs on the fast kernels in any layout. */
#include <inttypes.h>

#include "base/integers.h"
#include "ops/core/compose.h"
#include "ops/core/families.h"
#include "ops/warp/windows.h"

enum { X, OFFSETS, MASK };

static int64_t count_elements(const weft_call *call) {
    return weft_warp_window_of(call, 0, 2).kernel * weft_warp_window_of(call, 1, 2).kernel;
}

/* The offsets have two channels for each group and each element of the window. */
static int64_t count_groups(const weft_call *call) {
    return call->inputs[OFFSETS].shape.size[1] / (2 * count_elements(call));
}

static weft_status check_offsets(const weft_call *call, const weft_shape *windows) {
    const weft_shape *x = &call->inputs[X].shape, *offsets = &call->inputs[OFFSETS].shape;
    int64_t groups = offsets->rank == 4 ? count_groups(call) : 0;
    weft_shape wanted = WEFT_SHAPE(x->size[0], groups * 2 * count_elements(call), windows->size[0],
                                   windows->size[1]);
    if (groups == 0 || x->size[1] % groups != 0 || !weft_shape_equal(offsets, &wanted))
        return WEFT_REFUSE("the offsets are %s, and must be %" PRId64 ",G*%" PRId64 ",%" PRId64
                           ",%" PRId64 " for a G that divides x's %" PRId64 " channels",
                           weft_shape_text(offsets).text, x->size[0], 2 * count_elements(call),
                           windows->size[0], windows->size[1], x->size[1]);
    WEFT_TRY(weft_warp_check_floats(call, OFFSETS, "the offsets"));
    if (call->input_count <= MASK)
        return WEFT_OK;
    wanted.size[1] /= 2;
    if (!weft_shape_equal(&call->inputs[MASK].shape, &wanted))
        return WEFT_REFUSE("the mask is %s, and must be %s to suit the offsets",
                           weft_shape_text(&call->inputs[MASK].shape).text,
                           weft_shape_text(&wanted).text);
    return weft_warp_check_floats(call, MASK, "the mask");
}

static weft_status infer_deform_sample(weft_call *call) {
    WEFT_TRY(weft_warp_check_input(call, 2));
    weft_shape plane = weft_warp_plane_of(&call->inputs[X].shape), windows;
    WEFT_TRY(weft_warp_count_windows(call, &plane, &windows));
    WEFT_TRY(check_offsets(call, &windows));
    call->output.shape = call->inputs[X].shape;
    for (int axis = 0; axis < 2; axis++)
        call->output.shape.size[2 + axis] =
            windows.size[axis] * weft_warp_window_of(call, axis, 2).kernel;
    return WEFT_OK;
}

static double count_taps(const weft_call *call) {
    return 4 * (double)weft_shape_count(&call->output.shape);
}

static void describe_deform_sample(const weft_call *call, weft_warp *warp) {
    weft_warp_describe_windows(call, warp);
    warp->side = 2;
    warp->groups = count_groups(call);
}

static weft_status compose_deform_conv2d(weft_composer *c, const weft_arguments *arguments,
                                         weft_variable *const *inputs, weft_variable **outputs) {
    weft_variable *weights = inputs[2], *bias = inputs[3], *mask = inputs[4];
    weft_shape shape = weft_variable_shape(weights);
    if (shape.rank != 4)
        return WEFT_REFUSE("w must be outputs x inputs/groups x height x width, and is %s",
                           weft_shape_text(&shape).text);
    double height = (double)shape.size[2], width = (double)shape.size[3];
    weft_variable *windows = weft_compose(
        c, "deform_sample", WEFT_VARIABLES(inputs[X], inputs[OFFSETS], mask),
        WEFT_ARGUMENTS(WEFT_NUMBERS("kernel", height, width), weft_passed_on(arguments, "stride"),
                       weft_passed_on(arguments, "padding"), weft_passed_on(arguments, "dilation")),
        NULL);
    outputs[0] = weft_compose(
        c, "conv2d", WEFT_VARIABLES(windows, weights, bias),
        WEFT_ARGUMENTS(WEFT_NUMBERS("stride", height, width), weft_passed_on(arguments, "groups")),
        NULL);
    return WEFT_OK;
}

#define WINDOWS                                                                                    \
    {"stride", "between windows", WEFT_PAIR, WEFT_POSITIVE, .fallback = 1},                        \
        {"padding", "of zeros", WEFT_SIDES, WEFT_NOT_NEGATIVE}, {                                  \
        "dilation", "between the window's elements", WEFT_PAIR, WEFT_POSITIVE, .fallback = 1       \
    }

const weft_op weft_deform_ops[] = {
    {WEFT_WARP_OP(deform_sample,
                  "a deformable convolution's windows, moved by the offsets and laid side by side"),
     .input_names = "x offsets [mask]", .fewest_inputs = 2, .most_inputs = 3,
     .parameters = WEFT_PARAMETERS(
         {"kernel", "the window's height and width", WEFT_PAIR, WEFT_POSITIVE, WEFT_REQUIRED},
         WINDOWS),
     .arithmetic = WEFT_SAMPLES, .f32_depths = {0, 1}, .count_taps = count_taps},
    {.name = "deform_conv2d",
     .summary = "a convolution whose taps move by the offsets, and are multiplied by the mask",
     .family = WEFT_FAMILY_WARP,
     .input_names = "x offsets w [bias] [mask]",
     .fewest_inputs = 3,
     .most_inputs = 5,
     .parameters = WEFT_PARAMETERS(WINDOWS, {"groups", "of channels that the weights connect",
                                             WEFT_INTEGER, WEFT_POSITIVE, .fallback = 1}),
     .types = "floats",
     WEFT_COMPOSITE(compose_deform_conv2d, "y")},
    {NULL},
};

weft_status weft_deform_sample(weft_tensor *x, weft_tensor *offsets, weft_tensor *mask,
                               weft_list kernel, weft_list stride, weft_list padding,
                               weft_list dilation, const weft_result *result, weft_tensor **y) {
    return weft_run("deform_sample", (weft_tensor *[]){x, offsets, mask}, mask ? 3 : 2,
                    WEFT_ARGUMENTS(WEFT_GIVEN_LIST(kernel), WEFT_GIVEN_LIST(stride),
                                   WEFT_GIVEN_LIST(padding), WEFT_GIVEN_LIST(dilation)),
                    result, y);
}

weft_status weft_deform_conv2d(weft_tensor *x, weft_tensor *offsets, weft_tensor *weight,
                               weft_tensor *bias, weft_tensor *mask, weft_list stride,
                               weft_list padding, weft_list dilation, int groups,
                               const weft_result *result, weft_tensor **y) {
    return weft_run("deform_conv2d", (weft_tensor *[]){x, offsets, weight, bias, mask}, 5,
                    WEFT_ARGUMENTS(WEFT_GIVEN_LIST(stride), WEFT_GIVEN_LIST(padding),
                                   WEFT_GIVEN_LIST(dilation), WEFT_GIVEN(groups)),
                    result, y);
}
