/* Plans the GPU variants of the products: see cl_kernels/quad_tile.cl. */
#include "base/integers.h"
#include "base/type.h"
#include "ops/general.h"
#include "ops/packs.h"
#include "ops/product.h"
#include "ops/quad_tiling.h"

typedef struct {
    weft_product product;
    weft_quad_work work;
    weft_quad_tiling tiling;
    terms_plan terms;
} quads;

static bool is_depthwise(const quads *own) {
    return own->work.kernel == WEFT_SLICES;
}

static bool sums_bytes(const quads *own) {
    return own->product.job.call->sums_integers && !is_depthwise(own);
}

static bool as_product(const weft_job *job, bool folds_groups, weft_product *product) {
    if (!weft_job_suits_packs(job) || !job->call->op->product(job, product) ||
        (folds_groups && product->plan.channels != 1))
        return false;
    if (folds_groups)
        weft_product_fold_groups(&product->plan);
    return true;
}

static bool is_run(const weft_product *product, int operand) {
    const product_plan *plan = &product->plan;
    int axis = operand == OPERAND_WEIGHTS ? product->weights_column_axis : product->channel_axis;
    int per_group = operand == OPERAND_X ? plan->channels : plan->columns;
    if (operand >= weft_job_operands(&product->job) ||
        (operand == OPERAND_OUTPUT && product->job.is_scattered))
        return false;
    return weft_job_is_aligned(&product->job, operand) &&
           weft_view_lies_in_runs(&product->job.views[operand], axis, QUAD) &&
           (plan->groups == 1 || per_group % QUAD == 0) &&
           (operand != OPERAND_X || plan->multiplier == 1);
}

/* How many quads of channels lie side by side, up to a wave's worth. */
static int quads_in_a_row(const weft_product *product, int operand) {
    const weft_view *view = &product->job.views[operand];
    if (weft_view_innermost_axis(view) != product->channel_axis)
        return 1;
    return view->block_axis == product->channel_axis ? view->block / QUAD : 32;
}

/* The tiles write no texel and no padding that reaches across their problems, and they sum in 32
 * bits. */
static bool needs_finisher(const weft_product *product) {
    const weft_view *output = &product->job.views[OPERAND_OUTPUT];
    if (weft_has_wide_sums(product->job.call))
        return true;
    if (weft_job_is_image(&product->job, OPERAND_OUTPUT) && !is_run(product, OPERAND_OUTPUT))
        return true;
    return product->plan.padding_lanes > 0 && output->block_axis != product->channel_axis;
}

/* Of the last group, which also writes the lanes that pad the output. */
static int stored_columns(const weft_product *product) {
    return product->plan.columns + (needs_finisher(product) ? 0 : product->plan.padding_lanes);
}

static bool describe_work(const weft_job *job, weft_quad_kernel kernel, quads *own) {
    const product_plan *plan = &own->product.plan;
    if (!as_product(job, kernel == WEFT_SLICES, &own->product))
        return false;
    int64_t x_taps = weft_divide_up(plan->x.taps, plan->x.tap_step),
            channel_quads = weft_divide_up(plan->channels, QUAD);
    int64_t term_quads = weft_divide_up(plan->y.taps, plan->y.tap_step) * x_taps * channel_quads;
    own->work = (weft_quad_work){kernel,
                                 weft_product_problems(plan),
                                 weft_product_rows(plan),
                                 weft_divide_up(stored_columns(&own->product), QUAD),
                                 term_quads,
                                 .has_finisher = needs_finisher(&own->product),
                                 .is_exact = job->call->sums_integers,
                                 .has_wide_sums = weft_has_wide_sums(job->call)};
    own->work.fewest_across = (int)weft_min(
        weft_min(quads_in_a_row(&own->product, OPERAND_OUTPUT), own->work.column_quads),
        weft_min(weft_job_group_size(job), 2));
    int column_quads = (int)weft_divide_up(plan->columns, QUAD);
    own->terms =
        (terms_plan){weft_divisor_plan(channel_quads),
                     weft_divisor_plan(x_taps),
                     (int)term_quads,
                     column_quads,
                     (int)weft_min(is_depthwise(own) ? term_quads : term_quads * QUAD, INT32_MAX),
                     column_quads * QUAD};
    return weft_max(own->work.rows, plan->columns) < INT32_MAX / 2;
}

/* Those that cl_kernels/quad_terms.cl reads, but for the runs and the halves. */
static void add_term_options(const quads *own, weft_text *options) {
    int batch_axes = 0;
    while (batch_axes < PLAN_BATCH_AXES && own->product.plan.batch_size[batch_axes] > 0)
        batch_axes++;
    weft_text_add(options, " -DTRANSPOSED=%d -DIS_DEPTHWISE=%d -DBATCH_AXES=%d",
                  own->product.is_transposed, is_depthwise(own), batch_axes);
}

