/* conv2d and conv_transpose2d. */
#include <inttypes.h>

#include "base/integers.h"
#include "ops/core/families.h"
#include "ops/core/general.h"
#include "ops/gemm/product.h"

enum { N, C, H, W, RANK };
enum { ROWS, COLUMNS, SIDES };

typedef struct {
    int64_t size, taps, extent, stride, dilation, before, after, extra;
} sweep;

static sweep sweep_of(const weft_call *call, int side) {
    const weft_arguments *arguments = &call->arguments;
    const weft_shape *x = &call->inputs[0].shape;
    sweep axis = {.size = x->size[x->rank - SIDES + side],
                  .taps = call->inputs[1].shape.size[H + side],
                  .stride = weft_arguments_integer_or(arguments, "stride", side, 1),
                  .dilation = weft_arguments_integer_or(arguments, "dilation", side, 1),
                  .before = weft_arguments_integer_or(arguments, "padding", side, 0),
                  .after = weft_arguments_integer_or(arguments, "padding", SIDES + side, 0),
                  .extra = weft_arguments_integer_or(arguments, "output_padding", side, 0)};
    axis.extent = (axis.taps - 1) * axis.dilation + 1;
    return axis;
}

static weft_status check_ranks(const weft_call *call) {
    const weft_shape *x = &call->inputs[0].shape, *w = &call->inputs[1].shape;
    if (x->rank < RANK - 1 || x->rank > RANK ||
        weft_shape_product(x, x->rank - SIDES, x->rank) == 0)
        return WEFT_REFUSE("x is %s, and must be N,C,H,W or C,H,W with an H and a W of 1 or more",
                           weft_shape_text(x).text);
    if (w->rank != RANK || w->size[H] == 0 || w->size[W] == 0)
        return WEFT_REFUSE("w is %s, and must be %s x height x width, with at least one tap",
                           weft_shape_text(w).text,
                           call->op->is_transposed ? "inputs x outputs/groups"
                                                   : "outputs x inputs/groups");
    return WEFT_OK;
}

