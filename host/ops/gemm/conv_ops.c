/* The convolutions of images and of volumes: their shapes, their rows in the op table, and their
 * typed calls. */
#include <inttypes.h>

#include "base/integers.h"
#include "ops/core/families.h"
#include "ops/gemm/conv_product.h"
#include "ops/gemm/variants.h"

static weft_status check_ranks(const weft_call *call) {
    const weft_shape *x = &call->inputs[0].shape, *w = &call->inputs[1].shape;
    int sides = weft_op_spatial_axes(call->op), rank = 2 + sides;
    if (x->rank < rank - 1 || x->rank > rank ||
        weft_shape_product(x, x->rank - sides, x->rank) == 0)
        return WEFT_REFUSE(
            "x is %s, and must be %s an H and a W of 1 or more", weft_shape_text(x).text,
            call->op->is_3d ? "N,C,D,H,W or C,D,H,W with a D," : "N,C,H,W or C,H,W with");
    if (w->rank != rank || weft_shape_product(w, 2, rank) == 0)
        return WEFT_REFUSE("w is %s, and must be %s x %sheight x width, with at least one tap",
                           weft_shape_text(w).text,
                           call->op->is_transposed ? "inputs x outputs/groups"
                                                   : "outputs x inputs/groups",
                           call->op->is_3d ? "depth x " : "");
    return WEFT_OK;
}

/* Checks that x, w, the groups and the bias agree, and gives the output's channels. */
static weft_status count_channels(const weft_call *call, int64_t *outputs) {
    const weft_shape *x = &call->inputs[0].shape, *w = &call->inputs[1].shape;
    int64_t groups = weft_arguments_integer(&call->arguments, "groups");
    int64_t channels = weft_shape_size_from_end(x, weft_op_channels_from_end(call->op));
    int64_t wanted = call->op->is_transposed ? w->size[0] : w->size[1] * groups;
    *outputs = call->op->is_transposed ? w->size[1] * groups : w->size[0];
    if (channels != wanted)
        return WEFT_REFUSE("x (%s) has %" PRId64 " channels, but w (%s) with groups=%" PRId64
                           " takes %" PRId64 "; w's axis %s",
                           weft_shape_text(x).text, channels, weft_shape_text(w).text, groups,
                           wanted,
                           call->op->is_transposed ? "0 must be x's channels"
                                                   : "1 must be x's channels over the groups");
    if (w->size[0] % groups != 0)
        return WEFT_REFUSE("groups=%" PRId64 " does not divide the %" PRId64 " of w's axis 0",
                           groups, w->size[0]);
    return weft_check_bias(call, *outputs);
}

static weft_status count_conv_outputs(weft_conv_axis axis, const char *name, int64_t *count) {
    int64_t padded = axis.before + axis.size + axis.after;
    if (axis.extent > padded)
        return WEFT_REFUSE("the window's %s, %" PRId64 ", is more than the padded input's, %" PRId64
                           "; add padding, or use fewer taps or less dilation",
                           name, axis.extent, padded);
    *count = (padded - axis.extent) / axis.stride + 1;
    return WEFT_OK;
}

static weft_status count_transposed_outputs(weft_conv_axis axis, const char *name, int64_t *count) {
    int64_t whole = (axis.size - 1) * axis.stride + axis.extent + axis.extra;
    if (axis.extra >= weft_max(axis.stride, axis.dilation))
        return WEFT_REFUSE("output_padding=%" PRId64 " must be less than the stride, %" PRId64
                           ", or the dilation, %" PRId64,
                           axis.extra, axis.stride, axis.dilation);
    *count = whole - axis.before - axis.after;
    if (*count < 1)
        return WEFT_REFUSE("the padding takes %" PRId64 " off a %s of %" PRId64 "; use less",
                           axis.before + axis.after, name, whole);
    return WEFT_OK;
}

/* The output's size along one side. Kernels compute positions in 32 bits, which limits it. */
static weft_status count_outputs(const weft_call *call, int side, int64_t *count) {
    const char *name = (const char *[]){"depth", "height", "width"}[side];
    weft_conv_axis axis = weft_conv_axis_of(call, side);
    WEFT_TRY(call->op->is_transposed ? count_transposed_outputs(axis, name, count)
                                     : count_conv_outputs(axis, name, count));
    int64_t padded = weft_max(axis.size, *count) + axis.before + axis.after;
    if (padded + axis.stride + axis.dilation > INT32_MAX)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "the padded %s, stride and dilation add up past %d",
                         name, INT32_MAX);
    return WEFT_OK;
}

static weft_status infer(weft_call *call) {
    WEFT_TRY(check_ranks(call));
    weft_shape *shape = &call->output.shape;
    *shape = call->inputs[0].shape;
    WEFT_TRY(count_channels(call, &shape->size[shape->rank - weft_op_channels_from_end(call->op)]));
    for (int side = weft_conv_first_side(call); side < WEFT_CONV_SIDES; side++)
        WEFT_TRY(count_outputs(call, side, &shape->size[shape->rank - WEFT_CONV_SIDES + side]));
    return WEFT_OK;
}