/* Weights that change are worth packing only if they lie badly and each is used many times. */
static bool packing_pays(const weft_job *job, const quads *own, int64_t elements) {
    const int64_t many_rows = 64;
    bool lie_well = weft_view_innermost_axis(&own->product.job.views[OPERAND_WEIGHTS]) ==
                    own->product.weights_column_axis;
    if (elements > WEFT_MAX_ELEMENTS - (1 << 16))
        return false;
    return sums_bytes(own) ||
           (elements * weft_job_element_bytes(job, OPERAND_WEIGHTS) <=
                2 * weft_product_bytes(job) &&
            (job->are_weights_constant || (!lie_well && own->work.rows >= many_rows)));
}

static void pack_if_it_pays(const weft_job *job, quads *own, weft_launch *launch) {
    int64_t height = weft_multiply(own->work.problems, own->terms.packed_terms),
            items = weft_multiply(height, own->terms.column_quads);
    if (!packing_pays(job, own, weft_multiply(items, QUAD)))
        return;
    const weft_type_facts *type = weft_type_of(weft_job_operand(job, OPERAND_WEIGHTS)->type);
    launch->packed.bytes = (size_t)(items * QUAD * type->bytes);
    if (job->profile->packs_into_images && type->is_float)
        launch->packed.sides =
            weft_sides_within(own->terms.column_quads, height, job->device->image_side);
    bool is_image = launch->packed.sides.width > 0;
    own->terms.packed_pitch = is_image ? TEXELS_PER_ROW * TEXEL_LANES : own->terms.packed_pitch;
    weft_launch *packer = launch->packer;
    bool reads_image = weft_job_is_image(job, OPERAND_WEIGHTS);
    weft_text_add(
        &packer->options,
        " -DDOMAIN_FLOATING -DINPUT_COUNT=2 -DTHEN=op_copy -DTYPES=type_%s,type_%s,type_%s "
        "-DKIND_0=%s -DKIND_2=%s%s -DRUNS=0 -DIN_HALVES=0",
        type->name, type->name, type->name, is_image ? "image" : "buffer",
        reads_image ? "image" : "buffer", is_image || reads_image ? " -DHAS_IMAGES" : "");
    add_term_options(own, &packer->options);
    items /= sums_bytes(own) ? QUAD : 1;
    quads_plan plan = {weft_product_weights_alone(&own->product), own->terms, .rows = (int)items};
    weft_launch_set(packer, sums_bytes(own) ? "dot_pack" : "quad_pack", items,
                    weft_job_group_size(job));
    WEFT_LAUNCH_SET_PLAN(packer, plan);
}

static void add_packed_kind(const weft_launch *launch, weft_text *options) {
    if (launch->packed.bytes)
        weft_text_add(options, " -DKIND_packed=%s",
                      launch->packed.sides.width ? "image -DHAS_IMAGES" : "buffer");
}

/* Describes the work again with the first part in scratch memory as its output, which may group the
 * axes into rows and problems differently. */
static bool send_to_finisher(const weft_job *job, quads *own, weft_launch *launch) {
    weft_launch *finisher = launch->finisher;
    finish_plan plan = {weft_general_launch(&own->product.job, "product_finish", 1, finisher),
                        .scatter = job->scatter};
    const weft_view *output = &job->views[OPERAND_OUTPUT];
    bool is_channels_last = job->call->op->channels_first && weft_view_innermost_axis(output) == 1;
    weft_job parts = *job;
    parts.views[OPERAND_OUTPUT] =
        weft_view_dense(&output->shape, is_channels_last ? WEFT_NHWC : WEFT_NCHW);
    parts.misaligned &= ~1U;
    parts.images &= ~1U;
    parts.is_scattered = false;
    if (!describe_work(&parts, own->work.kernel, own))
        return false;
    plan.parts = weft_view_plan(&own->product.job.views[OPERAND_OUTPUT],
                                weft_general_rank(&own->product.job));
    plan.part_count = (int)own->tiling.parts;
    plan.part_stride = (int)weft_shape_count(&output->shape);
    launch->scratch_bytes = sizeof(float) * (size_t)plan.part_count * (size_t)plan.part_stride;

    weft_text_add(&finisher->options, " -DIS_IN_OUTPUT=0");
    WEFT_LAUNCH_SET_PLAN(finisher, plan);
    return true;
}

