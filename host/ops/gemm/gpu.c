/* Plans the GPU variants: `shared`, `registers`, and `slices`, which is the depthwise convolution.
 * It decides on a final kernel, and sets the options that those kernels list. gpu_tiling.c chooses
 * the tile sizes, and gpu_packing.c packs the weights. A vec4 is
 * four neighbouring channels or columns. The final kernel adds up partial sums that the main kernel
 * leaves in scratch memory, and stores the output. */
#include "ops/gemm/gpu.h"

#include "base/integers.h"
#include "ops/core/general.h"
#include "ops/gemm/linear/product.h"
#include "ops/gemm/variants.h"
#include "ops/gpu/nest.h"

static const char *const kernel_names[] = {[WEFT_SHARED] = "gemm/gpu_shared",
                                           [WEFT_REGISTERS] = "gemm/gpu_registers",
                                           [WEFT_SLICES] = "gemm/gpu_depthwise"};

/* Makes the problem's product as that kernel takes it, or returns false if it can't. A depthwise
 * convolution has all its groups as one GEMM, and sums a whole window in one accumulator. */
static bool as_product(const weft_problem *problem, weft_gpu_product_kernel kernel,
                       weft_product *product) {
    if (!weft_problem_suits_gpu_vectors(problem) || !problem->call->op->product(problem, product))
        return false;
    if (kernel == WEFT_SLICES) {
        if (product->args.channels != 1 ||
            weft_product_depth(&product->args) > LONGEST_RUN_OF_TERMS)
            return false;
        weft_product_merge_groups(&product->args);
    }
    if (kernel != WEFT_SHARED)
        weft_product_lengthen_lines(product);
    return true;
}

bool weft_gpu_is_upright(const product_args *args) {
    const int row = TEXELS_PER_ROW * TEXEL_LANES;
    const operand_args *x = &args->operands[OPERAND_X];
    bool goes_down = x->image.stride % row <= 1 && x->z.stride % row <= 1 && x->y.stride % row <= 1;
    for (int axis = 0; axis < MAX_BATCH_AXES; axis++)
        goes_down &= x->batch[axis].stride % row <= 1;
    return goes_down && x->channel.shift > 0 &&
           x->offset % row + (int64_t)(args->x.input_size - 1) * x->x.stride < row;
}

/* Whether each of an operand's vec4s is contiguous and aligned: its bit in the option RUNS. */
static bool is_run(const weft_product *product, int operand) {
    const product_args *args = &product->args;
    int axis = operand == OPERAND_WEIGHTS ? product->weights_column_axis : product->channel_axis;
    int per_group = operand == OPERAND_X ? args->channels : args->columns;
    if (operand >= weft_problem_operands(&product->problem) ||
        (operand == OPERAND_OUTPUT && product->problem.is_scattered) ||
        (operand == OPERAND_X && weft_problem_is_image(&product->problem, operand) &&
         !weft_gpu_is_upright(args)))
        return false;
    return weft_problem_is_aligned(&product->problem, operand) &&
           weft_view_lies_in_runs(&product->problem.views[operand], axis, VEC4) &&
           weft_problem_keeps_runs(&product->problem, operand, VEC4) &&
           (args->groups == 1 || per_group % VEC4 == 0) &&
           (operand != OPERAND_X || args->multiplier == 1);
}

/* How many vec4s of channels are contiguous. Unblocked channels count as 32, one for each of the
 * work-items that a GPU runs in lockstep. */
static int contiguous_vec4s(const weft_product *product, int operand) {
    const weft_view *view = &product->problem.views[operand];
    if (weft_view_innermost_axis(view) != product->channel_axis)
        return 1;
    return view->block_axis == product->channel_axis ? view->block / VEC4 : 32;
}

/* Whether the main kernel can't store the output itself. It sums in only 32 bits, writes a texel
 * only if that is one of its vec4s, and writes padding lanes only after the columns. */
static bool needs_final_kernel(const weft_product *product) {
    const weft_view *output = &product->problem.views[OPERAND_OUTPUT];
    if (weft_has_wide_sums(product->problem.call))
        return true;
    if (weft_problem_is_image(&product->problem, OPERAND_OUTPUT) &&
        !is_run(product, OPERAND_OUTPUT))
        return true;
    return product->args.padding_lanes > 0 && output->block_axis != product->channel_axis;
}

/* The columns that the main kernel stores for the last group: N and the output's padding lanes. */
static int stored_columns(const weft_product *product) {
    return product->args.columns + (needs_final_kernel(product) ? 0 : product->args.padding_lanes);
}

