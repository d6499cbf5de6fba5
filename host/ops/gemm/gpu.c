/* Plans the GPU variants of the products: see cl_kernels/vec4_tile.cl. */
#include "base/integers.h"
#include "base/type.h"
#include "ops/core/general.h"
#include "ops/gemm/gpu_tiling.h"
#include "ops/gemm/product.h"
#include "ops/gpu/nest.h"

typedef struct {
    weft_product product;
    weft_gpu_product work;
    weft_gpu_tiling tiling;
    terms_args terms;
} vec4s;

static const char *const kernel_names[] = {[WEFT_SHARED] = "gemm/gpu_shared",
                                           [WEFT_REGISTERS] = "gemm/gpu_registers",
                                           [WEFT_SLICES] = "gemm/gpu_depthwise"};

static bool is_depthwise(const vec4s *own) {
    return own->work.kernel == WEFT_SLICES;
}

static bool sums_bytes(const vec4s *own) {
    return own->product.problem.call->sums_integers && !is_depthwise(own);
}

static bool as_product(const weft_problem *problem, bool folds_groups, weft_product *product) {
    if (!weft_problem_suits_gpu_vectors(problem) || !problem->call->op->product(problem, product) ||
        (folds_groups && product->args.channels != 1))
        return false;
    if (folds_groups)
        weft_product_fold_groups(&product->args);
    return true;
}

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

/* How many quads of channels lie side by side, up to a wave's worth. */
static int vec4s_in_a_row(const weft_product *product, int operand) {
    const weft_view *view = &product->problem.views[operand];
    if (weft_view_innermost_axis(view) != product->channel_axis)
        return 1;
    return view->block_axis == product->channel_axis ? view->block / VEC4 : 32;
}

/* The tiles write no texel and no padding that reaches across their problems, and they sum in 32
 * bits. */
static bool needs_final_kernel(const weft_product *product) {
    const weft_view *output = &product->problem.views[OPERAND_OUTPUT];
    if (weft_has_wide_sums(product->problem.call))
        return true;
    if (weft_problem_is_image(&product->problem, OPERAND_OUTPUT) &&
        !is_run(product, OPERAND_OUTPUT))
        return true;
    return product->args.padding_lanes > 0 && output->block_axis != product->channel_axis;
}

/* Of the last group, which also writes the lanes that pad the output. */
static int stored_columns(const weft_product *product) {
    return product->args.columns + (needs_final_kernel(product) ? 0 : product->args.padding_lanes);
}

static bool describe_sequence(const weft_problem *problem, weft_gpu_product_kernel kernel,
                              vec4s *own) {
    const product_args *args = &own->product.args;
    if (!as_product(problem, kernel == WEFT_SLICES, &own->product))
        return false;
    int64_t x_taps = weft_divide_up(args->x.taps, args->x.tap_step),
            channel_vec4s = weft_divide_up(args->channels, VEC4);
    int64_t term_vec4s = weft_divide_up(args->y.taps, args->y.tap_step) * x_taps * channel_vec4s;
    own->work = (weft_gpu_product){kernel,
                                   weft_product_subproblems(args),
                                   weft_product_rows(args),
                                   weft_divide_up(stored_columns(&own->product), VEC4),
                                   term_vec4s,
                                   .has_final_kernel = needs_final_kernel(&own->product),
                                   .is_exact = problem->call->sums_integers,
                                   .has_wide_sums = weft_has_wide_sums(problem->call)};
    own->work.fewest_across = (int)weft_min(
        weft_min(vec4s_in_a_row(&own->product, OPERAND_OUTPUT), own->work.column_vec4s),
        weft_min(weft_problem_group_size(problem), 2));
    int column_vec4s = (int)weft_divide_up(args->columns, VEC4);
    own->terms =
        (terms_args){weft_divisor_args(channel_vec4s),
                     weft_divisor_args(x_taps),
                     (int)term_vec4s,
                     column_vec4s,
                     (int)weft_min(is_depthwise(own) ? term_vec4s : term_vec4s * VEC4, INT32_MAX),
                     column_vec4s * VEC4};
    return weft_max(own->work.rows, args->columns) < INT32_MAX / 2;
}

/* Those that cl_kernels/vec4_terms.cl reads, but for the runs and the halves. */
static void add_term_options(const vec4s *own, weft_text *options) {
    int batch_axes = 0;
    while (batch_axes < MAX_BATCH_AXES && own->product.args.batch_size[batch_axes] > 0)
        batch_axes++;
    weft_text_add(options, " -DTRANSPOSED=%d -DIS_DEPTHWISE=%d -DBATCH_AXES=%d",
                  own->product.is_transposed, is_depthwise(own), batch_axes);
}

