/* The pool family's ops, which take the average or the largest value of windows over the last two
 * or three axes: their shape rule, their rows of the op table, and their typed calls. */
#include <inttypes.h>

#include "base/integers.h"
#include "ops/core/families.h"
#include "ops/pool/planners.h"
#include "ops/pool/windows.h"

/* The output's size along one side of a sliding pool, by PyTorch's rule. */
static weft_status count_windows(const weft_call *call, int side, int64_t *count) {
    const char *name = (const char *[]){"depth", "height", "width"}[side];
    weft_pool_side axis = weft_pool_side_of(call, side);
    int64_t extent = (axis.kernel - 1) * axis.dilation + 1;
    int64_t padded = axis.before + axis.size + axis.after;
    if (weft_max(axis.before, axis.after) > extent / 2)
        return WEFT_REFUSE("the padding %" PRId64 " is more than half the window's %s, %" PRId64,
                           weft_max(axis.before, axis.after), name, extent);
    if (padded + axis.stride + axis.dilation > INT32_MAX)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "the padded %s, stride and dilation add up past %d",
                         name, INT32_MAX);
    bool rounds_up = weft_arguments_integer(&call->arguments, "ceil_mode");
    int64_t room = padded - extent + (rounds_up ? axis.stride - 1 : 0);
    if (room < 0)
        return WEFT_REFUSE("the window's %s, %" PRId64 ", is more than the padded input's, %" PRId64
                           "; use a smaller kernel, or an adaptive pool",
                           name, extent, padded);
    /* The extra window that ceil_mode adds is dropped if it would start past the input's end. */
    *count = room / axis.stride + 1;
    if (rounds_up && (*count - 1) * axis.stride >= axis.before + axis.size)
        --*count;
    return WEFT_OK;
}

static weft_status infer(weft_call *call) {
    weft_shape *shape = &call->output.shape;
    *shape = call->inputs[0].shape;
    WEFT_TRY(call->op->is_3d ? weft_shape_check_volumes(shape) : weft_shape_check_planes(shape));
    for (int first = weft_pool_first_side(call), side = first; side < SIDES; side++) {
        int64_t *size = &shape->size[shape->rank - SIDES + side];
        if (weft_pool_is_adaptive(call))
            *size = weft_arguments_integer_or(&call->arguments, "size", side - first, 0);
        else
            WEFT_TRY(count_windows(call, side, size));
    }
    return WEFT_OK;
}

static const weft_variant variants[] = {{"general", weft_pool_plan_general},
                                        {"tile", weft_pool_plan_tile},
                                        {"rows", weft_pool_plan_rows},
                                        {"tree", weft_pool_plan_tree},
                                        {NULL}};

/* The parameters' kinds of list, and their words for the axes, in two dimensions and in three. */
#define AXES_2D WEFT_PAIR
#define AXES_3D WEFT_TRIPLE
#define SIDES_2D WEFT_SIDES
#define SIDES_3D WEFT_FACES
#define SIZES_2D "height and width"
#define SIZES_3D "depth, height and width"

