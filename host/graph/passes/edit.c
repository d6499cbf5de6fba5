/* Helpers with which passes match patterns in a net, and replace or remove its nodes. They keep
 * each value's count of `readers` right, and keep the names (`sources`) of the nodes that are
 * replaced. */
#include "graph/passes/edit.h"

#include <stdio.h>

#include "ops/core/typed.h"

bool weft_node_ends_in(const weft_node *node, const char *op) {
    int steps = node->epilogue.step_count;
    const weft_op *last = steps        ? node->epilogue.steps[steps - 1].op
                          : node->then ? node->then
                                       : node->op;
    return strcmp(last->name, op) == 0;
}

bool weft_node_rounds_to_halves(const weft_node *node) {
    return weft_node_ends_in(node, "convert") && weft_value_type(node->output) == WEFT_F16 &&
           !node->output->may_stay_wide;
}

bool weft_node_only_moves(const weft_node *node) {
    weft_arithmetic arithmetic = node->op->arithmetic;
    return (arithmetic == WEFT_MOVES || arithmetic == WEFT_LOOKS_UP) &&
           !weft_arguments_integer(&node->arguments, "reduction") &&
           strcmp(node->op->name, "convert") != 0 && !node->then && node->epilogue.step_count == 0;
}

weft_node *weft_made_by(const weft_value *value, const char *op) {
    return weft_node_is(value->producer, op) ? value->producer : NULL;
}

weft_node *weft_made_by_any_types(const weft_value *value, const char *op) {
    weft_node *node = value->producer;
    bool is_plain = node && !node->then && !node->shuffle && node->epilogue.step_count == 0;
    return is_plain && strcmp(node->op->name, op) == 0 ? node : NULL;
}

weft_node *weft_made_only_by(const weft_value *value, const char *op) {
    return value->readers == 1 ? weft_made_by(value, op) : NULL;
}

bool weft_is_known_float(const weft_value *value) {
    return value->is_constant && (value->data || value->recipe) && weft_is_float(value);
}

double weft_element_of(const weft_value *value, int64_t index) {
    return weft_element_load(value->description.type, value->data, index);
}

bool weft_is_number(const weft_value *value, double *number) {
    if (!weft_is_known_float(value) || weft_value_count(value) != 1)
        return false;
    *number = weft_element_of(value, 0);
    return true;
}

weft_value *weft_scaled_in(const weft_value *value, double *factor) {
    const weft_node *node = value->producer;
    bool divides = weft_node_is(node, "div");
    if (!divides && !weft_node_is(node, "mul"))
        return NULL;
    for (int side = 0; side < (divides ? 1 : 2); side++) {
        weft_value *x = node->inputs[side];
        if (weft_is_number(node->inputs[1 - side], factor) && weft_same_shape(x, value)) {
            *factor = divides ? 1 / *factor : *factor;
            return x;
        }
    }
    return NULL;
}

weft_value *weft_before_reshapes(weft_value *value) {
    while (weft_made_by(value, "reshape"))
        value = value->producer->inputs[0];
    return value;
}

int64_t weft_last_size(const weft_value *value) {
    return weft_shape_size_from_end(weft_shape_of(value), 1);
}

bool weft_numbers_are_all(const weft_node *node, const char *name, double number) {
    const weft_list *list = weft_arguments_list(&node->arguments, name);
    for (int index = 0; index < list->count; index++)
        if (list->values[index] != number)
            return false;
    return true;
}

double weft_real_of(const weft_node *node, const char *name) {
    return weft_arguments_list(&node->arguments, name)->values[0];
}

weft_list *weft_list_of(weft_node *node, const char *name) {
    return (weft_list *)weft_arguments_list(&node->arguments, name);
}

bool weft_fills_with_zeros(const weft_node *node) {
    const weft_list *fill = weft_arguments_list(&node->arguments, "pad_value");
    return fill->count == 0 ||
           fill->values[0] == node->inputs[0]->description.quantization.zero_point;
}

weft_status weft_net_reshape(weft_net *net, weft_value *x, weft_shape shape, weft_value **y) {
    return weft_net_call(net, "reshape", &x, 1,
                         WEFT_ARGUMENTS(weft_shape_argument("shape", &shape)), NULL, y);
}

weft_status weft_net_transpose(weft_net *net, weft_value *matrix, weft_value **transposed) {
    WEFT_TRY(weft_net_call(net, "permute", &matrix, 1, WEFT_ARGUMENTS(WEFT_NUMBERS("axes", 1, 0)),
                           NULL, transposed));
    return weft_net_freeze(net, (*transposed)->producer);
}

