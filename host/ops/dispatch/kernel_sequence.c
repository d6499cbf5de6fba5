/* Plans, builds and queues the up to three kernels of one problem, its stages: one that packs the
 * weights, the main kernel, and a final kernel that combines partial results. A spare is a buffer
 * that they need besides the operands. The caller lends it, or it is borrowed from the pool. */
#include "ops/dispatch/kernel_sequence.h"

#include "cl_kernels/gemm/args.h"
#include "ops/core/reports.h"
#include "runtime/memory/packed.h"
#include "runtime/memory/pool.h"
#include "runtime/programs/program.h"
#include "runtime/programs/proof.h"

/* The indices of a sequence's launches in the arrays called `stages`. */
enum { MAIN_KERNEL, PACK_KERNEL, FINAL_KERNEL, STAGES };

/* The cost of reading or writing an operand, in multiply-adds. A GPU does about 16 of those in the
 * time that it takes to move one element. */
static double cost_of_moving(const weft_problem *problem, int operand) {
    return 16 * (double)weft_shape_count(&problem->views[operand].shape);
}

/* An estimate of the main kernel's cost, from which a long launch is cut into pieces. */
static double operations_of(const weft_problem *problem) {
    const weft_call *call = problem->call;
    double operations = call->op->count_terms ? call->op->count_terms(call) : 0;
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        operations += cost_of_moving(problem, operand);
    return operations;
}

/* Runs the variant's planner, which gives a kernel's name to each stage that it needs. The stages
 * that pack and combine are taken to cost one read and one write of each element. */
static bool plan(const weft_variant *variant, const weft_problem *problem, weft_launch *stages) {
    stages[PACK_KERNEL] = (weft_launch){.operations = 2 * cost_of_moving(problem, OPERAND_WEIGHTS)};
    stages[FINAL_KERNEL] = (weft_launch){.operations = 2 * cost_of_moving(problem, OPERAND_OUTPUT)};
    stages[MAIN_KERNEL] = (weft_launch){.pack_kernel = &stages[PACK_KERNEL],
                                        .final_kernel = &stages[FINAL_KERNEL],
                                        .operations = operations_of(problem)};
    if (!variant->plan(problem, &stages[MAIN_KERNEL]))
        return false;
    if (problem->call->reports)
        weft_launch_add_report(
            problem, &stages[stages[FINAL_KERNEL].kernel_name ? FINAL_KERNEL : MAIN_KERNEL]);
    return true;
}

/* A feature that fails its proof is gone from the device, so the next plan does without it. */
static weft_status plan_and_prove(weft_context *context, const weft_variant *variant,
                                  const weft_problem *problem, weft_launch *stages) {
    for (bool is_proven = false; !is_proven;) {
        if (!plan(variant, problem, stages))
            return WEFT_UNSUPPORTED;
        unsigned features = 0;
        for (int stage = 0; stage < STAGES; stage++)
            features |= stages[stage].features;
        WEFT_TRY(weft_features_prove(context, features, &is_proven));
    }
    return WEFT_OK;
}

static weft_status list_missing_programs(const weft_context *context, const weft_launch *stages,
                                         weft_program_list *missing, bool *lacks_programs) {
    for (const weft_launch *stage = stages; missing && stage < stages + STAGES; stage++) {
        if (!stage->kernel_name ||
            weft_program_is_built(context, stage->kernel_name, stage->options.text))
            continue;
        *lacks_programs = true;
        WEFT_TRY(weft_program_list_add(missing, stage->kernel_name, stage->options.text));
    }
    return WEFT_OK;
}

static weft_status plan_and_build(weft_context *context, const weft_variant *variant,
                                  const weft_problem *problem, weft_launch *stages,
                                  bool *lacks_programs) {
    WEFT_TRY(plan_and_prove(context, variant, problem, stages));
    WEFT_TRY(list_missing_programs(context, stages, problem->missing_programs, lacks_programs));
    for (int stage = 0; stage < STAGES && !*lacks_programs; stage++)
        if (stages[stage].kernel_name)
            WEFT_TRY(weft_launch_prepare(context, &stages[stage]));
    return WEFT_OK;
}

/* The limit on work-group sizes to plan with: `limit`, or less if a built kernel can't run in the
 * groups that were planned for it. */
static size_t group_that_fits(const weft_launch *stages, size_t limit) {
    for (const weft_launch *stage = stages; stage < stages + STAGES; stage++)
        if (stage->prepared.group_size > stage->largest_group && stage->largest_group < limit)
            limit = stage->largest_group;
    return limit;
}