static void add_options(const quads *own, weft_launch *launch) {
    const weft_product *product = &own->product;
    const weft_quad_tiling *tiling = &own->tiling;
    weft_text *options = &launch->options;
    bool is_packed = launch->packed.bytes > 0;
    int runs = is_run(product, OPERAND_OUTPUT) << OPERAND_OUTPUT |
               is_run(product, OPERAND_X) << OPERAND_X |
               (!is_packed && is_run(product, OPERAND_WEIGHTS)) << OPERAND_WEIGHTS |
               is_run(product, OPERAND_EXTRA) << OPERAND_EXTRA;
    add_term_options(own, options);
    add_packed_kind(launch, options);
    weft_text_add(options, " -DRUNS=%d -DIN_HALVES=%d -DIS_PACKED=%d -DIS_PADDED=%d -DIS_RAGGED=%d",
                  runs,
                  product->job.multiplies_halves && weft_call_has_half_terms(product->job.call),
                  is_packed, weft_product_is_padded(product),
                  (is_depthwise(own) ? product->plan.columns : product->plan.channels) % QUAD != 0);
    weft_text_add(
        options, " -DROWS=%d -DQUADS=%d -DITEMS_DOWN=%d -DITEMS_ACROSS=%d -DITEM_SPACING=%d",
        tiling->rows, tiling->quads, tiling->down, tiling->across,
        (int)weft_min(quads_in_a_row(product, is_depthwise(own) ? OPERAND_X : OPERAND_OUTPUT),
                      tiling->across));
    weft_text_add(options, " -DLAYERS=%d -DHAS_LONG_SUMS=%d -DIN_TWO_STAGES=%d -DFETCHES_DOWN=%d",
                  tiling->layers, weft_quad_tiling_has_long_sums(&own->work, tiling),
                  launch->scratch_bytes > 0,
                  own->work.kernel == WEFT_SHARED && quads_in_a_row(product, OPERAND_X) == 1);
}

/* For cl_kernels/quad_dot.cl. */
static void add_dot_options(const weft_job *job, weft_text *options) {
    const weft_description *weights = weft_job_operand(job, OPERAND_WEIGHTS);
    weft_text_add(options, " -DHAS_WEIGHT_ZERO=%d -DHAS_%s",
                  weights->quantization.zero_point != (weights->type == WEFT_U8 ? 128 : 0),
                  job->device->dot_product);
}

static bool launch_tiles(const weft_job *job, quads *own, weft_launch *launch) {
    const weft_quad_tiling *tiling = &own->tiling;
    if (!weft_quad_tiling_choose(job, &own->work, &own->tiling))
        return false;
    if ((tiling->parts > 1 || own->work.has_finisher) && !send_to_finisher(job, own, launch))
        return false;
    pack_if_it_pays(job, own, launch);
    if (sums_bytes(own) && !launch->packed.bytes)
        return false;
    add_packed_kind(launch, &launch->finisher->options);
    const product_plan *product = &own->product.plan;
    int64_t across =
        weft_divide_up(own->work.column_quads, (int64_t)tiling->quads * tiling->across);
    int64_t down = weft_divide_up(own->work.rows, (int64_t)tiling->rows * tiling->down);
    quads_plan plan = {*product,
                       own->terms,
                       weft_divisor_plan(across),
                       weft_divisor_plan(down),
                       weft_divisor_plan(tiling->parts),
                       weft_divisor_plan(weft_divide_up(product->x.output_size, product->x.phases)),
                       weft_divisor_plan(weft_divide_up(product->y.output_size, product->y.phases)),
                       (int)own->work.rows,
                       (int)tiling->part_quads,
                       (int)weft_shape_count(&job->views[OPERAND_OUTPUT].shape)};
    plan.product.numbers = weft_job_arithmetic(job, launch);
    add_options(own, launch);
    if (sums_bytes(own))
        add_dot_options(job, &launch->options);
    int group_size = tiling->down * tiling->across * tiling->layers;
    int64_t items =
        weft_multiply(weft_multiply(across * down, own->work.problems * tiling->parts), group_size);
    weft_launch_set(launch,
                    own->work.kernel == WEFT_SHARED ? "product_shared" : "product_registers",
                    weft_min(items, INT32_MAX), group_size);
    WEFT_LAUNCH_SET_PLAN(launch, plan);
    return items <= INT32_MAX;
}

/* Few rows or few columns have little to share. */
bool weft_quads_shared(const weft_job *job, weft_launch *launch) {
    const int64_t fewest_rows = 16, fewest_quads = 4;
    quads own;
    return !job->call->sums_integers && describe_work(job, WEFT_SHARED, &own) &&
           (job->is_forced ||
            (own.work.rows >= fewest_rows && own.work.column_quads >= fewest_quads)) &&
           launch_tiles(job, &own, launch);
}

bool weft_quads_registers(const weft_job *job, weft_launch *launch) {
    quads own;
    return describe_work(job, WEFT_REGISTERS, &own) && launch_tiles(job, &own, launch);
}

/* A group that fills a quad of its own is a product like any other. */
bool weft_quads_slices(const weft_job *job, weft_launch *launch) {
    quads own;
    return describe_work(job, WEFT_SLICES, &own) &&
           (job->is_forced || own.product.plan.multiplier < QUAD) &&
           launch_tiles(job, &own, launch);
}
