/* A prepared op is one step of a compiled graph: a problem whose variant is chosen and whose
 * kernels are built once. It has its own copy of the call and its own cl_kernel objects, so a run
 * sets only those buffers that have changed. */
#include "ops/dispatch/prepared_op.h"

#include <stdlib.h>

#include "ops/dispatch/choice.h"
#include "ops/dispatch/fingerprint.h"
#include "runtime/memory/pool.h"
#include "runtime/programs/program.h"

enum { STAGES = 3 };

struct weft_prepared_op {
    weft_epilogue epilogue;
    weft_problem problem;
    weft_kernel_sequence sequence;
    bool has_kernels; /* it holds a reference to each of the sequence's */
    bool is_short_lived;
    int runs_until_owning;
    uint32_t skipped_draws;
    weft_bound_buffers bound[STAGES]; /* the buffers that each of its own kernels is bound to */
    /* The caller's packed copy of constant weights, or the op's own room for that of others. */
    weft_buffer *packed;
    bool lacks_original;
    /* Copies, which `problem` points at, as it does at `epilogue`. They are large and mostly
     * unused, so they come last and are not zeroed. */
    weft_call call, shuffle;
};

static void copy_call(weft_call *copy, const weft_call *call) {
    weft_call_copy_all_but_inputs(copy, call);
    memcpy(copy->inputs, call->inputs, (size_t)call->input_count * sizeof *call->inputs);
}

static void keep_call(weft_prepared_op *prepared_op, const weft_call *call) {
    copy_call(&prepared_op->call, call);
    if (call->epilogue) {
        prepared_op->epilogue = *call->epilogue;
        prepared_op->call.epilogue = &prepared_op->epilogue;
    }
    if (call->shuffle) {
        copy_call(&prepared_op->shuffle, call->shuffle);
        prepared_op->call.shuffle = &prepared_op->shuffle;
    }
}

/* Prepares the variant that the context forces, if the op has it and it suits the problem.
 * Otherwise it makes the usual choice. */
static weft_status choose(weft_context *context, weft_problem *problem, bool uses_tunings,
                          weft_kernel_sequence *sequence) {
    const weft_variant *forced = weft_variant_find(problem->call->op, context->variant);
    problem->is_forced = forced != NULL;
    weft_status status =
        forced ? weft_sequence_prepare(context, forced, problem, sequence) : WEFT_UNSUPPORTED;
    if (status != WEFT_UNSUPPORTED)
        return status;
    problem->is_forced = false;
    return uses_tunings ? weft_choose_best(context, problem, sequence)
                        : weft_choose_default(context, problem, sequence);
}

static weft_prepared_kernel *stage_of(weft_prepared_op *prepared_op, int stage) {
    weft_kernel_sequence *sequence = &prepared_op->sequence;
    return stage == 0   ? &sequence->main_kernel
           : stage == 1 ? &sequence->final_kernel
                        : &sequence->pack_kernel;
}

/* Replaces the context's shared kernel objects by ones that only this op uses. Constant weights are
 * packed once, so that kernel stays shared. So does one that can't be copied, which only costs the
 * time to set its arguments. */
static void own_kernels(weft_prepared_op *prepared_op) {
    for (int stage = 0; stage < STAGES - prepared_op->problem.are_weights_constant; stage++) {
        weft_prepared_kernel *prepared = stage_of(prepared_op, stage);
        cl_kernel shared = prepared->kernel;
        if (shared && weft_launch_copy_kernel(prepared, &prepared_op->bound[stage]) == WEFT_OK)
            clReleaseKernel(shared);
    }
}

/* Creating a kernel object takes longer than setting all its arguments, and most of the values of
 * an open size are soon gone. So such an op gets its own only once it has been run again. */
static void take_kernels(weft_prepared_op *prepared_op) {
    for (int stage = 0; stage < STAGES; stage++)
        if (stage_of(prepared_op, stage)->kernel)
            clRetainKernel(stage_of(prepared_op, stage)->kernel);
    prepared_op->has_kernels = true;
    prepared_op->runs_until_owning = prepared_op->is_short_lived ? 2 : 0;
    if (!prepared_op->is_short_lived)
        own_kernels(prepared_op);
}

