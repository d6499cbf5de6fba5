/* Plans the `winograd` variant on a GPU, cl_kernels/gemm/winograd/gpu.cl: chooses the shape of its
 * work-groups, and decides whether it pays. A tile is 2x2 outputs. */
#include "ops/gemm/gpu.h"
#include "base/integers.h"
#include "cl_kernels/gemm/winograd/gpu_args.h"
#include "ops/gemm/variants.h"
#include "ops/gemm/winograd/variant.h"

/* A work-group computes `tiles` tiles for one panel of output channels, and a work-item multiplies
 * for `vec4s` vec4s of that panel. */
typedef struct {
    int tiles, vec4s;
} group_shape;

enum { PACKING_GROUP = 64 };

static int group_size_of(group_shape shape) {
    return SQUARE * (shape.tiles / ITEM_TILES) * (PANEL_VEC4S / shape.vec4s);
}

/* The input channels that a work-group takes between barriers. */
static int step_of(group_shape shape) {
    return group_size_of(shape) / shape.tiles;
}

/* Local memory holds a step's transformed inputs, two vec4s for each work-item, and one for each
 * tile. It must hold a second work-group too. */
static bool fits(const weft_problem *problem, group_shape shape) {
    int local_vec4s =
        SQUARE * step_of(shape) * (shape.tiles / VEC4 + 1) + 2 * group_size_of(shape) + shape.tiles;
    return (size_t)group_size_of(shape) <= problem->largest_group &&
           (size_t)local_vec4s * sizeof(cl_float4) <= problem->device->local_bytes / 2;
}

/* Each work-group reads all the weights of its panel, so it takes as many tiles as it can while
 * leaving registers for a second one, which multiplies while the first waits for its inputs. That
 * is 192 work-items of 64 sums, or 256 of 32. */
static group_shape choose_shape(const weft_problem *problem) {
    bool has_room = problem->profile->sums_per_item >= 2 * ITEM_TILES * VEC4;
    int vec4s = WEFT_KNOB(problem, "quads", has_room ? 2 : 1, 1, 2);
    group_shape shape = {vec4s == 2 ? 24 : 16, vec4s};
    while (shape.tiles > ITEM_TILES && !fits(problem, shape))
        shape.tiles -= ITEM_TILES;
    shape.tiles = WEFT_KNOB(problem, "tiles", shape.tiles, 8, 16, 24, 32);
    return shape;
}

/* A tile's two outputs lie a dilation apart, so each 2 * dilation outputs take `dilation` tiles. */
static int64_t tiles_along(const conv_axis_args *axis) {
    int64_t span = (int64_t)TILE * axis->dilation;
    return axis->output_size / span * axis->dilation +
           weft_min(axis->output_size % span, axis->dilation);
}

static int64_t tiles_of(const product_args *args) {
    return (int64_t)args->images * args->z.output_size * tiles_along(&args->y) *
           tiles_along(&args->x);
}

/* The terms of a point's sum, in vec4s, to which each z's channels are padded. */
static int64_t term_vec4s_of(const product_args *args) {
    return args->z.taps * weft_divide_up(args->channels, VEC4);
}

static int64_t panels_of(const product_args *args) {
    return weft_divide_up(args->columns, (int64_t)PANEL_VEC4S * VEC4);
}

static int64_t groups_of(const product_args *args, group_shape shape) {
    return weft_divide_up(tiles_of(args), shape.tiles) * panels_of(args);
}

/* Instructions, rounded from the machine code for sm_90 (64 sums) and for gfx1030 (32 sums), whose
 * ratios are close to those of Intel's GPUs. They leave out the direct sums after a failed range
 * test. */
typedef struct {
    double step, rest;   /* a work-item's, for one step and for all that it does only once */
    double term, output; /* the `shared` variant's, for one multiplication and for one output */
} instruction_counts;

/* Whether Winograd's method is estimated to cost at most 3/4 of a direct convolution. */
static bool costs_less(const weft_problem *problem, const product_args *args, group_shape shape) {
    static const instruction_counts by_vec4s[] = {
        [1] = {800, 1400, 1.33, 40}, [2] = {720, 1900, 1.23, 26}};
    /* A GPU runs about `fetch` instructions in the time that its memory moves a float. `pack` is
     * for a pair of channels, beyond what the direct kernel's packing costs. */
    const double fetch = 32, pack = 200 + (PLANES - WINDOW) * fetch;
    const instruction_counts *counts = &by_vec4s[shape.vec4s];
    double pairs = (double)weft_winograd_depth(args) * args->columns;
    double items = (double)groups_of(args, shape) * group_size_of(shape);
    double steps = (double)weft_divide_up(term_vec4s_of(args) * VEC4, step_of(shape));
    double winograd = items * (steps * counts->step + counts->rest) +
                      pairs * (SQUARE * fetch + (problem->are_weights_constant ? 0 : pack));
    double direct = (double)weft_product_rows(args) *
                        (pairs * WINDOW * counts->term + args->columns * counts->output) +
                    pairs * WINDOW * fetch;
    return winograd <= 0.75 * direct;
}

/* The kernel does not split K, so it needs two work-groups for each core (the compute units that
 * run one between them), shared out evenly enough that no quarter of the device waits. */
static bool fills_device(const weft_problem *problem, int64_t groups) {
    int64_t cores = weft_gpu_cores(problem);
    return groups >= 2 * cores && 4 * groups >= 3 * weft_round_up(groups, cores);
}