/* A digest of a launch's kernel, options and arguments. */
static weft_digest recipe_of(const weft_launch *stage) {
    const weft_digest parts[] = {
        weft_digest_of_texts((const char *[]){stage->kernel_name, stage->options.text, NULL}),
        weft_digest_of(stage->prepared.args, stage->prepared.args_bytes)};
    return weft_digest_of(parts, sizeof parts);
}

bool weft_sequence_sketch(const weft_context *context, const weft_variant *variant,
                          const weft_problem *problem, weft_sketch *sketch) {
    weft_launch stages[STAGES];
    if (!plan(variant, problem, stages))
        return false;
    weft_digest parts[2 * STAGES] = {{0}};
    sketch->is_built = !variant->call_library;
    for (int index = 0; index < STAGES; index++) {
        const weft_launch *stage = &stages[index];
        if (!stage->kernel_name)
            continue;
        parts[index] = recipe_of(stage);
        parts[STAGES + index] = (weft_digest){stage->prepared.items, stage->prepared.group_size};
        sketch->is_built &= weft_program_is_built(context, stage->kernel_name, stage->options.text);
    }
    sketch->launches = weft_digest_of(parts, sizeof parts);
    return true;
}

/* A kernel's limit on its work-group size is known only once it is built. If the planned size is
 * over that limit, the problem is planned again with the limit. */
weft_status weft_sequence_prepare(weft_context *context, const weft_variant *variant,
                                  const weft_problem *problem, weft_kernel_sequence *sequence) {
    weft_problem limited = *problem;
    weft_launch stages[STAGES];
    sequence->variant = variant;
    bool lacks_programs = false;
    WEFT_TRY(plan_and_build(context, variant, &limited, stages, &lacks_programs));
    while (!lacks_programs &&
           group_that_fits(stages, limited.largest_group) < limited.largest_group) {
        limited.largest_group = group_that_fits(stages, limited.largest_group);
        WEFT_TRY(plan_and_build(context, variant, &limited, stages, &lacks_programs));
    }
    *sequence = (weft_kernel_sequence){variant,
                                       stages[MAIN_KERNEL].prepared,
                                       stages[PACK_KERNEL].prepared,
                                       stages[FINAL_KERNEL].prepared,
                                       stages[MAIN_KERNEL].scratch_bytes,
                                       stages[MAIN_KERNEL].packed,
                                       recipe_of(&stages[PACK_KERNEL]),
                                       stages[MAIN_KERNEL].reads_unpacked_too,
                                       lacks_programs,
                                       stages[MAIN_KERNEL].passes};
    return WEFT_OK;
}

/* Uses the caller's buffer `lent`, or takes one from the pool if that is NULL. */
static weft_status take_spare(weft_context *context, weft_buffer *lent, weft_storage storage,
                              weft_buffer **spare) {
    *spare = lent;
    return lent ? WEFT_OK : weft_pool_take(context, storage, spare);
}

/* Queues one kernel. If it reports faults, the status buffer is its last buffer. */
static weft_status enqueue_stage(weft_context *context, const weft_problem *problem,
                                 const weft_prepared_kernel *stage, weft_buffer **buffers,
                                 int count, weft_buffer *lent) {
    if (!stage->reports)
        return weft_launch_enqueue(context, problem->queue, stage, buffers, count);
    /* A borrowed status buffer must be long enough to hold this kernel's slot. */
    weft_storage status_storage = {(size_t)(stage->faults.report + 1) * sizeof(fault_report)};
    WEFT_TRY(take_spare(context, lent, status_storage, &buffers[count]));
    weft_status status = weft_launch_enqueue(context, problem->queue, stage, buffers, count + 1);
    if (!lent)
        weft_pool_return(context, buffers[count]);
    return status;
}

/* A kernel that holds its arguments sets them again once it has lost its output. */
void weft_prepared_kernel_renumber(weft_prepared_kernel *kernel, uint32_t number) {
    memcpy(kernel->args, &number, sizeof number);
    if (kernel->held)
        kernel->held->serials[0] = 0;
}

