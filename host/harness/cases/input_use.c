/* Guesses what one input of a graph is for (indices, a mask, or positive numbers) by following it
 * through the nodes that read it. A slot is the position of a value among a node's inputs. */
#include "harness/cases/input_use.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/integers.h"

/* How a value depends on the input under study. A value that depends on it in several ways takes
 * the last of them in this order. */
typedef enum {
    UNRELATED,
    COMPUTED,
    COMPLEMENT, /* 1 - x or x - 1, as attention makes of its mask */
    COPY,       /* its elements are the input's, perhaps moved or in another type */
} relation;

static bool is_op(const weft_node *node, const char *name) {
    return strcmp(node->op->name, name) == 0;
}

/* The other operand of a binary op if that is a single constant, and NaN otherwise. */
static double other_number(weft_net *net, const weft_node *node, int slot) {
    weft_value *other = node->inputs[1 - slot];
    bool is_number = other->is_constant && weft_value_count(other) == 1 &&
                     weft_net_evaluate(net, other) == WEFT_OK;
    return is_number ? weft_element_load(weft_value_type(other), other->data, 0) : NAN;
}

/* The relation of the node's output, given that of its input number `slot`. Indices and conditions
 * do not pass their relation on, and neither does anything that becomes a truth value or a
 * position. */
static relation relation_through(weft_net *net, const weft_node *node, int slot,
                                 relation incoming) {
    switch (node->op->arithmetic) {
    case WEFT_MOVES: return weft_value_type(node->output) == WEFT_BOOL ? UNRELATED : incoming;
    case WEFT_LOOKS_UP: return slot != 1 ? incoming : UNRELATED;
    case WEFT_SELECTS: return slot > 0 ? incoming : UNRELATED;
    case WEFT_TESTS:
    case WEFT_FINDS_INDICES: return UNRELATED;
    default: break;
    }
    if (incoming != COPY)
        return incoming ? COMPUTED : UNRELATED;
    bool takes_one = (is_op(node, "sub") && other_number(net, node, slot) == 1) ||
                     (is_op(node, "add") && other_number(net, node, slot) == -1);
    return takes_one ? COMPLEMENT : COMPUTED;
}

/* Finds every value's relation, in an array indexed by the values' numbers. The caller frees it. */
static weft_status find_relations(weft_net *net, int input, relation **found) {
    relation *relations = *found = calloc((size_t)net->value_count, sizeof *relations);
    if (!relations)
        return WEFT_NO_HOST_MEMORY();
    relations[net->inputs[input]->number] = COPY;
    for (const weft_node *node = net->first; node; node = node->next) {
        for (int slot = 0; slot < node->input_count; slot++) {
            relation next =
                relation_through(net, node, slot, relations[node->inputs[slot]->number]);
            if (next > relations[node->output->number])
                relations[node->output->number] = next;
        }
    }
    return WEFT_OK;
}

/* The size of the shortest axis that the node's indices go along, or 0 if it takes none. */
static int64_t indexed_size(const weft_node *node) {
    weft_call call;
    if (!weft_op_index_input(node->op) || weft_node_bind(node, &call) != WEFT_OK)
        return 0;
    return weft_call_indexed_axes(&call).least_size;
}

/* Whether the node treats its input number `slot` as a mask: it converts it to bool, compares it
 * with 0 or 1, subtracts an integer one from 1, turns it into a large negative logit, or weighs
 * floats by an integer one. */
static bool uses_as_mask(weft_net *net, const weft_node *node, int slot, relation incoming,
                         bool is_integer) {
    const double shuts_out = 1000; /* a logit that is this far below the rest has no weight */
    if (incoming < COMPLEMENT)
        return false;
    if (node->op->arithmetic == WEFT_MOVES)
        return weft_value_type(node->output) == WEFT_BOOL;
    if (is_op(node, "equal") || is_op(node, "not_equal"))
        return other_number(net, node, slot) == 0 || other_number(net, node, slot) == 1;
    if (is_op(node, "sub"))
        return is_integer && slot == 1 && other_number(net, node, slot) == 1;
    if (!is_op(node, "mul"))
        return false;
    double factor = other_number(net, node, slot);
    bool weighs_floats = weft_is_float(node->output) && !node->inputs[1 - slot]->is_constant;
    return (incoming == COMPLEMENT ? fabs(factor) : -factor) >= shuts_out ||
           (is_integer && weighs_floats);
}

