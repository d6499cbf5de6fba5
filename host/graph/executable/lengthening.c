/* Changes an executable to suit another length of its caches, which takes far less time than
 * compiling one. The new net must have the outline (graph/ir/outline.h) of the one that it was
 * compiled for, and the caches must keep their capacities. The passes and the memory plan then
 * still hold, and only these steps change:
 *
 *   one that writes into a cache          writes at another offset
 *   an attention that reads a cache       reads more keys or values, or fewer
 *   a rotary embedding                    reads its constant positions from another buffer */
#include "base/attention.h"
#include "graph/executable/executable.h"
#include "graph/ir/constants.h"

/* The signature of the growing cache that has that slot, or NULL. */
static weft_signature *cache_in(const weft_executable *executable, int slot) {
    int output = slot - executable->input_count;
    bool is_output = output >= 0 && output < executable->output_count;
    return is_output && executable->tensors[slot].capacity ? &executable->tensors[slot] : NULL;
}

static bool uses_caches_as_expected(const weft_executable *executable, const weft_step *step) {
    const weft_problem *problem = weft_prepared_op_problem(step->prepared_op);
    for (int operand = 1; operand < step->operand_count; operand++) {
        const weft_signature *cache = cache_in(executable, step->slots[operand]);
        if (cache &&
            (problem->call->op->family != WEFT_FAMILY_ATTENTION || operand == 1 + WEFT_QUERIES ||
             !weft_view_equal(&problem->views[operand], &cache->view)))
            return false;
    }
    return true;
}

bool weft_executable_can_lengthen(const weft_executable *executable, int cache_count) {
    for (int index = 0; index < executable->output_count; index++)
        cache_count -= cache_in(executable, executable->input_count + index) != NULL;
    for (int index = 0; index < executable->report.step_count; index++)
        if (!uses_caches_as_expected(executable, &executable->steps[index]))
            return false;
    return cache_count == 0;
}

static bool is_start_of_cache(const weft_executable *executable, int input) {
    for (int index = 0; index < executable->output_count; index++)
        if (executable->caches[index].input == input &&
            cache_in(executable, executable->input_count + index))
            return true;
    return false;
}

bool weft_executable_suits_lengths(const weft_executable *executable, const weft_net *net,
                                   weft_tensor *const *inputs, weft_tensor *const *outputs) {
    for (int index = 0; index < executable->input_count; index++) {
        weft_signature signature = weft_signature_of(inputs[index]);
        /* No step reads the start of a cache, unless another node than its concat does. */
        if (net->inputs[index]->readers > is_start_of_cache(executable, index) &&
            !weft_signature_equal(&signature, &executable->tensors[index]))
            return false;
    }
    for (int index = 0; index < executable->output_count; index++) {
        const weft_signature *planned = cache_in(executable, executable->input_count + index);
        weft_cache cache = executable->caches[index];
        if (!planned) {
            if (!weft_executable_fits_output(executable, index, inputs, outputs[index]))
                return false;
            continue;
        }
        weft_signature start = weft_signature_of(inputs[cache.input]);
        if (outputs[index] ||
            weft_cache_capacity(executable->context, &start, &net->outputs[index]->description,
                                cache.axis) != planned->capacity)
            return false;
    }
    return true;
}

/* The executable's signatures are still the old ones. */
static weft_status lengthen_step(weft_executable *executable, const weft_net *net, weft_step *step,
                                 const weft_preparation *preparation) {
    weft_view views[1 + WEFT_KERNEL_INPUTS];
    bool changes = false;
    for (int operand = 0; operand < step->operand_count; operand++)
        changes |= cache_in(executable, step->slots[operand]) != NULL;
    if (!changes)
        return WEFT_OK;
    memcpy(views, weft_prepared_op_problem(step->prepared_op)->views, sizeof views);
    for (int operand = 0; operand < step->operand_count; operand++) {
        const weft_signature *cache = cache_in(executable, step->slots[operand]);
        if (!cache)
            continue;
        int output = step->slots[operand] - executable->input_count;
        int axis = executable->caches[output].axis;
        int64_t more =
            weft_shape_of(net->outputs[output])->size[axis] - cache->view.shape.size[axis];
        if (operand > 0) {
            views[operand].shape.size[axis] += more;
        } else {
            views[0].offset += more * cache->view.stride[axis];
            step->output.offset += more * cache->view.stride[axis];
        }
    }
    WEFT_TRY(weft_prepared_op_move(executable->context, step->prepared_op, views, preparation));
    weft_executable_reserve_scratch(executable, step->prepared_op);
    return WEFT_OK;
}

static weft_status lengthen_steps(weft_executable *executable, const weft_net *net) {
    weft_hash_table earlier_ops = {0};
    weft_preparation preparation = {!executable->style.is_tuned, .earlier_ops = &earlier_ops};
    weft_status status = WEFT_OK;
    weft_context_lock(executable->context);
    for (int index = 0; !status && index < executable->report.step_count; index++)
        status = lengthen_step(executable, net, &executable->steps[index], &preparation);
    weft_context_unlock(executable->context);
    weft_hash_table_clear(&earlier_ops, NULL);
    return status;
}

/* The positions that the executable was compiled with may be shared, so new ones get a tensor. */
static weft_status replace_positions(weft_executable *executable, const weft_value *positions) {
    weft_tensor *tensor;
    WEFT_TRY(weft_tensor_from_data(executable->context, positions->data, &positions->description,
                                   &tensor));
    weft_tensor_release(executable->positions);
    executable->positions = tensor;
    int first_constant =
        executable->input_count + executable->output_count + executable->chunk_count;
    for (int index = 0; index < executable->report.step_count; index++) {
        const weft_step *step = &executable->steps[index];
        const weft_op *op = weft_prepared_op_problem(step->prepared_op)->call->op;
        int operand = 1 + weft_op_index_input(op);
        if (op->indexes_tables && operand < step->operand_count &&
            step->slots[operand] >= first_constant)
            executable->slots[step->slots[operand]] = tensor->buffer;
    }
    return WEFT_OK;
}

weft_status weft_executable_lengthen(weft_executable *executable, const weft_net *net,
                                     const weft_value *positions, weft_tensor *const *inputs) {
    WEFT_TRY(lengthen_steps(executable, net));
    if (positions)
        WEFT_TRY(replace_positions(executable, positions));
    weft_executable_note_inputs(executable, net, inputs);
    for (int index = 0; index < executable->output_count; index++) {
        weft_signature *cache = cache_in(executable, executable->input_count + index);
        if (cache)
            cache->view.shape = executable->results[index].shape =
                *weft_shape_of(net->outputs[index]);
    }
    executable->has_run = false;
    return WEFT_OK;
}