/* Layouts are left out, so that they can't change the method and with it the rounding. A direct
 * kernel that multiplies halves does two at a time, and this one takes only floats. The range
 * test's margin shrinks as the channels grow, and with many of them ordinary outputs begin to fail
 * it, each of which holds up a work-group. */
static bool pays(const weft_problem *problem, const product_args *args, group_shape shape) {
    const int most_channels = 384;
    return weft_winograd_depth(args) <= most_channels &&
           !(problem->multiplies_halves && weft_call_has_half_terms(problem->call)) &&
           fills_device(problem, groups_of(args, shape)) && costs_less(problem, args, shape);
}

static terms_args terms_of(const product_args *args) {
    return (terms_args){.channel_vec4s = weft_divisor_args(weft_divide_up(args->channels, VEC4)),
                        .vec4s = (int)term_vec4s_of(args),
                        .column_vec4s = (int)panels_of(args) * PANEL_VEC4S,
                        .packed_terms =
                            (int)weft_round_up(term_vec4s_of(args) * VEC4, LONGEST_STEP)};
}

static int64_t packed_vec4s(terms_args terms) {
    return (int64_t)terms.column_vec4s * (PLANES * terms.packed_terms + FILTER_MEASURES);
}

static void plan_packing(const weft_problem *problem, const weft_gpu_planner *planner,
                         weft_launch *launch) {
    gpu_product_args args = {weft_product_weights_alone(&planner->product),
                             terms_of(&planner->product.args)};
    weft_launch *pack_kernel = launch->pack_kernel;
    launch->packed.bytes = (size_t)packed_vec4s(args.terms) * sizeof(cl_float4);
    weft_gpu_add_packing_options(problem, launch);
    weft_gpu_add_term_options(planner, false, &pack_kernel->options);
    weft_launch_set(pack_kernel, "gemm/winograd/gpu_pack_weights",
                    (int64_t)args.terms.column_vec4s * PACKING_GROUP, PACKING_GROUP);
    WEFT_LAUNCH_SET_ARGS(pack_kernel, args);
}

static bool has_channels_innermost(const weft_product *product, int operand) {
    return weft_view_innermost_axis(&product->problem.views[operand]) == product->channel_axis;
}

static gpu_winograd_args args_of(const weft_gpu_planner *planner, group_shape shape) {
    const product_args *args = &planner->product.args;
    return (gpu_winograd_args){
        {*args, terms_of(args),
         .tiles_across = weft_divisor_args(weft_divide_up(planner->gemm.column_vec4s, PANEL_VEC4S)),
         .tiles_down = weft_divisor_args(weft_divide_up(tiles_of(args), shape.tiles)),
         .splits = weft_divisor_args(1), .x_outputs = weft_divisor_args(tiles_along(&args->x)),
         .y_outputs = weft_divisor_args(tiles_along(&args->y)),
         .z_outputs = weft_divisor_args(args->z.output_size), .rows = (int)tiles_of(args)},
        weft_divisor_args(args->y.dilation),
        weft_divisor_args(args->x.dilation),
        has_channels_innermost(&planner->product, OPERAND_X),
        has_channels_innermost(&planner->product, OPERAND_OUTPUT)};
}

static void add_options(const weft_gpu_planner *planner, group_shape shape, weft_launch *launch) {
    weft_text *options = &launch->options;
    weft_gpu_add_term_options(planner, false, options);
    weft_gpu_add_packed_kind(launch, options);
    /* The kernel loads x by elements, so one program serves all its layouts. */
    weft_text_add(options, " -DRUNS=%d -DTILES=%d -DITEM_VEC4S=%d",
                  weft_gpu_runs_of(&planner->product, true) & ~(1 << OPERAND_X), shape.tiles,
                  shape.vec4s);
    weft_text_add(
        options,
        " -DROWS=%d -DVEC4S=1 -DIN_HALVES=0 -DIS_PACKED=1 -DIS_PADDED=1 "
        "-DIS_RAGGED=0 -DTERM_LANES=4 -DIS_X_BLOCKED=0 -DHAS_LONG_SUMS=0 -DSTORES_PARTIAL_SUMS=0",
        TILE * TILE);
}

bool weft_winograd_plan_gpu(const weft_problem *problem, weft_launch *launch) {
    weft_gpu_planner planner;
    const product_args *product = &planner.product.args;
    /* One accumulator sums all the channels. */
    if (!weft_gpu_describe(problem, WEFT_SHARED, &planner) || planner.gemm.has_final_kernel ||
        !weft_winograd_suits(&planner.product) ||
        weft_winograd_depth(product) > LONGEST_RUN_OF_TERMS ||
        packed_vec4s(terms_of(product)) > WEFT_MAX_ELEMENTS / VEC4)
        return false;
    group_shape shape = choose_shape(problem);
    product_args typical = weft_product_on_typical_picture(&planner.product);
    if (!fits(problem, shape) || (!problem->is_forced && !pays(problem, &typical, shape)))
        return false;
    plan_packing(problem, &planner, launch);
    gpu_winograd_args args = args_of(&planner, shape);
    args.gemm.product.numbers = weft_problem_arithmetic(problem, launch);
    add_options(&planner, shape, launch);
    int64_t items = weft_multiply((int64_t)args.gemm.tiles_across.size * args.gemm.tiles_down.size,
                                  group_size_of(shape));
    weft_launch_set(launch, "gemm/winograd/gpu", weft_min(items, INT32_MAX), group_size_of(shape));
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return items <= INT32_MAX;
}