/* The rows of one subproblem's packed weights. `shared` reads whole steps of them, but takes no
 * quantized operands. */
static int64_t packed_terms(const weft_gpu_planner *planner) {
    int64_t vec4s = planner->gemm.term_vec4s;
    if (weft_gpu_is_depthwise(planner))
        return vec4s;
    if (weft_gpu_sums_bytes(planner))
        return (vec4s + weft_gpu_packs_totals(planner)) * VEC4;
    return weft_round_up(vec4s, STEP_VEC4S) * VEC4;
}

/* Two vec4s of floats fill a memory sector of 32 bytes. */
static int fewest_across(const weft_product *product, int64_t column_vec4s) {
    return (int)weft_min(weft_min(contiguous_vec4s(product, OPERAND_OUTPUT), column_vec4s),
                         weft_min(weft_problem_group_size(&product->problem), 2));
}

/* The GEMM that the tiling is chosen for: with open sizes, each of those stands for its class. */
static weft_gpu_product typical_of(const weft_gpu_planner *planner) {
    const weft_product *product = &planner->product;
    weft_gpu_product typical = planner->gemm;
    if (!weft_problem_is_open(&product->problem))
        return typical;
    const int64_t longest_line = 64;
    typical.is_typical = true;
    typical.rows = weft_size_class(typical.rows);
    if (typical.line.output_size > 1)
        typical.line.output_size = (int)weft_min(typical.rows, longest_line) * typical.line.phases;
    typical.line.input_size = 0;
    if (product->args.batch_size[0])
        typical.subproblems = weft_size_class(typical.subproblems);
    if (weft_product_has_open_columns(product))
        typical.column_vec4s = weft_size_class(product->args.columns) / VEC4;
    if (weft_product_has_open_channels(product)) {
        typical.term_vec4s = weft_size_class(product->args.channels) / VEC4;
        typical.has_open_depth = true;
    }
    typical.fewest_across = fewest_across(product, typical.column_vec4s);
    return typical;
}

bool weft_gpu_describe(const weft_problem *problem, weft_gpu_product_kernel kernel,
                       weft_gpu_planner *planner) {
    const product_args *args = &planner->product.args;
    if (!as_product(problem, kernel, &planner->product))
        return false;
    int64_t y_taps = weft_divide_up(args->y.taps, args->y.tap_step),
            x_taps = weft_divide_up(args->x.taps, args->x.tap_step),
            channel_vec4s = weft_divide_up(args->channels, VEC4);
    int64_t term_vec4s =
        weft_divide_up(args->z.taps, args->z.tap_step) * y_taps * x_taps * channel_vec4s;
    planner->gemm = (weft_gpu_product){kernel,
                                       weft_product_subproblems(args),
                                       weft_product_rows(args),
                                       weft_divide_up(stored_columns(&planner->product), VEC4),
                                       term_vec4s,
                                       args->x,
                                       .has_final_kernel = needs_final_kernel(&planner->product),
                                       .is_exact = problem->call->sums_integers,
                                       .has_wide_sums = weft_has_wide_sums(problem->call)};
    planner->gemm.fewest_across = fewest_across(&planner->product, planner->gemm.column_vec4s);
    planner->terms =
        (terms_args){.channel_vec4s = weft_divisor_args(channel_vec4s),
                     .x_taps = weft_divisor_args(x_taps),
                     .y_taps = weft_divisor_args(y_taps),
                     .vec4s = (int)term_vec4s,
                     .column_vec4s = (int)weft_round_up(weft_divide_up(args->columns, VEC4),
                                                        weft_gpu_is_depthwise(planner) ? 1 : 2),
                     .packed_terms = (int)weft_min(packed_terms(planner), INT32_MAX)};
    planner->typical = typical_of(planner);
    /* The kernels index M and N with ints, and a tile may overhang their ends. */
    return weft_max(planner->gemm.rows, args->columns) < INT32_MAX / 2;
}

/* Plans the final kernel, and redirects the main kernel to scratch memory. The GEMM is described
 * again with the first split's partial sums as its output, since their layout may divide the axes
 * differently between M and the subproblems. */