/* The multiplications of the whole call. Each element of the output, or of x if the op is
 * transposed, is paired with all the weights at one index of w's axis 0. */
static double count_terms(const weft_call *call) {
    const weft_shape *windowed =
        call->op->is_transposed ? &call->inputs[0].shape : &call->output.shape;
    return (double)weft_shape_count(windowed) *
           (double)weft_shape_product(&call->inputs[1].shape, 1, call->inputs[1].shape.rank);
}

static bool plan_winograd(const weft_problem *problem, weft_launch *launch) {
    return problem->profile->is_processor ? weft_winograd_plan_cpu(problem, launch)
                                          : weft_winograd_plan_gpu(problem, launch);
}

static const weft_variant conv_variants[] = {{"general", weft_gemm_plan_general_conv},
                                             {"tile", weft_gemm_plan_tile},
                                             {"direct", weft_gemm_plan_direct},
                                             {"depthwise", weft_gemm_plan_depthwise},
                                             {"winograd", plan_winograd},
                                             {"slices", weft_gemm_plan_slices},
                                             {"matrix", weft_gemm_plan_matrix},
                                             WEFT_GPU_PRODUCT_VARIANTS,
                                             WEFT_LIBRARY_VARIANTS{NULL}};
static const weft_variant volume_variants[] = {{"general", weft_gemm_plan_general_conv},
                                               {"tile", weft_gemm_plan_tile},
                                               {"depthwise", weft_gemm_plan_depthwise},
                                               {"winograd", plan_winograd},
                                               {"slices", weft_gemm_plan_slices},
                                               {"matrix", weft_gemm_plan_matrix},
                                               WEFT_GPU_PRODUCT_VARIANTS,
                                               {NULL}};
static const weft_variant dynamic_variants[] = {{"general", weft_gemm_plan_general_conv},
                                                {"tile", weft_gemm_plan_tile},
                                                {"direct", weft_gemm_plan_direct},
                                                {"depthwise", weft_gemm_plan_depthwise},
                                                {"slices", weft_gemm_plan_slices},
                                                {"registers", weft_gemm_plan_registers},
                                                {NULL}};
static const weft_variant transposed_variants[] = {{"general", weft_gemm_plan_general_conv},
                                                   {"tile", weft_gemm_plan_tile},
                                                   {"direct", weft_gemm_plan_direct},
                                                   WEFT_GPU_PRODUCT_VARIANTS,
                                                   {NULL}};

/* The parameters. `each_axis` and `each_side` are the kinds of list for two axes or for three. */
#define DILATION_AND_GROUPS(each_axis)                                                             \
    {"dilation", "between the taps", each_axis, WEFT_POSITIVE, .fallback = 1}, {                   \
        "groups", "splits the channels; as many as x has make it depthwise", WEFT_INTEGER,         \
            WEFT_POSITIVE, .fallback = 1                                                           \
    }
#define SLIDING(each_axis, each_side)                                                              \
    {"stride", "between windows", each_axis, WEFT_POSITIVE, .fallback = 1},                        \
        {"padding", "zeros around x", each_side, WEFT_NOT_NEGATIVE},                               \
        DILATION_AND_GROUPS(each_axis)
#define SPREADING(each_axis, each_side, far_sides)                                                 \
    WEFT_PARAMETERS({"stride", "between the places that x's pixels spread to", each_axis,          \
                     WEFT_POSITIVE, .fallback = 1},                                                \
                    {"padding", "cut off the result", each_side, WEFT_NOT_NEGATIVE},               \
                    {"output_padding", "added " far_sides, each_axis, WEFT_NOT_NEGATIVE},          \
                    DILATION_AND_GROUPS(each_axis), WEFT_REQUANTIZATION)
#define CONVOLUTION(op, text)                                                                      \
    .name = #op, .summary = (text), .input_names = "x w [bias [scales [table]]]",                  \
    .fewest_inputs = 2, .most_inputs = 5, .positive_inputs = 1 << 3,                               \
    .arithmetic = WEFT_MULTIPLIES, .channels_first = true, .has_weights = true, .infer = infer,    \
    .count_terms = count_terms, .family = WEFT_FAMILY_GEMM, .product = weft_conv_as_product
#define DYNAMIC_CONVOLUTION(op, text)                                                              \
    .name = #op, .summary = (text), WEFT_DYNAMIC_PRODUCT("x w"), .channels_first = true,           \
    .has_weights = true, .infer = infer, .count_terms = count_terms,                               \
    .product = weft_conv_as_product, .variants = dynamic_variants

