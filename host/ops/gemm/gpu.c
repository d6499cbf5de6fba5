/* Plans the GPU variants: `shared`, `registers`, and `slices`, which is the depthwise convolution.
 * It decides on packed weights and a final kernel, and sets the options that
 * cl_kernels/gemm/gpu_tile.cl and gpu_terms.cl list. gpu_tiling.c chooses the tile sizes. A vec4 is
 * four neighbouring channels or columns. The final kernel adds up partial sums that the main kernel
 * leaves in scratch memory, and stores the output. */
#include "base/integers.h"
#include "base/type.h"
#include "ops/core/general.h"
#include "ops/gemm/gpu_tiling.h"
#include "ops/gemm/product.h"
#include "ops/gemm/variants.h"
#include "ops/gpu/nest.h"

/* What has been worked out so far for one problem. */
typedef struct {
    weft_product product;
    weft_gpu_product gemm;
    weft_gpu_tiling tiling;
    terms_args terms;
} gpu_planner;

static const char *const kernel_names[] = {[WEFT_SHARED] = "gemm/gpu_shared",
                                           [WEFT_REGISTERS] = "gemm/gpu_registers",
                                           [WEFT_SLICES] = "gemm/gpu_depthwise"};

static bool is_depthwise(const gpu_planner *planner) {
    return planner->gemm.kernel == WEFT_SLICES;
}

/* Whether the kernel uses dot products of bytes (cl_kernels/gemm/quantized/gpu_dot.cl). */
static bool sums_bytes(const gpu_planner *planner) {
    return planner->product.problem.call->sums_integers && !is_depthwise(planner);
}

/* Makes the problem's product, or returns false if it does not suit a GPU. `merges_groups` asks for
 * a depthwise convolution, with all its groups as one GEMM. */
static bool as_product(const weft_problem *problem, bool merges_groups, weft_product *product) {
    if (!weft_problem_suits_gpu_vectors(problem) || !problem->call->op->product(problem, product) ||
        (merges_groups && product->args.channels != 1))
        return false;
    if (merges_groups)
        weft_product_merge_groups(&product->args);
    return true;
}