static void release_sequence(weft_context *context, weft_prepared_op *prepared_op) {
    for (int stage = 0; stage < STAGES && prepared_op->has_kernels; stage++)
        if (stage_of(prepared_op, stage)->kernel)
            clReleaseKernel(stage_of(prepared_op, stage)->kernel);
    if (prepared_op->packed && !prepared_op->problem.are_weights_constant)
        weft_pool_return(context, prepared_op->packed);
    prepared_op->packed = NULL;
}

weft_status weft_prepared_op_fall_back(weft_context *context, weft_prepared_op *prepared_op,
                                       weft_status failure) {
    weft_kernel_sequence general = {prepared_op->sequence.variant};
    WEFT_TRY(weft_choose_fallback(context, &prepared_op->problem, failure, &general));
    release_sequence(context, prepared_op);
    prepared_op->sequence = general;
    take_kernels(prepared_op);
    return WEFT_OK;
}

static weft_status copy_or_choose(weft_context *context, const weft_preparation *preparation,
                                  weft_prepared_op *prepared_op) {
    weft_hash_table *earlier_ops = preparation->earlier_ops;
    weft_digest key =
        earlier_ops ? weft_problem_fingerprint(&prepared_op->problem, NULL) : (weft_digest){0};
    const weft_prepared_op *earlier = earlier_ops ? weft_hash_table_find(earlier_ops, key) : NULL;
    if (earlier) {
        weft_kernel_sequence *sequence = &prepared_op->sequence;
        *sequence = earlier->sequence;
        /* A problem's fingerprint leaves out where its kernel reports faults. */
        sequence->main_kernel.faults.report = sequence->final_kernel.faults.report =
            prepared_op->call.site;
        return WEFT_OK;
    }
    weft_programs_make_room(context);
    WEFT_TRY(choose(context, &prepared_op->problem, !preparation->ignores_tunings,
                    &prepared_op->sequence));
    bool is_kept = earlier_ops && !prepared_op->sequence.lacks_programs;
    return is_kept ? weft_hash_table_add(earlier_ops, key, prepared_op) : WEFT_OK;
}

static weft_status prepare(weft_context *context, const weft_preparation *preparation,
                           weft_prepared_op *prepared_op) {
    const weft_kernel_sequence *sequence = &prepared_op->sequence;
    WEFT_TRY(copy_or_choose(context, preparation, prepared_op));
    if (sequence->lacks_programs)
        return WEFT_OK;
    /* A graph has many short-lived ops, one for each size, so their runs borrow this room from the
     * pool. */
    if (sequence->packed.bytes && !prepared_op->problem.are_weights_constant &&
        !prepared_op->is_short_lived)
        WEFT_TRY(weft_pool_take(context, sequence->packed, &prepared_op->packed));
    take_kernels(prepared_op);
    return WEFT_OK;
}

weft_status weft_prepared_op_create(const weft_call *call, const weft_tensor *const *operands,
                                    const weft_preparation *preparation,
                                    weft_prepared_op **prepared_op) {
    weft_context *context = operands[0]->context;
    weft_prepared_op *made = malloc(sizeof *made);
    if (!made)
        return WEFT_NO_HOST_MEMORY();
    memset(made, 0, offsetof(weft_prepared_op, call));
    keep_call(made, call);
    made->problem = weft_problem_of(&made->call, operands);
    made->is_short_lived = preparation->is_short_lived;
    made->problem.open = preparation->open;
    made->problem.missing_programs = preparation->missing_programs;
    made->problem.findings = &context->dispatch_cache;
    weft_status status = prepare(context, preparation, made);
    made->problem.missing_programs = NULL;
    made->problem.findings = NULL;
    if (status)
        status = weft_prepared_op_fall_back(context, made, status);
    *prepared_op = status || made->sequence.lacks_programs ? NULL : made;
    if (!*prepared_op)
        weft_prepared_op_release(context, made);
    return status;
}