static bool send_to_final_kernel(const weft_problem *problem, weft_gpu_planner *planner,
                                 weft_launch *launch) {
    weft_launch *final_kernel = launch->final_kernel;
    split_k_args args = {
        weft_general_launch(&planner->product.problem, "gemm/split_k_reduction", 1, final_kernel),
        .scatter = problem->scatter};
    const weft_view *output = &problem->views[OPERAND_OUTPUT];
    bool is_channels_last =
        problem->call->op->channels_first && weft_view_innermost_axis(output) == 1;
    weft_problem to_scratch = *problem;
    to_scratch.views[OPERAND_OUTPUT] =
        weft_view_dense(&output->shape, is_channels_last ? WEFT_NHWC : WEFT_NCHW);
    /* Bit 0 is the output, which is now an aligned buffer. */
    to_scratch.misaligned &= ~1U;
    to_scratch.images &= ~1U;
    to_scratch.is_scattered = false;
    if (!weft_gpu_describe(&to_scratch, planner->gemm.kernel, planner))
        return false;
    args.partial_sums = weft_view_args(&planner->product.problem.views[OPERAND_OUTPUT],
                                       weft_general_rank(&planner->product.problem));
    args.split_count = (int)planner->tiling.splits;
    args.split_stride = (int)weft_shape_count(&output->shape);
    launch->scratch_bytes = sizeof(float) * (size_t)args.split_count * (size_t)args.split_stride;

    weft_text_add(&final_kernel->options, " -DIS_IN_OUTPUT=0");
    WEFT_LAUNCH_SET_ARGS(final_kernel, args);
    return true;
}

/* A quantized product reads its bias and its scales one by one. */
int weft_gpu_runs_of(const weft_product *product, bool is_packed) {
    int runs = 0;
    for (int operand = 0; operand < PRODUCT_OPERANDS; operand++)
        if (operand == OPERAND_WEIGHTS
                ? !is_packed
                : operand < OPERAND_BIAS || !product->problem.call->sums_integers)
            runs |= is_run(product, operand) << operand;
    return runs;
}

/* Where the test for the padding costs the inner loop nothing, it is always made, so that fewer
 * programs are built. */
static bool tests_for_padding(const weft_gpu_planner *planner) {
    const weft_product *product = &planner->product;
    return weft_product_is_padded(product) || weft_gpu_is_depthwise(planner) ||
           (planner->gemm.kernel == WEFT_REGISTERS &&
            weft_problem_is_image(&product->problem, OPERAND_X) && is_run(product, OPERAND_X));
}

/* How many consecutive work-items go across before the next go down, so that they touch
 * neighbouring memory. A depthwise convolution reads more than it writes. */
static int inner_items(const weft_gpu_planner *planner) {
    int operand = weft_gpu_is_depthwise(planner) ? OPERAND_X : OPERAND_OUTPUT;
    int vec4s_per_item = planner->gemm.kernel == WEFT_SHARED ? 1 : planner->tiling.vec4s;
    return (int)weft_clamp(contiguous_vec4s(&planner->product, operand) / vec4s_per_item, 1,
                           planner->tiling.across);
}

/* The option IS_X_BLOCKED. Only `registers` steps from one run to the next. */
static bool has_uneven_channels(const weft_gpu_planner *planner) {
    int block = 1 << planner->product.args.operands[OPERAND_X].channel.shift;
    if (is_run(&planner->product, OPERAND_X))
        return planner->gemm.kernel == WEFT_REGISTERS && block > VEC4;
    return block > 1;
}

/* The option FETCHED_ROWS. Where it leaves enough neighbours, it is small enough that each
 * work-item fetches a single k4, and so finds its tap only once. */
static int fetched_rows(const weft_gpu_planner *planner) {
    const weft_gpu_tiling *tiling = &planner->tiling;
    const int fewest = 16;
    if (contiguous_vec4s(&planner->product, OPERAND_X) > 1)
        return 1;
    return (int)weft_min((int64_t)tiling->rows * tiling->down,
                         weft_max(tiling->down * tiling->across / STEP_VEC4S, fewest));
}

