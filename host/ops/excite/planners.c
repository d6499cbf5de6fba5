/* Plans the variants of squeeze_excite: `general`, `tile` for processors, and `tree` for GPUs.
 * cl_kernels/excite/args.h explains the boxes that the last two cut an image into. */
#include "ops/excite/planners.h"

#include "base/integers.h"
#include "base/mobile_blocks.h"
#include "cl_kernels/excite/args.h"
#include "layouts/tiling.h"
#include "ops/core/general.h"
#include "ops/gpu/nest.h"

enum { N, C, H, W };
/* One float accumulator takes this many terms at most, to stay within the error bound. */
enum { LONGEST_SUM = 1024 };

static void add_activation(const char *name, weft_inner_activation activation, number_arg *numbers,
                           weft_launch *launch) {
    weft_text_add(&launch->options, " -D%s=op_%s", name, activation.op ? activation.op : "copy");
    memcpy(numbers, activation.parameters, sizeof activation.parameters);
}

static excite_args describe(const weft_problem *problem, weft_launch *launch) {
    const int64_t *sizes = problem->call->output.shape.size;
    excite_args args = {.general = weft_general_args(problem, launch),
                        .channels = (int)sizes[C],
                        .units = (int)problem->call->inputs[EXCITE_B1].shape.size[0],
                        .pixels = (int)(sizes[H] * sizes[W]),
                        .width = weft_divisor_args(sizes[W])};
    add_activation("ACTIVATION", weft_inner_activation_of(problem->call), args.activation, launch);
    add_activation("GATE", weft_excite_gate_of(problem->call), args.gate, launch);
    return args;
}

static bool plan_general(const weft_problem *problem, weft_launch *launch) {
    int64_t images = problem->call->output.shape.size[N];
    int group_size = weft_problem_group_size(problem);
    excite_args args = describe(problem, launch);
    weft_text_add(&launch->options, " -DREDUCE_sum");
    weft_launch_set(launch, "excite/general_gates", images * group_size, group_size);
    launch->scratch_bytes =
        (size_t)(images * ((int64_t)args.channels + args.units)) * sizeof(float);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    args.general = weft_general_launch(problem, "excite/general", 1, launch->final_kernel);
    WEFT_LAUNCH_SET_ARGS(launch->final_kernel, args);
    return true;
}

/* Cuts each image into about that many parts of slices that wide. Returns its boxes. */
static int64_t cut_into_boxes(int64_t slice_channels, int64_t parts, excite_args *args) {
    args->slice_channels = (int)slice_channels;
    args->slices = weft_divisor_args(weft_divide_up(args->channels, slice_channels));
    args->part_pixels = (int)weft_divide_up(args->pixels, parts);
    args->parts = weft_divisor_args(weft_divide_up(args->pixels, args->part_pixels));
    return (int64_t)args->slices.size * args->parts.size;
}

/* Whether the operand's last axis is contiguous, or if it is an image, its channels, and its rows
 * or pixels are evenly spaced. */
static bool has_contiguous_rows(const weft_view *view) {
    const int64_t *sizes = view->shape.size;
    int axis = view->shape.rank == 4 ? C : view->shape.rank - 1;
    return view->block_axis < 0 && (sizes[axis] == 1 || view->stride[axis] == 1) &&
           (view->shape.rank < 4 || sizes[H] == 1 || sizes[W] == 1 ||
            view->stride[H] == sizes[W] * view->stride[W]);
}