weft_status weft_prepared_op_move(weft_context *context, weft_prepared_op *prepared_op,
                                  const weft_view *views, const weft_preparation *preparation) {
    weft_problem *problem = &prepared_op->problem;
    weft_packing old = weft_prepared_op_packing(prepared_op);
    weft_buffer *packed_constant = problem->are_weights_constant ? prepared_op->packed : NULL;
    release_sequence(context, prepared_op);
    prepared_op->has_kernels = false;
    prepared_op->is_short_lived = true;
    for (int operand = 0; operand < weft_problem_operands(problem); operand++) {
        if (operand > 0 && !weft_shape_equal(&views[operand].shape, &problem->views[operand].shape))
            prepared_op->call.inputs[operand - 1].shape = views[operand].shape;
        problem->views[operand] = views[operand];
    }
    problem->findings = &context->dispatch_cache;
    weft_status status = prepare(context, preparation, prepared_op);
    problem->findings = NULL;
    WEFT_TRY(status);
    prepared_op->packed = packed_constant;
    weft_packing new = weft_prepared_op_packing(prepared_op);
    if (new.needs_original != old.needs_original ||
        memcmp(&new.recipe, &old.recipe, sizeof old.recipe) != 0)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "its weights would have to be packed again");
    return WEFT_OK;
}

weft_packing weft_prepared_op_packing(const weft_prepared_op *prepared_op) {
    const weft_kernel_sequence *sequence = &prepared_op->sequence;
    return prepared_op->problem.are_weights_constant
               ? (weft_packing){sequence->packed, sequence->packed_recipe,
                                sequence->reads_unpacked_too}
               : (weft_packing){0};
}

weft_status weft_prepared_op_pack(weft_context *context, const weft_prepared_op *prepared_op,
                                  weft_buffer *weights, weft_buffer *packed) {
    return weft_sequence_pack(context, WEFT_UPLOAD, &prepared_op->sequence, weights, packed);
}

void weft_prepared_op_use_packed(weft_prepared_op *prepared_op, weft_buffer *packed,
                                 bool has_original) {
    prepared_op->packed = packed;
    prepared_op->lacks_original = !has_original;
}

bool weft_prepared_op_lacks_original(const weft_prepared_op *prepared_op) {
    return prepared_op->lacks_original;
}

void weft_prepared_op_release(weft_context *context, weft_prepared_op *prepared_op) {
    if (prepared_op)
        release_sequence(context, prepared_op);
    free(prepared_op);
}

size_t weft_prepared_op_scratch_bytes(const weft_prepared_op *prepared_op) {
    return prepared_op->sequence.scratch_bytes;
}

const weft_problem *weft_prepared_op_problem(const weft_prepared_op *prepared_op) {
    return &prepared_op->problem;
}

const char *weft_prepared_op_variant(const weft_prepared_op *prepared_op) {
    return prepared_op->sequence.variant->name;
}

void weft_prepared_op_skip_draws(weft_prepared_op *prepared_op, uint32_t count) {
    prepared_op->skipped_draws = count;
}

static weft_status enqueue(weft_context *context, weft_prepared_op *prepared_op,
                           weft_buffer *const *operands, weft_buffer *scratch,
                           weft_buffer *status_buffer) {
    weft_buffer *buffers[WEFT_KERNEL_BUFFERS];
    const weft_call *call = &prepared_op->call;
    if (weft_op_is_random(call->op))
        weft_prepared_kernel_renumber(&prepared_op->sequence.main_kernel,
                                      (uint32_t)weft_arguments_integer(&call->arguments, "draw") +
                                          prepared_op->skipped_draws);
    for (int operand = 0; operand < weft_problem_operands(&prepared_op->problem); operand++)
        buffers[operand] = operands[operand];
    return weft_sequence_enqueue(context, &prepared_op->problem, &prepared_op->sequence, buffers,
                                 (weft_spares){prepared_op->packed, scratch, status_buffer});
}

weft_status weft_prepared_op_run(weft_context *context, weft_prepared_op *prepared_op,
                                 weft_buffer *const *operands, weft_buffer *scratch,
                                 weft_buffer *status_buffer) {
    if (prepared_op->runs_until_owning > 0 && --prepared_op->runs_until_owning == 0)
        own_kernels(prepared_op);
    weft_status status = enqueue(context, prepared_op, operands, scratch, status_buffer);
    if (!status || prepared_op->lacks_original ||
        weft_may_have_spoiled_input(&prepared_op->problem, &prepared_op->sequence, operands))
        return status;
    WEFT_TRY(weft_prepared_op_fall_back(context, prepared_op, status));
    return enqueue(context, prepared_op, operands, scratch, status_buffer);
}
