/* Turns the tasks of a memory plan, each a node or a copy to launch, into an executable's steps. A
 * step has its prepared op, its report and, if its kernel reports faults, a site: its entry in the
 * status buffer. It names each buffer by a slot, an index into the executable's `slots`. */
#include <stdlib.h>

#include "base/attention.h"
#include "base/system/timing.h"
#include "base/text/text.h"
#include "graph/executable/executable.h"
#include "graph/ir/open_sizes.h"
#include "ops/core/reports.h"

enum { OPERANDS = 1 + WEFT_KERNEL_INPUTS };

/* A step while it is being prepared. No operand has its memory at that time. Each
 * has a stand-in for a buffer, which says only whether the real one is an image and whether
 * it may be misaligned. */
typedef struct {
    weft_call call, shuffle;
    weft_step step;
    weft_tensor tensors[OPERANDS];
    weft_buffer stand_ins[OPERANDS];
    weft_open_sizes open;
} step_draft;

/* The slot of the buffer that holds the block. The `index` of an arena block is that of its chunk,
 * and any other block's is already its slot. */
static int slot_of(const weft_executable *executable, const weft_block *block) {
    int first_chunk = executable->input_count + executable->output_count;
    return block->index + (block->kind == WEFT_ARENA_BLOCK ? first_chunk : 0);
}

/* `value` is what lies at the place, or is copied there as `tensor`. */
static void add_operand(const weft_executable *executable, const weft_value *value,
                        const weft_description *tensor, const weft_place *place,
                        step_draft *draft) {
    const weft_block *block = place->block;
    int operand = draft->step.operand_count++, slot = slot_of(executable, block);
    bool is_constant = block->kind == WEFT_CONSTANT_BLOCK && !block->is_tied;
    draft->step.slots[operand] = slot;
    draft->open.fixed_runs[operand] = block->fixed_run;
    draft->open.typical_counts[operand] = value->open_axes ? weft_typical_count(value) : 0;
    /* A buffer counts as an image if its sides are not 0, so a stand-in image is 1 x 1. */
    draft->stand_ins[operand] = (weft_buffer){.sides = {block->is_image, block->is_image},
                                              .may_be_misaligned = block->may_be_misaligned};
    draft->tensors[operand] = (weft_tensor){.context = executable->context,
                                            .buffer = &draft->stand_ins[operand],
                                            .view = weft_place_in_memory(place, tensor->type),
                                            .type = tensor->type,
                                            .quantization = tensor->quantization,
                                            .layout = WEFT_NCHW,
                                            .is_constant = is_constant};
}

static void add_input(const weft_executable *executable, const weft_memory_plan *plan,
                      const weft_value *value, step_draft *draft) {
    add_operand(executable, value, &value->description, &weft_placement_of(plan, value)->place,
                draft);
}

static weft_status bind_fused(const weft_node *node, step_draft *draft) {
    WEFT_TRY(weft_node_bind_fused(node, &draft->call));
    draft->call.shuffle = node->shuffle ? &draft->shuffle : NULL;
    return node->shuffle ? weft_node_bind(node->shuffle, &draft->shuffle) : WEFT_OK;
}

/* Fills in the draft's call and its inputs. A concat's empty inputs are left out. */
static weft_status draft_node(const weft_executable *executable, const weft_memory_plan *plan,
                              const weft_node *node, step_draft *draft) {
    WEFT_TRY(bind_fused(node, draft));
    bool is_concat = node->op->concatenates;
    draft->call.input_count = 0;
    for (int index = 0; index < node->input_count; index++) {
        if (is_concat && weft_value_count(node->inputs[index]) == 0)
            continue;
        draft->call.inputs[draft->call.input_count++] = node->inputs[index]->description;
        add_input(executable, plan, node->inputs[index], draft);
    }
    /* The kernel is told to update a cache in place by getting the output as its first input. */
    if (node->cache_output) {
        draft->tensors[1] = draft->tensors[0];
        draft->step.slots[1] = draft->step.slots[0];
    }
    return WEFT_OK;
}