/* The options that only one of the three kernels takes. */
static void add_own_options(const weft_gpu_planner *planner, weft_launch *launch) {
    weft_text *options = &launch->options;
    const weft_gpu_tiling *tiling = &planner->tiling;
    weft_gpu_strips strips = weft_gpu_strips_of(&planner->gemm, tiling);
    if (planner->gemm.kernel == WEFT_SHARED)
        weft_text_add(options,
                      " -DITEMS_DOWN=%d -DITEMS_ACROSS=%d -DITEM_SPACING=%d -DFETCHED_ROWS=%d "
                      "-DHAS_ONE_TAP=%d",
                      tiling->down, tiling->across, inner_items(planner), fetched_rows(planner),
                      planner->terms.vec4s == (int)planner->terms.channel_vec4s.size);
    else if (planner->gemm.kernel == WEFT_REGISTERS)
        weft_text_add(options, " -DHAS_LAYERS=%d -DIS_IN_BLOCKS=%d", tiling->layers > 1,
                      weft_gpu_packs_in_blocks(planner, launch));
    else
        weft_text_add(options, " -DTAPS=%d -DSHIFT=%d -DIS_WIDE=%d", strips.taps, strips.shift,
                      strips.taps < planner->gemm.line.taps);
}

static void add_options(const weft_gpu_planner *planner, weft_launch *launch) {
    const weft_product *product = &planner->product;
    const weft_gpu_tiling *tiling = &planner->tiling;
    weft_text *options = &launch->options;
    bool is_packed = launch->packed.bytes > 0;
    int channels = weft_gpu_is_depthwise(planner) ? product->args.columns : product->args.channels;
    /* An open number of channels may not fill whole vec4s in the next run. Planning for a number
     * that does not sets IS_RAGGED, and that kernel takes any number. */
    if (!weft_gpu_is_depthwise(planner) && weft_product_has_open_channels(product))
        channels = VEC4 + 1;
    weft_gpu_add_term_options(planner, product->is_transposed, options);
    weft_gpu_add_packed_kind(launch, options);
    weft_text_add(options, " -DRUNS=%d -DIN_HALVES=%d -DIS_PACKED=%d -DIS_PADDED=%d -DIS_RAGGED=%d",
                  weft_gpu_runs_of(product, is_packed), weft_gpu_multiplies_halves(planner),
                  is_packed, tests_for_padding(planner), channels % VEC4 != 0);
    weft_text_add(options, " -DTERM_LANES=%d -DIS_X_BLOCKED=%d",
                  weft_gpu_is_depthwise(planner) || weft_gpu_sums_bytes(planner)
                      ? VEC4
                      : (int)weft_min(channels, VEC4),
                  has_uneven_channels(planner));
    weft_text_add(options, " -DROWS=%d -DVEC4S=%d -DHAS_LONG_SUMS=%d -DSTORES_PARTIAL_SUMS=%d",
                  tiling->rows, tiling->vec4s,
                  !weft_gpu_multiplies_halves(planner) &&
                      weft_gpu_tiling_has_long_sums(&planner->gemm, tiling),
                  launch->scratch_bytes > 0);
    if (weft_call_has_blocks(product->problem.call))
        weft_text_add(options, " -DUNPACKS_LATE=%d", product->problem.profile->sums_per_item > 32);
    add_own_options(planner, launch);
}

static int bits_of(int power_of_two) {
    return __builtin_ctz((unsigned)power_of_two);
}

static gpu_product_args args_of(const weft_gpu_planner *planner) {
    const product_args *product = &planner->product.args;
    const weft_gpu_product *gemm = &planner->gemm;
    const weft_gpu_tiling *tiling = &planner->tiling;
    weft_gpu_strips strips = weft_gpu_strips_of(gemm, tiling);
    return (gpu_product_args){
        *product,
        planner->terms,
        .tiles_across = weft_divisor_args(weft_gpu_tiles_across(gemm, tiling)),
        .tiles_down = weft_divisor_args(weft_gpu_tiles_down(gemm, tiling)),
        .splits = weft_divisor_args(tiling->splits),
        .x_outputs = weft_divisor_args(strips.count),
        .y_outputs = weft_divisor_args(weft_divide_up(product->y.output_size, product->y.phases)),
        .z_outputs = weft_divisor_args(weft_divide_up(product->z.output_size, product->z.phases)),
        .rows = (int)weft_gpu_strip_count(gemm, tiling),
        .split_vec4s = (int)tiling->split_vec4s,
        .split_stride =
            (int)weft_shape_count(&planner->product.problem.views[OPERAND_OUTPUT].shape),
        .shape = {bits_of(tiling->down), bits_of(tiling->across), bits_of(tiling->layers),
                  bits_of(inner_items(planner))},
        .spacing = weft_divisor_args(strips.spacing)};
}