weft_status weft_net_derive_weights(weft_net *net, weft_recipe recipe, weft_type type,
                                    weft_value **derived) {
    weft_value *original = weft_transposed_from(recipe.inputs[0]);
    recipe.inputs[0] = original ? original : recipe.inputs[0];
    WEFT_TRY(weft_net_derive(net, &recipe, &(weft_description){type, weft_sizes(recipe.inputs[0])},
                             derived));
    return original ? weft_net_transpose(net, *derived, derived) : WEFT_OK;
}

static void unlink_node(weft_net *net, const weft_node *node) {
    *(node->previous ? &node->previous->next : &net->first) = node->next;
    *(node->next ? &node->next->previous : &net->last) = node->previous;
    node->output->producer = NULL;
}

void weft_net_remove(weft_net *net, weft_node *node) {
    unlink_node(net, node);
    for (int index = 0; index < node->input_count; index++)
        node->inputs[index]->readers--;
}

static weft_node *first_producer(const weft_node *node) {
    for (int index = 0; index < node->input_count; index++)
        if (node->inputs[index]->producer)
            return node->inputs[index]->producer;
    return NULL;
}

/* A node waits on a stack, linked by `waiting`, until the nodes before it have been frozen. */
weft_status weft_net_freeze(weft_net *net, weft_node *node) {
    for (node->waiting = NULL; node;) {
        weft_node *producer = first_producer(node);
        if (producer) {
            producer->waiting = node;
        } else {
            WEFT_TRY(weft_node_defer(net, node));
            weft_net_remove(net, node);
        }
        node = producer ? producer : node->waiting;
    }
    return WEFT_OK;
}

/* Whether `name` is among the comma-separated `names`. That is common, since an importer gives one
 * name to all the nodes that it makes of one of the file's. */
static bool has_name(const char *names, const char *name) {
    size_t length = strlen(name);
    for (const char *at = names; length && (at = strstr(at, name)); at++)
        if ((at == names || at[-1] == ' ') && (at[length] == '\0' || at[length] == ','))
            return true;
    return false;
}

weft_status weft_node_take_name(weft_net *net, weft_node *heir, const weft_node *gone) {
    enum { LONGEST = 1024 }; /* or fusing n nodes would take memory in n squared */
    if (strnlen(heir->sources, LONGEST) == LONGEST || strnlen(gone->sources, LONGEST) == LONGEST ||
        has_name(heir->sources, gone->sources))
        return WEFT_OK;
    if (has_name(gone->sources, heir->sources)) {
        heir->sources = gone->sources;
        return WEFT_OK;
    }
    size_t bytes = strlen(gone->sources) + strlen(heir->sources) + sizeof ", ";
    char *names = weft_net_allocate(net, bytes);
    if (!names)
        return WEFT_OUT_OF_MEMORY;
    snprintf(names, bytes, "%s, %s", gone->sources, heir->sources);
    heir->sources = names;
    return WEFT_OK;
}

/* Takes `gone` off its inputs' counts of readers, and removes every node that is then left unread,
 * and so on backwards. The nodes still to be visited are linked by `waiting`. */
static weft_status drop_reads(weft_net *net, weft_node *gone, weft_node *heir) {
    for (gone->waiting = NULL; gone; gone = gone->waiting) {
        for (int index = 0; index < gone->input_count; index++) {
            weft_node *producer = gone->inputs[index]->producer;
            if (--gone->inputs[index]->readers > 0 || !producer)
                continue;
            unlink_node(net, producer);
            producer->waiting = gone->waiting;
            gone->waiting = producer;
            WEFT_TRY(weft_node_take_name(net, heir, producer));
        }
    }
    return WEFT_OK;
}

weft_status weft_net_replace(weft_net *net, weft_node *node, const weft_node *replacement) {
    weft_node old = *node;
    *node = *replacement;
    node->output = old.output;
    node->sources = old.sources;
    node->previous = old.previous;
    node->next = old.next;
    /* The result must keep its type. With an epilogue, `asked_type` is left as the op's own, since
     * the node then stores in its output's type. */
    if (node->epilogue.step_count == 0) {
        node->asked_type = old.output->description.type;
        node->asked_quantization = old.output->description.quantization;
    }
    for (int index = 0; index < node->input_count; index++)
        node->inputs[index]->readers++;
    return drop_reads(net, &old, node);
}

weft_status weft_net_rewrite(weft_net *net, weft_node *node, const char *op,
                             weft_value *const *inputs, int input_count,
                             const weft_argument *arguments) {
    weft_node replacement;
    WEFT_TRY(weft_node_describe(op, input_count, arguments, NULL, &replacement));
    for (; replacement.input_count < input_count; replacement.input_count++)
        replacement.inputs[replacement.input_count] = inputs[replacement.input_count];
    return weft_net_replace(net, node, &replacement);
}