/* Weights that change are worth packing only if they lie badly and each is used many times. */
static bool packing_pays(const weft_problem *problem, const vec4s *own, int64_t elements) {
    const int64_t many_rows = 64;
    bool lie_well = weft_view_innermost_axis(&own->product.problem.views[OPERAND_WEIGHTS]) ==
                    own->product.weights_column_axis;
    if (elements > WEFT_MAX_ELEMENTS - (1 << 16))
        return false;
    return sums_bytes(own) ||
           (elements * weft_problem_element_bytes(problem, OPERAND_WEIGHTS) <=
                2 * weft_product_bytes(problem) &&
            (problem->are_weights_constant || (!lie_well && own->work.rows >= many_rows)));
}

static void pack_if_it_pays(const weft_problem *problem, vec4s *own, weft_launch *launch) {
    int64_t height = weft_multiply(own->work.subproblems, own->terms.packed_terms),
            items = weft_multiply(height, own->terms.column_vec4s);
    if (!packing_pays(problem, own, weft_multiply(items, VEC4)))
        return;
    const weft_type_info *type = weft_type_of(weft_problem_operand(problem, OPERAND_WEIGHTS)->type);
    launch->packed.bytes = (size_t)(items * VEC4 * type->bytes);
    if (problem->profile->packs_into_images && type->is_float)
        launch->packed.sides =
            weft_sides_within(own->terms.column_vec4s, height, problem->device->image_side);
    bool is_image = launch->packed.sides.width > 0;
    own->terms.packed_pitch = is_image ? TEXELS_PER_ROW * TEXEL_LANES : own->terms.packed_pitch;
    weft_launch *pack_kernel = launch->pack_kernel;
    bool reads_image = weft_problem_is_image(problem, OPERAND_WEIGHTS);
    weft_text_add(
        &pack_kernel->options,
        " -DDOMAIN_FLOATING -DINPUT_COUNT=2 -DTHEN=op_copy -DTYPES=type_%s,type_%s,type_%s "
        "-DKIND_0=%s -DKIND_2=%s%s -DRUNS=0 -DIN_HALVES=0",
        type->name, type->name, type->name, is_image ? "image" : "buffer",
        reads_image ? "image" : "buffer", is_image || reads_image ? " -DHAS_IMAGES" : "");
    add_term_options(own, &pack_kernel->options);
    items /= sums_bytes(own) ? VEC4 : 1;
    gpu_product_args args = {weft_product_weights_alone(&own->product), own->terms,
                             .rows = (int)items};
    weft_launch_set(pack_kernel,
                    sums_bytes(own) ? "gemm/quantized/gpu_pack_weights" : "gemm/gpu_pack_weights",
                    items, weft_problem_group_size(problem));
    WEFT_LAUNCH_SET_ARGS(pack_kernel, args);
}

static void add_packed_kind(const weft_launch *launch, weft_text *options) {
    if (launch->packed.bytes)
        weft_text_add(options, " -DKIND_packed=%s",
                      launch->packed.sides.width ? "image -DHAS_IMAGES" : "buffer");
}

/* Describes the work again with the first part in scratch memory as its output, which may group the
 * axes into rows and problems differently. */
static bool send_to_final_kernel(const weft_problem *problem, vec4s *own, weft_launch *launch) {
    weft_launch *final_kernel = launch->final_kernel;
    split_k_args args = {
        weft_general_launch(&own->product.problem, "gemm/split_k_reduction", 1, final_kernel),
        .scatter = problem->scatter};
    const weft_view *output = &problem->views[OPERAND_OUTPUT];
    bool is_channels_last =
        problem->call->op->channels_first && weft_view_innermost_axis(output) == 1;
    weft_problem parts = *problem;
    parts.views[OPERAND_OUTPUT] =
        weft_view_dense(&output->shape, is_channels_last ? WEFT_NHWC : WEFT_NCHW);
    parts.misaligned &= ~1U;
    parts.images &= ~1U;
    parts.is_scattered = false;
    if (!describe_sequence(&parts, own->work.kernel, own))
        return false;
    args.partial_sums = weft_view_args(&own->product.problem.views[OPERAND_OUTPUT],
                                       weft_general_rank(&own->product.problem));
    args.split_count = (int)own->tiling.parts;
    args.split_stride = (int)weft_shape_count(&output->shape);
    launch->scratch_bytes = sizeof(float) * (size_t)args.split_count * (size_t)args.split_stride;

    weft_text_add(&final_kernel->options, " -DIS_IN_OUTPUT=0");
    WEFT_LAUNCH_SET_ARGS(final_kernel, args);
    return true;
}