static bool plan_tile(const weft_problem *problem, weft_launch *launch) {
    /* A second launch and a second core pay for more elements than this. */
    enum { FEWEST_BOX_ELEMENTS = 1 << 15, ROWS_AT_ONCE = 8 };
    bool suits =
        weft_problem_suits_cpu_vectors(problem) && weft_problem_element_bytes(problem, 0) <= 4;
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        suits &= has_contiguous_rows(&problem->views[operand]);
    if (!suits)
        return false;
    excite_args args = describe(problem, launch);
    int64_t images = problem->call->output.shape.size[N];
    int64_t wanted =
        weft_clamp(args.channels * ((int64_t)args.pixels + args.units) / FEWEST_BOX_ELEMENTS, 1,
                   weft_divide_up(weft_problem_cpu_items(problem, 2), images));
    /* Boxes that share a slice each read its weights, and those that share pixels don't stream. */
    int64_t slices = weft_max(weft_divide_up(args.channels, MOST_EXCITE_UNITS),
                              args.pixels > 4 * (int64_t)args.units ? 1 : wanted);
    int64_t parts =
        weft_max(wanted / slices, weft_divide_up(args.pixels, (int64_t)ROWS_AT_ONCE * LONGEST_SUM));
    int64_t boxes = cut_into_boxes(weft_round_up(weft_divide_up(args.channels, slices), WEFT_LANES),
                                   parts, &args);
    if (args.units > MOST_EXCITE_UNITS || boxes > LONGEST_SUM)
        return false;
    weft_text_add(&launch->options, " -DWORD=uint");
    weft_launch_set(launch, "excite/cpu_tile", images * boxes, 1);
    launch->passes = boxes > 1 ? 2 : 1;
    launch->scratch_bytes =
        (size_t)(images * boxes * weft_round_up(args.units, WEFT_LANES)) * sizeof(float);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

static bool has_channels_in_runs(const weft_problem *problem, int operand) {
    const weft_view *view = &problem->views[operand];
    return weft_view_lies_in_runs(view, C, TEXEL_LANES) &&
           weft_problem_is_aligned(problem, operand) &&
           weft_problem_keeps_runs(problem, operand, TEXEL_LANES);
}

static bool plan_tree(const weft_problem *problem, weft_launch *launch) {
    /* Each box adds up its image's shares, so an image has few boxes, with some pixels for each
     * work-item. */
    enum { MOST_ACROSS = 8, USUAL_BOXES = 64, FEWEST_ITEM_PIXELS = 4, USUAL_UNITS = 256 };
    if (!weft_problem_suits_gpu_vectors(problem) || weft_problem_element_bytes(problem, 0) > 4 ||
        !has_channels_in_runs(problem, 0) || !has_channels_in_runs(problem, EXCITED) ||
        weft_view_padding_lanes(&problem->views[0]) >= TEXEL_LANES ||
        (problem->views[0].block_axis >= 0 && problem->views[0].block_axis != C))
        return false;
    excite_args args = describe(problem, launch);
    int group_size = weft_problem_group_size(problem), across = 1;
    while (across < weft_min(MOST_ACROSS, group_size) && across * TEXEL_LANES < args.channels)
        across *= 2;
    int64_t layers = group_size / across, slice = (int64_t)across * TEXEL_LANES;
    int64_t parts = weft_min(USUAL_BOXES / weft_divide_up(args.channels, slice),
                             args.pixels / (layers * FEWEST_ITEM_PIXELS));
    parts = weft_max(parts, weft_divide_up(args.pixels, layers * LONGEST_SUM));
    int64_t boxes = cut_into_boxes(slice, parts, &args);
    int64_t groups = problem->call->output.shape.size[N] * boxes;
    int room = args.units <= USUAL_UNITS ? USUAL_UNITS : MOST_EXCITE_UNITS;
    /* Mesa 22 counts local memory twice. */
    size_t local_bytes = 2 * (size_t)(room + group_size * TEXEL_LANES) * sizeof(float);
    if (args.units > room || boxes > LONGEST_SUM || local_bytes > problem->device->local_bytes ||
        groups * weft_max(args.units, group_size) > INT32_MAX)
        return false;
    weft_text_add(&launch->options, " -DACROSS=%d -DMOST_UNITS=%d", across, room);
    weft_launch_set(launch, "excite/gpu_tree", groups * group_size, group_size);
    launch->passes = 2;
    launch->scratch_bytes = (size_t)(groups * args.units) * sizeof(float);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

const weft_variant weft_excite_variants[] = {
    {"general", plan_general}, {"tile", plan_tile}, {"tree", plan_tree}, {NULL}};