/* A task that copies a value becomes a call of `convert`. */
static weft_status draft_task(const weft_executable *executable, const weft_memory_plan *plan,
                              const weft_task *task, step_draft *draft) {
    draft->step = (weft_step){0};
    draft->open =
        (weft_open_sizes){.typical_pixels = task->node ? weft_typical_pixels(task->node) : 0};
    add_operand(executable, task->node ? task->node->output : task->copied, &task->output,
                &task->place, draft);
    draft->step.output = draft->tensors[0].view;
    if (task->node)
        return draft_node(executable, plan, task->node, draft);
    add_input(executable, plan, task->copied, draft);
    return weft_call_bind("convert", &task->copied->description, 1, NULL,
                          WEFT_RESULT(.into = &draft->tensors[0]), &draft->call);
}

/* Names all that the node applies, as in "conv2d+add+relu". NULL is a copy. The caller frees the
 * string. */
static char *name_ops(const weft_node *node) {
    weft_text names = {0};
    weft_text_add(&names, "%s", node ? node->op->name : "convert");
    if (node && node->then)
        weft_text_add(&names, "+%s", node->then->name);
    for (int index = 0; node && index < node->epilogue.step_count; index++)
        weft_text_add(&names, "+%s", node->epilogue.steps[index].op->name);
    if (node && node->shuffle)
        weft_text_add(&names, "+%s", node->shuffle->op->name);
    return strdup(names.text);
}

static weft_status fill_report(const weft_task *task, const weft_prepared_op *prepared_op,
                               int recorded_values, weft_step_report *row) {
    int number = task->node ? task->node->output->number : -1;
    *row = (weft_step_report){strdup(task->sources), name_ops(task->node),
                              weft_prepared_op_variant(prepared_op), task->output,
                              number < recorded_values ? number : -1};
    row->output.layout =
        task->place.block->is_image ? WEFT_IMAGE : weft_view_layout(&task->place.view);
    return row->sources && row->ops ? WEFT_OK : WEFT_NO_HOST_MEMORY();
}

/* The least that the largest magnitude in a tensor of halves may be. An image may flush halves
 * below 2^-14 to zero, where a buffer only gives them fewer digits, so an image needs a margin. */
static float least_peak_of(const weft_task *task) {
    return task->place.block->is_image ? 0x1p-8F : 0x1p-14F;
}

static bool is_computed_in_halves(const weft_node *node, const weft_call *call, int input) {
    return input < call->input_count && call->inputs[input].type == WEFT_F16 &&
           node->inputs[input]->producer;
}

/* Whether the node's kernel should measure its condition number: how much it magnifies the rounding
 * of halves. That is useful only where the graph could respond, by summing a GEMM in floats or by
 * widening the value that a norm reads, or those that make attention's scores. */
static bool heeds_condition(const weft_context *context, const weft_node *node,
                            const weft_call *call) {
    if (node->lacked_precision || !weft_call_can_measure(call))
        return false;
    if (node->op->family == WEFT_FAMILY_GEMM)
        return context->multiplies_halves && weft_call_has_half_terms(call) && !node->needs_floats;
    if (node->op->family == WEFT_FAMILY_ATTENTION)
        return is_computed_in_halves(node, call, WEFT_QUERIES) ||
               is_computed_in_halves(node, call, WEFT_KEYS) ||
               is_computed_in_halves(node, call, WEFT_MASK);
    if (node->op->adds_residual)
        return is_computed_in_halves(node, call, 0) || is_computed_in_halves(node, call, 1);
    return node->op->family == WEFT_FAMILY_NORM && is_computed_in_halves(node, call, 0);
}

static bool has_site(const weft_context *context, const weft_node *node, const weft_call *call) {
    return call->reports || node->measures_peak || heeds_condition(context, node, call);
}

/* Adds the call's site to the status buffer. */
static weft_status add_site(weft_executable *executable, const weft_memory_plan *plan,
                            const weft_task *task, weft_call *call) {
    const weft_node *node = task->node;
    if (!executable->sites)
        WEFT_TRY(weft_sites_create(plan->task_count, &executable->sites));
    weft_site *site = weft_sites_add(executable->sites, &call->site);
    *site = (weft_site){.least_peak = node->measures_peak ? least_peak_of(task) : 0,
                        .heeds_condition = heeds_condition(executable->context, node, call),
                        .key = node->key};
    executable->chunks[executable->chunk_count - WEFT_STATUS_FROM_END].storage.bytes =
        weft_sites_bytes(executable->sites);
    return weft_site_describe(site, call, task->sources);
}