#define TO_SIZE(d)                                                                                 \
    WEFT_PARAMETERS({"size", "the result's " SIZES_##d, AXES_##d, WEFT_NOT_NEGATIVE, WEFT_REQUIRED})
#define SLIDING_PARAMETERS(d, ...)                                                                 \
    WEFT_PARAMETERS({"kernel", "the window's " SIZES_##d, AXES_##d, WEFT_POSITIVE, WEFT_REQUIRED}, \
                    {"stride", "between windows; by default the kernel", AXES_##d, WEFT_POSITIVE,  \
                     WEFT_OPTIONAL},                                                               \
                    {"padding", "at most half the window", SIDES_##d, WEFT_NOT_NEGATIVE},          \
                    {"ceil_mode", "keeps a last window that hangs over the edge", WEFT_FLAG},      \
                    __VA_ARGS__)
#define AVERAGING(d)                                                                               \
    SLIDING_PARAMETERS(                                                                            \
        d, {"count_include_pad", "divides by the padding's places too", WEFT_FLAG, .fallback = 1})
#define DILATING(d)                                                                                \
    SLIDING_PARAMETERS(                                                                            \
        d, {"dilation", "between the window's elements", AXES_##d, WEFT_POSITIVE, .fallback = 1})

#define POOL(op, text)                                                                             \
    .name = #op, .summary = (text), WEFT_ONE_INPUT, .channels_first = true, .infer = infer,        \
    .family = WEFT_FAMILY_POOL, .variants = variants
#define AVERAGE .function = "mean", .arithmetic = WEFT_MAKES_FRACTIONS
#define LARGEST .function = "amax", .arithmetic = WEFT_KEEPS_INTEGERS

const weft_op weft_pool_ops[] = {
    {POOL(adaptive_avg_pool2d, "averages to any height and width"), AVERAGE,
     .parameters = TO_SIZE(2D)},
    {POOL(adaptive_max_pool2d, "the largest values, to any height and width"), LARGEST,
     .parameters = TO_SIZE(2D)},
    {POOL(avg_pool2d, "the average of a sliding window"), AVERAGE, .parameters = AVERAGING(2D)},
    {POOL(max_pool2d, "the largest value of a sliding window"), LARGEST,
     .parameters = DILATING(2D)},
    {POOL(adaptive_avg_pool3d, "averages to any depth, height and width"), AVERAGE,
     .parameters = TO_SIZE(3D), .is_3d = true},
    {POOL(adaptive_max_pool3d, "the largest values, to any depth, height and width"), LARGEST,
     .parameters = TO_SIZE(3D), .is_3d = true},
    {POOL(avg_pool3d, "the average of a window that slides through a volume"), AVERAGE,
     .parameters = AVERAGING(3D), .is_3d = true},
    {POOL(max_pool3d, "the largest value of a window that slides through a volume"), LARGEST,
     .parameters = DILATING(3D), .is_3d = true},
    {NULL},
};

weft_status weft_adaptive_avg_pool2d(weft_tensor *x, weft_list size, const weft_result *result,
                                     weft_tensor **y) {
    return WEFT_RUN_ON_X("adaptive_avg_pool2d", WEFT_GIVEN_LIST(size));
}

weft_status weft_adaptive_max_pool2d(weft_tensor *x, weft_list size, const weft_result *result,
                                     weft_tensor **y) {
    return WEFT_RUN_ON_X("adaptive_max_pool2d", WEFT_GIVEN_LIST(size));
}

weft_status weft_avg_pool2d(weft_tensor *x, weft_list kernel, weft_list stride, weft_list padding,
                            bool ceil_mode, bool count_include_pad, const weft_result *result,
                            weft_tensor **y) {
    return WEFT_RUN_ON_X("avg_pool2d", WEFT_GIVEN_LIST(kernel), WEFT_GIVEN_LIST(stride),
                         WEFT_GIVEN_LIST(padding), WEFT_GIVEN(ceil_mode),
                         WEFT_GIVEN(count_include_pad));
}

weft_status weft_max_pool2d(weft_tensor *x, weft_list kernel, weft_list stride, weft_list padding,
                            weft_list dilation, bool ceil_mode, const weft_result *result,
                            weft_tensor **y) {
    return WEFT_RUN_ON_X("max_pool2d", WEFT_GIVEN_LIST(kernel), WEFT_GIVEN_LIST(stride),
                         WEFT_GIVEN_LIST(padding), WEFT_GIVEN_LIST(dilation),
                         WEFT_GIVEN(ceil_mode));
}

weft_status weft_adaptive_avg_pool3d(weft_tensor *x, weft_list size, const weft_result *result,
                                     weft_tensor **y) {
    return WEFT_RUN_ON_X("adaptive_avg_pool3d", WEFT_GIVEN_LIST(size));
}

weft_status weft_adaptive_max_pool3d(weft_tensor *x, weft_list size, const weft_result *result,
                                     weft_tensor **y) {
    return WEFT_RUN_ON_X("adaptive_max_pool3d", WEFT_GIVEN_LIST(size));
}

weft_status weft_avg_pool3d(weft_tensor *x, weft_list kernel, weft_list stride, weft_list padding,
                            bool ceil_mode, bool count_include_pad, const weft_result *result,
                            weft_tensor **y) {
    return WEFT_RUN_ON_X("avg_pool3d", WEFT_GIVEN_LIST(kernel), WEFT_GIVEN_LIST(stride),
                         WEFT_GIVEN_LIST(padding), WEFT_GIVEN(ceil_mode),
                         WEFT_GIVEN(count_include_pad));
}

weft_status weft_max_pool3d(weft_tensor *x, weft_list kernel, weft_list stride, weft_list padding,
                            weft_list dilation, bool ceil_mode, const weft_result *result,
                            weft_tensor **y) {
    return WEFT_RUN_ON_X("max_pool3d", WEFT_GIVEN_LIST(kernel), WEFT_GIVEN_LIST(stride),
                         WEFT_GIVEN_LIST(padding), WEFT_GIVEN_LIST(dilation),
                         WEFT_GIVEN(ceil_mode));
}