static weft_status count_channels(const weft_call *call, int64_t *outputs) {
    const weft_shape *x = &call->inputs[0].shape, *w = &call->inputs[1].shape;
    int64_t groups = weft_arguments_integer(&call->arguments, "groups");
    int64_t channels = x->size[x->rank - 3];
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

static weft_status count_gathered(sweep axis, const char *name, int64_t *count) {
    int64_t padded = axis.before + axis.size + axis.after;
    if (axis.extent > padded)
        return WEFT_REFUSE("the window's %s, %" PRId64 ", is more than the padded input's, %" PRId64
                           "; add padding, or use fewer taps or less dilation",
                           name, axis.extent, padded);
    *count = (padded - axis.extent) / axis.stride + 1;
    return WEFT_OK;
}

static weft_status count_spread(sweep axis, const char *name, int64_t *count) {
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

static weft_status count_outputs(const weft_call *call, int side, int64_t *count) {
    const char *name = side == ROWS ? "height" : "width";
    sweep axis = sweep_of(call, side);
    WEFT_TRY(call->op->is_transposed ? count_spread(axis, name, count)
                                     : count_gathered(axis, name, count));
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
    WEFT_TRY(count_channels(call, &shape->size[shape->rank - 3]));
    for (int side = ROWS; side < SIDES; side++)
        WEFT_TRY(count_outputs(call, side, &shape->size[shape->rank - SIDES + side]));
    return WEFT_OK;
}

static double count_terms(const weft_call *call) {
    const weft_shape *swept =
        call->op->is_transposed ? &call->inputs[0].shape : &call->output.shape;
    return (double)weft_shape_count(swept) *
           (double)weft_shape_product(&call->inputs[1].shape, 1, RANK);
}

static weft_problem as_images(const weft_problem *problem) {
    weft_problem images = *problem;
    weft_view *views = images.views;
    views[OPERAND_OUTPUT] = weft_view_raise_rank(&views[OPERAND_OUTPUT], RANK);
    views[OPERAND_X] = weft_view_raise_rank(&views[OPERAND_X], RANK);
    for (int operand = OPERAND_BIAS; operand < weft_problem_operands(problem); operand++) {
        bool is_by_channel = operand == OPERAND_BIAS || problem->call->sums_integers;
        while (is_by_channel && views[operand].shape.rank < RANK - C)
            views[operand] = weft_view_insert_axis(&views[operand], 1);
        views[operand] = weft_view_broadcast(&views[operand], &views[OPERAND_OUTPUT].shape);
    }
    return images;
}

static int64_t common_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static sweep_args sweep_args_of(const weft_problem *images, int side) {
    sweep axis = sweep_of(images->call, side);
    int64_t outputs = images->views[OPERAND_OUTPUT].shape.size[H + side];
    int64_t phases = images->call->op->is_transposed ? axis.stride : 1;
    return (sweep_args){.input_size = (int)axis.size,
                        .output_size = (int)outputs,
                        .taps = (int)axis.taps,
                        .stride = (int)axis.stride,
                        .dilation = (int)axis.dilation,
                        .padding = (int)axis.before,
                        .phases = (int)weft_min(phases, outputs),
                        .tap_step = (int)(phases / common_divisor(phases, axis.dilation))};
}

static int per_group(const weft_problem *images, int operand) {
    return (int)(images->views[operand].shape.size[C] /
                 weft_arguments_integer(&images->call->arguments, "groups"));
}

static bool plan_general(const weft_problem *problem, weft_launch *launch) {
    weft_problem images = as_images(problem);
    conv_args args = {weft_general_launch(&images, "gemm/general_conv", 1, launch),
                      per_group(&images, OPERAND_X),
                      per_group(&images, OPERAND_OUTPUT),
                      sweep_args_of(&images, ROWS),
                      sweep_args_of(&images, COLUMNS),
                      problem->scatter};
    weft_text_add(&launch->options, " -DREDUCE_sum -DTRANSPOSED=%d",
                  problem->call->op->is_transposed);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

/* The fast variants add a tap's offset to a pixel's, and either may lie outside the image. */
static bool can_add_offsets(const weft_problem *images) {
    const weft_view *x = &images->views[OPERAND_X];
    double furthest = (double)weft_view_end(x);
    for (int side = ROWS; side < SIDES; side++) {
        sweep axis = sweep_of(images->call, side);
        double overhang = (double)(axis.before + axis.after + axis.extent + axis.extra);
        furthest += overhang * weft_axis_args(x, H + side).stride;
    }
    return furthest <= INT32_MAX && x->block_axis < H &&
           images->views[OPERAND_OUTPUT].block_axis < H;
}

/* They step through its pixels by strides, as they do through the output's. */
static bool can_read_extra(const weft_problem *images) {
    const weft_view *extra = &images->views[OPERAND_EXTRA];
    return weft_problem_operands(images) <= OPERAND_EXTRA || extra->block_axis < H ||
           extra->shape.size[extra->block_axis] == 1;
}

static bool as_product(const weft_problem *problem, weft_product *product) {
    weft_problem images = as_images(problem);
    *product = (weft_product){
        .problem = images,
        .is_transposed = problem->call->op->is_transposed,
        .channel_axis = C,
        .weights_column_axis = problem->call->op->is_transposed ? C : N,
        .args = {.images = (int)images.views[OPERAND_OUTPUT].shape.size[N],
                 .groups = (int)weft_arguments_integer(&problem->call->arguments, "groups"),
                 .channels = per_group(&images, OPERAND_X),
                 .columns = per_group(&images, OPERAND_OUTPUT),
                 .multiplier = 1,
                 .y = sweep_args_of(&images, ROWS),
                 .x = sweep_args_of(&images, COLUMNS),
                 .scatter = problem->scatter}};
    for (int operand = 0; operand < weft_problem_operands(problem); operand++) {
        const weft_view *view = &images.views[operand];
        bool is_swapped = operand == OPERAND_WEIGHTS && product->is_transposed;
        product->args.operands[operand] =
            (operand_args){.image = weft_axis_args(view, is_swapped ? C : N),
                           .channel = weft_axis_args(view, is_swapped ? N : C),
                           .y = weft_axis_args(view, H),
                           .x = weft_axis_args(view, W)};
    }
    weft_product_place_operands(product);
    return can_add_offsets(&images) && can_read_extra(&images);
}

static const weft_variant conv_variants[] = {
    {"general", plan_general},   {"tile", weft_product_tile},      {"depthwise", weft_depthwise},
    {"winograd", weft_winograd}, {"slices", weft_gpu_plan_slices}, WEFT_GPU_PRODUCT_VARIANTS,
    WEFT_LIBRARY_VARIANTS{NULL}};
static const weft_variant transposed_variants[] = {
    {"general", plan_general}, {"tile", weft_product_tile}, WEFT_GPU_PRODUCT_VARIANTS, {NULL}};

#define STRIDE(help)                                                                               \
    { "stride", help, WEFT_PAIR, WEFT_POSITIVE, .fallback = 1 }
#define DILATION_AND_GROUPS                                                                        \
    {"dilation", "between the taps", WEFT_PAIR, WEFT_POSITIVE, .fallback = 1}, {                   \
        "groups", "splits the channels; as many as x has make it depthwise", WEFT_INTEGER,         \
            WEFT_POSITIVE, .fallback = 1                                                           \
    }
#define CONVOLUTION(op, text)                                                                      \
    .name = #op, .summary = (text), .input_names = "x w [bias [scales]]", .fewest_inputs = 2,      \
    .most_inputs = 4, .positive_inputs = 1 << 3, .arithmetic = WEFT_MULTIPLIES,                    \
    .channels_first = true, .has_weights = true, .infer = infer, .count_terms = count_terms,       \
    .family = WEFT_FAMILY_GEMM, .product = as_product

const weft_op weft_conv_ops[] = {
    {CONVOLUTION(conv2d, "slides w over x; w is outputs x inputs/groups x height x width"),
     .parameters = WEFT_PARAMETERS(STRIDE("between windows"),
                                   {"padding", "zeros around x", WEFT_SIDES, WEFT_NOT_NEGATIVE},
                                   DILATION_AND_GROUPS, WEFT_REQUANTIZATION),
     .variants = conv_variants},
    {CONVOLUTION(conv_transpose2d, "spreads x by w; w is inputs x outputs/groups x height x width"),
     .parameters = WEFT_PARAMETERS(
         STRIDE("between the places that x's pixels spread to"),
         {"padding", "cut off the result", WEFT_SIDES, WEFT_NOT_NEGATIVE},
         {"output_padding", "added below and to the right", WEFT_PAIR, WEFT_NOT_NEGATIVE},
         DILATION_AND_GROUPS, WEFT_REQUANTIZATION),
     .is_transposed = true, .variants = transposed_variants},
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