static void add_options(const vec4s *own, weft_launch *launch) {
    const weft_product *product = &own->product;
    const weft_gpu_tiling *tiling = &own->tiling;
    weft_text *options = &launch->options;
    bool is_packed = launch->packed.bytes > 0;
    int runs = is_run(product, OPERAND_OUTPUT) << OPERAND_OUTPUT |
               is_run(product, OPERAND_X) << OPERAND_X |
               (!is_packed && is_run(product, OPERAND_WEIGHTS)) << OPERAND_WEIGHTS |
               is_run(product, OPERAND_EXTRA) << OPERAND_EXTRA;
    add_term_options(own, options);
    add_packed_kind(launch, options);
    weft_text_add(
        options, " -DRUNS=%d -DIN_HALVES=%d -DIS_PACKED=%d -DIS_PADDED=%d -DIS_RAGGED=%d", runs,
        product->problem.multiplies_halves && weft_call_has_half_terms(product->problem.call),
        is_packed, weft_product_is_padded(product),
        (is_depthwise(own) ? product->args.columns : product->args.channels) % VEC4 != 0);
    weft_text_add(
        options, " -DROWS=%d -DVEC4S=%d -DITEMS_DOWN=%d -DITEMS_ACROSS=%d -DITEM_SPACING=%d",
        tiling->rows, tiling->vec4s, tiling->down, tiling->across,
        (int)weft_min(vec4s_in_a_row(product, is_depthwise(own) ? OPERAND_X : OPERAND_OUTPUT),
                      tiling->across));
    weft_text_add(options,
                  " -DLAYERS=%d -DHAS_LONG_SUMS=%d -DSTORES_PARTIAL_SUMS=%d -DFETCHES_DOWN=%d",
                  tiling->layers, weft_gpu_tiling_has_long_sums(&own->work, tiling),
                  launch->scratch_bytes > 0,
                  own->work.kernel == WEFT_SHARED && vec4s_in_a_row(product, OPERAND_X) == 1);
}

/* For cl_kernels/vec4_dot.cl. */
static void add_dot_options(const weft_problem *problem, weft_text *options) {
    const weft_description *weights = weft_problem_operand(problem, OPERAND_WEIGHTS);
    weft_text_add(options, " -DHAS_WEIGHT_ZERO=%d -DHAS_%s",
                  weights->quantization.zero_point != (weights->type == WEFT_U8 ? 128 : 0),
                  problem->device->dot_product);
}

static bool launch_tiles(const weft_problem *problem, vec4s *own, weft_launch *launch) {
    const weft_gpu_tiling *tiling = &own->tiling;
    if (!weft_gpu_tiling_choose(problem, &own->work, &own->tiling))
        return false;
    if ((tiling->parts > 1 || own->work.has_final_kernel) &&
        !send_to_final_kernel(problem, own, launch))
        return false;
    pack_if_it_pays(problem, own, launch);
    if (sums_bytes(own) && !launch->packed.bytes)
        return false;
    add_packed_kind(launch, &launch->final_kernel->options);
    const product_args *product = &own->product.args;
    int64_t across =
        weft_divide_up(own->work.column_vec4s, (int64_t)tiling->vec4s * tiling->across);
    int64_t down = weft_divide_up(own->work.rows, (int64_t)tiling->rows * tiling->down);
    gpu_product_args args = {
        *product,
        own->terms,
        weft_divisor_args(across),
        weft_divisor_args(down),
        weft_divisor_args(tiling->parts),
        weft_divisor_args(weft_divide_up(product->x.output_size, product->x.phases)),
        weft_divisor_args(weft_divide_up(product->y.output_size, product->y.phases)),
        (int)own->work.rows,
        (int)tiling->split_vec4s,
        (int)weft_shape_count(&problem->views[OPERAND_OUTPUT].shape)};
    args.product.numbers = weft_problem_arithmetic(problem, launch);
    add_options(own, launch);
    if (sums_bytes(own))
        add_dot_options(problem, &launch->options);
    int group_size = tiling->down * tiling->across * tiling->layers;
    int64_t items = weft_multiply(
        weft_multiply(across * down, own->work.subproblems * tiling->parts), group_size);
    weft_launch_set(launch, kernel_names[own->work.kernel], weft_min(items, INT32_MAX), group_size);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return items <= INT32_MAX;
}

/* Few rows or few columns have little to share. */
bool weft_gpu_plan_shared(const weft_problem *problem, weft_launch *launch) {
    const int64_t fewest_rows = 16, fewest_vec4s = 4;
    vec4s own;
    return !problem->call->sums_integers && describe_sequence(problem, WEFT_SHARED, &own) &&
           (problem->is_forced ||
            (own.work.rows >= fewest_rows && own.work.column_vec4s >= fewest_vec4s)) &&
           launch_tiles(problem, &own, launch);
}

bool weft_gpu_plan_registers(const weft_problem *problem, weft_launch *launch) {
    vec4s own;
    return describe_sequence(problem, WEFT_REGISTERS, &own) && launch_tiles(problem, &own, launch);
}

/* A group that fills a quad of its own is a product like any other. */
bool weft_gpu_plan_slices(const weft_problem *problem, weft_launch *launch) {
    vec4s own;
    return describe_sequence(problem, WEFT_SLICES, &own) &&
           (problem->is_forced || own.product.args.multiplier < VEC4) &&
           launch_tiles(problem, &own, launch);
}