/* Whether the node needs a positive input. An integer in a `less` or an `attention` is most often a
 * length. */
static bool needs_positive(const weft_node *node, bool is_integer) {
    return (node->op->most_inputs == 1 && node->op->positive_inputs) ||
           (is_integer &&
            (is_op(node, "less") || is_op(node, "less_equal") || is_op(node, "attention")));
}

/* Whether the input's name has "mask" in it, other than as "masked", which names data. */
static bool is_named_mask(const weft_value *input) {
    weft_text name = {0};
    for (const char *letter = input->name; letter && *letter; letter++)
        weft_text_add(&name, "%c", tolower((unsigned char)*letter));
    const char *word = strstr(name.text, "mask");
    return word && strncmp(word, "masked", strlen("masked")) != 0;
}

static weft_input_use use_of(weft_net *net, const weft_value *input, const relation *relations) {
    weft_type type = weft_value_type(input);
    bool is_integer = type == WEFT_I32 || type == WEFT_I64, is_index = false;
    weft_input_use use = {
        {.is_mask = is_named_mask(input) || (type == WEFT_BOOL && weft_value_count(input) > 1)}};
    for (const weft_node *node = net->first; node; node = node->next) {
        for (int slot = 0; slot < node->input_count; slot++) {
            relation incoming = relations[node->inputs[slot]->number];
            use.kind.is_mask |= uses_as_mask(net, node, slot, incoming, is_integer);
            use.kind.is_positive |= incoming == COPY && needs_positive(node, is_integer);
            /* Floats that are computed into indices are coordinates, which the net clips. */
            bool indexes = slot == weft_op_index_input(node->op) &&
                           (incoming == COPY || (incoming && is_integer));
            int64_t size = indexes ? indexed_size(node) : 0;
            if (size == 0)
                continue;
            use.kind.below = use.kind.below ? weft_min(use.kind.below, size) : size;
            use.is_in_computed_indices |= incoming != COPY;
            is_index |= incoming == COPY;
        }
    }
    /* An input that is used as indices is no mask, unless its name says so: token ids are often
     * compared with the id of padding too. */
    if (is_index && !(is_named_mask(input) && use.kind.below > 1))
        use.kind.is_mask = false;
    if (weft_is_quantized(input->description.quantization))
        use.kind = (weft_data_kind){0};
    return use;
}

weft_status weft_input_use_find(weft_net *net, int input, weft_input_use *use) {
    relation *relations;
    WEFT_TRY(find_relations(net, input, &relations));
    *use = use_of(net, net->inputs[input], relations);
    free(relations);
    return WEFT_OK;
}

/* Whether every index lies within an axis of `size` elements. Indices that the host can't compute
 * count as within, and are left for the device to check. */
static bool are_within(weft_net *net, weft_value *indices, int64_t size) {
    /* All inputs have their data here, so the host may try to compute any value. */
    indices->is_knowable = true;
    weft_status status = weft_net_evaluate(net, indices);
    for (int64_t at = 0; status == WEFT_OK && at < weft_value_count(indices); at++) {
        int64_t index = weft_element_load_integer(weft_value_type(indices), indices->data, at);
        if (index < -size || index >= size)
            return false;
    }
    return status != WEFT_INVALID_ARGUMENT;
}

weft_status weft_input_indices_fit(weft_net *net, int input, bool *fit) {
    relation *relations;
    WEFT_TRY(find_relations(net, input, &relations));
    *fit = true;
    for (const weft_node *node = net->first; node && *fit; node = node->next) {
        if (!node->output->is_constant)
            node->output->data = NULL; /* it was computed from the inputs' earlier data */
        int slot = weft_op_index_input(node->op);
        if (slot && slot < node->input_count && relations[node->inputs[slot]->number] &&
            indexed_size(node))
            *fit = are_within(net, node->inputs[slot], indexed_size(node));
    }
    free(relations);
    return WEFT_OK;
}