/* Queues every pass of the main kernel, and then the final kernel if there is one. */
static weft_status enqueue_passes(weft_context *context, const weft_problem *problem,
                                  const weft_kernel_sequence *sequence, weft_buffer **buffers,
                                  int count, weft_buffer *status) {
    const weft_prepared_kernel *main_kernel = &sequence->main_kernel;
    if (sequence->passes < 2)
        WEFT_TRY(enqueue_stage(context, problem, main_kernel, buffers, count, status));
    for (int number = 0; sequence->passes >= 2 && number < sequence->passes; number++) {
        weft_prepared_kernel pass = *main_kernel;
        weft_prepared_kernel_renumber(&pass, (uint32_t)number);
        WEFT_TRY(enqueue_stage(context, problem, &pass, buffers, count, status));
    }
    if (!sequence->final_kernel.kernel)
        return WEFT_OK;
    return enqueue_stage(context, problem, &sequence->final_kernel, buffers, count, status);
}

/* Queues the main kernel, and the final kernel if there is one. If the sequence has scratch memory,
 * they take it after the first `count` buffers. */
static weft_status enqueue_stages(weft_context *context, const weft_problem *problem,
                                  const weft_kernel_sequence *sequence, weft_buffer **buffers,
                                  int count, weft_spares spares) {
    weft_buffer *scratch = spares.scratch;
    if (!sequence->scratch_bytes)
        return enqueue_stage(context, problem, &sequence->main_kernel, buffers, count,
                             spares.status);
    WEFT_TRY(
        take_spare(context, scratch, (weft_storage){sequence->scratch_bytes}, &buffers[count]));
    weft_status status =
        enqueue_passes(context, problem, sequence, buffers, count + 1, spares.status);
    if (!scratch)
        weft_pool_return(context, buffers[count]);
    return status;
}

weft_status weft_sequence_pack(weft_context *context, weft_queue queue,
                               const weft_kernel_sequence *sequence, weft_buffer *weights,
                               weft_buffer *copy) {
    return weft_launch_enqueue(context, queue, &sequence->pack_kernel,
                               (weft_buffer *[]){copy, weights}, 2);
}

/* Gives the packed copy that is kept with constant weights, and queues the packing if there is none
 * yet. */
static weft_status find_or_pack(weft_context *context, const weft_problem *problem,
                                const weft_kernel_sequence *sequence, weft_buffer *weights,
                                weft_buffer **copy) {
    *copy = weft_packed_find(weights, sequence->packed_recipe);
    if (*copy)
        return WEFT_OK;
    WEFT_TRY(weft_pool_take(context, sequence->packed, copy));
    weft_status status = weft_sequence_pack(context, problem->queue, sequence, weights, *copy);
    if (status)
        weft_pool_return(context, *copy);
    else
        weft_packed_keep(weights, sequence->packed_recipe, *copy);
    return status;
}

/* Queues a sequence that reads packed weights, which its kernels take after the operands. */
static weft_status enqueue_packed(weft_context *context, const weft_problem *problem,
                                  const weft_kernel_sequence *sequence, weft_buffer **buffers,
                                  weft_spares spares) {
    int operands = weft_problem_operands(problem);
    weft_buffer *weights = buffers[OPERAND_WEIGHTS], **copy = &buffers[operands];
    if (problem->are_weights_constant) {
        *copy = spares.packed;
        if (!*copy)
            WEFT_TRY(find_or_pack(context, problem, sequence, weights, copy));
        return enqueue_stages(context, problem, sequence, buffers, operands + 1, spares);
    }
    WEFT_TRY(take_spare(context, spares.packed, sequence->packed, copy));
    weft_status status = weft_sequence_pack(context, problem->queue, sequence, weights, *copy);
    if (!status)
        status = enqueue_stages(context, problem, sequence, buffers, operands + 1, spares);
    if (!spares.packed)
        weft_pool_return(context, *copy);
    return status;
}

static weft_status enqueue(weft_context *context, const weft_problem *problem,
                           const weft_kernel_sequence *sequence, weft_buffer **buffers,
                           weft_spares spares) {
    if (sequence->packed.bytes)
        return enqueue_packed(context, problem, sequence, buffers, spares);
    if (sequence->variant->call_library)
        WEFT_TRY(sequence->variant->call_library(context, problem, buffers));
    if (!sequence->main_kernel.kernel)
        return WEFT_OK;
    return enqueue_stages(context, problem, sequence, buffers, weft_problem_operands(problem),
                          spares);
}

weft_status weft_sequence_enqueue(weft_context *context, const weft_problem *problem,
                                  const weft_kernel_sequence *sequence, weft_buffer **buffers,
                                  weft_spares spares) {
    if (!problem->continues_op)
        weft_launch_begin(context, sequence->variant->name);
    weft_status status = enqueue(context, problem, sequence, buffers, spares);
    /* The output has changed, so any packed copies of it are stale. */
    weft_packed_drop(context, buffers[0]);
    return status;
}
