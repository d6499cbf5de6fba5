/* Widens the results that halves don't suit: stores them in f32 instead. A result needs the range
 * of f32 if its op may give huge numbers, or if a kernel has reported that in an earlier run;
 * needs.c says which need its precision. The kernels measure the results that stay in halves, where
 * they can. */
#include "graph/passes/widening.h"

#include <math.h>

#include "graph/ir/open_sizes.h"
#include "graph/passes/edit.h"
#include "graph/passes/needs.h"
#include "ops/core/reports.h"

/* The table serves as a set: a key's value only has to differ from NULL. */
static weft_status add_key(weft_hash_table *keys, weft_digest key) {
    return weft_hash_table_find(keys, key) ? WEFT_OK : weft_hash_table_add(keys, key, keys);
}

weft_status weft_widenings_add(weft_widenings *widenings, const weft_site *site) {
    if (site->lacks_range)
        WEFT_TRY(add_key(&widenings->lacked_range, site->key));
    return site->lacks_precision ? add_key(&widenings->lacked_precision, site->key) : WEFT_OK;
}

void weft_widenings_release(weft_widenings *widenings) {
    weft_hash_table_clear(&widenings->lacked_range, NULL);
    weft_hash_table_clear(&widenings->lacked_precision, NULL);
}

/* A key is a digest of the node's names and of how many nodes up to it have the same names. Unlike
 * the node's position, that stays the same when other input shapes add or drop a node elsewhere. */
static weft_status give_key(weft_net *net, weft_hash_table *name_counts, weft_node *node) {
    node->key = weft_digest_of(node->sources, strlen(node->sources));
    int *count = weft_hash_table_find(name_counts, node->key);
    if (!count) {
        if (!(count = weft_net_allocate(net, sizeof *count)))
            return WEFT_OUT_OF_MEMORY;
        WEFT_TRY(weft_hash_table_add(name_counts, node->key, count));
    }
    ++*count;
    weft_digest_add(&node->key, count, sizeof *count);
    return WEFT_OK;
}

weft_status weft_net_recall_widenings(weft_net *net, const weft_widenings *widenings) {
    weft_hash_table name_counts = {0};
    weft_status status = WEFT_OK;
    for (weft_node *node = net->first; node && !status; node = node->next) {
        status = give_key(net, &name_counts, node);
        node->lacked_range = widenings && weft_hash_table_find(&widenings->lacked_range, node->key);
        node->lacked_precision =
            widenings && weft_hash_table_find(&widenings->lacked_precision, node->key);
    }
    weft_hash_table_clear(&name_counts, NULL);
    return status;
}

static bool ends_in_any(const weft_node *node, const char *const *ops) {
    while (*ops && !weft_node_ends_in(node, *ops))
        ops++;
    return *ops != NULL;
}

static bool ends_in_square(const weft_node *node) {
    int steps = node->epilogue.step_count;
    if (!weft_node_ends_in(node, "mul"))
        return false;
    if (steps == 0)
        return node->inputs[0] == node->inputs[1];
    const weft_epilogue_operand *sides = node->epilogue.steps[steps - 1].operands;
    return sides[0].source == sides[1].source && sides[0].index == sides[1].index;
}

/* Whether the node uses a finite scalar near or past the limit of halves, as an attention mask
 * does. */
static bool has_huge_number(const weft_node *node) {
    double largest = 0, number;
    for (int index = 0; index < node->epilogue.number_count; index++)
        if (isfinite(node->epilogue.numbers[index]))
            largest = fmax(largest, fabsf(node->epilogue.numbers[index]));
    for (int index = 0; index < node->input_count; index++)
        if (weft_is_number(node->inputs[index], &number) && isfinite(number))
            largest = fmax(largest, fabs(number));
    return largest > SAFE_PEAK;
}

/* Whether the node moves, adds or selects a value that needs the range of f32. Its result then
 * needs that range too, so one report widens a whole chain of residual additions, and not one link
 * in each run. A norm's result is small whatever it reads. A GEMM's x, weights and bias don't
 * count, only the tensors that its epilogue adds, which are its last inputs. `needs_range` is
 * indexed by value numbers. */