const weft_op weft_conv_ops[] = {
    {CONVOLUTION(conv2d, "slides w over x; w is outputs x inputs/groups x height x width"),
     .parameters = WEFT_PARAMETERS(SLIDING(WEFT_PAIR, WEFT_SIDES), WEFT_REQUANTIZATION),
     .variants = conv_variants},
    {CONVOLUTION(conv_transpose2d, "spreads x by w; w is inputs x outputs/groups x height x width"),
     .parameters = SPREADING(WEFT_PAIR, WEFT_SIDES, "below and to the right"),
     .is_transposed = true, .variants = transposed_variants},
    {CONVOLUTION(conv3d,
                 "conv2d of volumes; w is outputs x inputs/groups x depth x height x width"),
     .parameters = WEFT_PARAMETERS(SLIDING(WEFT_TRIPLE, WEFT_FACES), WEFT_REQUANTIZATION),
     .is_3d = true, .variants = volume_variants},
    {CONVOLUTION(conv_transpose3d, "conv_transpose2d of volumes; w has a depth before its height"),
     .parameters = SPREADING(WEFT_TRIPLE, WEFT_FACES, "behind, below and to the right"),
     .is_3d = true, .is_transposed = true, .variants = transposed_variants},
    {DYNAMIC_CONVOLUTION(dynamic_conv2d, "conv2d of bytes whose range the device has computed"),
     .parameters = WEFT_PARAMETERS(SLIDING(WEFT_PAIR, WEFT_SIDES))},
    {DYNAMIC_CONVOLUTION(dynamic_conv3d, "conv3d of bytes whose range the device has computed"),
     .parameters = WEFT_PARAMETERS(SLIDING(WEFT_TRIPLE, WEFT_FACES)), .is_3d = true},
    {NULL},
};

weft_status weft_conv2d(weft_tensor *x, weft_tensor *weight, weft_tensor *bias, weft_list stride,
                        weft_list padding, weft_list dilation, int groups,
                        const weft_result *result, weft_tensor **y) {
    return weft_run("conv2d", (weft_tensor *[]){x, weight, bias}, bias ? 3 : 2,
                    WEFT_ARGUMENTS(WEFT_GIVEN_LIST(stride), WEFT_GIVEN_LIST(padding),
                                   WEFT_GIVEN_LIST(dilation), WEFT_GIVEN(groups)),
                    result, y);
}

weft_status weft_dynamic_conv2d(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                                weft_tensor *scales, weft_tensor *range, weft_list stride,
                                weft_list padding, weft_list dilation, int groups,
                                const weft_result *result, weft_tensor **y) {
    return weft_run("dynamic_conv2d", (weft_tensor *[]){x, weight, bias, scales, range}, 5,
                    WEFT_ARGUMENTS(WEFT_GIVEN_LIST(stride), WEFT_GIVEN_LIST(padding),
                                   WEFT_GIVEN_LIST(dilation), WEFT_GIVEN(groups)),
                    result, y);
}

weft_status weft_dynamic_conv3d(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                                weft_tensor *scales, weft_tensor *range, weft_list stride,
                                weft_list padding, weft_list dilation, int groups,
                                const weft_result *result, weft_tensor **y) {
    return weft_run("dynamic_conv3d", (weft_tensor *[]){x, weight, bias, scales, range}, 5,
                    WEFT_ARGUMENTS(WEFT_GIVEN_LIST(stride), WEFT_GIVEN_LIST(padding),
                                   WEFT_GIVEN_LIST(dilation), WEFT_GIVEN(groups)),
                    result, y);
}

weft_status weft_conv_transpose2d(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                                  weft_list stride, weft_list padding, weft_list output_padding,
                                  weft_list dilation, int groups, const weft_result *result,
                                  weft_tensor **y) {
    return weft_run("conv_transpose2d", (weft_tensor *[]){x, weight, bias}, bias ? 3 : 2,
                    WEFT_ARGUMENTS(WEFT_GIVEN_LIST(stride), WEFT_GIVEN_LIST(padding),
                                   WEFT_GIVEN_LIST(output_padding), WEFT_GIVEN_LIST(dilation),
                                   WEFT_GIVEN(groups)),
                    result, y);
}

weft_status weft_conv3d(weft_tensor *x, weft_tensor *weight, weft_tensor *bias, weft_list stride,
                        weft_list padding, weft_list dilation, int groups,
                        const weft_result *result, weft_tensor **y) {
    return weft_run("conv3d", (weft_tensor *[]){x, weight, bias}, bias ? 3 : 2,
                    WEFT_ARGUMENTS(WEFT_GIVEN_LIST(stride), WEFT_GIVEN_LIST(padding),
                                   WEFT_GIVEN_LIST(dilation), WEFT_GIVEN(groups)),
                    result, y);
}

weft_status weft_conv_transpose3d(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                                  weft_list stride, weft_list padding, weft_list output_padding,
                                  weft_list dilation, int groups, const weft_result *result,
                                  weft_tensor **y) {
    return weft_run("conv_transpose3d", (weft_tensor *[]){x, weight, bias}, bias ? 3 : 2,
                    WEFT_ARGUMENTS(WEFT_GIVEN_LIST(stride), WEFT_GIVEN_LIST(padding),
                                   WEFT_GIVEN_LIST(output_padding), WEFT_GIVEN_LIST(dilation),
                                   WEFT_GIVEN(groups)),
                    result, y);
}