/* Whether each of an operand's vec4s is contiguous and aligned: its bit in the option RUNS. */
static bool is_run(const weft_product *product, int operand) {
    const product_args *args = &product->args;
    int axis = operand == OPERAND_WEIGHTS ? product->weights_column_axis : product->channel_axis;
    int per_group = operand == OPERAND_X ? args->channels : args->columns;
    if (operand >= weft_problem_operands(&product->problem) ||
        (operand == OPERAND_OUTPUT && product->problem.is_scattered))
        return false;
    return weft_problem_is_aligned(&product->problem, operand) &&
           weft_view_lies_in_runs(&product->problem.views[operand], axis, VEC4) &&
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

/* Fills in all of the planner but its tiling. Returns false if the kernel can't take the
 * problem. */
static bool describe_gemm(const weft_problem *problem, weft_gpu_product_kernel kernel,
                          gpu_planner *planner) {
    const product_args *args = &planner->product.args;
    if (!as_product(problem, kernel == WEFT_SLICES, &planner->product))
        return false;
    int64_t x_taps = weft_divide_up(args->x.taps, args->x.tap_step),
            channel_vec4s = weft_divide_up(args->channels, VEC4);
    int64_t term_vec4s = weft_divide_up(args->y.taps, args->y.tap_step) * x_taps * channel_vec4s;
    planner->gemm = (weft_gpu_product){kernel,
                                       weft_product_subproblems(args),
                                       weft_product_rows(args),
                                       weft_divide_up(stored_columns(&planner->product), VEC4),
                                       term_vec4s,
                                       .has_final_kernel = needs_final_kernel(&planner->product),
                                       .is_exact = problem->call->sums_integers,
                                       .has_wide_sums = weft_has_wide_sums(problem->call)};
    /* Two vec4s of floats fill a memory sector of 32 bytes. */
    planner->gemm.fewest_across = (int)weft_min(
        weft_min(contiguous_vec4s(&planner->product, OPERAND_OUTPUT), planner->gemm.column_vec4s),
        weft_min(weft_problem_group_size(problem), 2));
    int column_vec4s = (int)weft_divide_up(args->columns, VEC4);
    planner->terms = (terms_args){
        weft_divisor_args(channel_vec4s),
        weft_divisor_args(x_taps),
        (int)term_vec4s,
        column_vec4s,
        (int)weft_min(is_depthwise(planner) ? term_vec4s : term_vec4s * VEC4, INT32_MAX),
        column_vec4s * VEC4};
    /* The kernels index M and N with ints, and a tile may overhang their ends. */
    return weft_max(planner->gemm.rows, args->columns) < INT32_MAX / 2;
}

/* The options for cl_kernels/gemm/gpu_terms.cl that a packing kernel shares with the main one. */
static void add_term_options(const gpu_planner *planner, weft_text *options) {
    int batch_axes = 0;
    while (batch_axes < MAX_BATCH_AXES && planner->product.args.batch_size[batch_axes] > 0)
        batch_axes++;
    weft_text_add(options, " -DTRANSPOSED=%d -DIS_DEPTHWISE=%d -DBATCH_AXES=%d",
                  planner->product.is_transposed, is_depthwise(planner), batch_axes);
}

/* Whether to pack the weights into a copy of that many elements. Dot products of bytes always need
 * packed weights. Otherwise the copy must be at most twice the size of all the operands, and
 * weights that change are packed only if their columns are not contiguous and M is large. */
static bool packing_pays(const weft_problem *problem, const gpu_planner *planner,
                         int64_t elements) {
    const int64_t many_rows = 64;
    bool are_columns_contiguous =
        weft_view_innermost_axis(&planner->product.problem.views[OPERAND_WEIGHTS]) ==
        planner->product.weights_column_axis;
    if (elements > WEFT_MAX_ELEMENTS - (1 << 16))
        return false;
    return sums_bytes(planner) ||
           (elements * weft_problem_element_bytes(problem, OPERAND_WEIGHTS) <=
                2 * weft_product_bytes(problem) &&
            (problem->are_weights_constant ||
             (!are_columns_contiguous && planner->gemm.rows >= many_rows)));
}

/* Plans the kernel that packs the weights, into an image if the profile wants one and they fit.
 * That kernel's operand 0 is the packed copy. */
static void pack_if_it_pays(const weft_problem *problem, gpu_planner *planner,
                            weft_launch *launch) {
    int64_t height = weft_multiply(planner->gemm.subproblems, planner->terms.packed_terms),
            items = weft_multiply(height, planner->terms.column_vec4s);
    if (!packing_pays(problem, planner, weft_multiply(items, VEC4)))
        return;
    const weft_type_info *type = weft_type_of(weft_problem_operand(problem, OPERAND_WEIGHTS)->type);
    launch->packed.bytes = (size_t)(items * VEC4 * type->bytes);
    if (problem->profile->packs_into_images && type->is_float)
        launch->packed.sides =
            weft_sides_within(planner->terms.column_vec4s, height, problem->device->image_side);
    bool is_image = launch->packed.sides.width > 0;
    planner->terms.packed_pitch =
        is_image ? TEXELS_PER_ROW * TEXEL_LANES : planner->terms.packed_pitch;
    weft_launch *pack_kernel = launch->pack_kernel;
    bool reads_image = weft_problem_is_image(problem, OPERAND_WEIGHTS);
    weft_text_add(
        &pack_kernel->options,
        " -DDOMAIN_FLOATING -DINPUT_COUNT=2 -DTHEN=op_copy -DTYPES=type_%s,type_%s,type_%s "
        "-DKIND_0=%s -DKIND_2=%s%s -DRUNS=0 -DIN_HALVES=0",
        type->name, type->name, type->name, is_image ? "image" : "buffer",
        reads_image ? "image" : "buffer", is_image || reads_image ? " -DHAS_IMAGES" : "");
    add_term_options(planner, &pack_kernel->options);
    /* A work-item that packs bytes takes four terms. */
    items /= sums_bytes(planner) ? VEC4 : 1;
    gpu_product_args args = {weft_product_weights_alone(&planner->product), planner->terms,
                             .rows = (int)items};
    weft_launch_set(pack_kernel,
                    sums_bytes(planner) ? "gemm/quantized/gpu_pack_weights"
                                        : "gemm/gpu_pack_weights",
                    items, weft_problem_group_size(problem));
    WEFT_LAUNCH_SET_ARGS(pack_kernel, args);
}

static void add_packed_kind(const weft_launch *launch, weft_text *options) {
    if (launch->packed.bytes)
        weft_text_add(options, " -DKIND_packed=%s",
                      launch->packed.sides.width ? "image -DHAS_IMAGES" : "buffer");
}

/* Plans the final kernel, and redirects the main kernel to scratch memory. The GEMM is described
 * again with the first split's partial sums as its output, since their layout may divide the axes
 * differently between M and the subproblems. */
static bool send_to_final_kernel(const weft_problem *problem, gpu_planner *planner,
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
    if (!describe_gemm(&to_scratch, planner->gemm.kernel, planner))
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

static void add_options(const gpu_planner *planner, weft_launch *launch) {
    const weft_product *product = &planner->product;
    const weft_gpu_tiling *tiling = &planner->tiling;
    weft_text *options = &launch->options;
    bool is_packed = launch->packed.bytes > 0;
    int runs = is_run(product, OPERAND_OUTPUT) << OPERAND_OUTPUT |
               is_run(product, OPERAND_X) << OPERAND_X |
               (!is_packed && is_run(product, OPERAND_WEIGHTS)) << OPERAND_WEIGHTS |
               is_run(product, OPERAND_EXTRA) << OPERAND_EXTRA;
    add_term_options(planner, options);
    add_packed_kind(launch, options);
    weft_text_add(
        options, " -DRUNS=%d -DIN_HALVES=%d -DIS_PACKED=%d -DIS_PADDED=%d -DIS_RAGGED=%d", runs,
        product->problem.multiplies_halves && weft_call_has_half_terms(product->problem.call),
        is_packed, weft_product_is_padded(product),
        (is_depthwise(planner) ? product->args.columns : product->args.channels) % VEC4 != 0);
    weft_text_add(
        options, " -DROWS=%d -DVEC4S=%d -DITEMS_DOWN=%d -DITEMS_ACROSS=%d -DITEM_SPACING=%d",
        tiling->rows, tiling->vec4s, tiling->down, tiling->across,
        (int)weft_min(contiguous_vec4s(product, is_depthwise(planner) ? OPERAND_X : OPERAND_OUTPUT),
                      tiling->across));
    weft_text_add(options,
                  " -DLAYERS=%d -DHAS_LONG_SUMS=%d -DSTORES_PARTIAL_SUMS=%d -DFETCHES_DOWN=%d",
                  tiling->layers, weft_gpu_tiling_has_long_sums(&planner->gemm, tiling),
                  launch->scratch_bytes > 0,
                  planner->gemm.kernel == WEFT_SHARED && contiguous_vec4s(product, OPERAND_X) == 1);
}

/* The options for cl_kernels/gemm/quantized/gpu_dot.cl. */
static void add_dot_options(const weft_problem *problem, weft_text *options) {
    const weft_description *weights = weft_problem_operand(problem, OPERAND_WEIGHTS);
    weft_text_add(options, " -DHAS_WEIGHT_ZERO=%d -DHAS_%s",
                  weights->quantization.zero_point != (weights->type == WEFT_U8 ? 128 : 0),
                  problem->device->dot_product);
}

/* Chooses the tiling, and plans the main kernel with any packing and final kernels. */
static bool plan_launch(const weft_problem *problem, gpu_planner *planner, weft_launch *launch) {
    const weft_gpu_tiling *tiling = &planner->tiling;
    if (!weft_gpu_tiling_choose(problem, &planner->gemm, &planner->tiling))
        return false;
    if ((tiling->splits > 1 || planner->gemm.has_final_kernel) &&
        !send_to_final_kernel(problem, planner, launch))
        return false;
    pack_if_it_pays(problem, planner, launch);
    if (sums_bytes(planner) && !launch->packed.bytes)
        return false;
    add_packed_kind(launch, &launch->final_kernel->options);
    const product_args *product = &planner->product.args;
    int64_t across =
        weft_divide_up(planner->gemm.column_vec4s, (int64_t)tiling->vec4s * tiling->across);
    int64_t down = weft_divide_up(planner->gemm.rows, (int64_t)tiling->rows * tiling->down);
    gpu_product_args args = {
        *product,
        planner->terms,
        weft_divisor_args(across),
        weft_divisor_args(down),
        weft_divisor_args(tiling->splits),
        weft_divisor_args(weft_divide_up(product->x.output_size, product->x.phases)),
        weft_divisor_args(weft_divide_up(product->y.output_size, product->y.phases)),
        (int)planner->gemm.rows,
        (int)tiling->split_vec4s,
        (int)weft_shape_count(&problem->views[OPERAND_OUTPUT].shape)};
    args.product.numbers = weft_problem_arithmetic(problem, launch);
    add_options(planner, launch);
    if (sums_bytes(planner))
        add_dot_options(problem, &launch->options);
    int group_size = tiling->down * tiling->across * tiling->layers;
    int64_t items = weft_multiply(
        weft_multiply(across * down, planner->gemm.subproblems * tiling->splits), group_size);
    weft_launch_set(launch, kernel_names[planner->gemm.kernel], weft_min(items, INT32_MAX),
                    group_size);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return items <= INT32_MAX;
}

/* With a small M or N, work-items have too little in common to repay local memory, so `shared`
 * declines unless it was asked for by name. */
bool weft_gemm_plan_shared(const weft_problem *problem, weft_launch *launch) {
    const int64_t fewest_rows = 16, fewest_vec4s = 4;
    gpu_planner planner;
    return !problem->call->sums_integers && describe_gemm(problem, WEFT_SHARED, &planner) &&
           (problem->is_forced ||
            (planner.gemm.rows >= fewest_rows && planner.gemm.column_vec4s >= fewest_vec4s)) &&
           plan_launch(problem, &planner, launch);
}

bool weft_gemm_plan_registers(const weft_problem *problem, weft_launch *launch) {
    gpu_planner planner;
    return describe_gemm(problem, WEFT_REGISTERS, &planner) &&
           plan_launch(problem, &planner, launch);
}

/* A group whose outputs fill a vec4 by themselves is left to the other variants, unless this one
 * was asked for by name. */
bool weft_gemm_plan_slices(const weft_problem *problem, weft_launch *launch) {
    gpu_planner planner;
    return describe_gemm(problem, WEFT_SLICES, &planner) &&
           (problem->is_forced || planner.product.args.multiplier < VEC4) &&
           plan_launch(problem, &planner, launch);
}