static bool inherits_range(const weft_node *node, const bool *needs_range) {
    if (!weft_node_only_moves(node) &&
        !ends_in_any(node, (const char *[]){"add", "sub", "where", NULL}))
        return false;
    bool adds_op_inputs = weft_node_only_moves(node) || node->op->family != WEFT_FAMILY_GEMM;
    for (int index = 0; index < node->input_count; index++)
        if (needs_range[node->inputs[index]->number] && node->op->family != WEFT_FAMILY_NORM &&
            (adds_op_inputs || index >= node->input_count - node->epilogue.input_count))
            return true;
    return false;
}

static bool may_leave_range(const weft_node *node, const bool *needs_range) {
    return node->lacked_range || ends_in_square(node) || has_huge_number(node) ||
           ends_in_any(node, (const char *[]){"sum", "prod", "cumsum", "cumprod", "pow", "exp",
                                              "expm1", NULL}) ||
           inherits_range(node, needs_range);
}

static bool only_clips(const weft_op *op) {
    return !op || strcmp(op->name, "relu") == 0 || strcmp(op->name, "clip") == 0;
}

/* For an op that can't measure its results: whether each result is one of the inputs or an average
 * of them, and those are halves. */
static bool stays_in_range(const weft_node *node) {
    bool stays = node->op->arithmetic != WEFT_SUMS && node->op->arithmetic != WEFT_FLOATS_ONLY &&
                 strcmp(weft_op_function(node->op), "prod") != 0 &&
                 !weft_arguments_integer(&node->arguments, "reduction") &&
                 weft_value_type(node->inputs[0]) == WEFT_F16 && only_clips(node->then);
    for (int index = 0; index < node->epilogue.step_count; index++)
        stays &= only_clips(node->epilogue.steps[index].op);
    for (int index = 0; index < node->input_count; index++)
        stays &= weft_value_type(node->inputs[index]) != WEFT_F32;
    return stays;
}

/* Either leaves a result in halves, measured by its kernel where that is possible, or widens it. */
static weft_status choose_type(weft_node *node, bool *needs_range) {
    weft_value *output = node->output;
    needs_range[output->number] = may_leave_range(node, needs_range);
    /* An output and an explicit conversion keep their halves, which the model or the caller has
     * asked for. */
    if (weft_value_type(output) != WEFT_F16 || output->need.is_output ||
        weft_node_rounds_to_halves(node))
        return WEFT_OK;
    weft_call call;
    WEFT_TRY(weft_node_bind_fused(node, &call));
    bool is_copy = weft_node_only_moves(node) && !call.interpolates;
    bool can_measure = weft_call_can_measure(&call);
    /* A `depth` of 0 means that no reader needs more precision than halves have. */
    bool suits_halves = output->need.depth == 0 && !needs_range[output->number] &&
                        weft_typical_count(output) >= WEFT_FEWEST_HALVES;
    /* A result that is measured stays in halves if they seem to suit it, since a run will report it
     * if they don't. One that is not measured must be unable to leave their range. A copy of halves
     * then loses nothing, so it stays in halves whatever its readers need. */
    if (can_measure ? suits_halves : (is_copy || suits_halves) && stays_in_range(node))
        node->measures_peak = can_measure;
    else
        output->description.type = WEFT_F32;
    return WEFT_OK;
}

weft_status weft_net_widen(weft_net *net) {
    bool *needs_range = weft_net_allocate(net, sizeof(bool) * (size_t)net->value_count);
    if (!needs_range)
        return WEFT_OUT_OF_MEMORY;
    weft_net_find_needs(net);
    for (weft_node *node = net->first; node; node = node->next) {
        WEFT_TRY(weft_error_about(node->sources, choose_type(node, needs_range)));
        if (weft_is_float(node->output))
            node->asked_type = weft_value_type(node->output);
        weft_need need = weft_node_need(node);
        node->is_compared = need.is_exact;
        node->needs_floats = need.depth > 0 || node->lacked_range || node->lacked_precision;
    }
    return WEFT_OK;
}