/* The options for cl_kernels/gemm/quantized/gpu_dot.cl. */
static void add_dot_options(const weft_problem *problem, const weft_gpu_planner *planner,
                            weft_launch *launch) {
    const weft_description *weights = weft_problem_operand(problem, OPERAND_WEIGHTS);
    weft_text_add(&launch->options, " -DHAS_WEIGHT_ZERO=%d -DHAS_PACKED_TOTALS=%d",
                  weights->quantization.zero_point != (weights->type == WEFT_U8 ? 128 : 0),
                  weft_gpu_packs_totals(planner));
    weft_problem_use_feature(problem, WEFT_BYTE_DOT_PRODUCT, launch);
}

/* A kernel that multiplies floats reads an image of weights alike whatever its type. It is told
 * that they are f32, so that both types share a program. */
static numbers_args add_arithmetic(const weft_problem *problem, const weft_gpu_planner *planner,
                                   weft_launch *launch) {
    weft_call call = *problem->call;
    weft_problem as_read = *problem;
    as_read.call = &call;
    if (launch->packed.sides.width && !weft_gpu_multiplies_halves(planner))
        call.inputs[OPERAND_WEIGHTS - 1].type = WEFT_F32;
    return weft_problem_arithmetic(&as_read, launch);
}

bool weft_gpu_plan_tiled(const weft_problem *problem, weft_gpu_planner *planner,
                         weft_launch *launch) {
    const weft_gpu_tiling *tiling = &planner->tiling;
    if ((tiling->splits > 1 || planner->gemm.has_final_kernel) &&
        !send_to_final_kernel(problem, planner, launch))
        return false;
    if (weft_call_has_blocks(problem->call))
        planner->product.args.operands[OPERAND_WEIGHTS] = weft_linear_use_panels(problem, launch);
    else
        weft_gpu_pack_if_it_pays(problem, planner, launch);
    if (weft_gpu_sums_bytes(planner) && !launch->packed.bytes)
        return false;
    weft_gpu_add_packed_kind(launch, &launch->final_kernel->options);
    gpu_product_args args = args_of(planner);
    args.product.numbers = add_arithmetic(problem, planner, launch);
    add_options(planner, launch);
    if (weft_gpu_sums_bytes(planner))
        add_dot_options(problem, planner, launch);
    /* A product of one row has many layers in each subgroup. Others have few, and four times the
     * sums to shuffle. */
    if (tiling->layers > 1 && tiling->rows == 1 && problem->device->features[WEFT_SUBGROUPS] &&
        WEFT_KNOB(problem, "subgroups", 1, 0, 1))
        weft_problem_use_feature(problem, WEFT_SUBGROUPS, launch);
    int group_size = tiling->down * tiling->across * tiling->layers;
    int64_t items =
        weft_multiply(weft_multiply((int64_t)args.tiles_across.size * args.tiles_down.size,
                                    planner->gemm.subproblems * tiling->splits),
                      group_size);
    weft_launch_set(launch, kernel_names[planner->gemm.kernel], weft_min(items, INT32_MAX),
                    group_size);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return items <= INT32_MAX;
}

static bool plan_launch(const weft_problem *problem, weft_gpu_planner *planner,
                        weft_launch *launch) {
    return weft_gpu_tiling_choose(problem, &planner->gemm, &planner->typical, &planner->tiling) &&
           weft_gpu_plan_tiled(problem, planner, launch);
}

/* With a small M or N, work-items have too little in common to repay local memory, so `shared`
 * declines unless it was asked for by name. */
bool weft_gemm_plan_shared(const weft_problem *problem, weft_launch *launch) {
    const int64_t fewest_rows = 16, fewest_vec4s = 4;
    weft_gpu_planner planner;
    return !problem->call->sums_integers && weft_gpu_describe(problem, WEFT_SHARED, &planner) &&
           (problem->is_forced || (planner.typical.rows >= fewest_rows &&
                                   planner.typical.column_vec4s >= fewest_vec4s)) &&
           plan_launch(problem, &planner, launch);
}

bool weft_gemm_plan_registers(const weft_problem *problem, weft_launch *launch) {
    weft_gpu_planner planner;
    return weft_gpu_describe(problem, WEFT_REGISTERS, &planner) &&
           plan_launch(problem, &planner, launch);
}

/* A group whose outputs fill a vec4 by themselves is left to the other variants, unless this one
 * was asked for by name. */
bool weft_gemm_plan_slices(const weft_problem *problem, weft_launch *launch) {
    weft_gpu_planner planner;
    return weft_gpu_describe(problem, WEFT_SLICES, &planner) &&
           (problem->is_forced || planner.product.args.multiplier < VEC4) &&
           plan_launch(problem, &planner, launch);
}