typedef struct {
    weft_executable *executable;
    const weft_memory_plan *plan;
    int recorded_values;
    /* Unless this is NULL, programs are listed here and not built. Once it has one, no more steps
     * are added, and the remaining tasks are planned only to list their programs too. */
    weft_program_list *missing_programs;
    weft_hash_table *earlier_ops; /* as in a weft_preparation */
} step_maker;

static weft_status prepare(const step_maker *maker, step_draft *draft) {
    const weft_tensor *operands[OPERANDS];
    for (int operand = 0; operand < OPERANDS; operand++)
        operands[operand] = &draft->tensors[operand];
    weft_context *context = maker->executable->context;
    /* An op that is planned only to list its programs is released, and so can't be copied from. */
    bool only_lists = maker->missing_programs && maker->missing_programs->count > 0;
    weft_preparation preparation = {!maker->executable->style.is_tuned, draft->open,
                                    maker->executable->is_short_lived, maker->missing_programs,
                                    only_lists ? NULL : maker->earlier_ops};
    weft_context_lock(context);
    weft_status status =
        weft_prepared_op_create(&draft->call, operands, &preparation, &draft->step.prepared_op);
    if (!status && only_lists) {
        weft_prepared_op_release(context, draft->step.prepared_op);
        draft->step.prepared_op = NULL;
    }
    weft_context_unlock(context);
    return status;
}

void weft_executable_reserve_scratch(weft_executable *executable, const weft_prepared_op *op) {
    weft_storage *scratch =
        &executable->chunks[executable->chunk_count - WEFT_SCRATCH_FROM_END].storage;
    if (scratch->bytes < weft_prepared_op_scratch_bytes(op))
        executable->report.scratch_bytes = scratch->bytes = weft_prepared_op_scratch_bytes(op);
}

static weft_status add_step(const step_maker *maker, const weft_task *task) {
    weft_executable *executable = maker->executable;
    if (executable->style.deadline_ms > 0 && weft_now_ms() > executable->style.deadline_ms)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "the time to compile it is up");
    step_draft draft;
    WEFT_TRY(draft_task(executable, maker->plan, task, &draft));
    draft.call.reports = task->node && has_site(executable->context, task->node, &draft.call);
    draft.call.site = executable->sites ? executable->sites->count : 0;
    WEFT_TRY(prepare(maker, &draft));
    if (!draft.step.prepared_op)
        return WEFT_OK;
    int index = executable->report.step_count++;
    executable->steps[index] = draft.step;
    weft_executable_reserve_scratch(executable, draft.step.prepared_op);
    WEFT_TRY(fill_report(task, draft.step.prepared_op, maker->recorded_values,
                         &executable->reports[index]));
    return draft.call.reports ? add_site(executable, maker->plan, task, &draft.call) : WEFT_OK;
}

static weft_status add_remaining_steps(const step_maker *maker) {
    const weft_memory_plan *plan = maker->plan;
    for (const weft_task *task = plan->tasks + maker->executable->report.step_count;
         task < plan->tasks + plan->task_count; task++)
        WEFT_TRY(weft_error_about(task->sources, add_step(maker, task)));
    return WEFT_OK;
}

/* The programs that the context lacks are found first, so that they can be built side by side. At a
 * new size there are none, and the first round makes every step. */
static weft_status build_and_add_steps(step_maker *maker) {
    weft_context *context = maker->executable->context;
    weft_program_list missing = {0};
    maker->missing_programs = &missing;
    weft_status status = add_remaining_steps(maker);
    maker->missing_programs = NULL;
    if (!status && missing.count > 0)
        status = weft_programs_build(context, &missing);
    weft_program_list_release(&missing);
    return status ? status : add_remaining_steps(maker);
}

weft_status weft_executable_add_steps(weft_executable *executable, const weft_memory_plan *plan,
                                      int recorded_values) {
    for (weft_block *block = plan->blocks; block < plan->blocks + plan->block_count; block++)
        if (block->kind == WEFT_CONSTANT_BLOCK)
            block->index = executable->slot_count++;
    weft_hash_table earlier_ops = {0};
    step_maker maker = {executable, plan, recorded_values,
                        .earlier_ops = executable->is_short_lived ? &earlier_ops : NULL};
    /* With a deadline, programs are built one by one, so that it can be heeded between them. */
    weft_status status = executable->style.deadline_ms > 0 ? add_remaining_steps(&maker)
                                                           : build_and_add_steps(&maker);
    weft_hash_table_clear(&earlier_ops, NULL);
    return status;
}
