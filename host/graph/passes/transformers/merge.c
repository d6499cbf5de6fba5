/* The `merge` pass makes one wider layer of the linear layers that read the same input, as those of
 * an attention's queries, keys and values do. Each of them becomes a slice of its result, which
 * needs no launch. The pass runs after `fuse`, and leaves alone a layer that has an epilogue. */
#include "base/integers.h"
#include "base/product_inputs.h"
#include "graph/passes/pass.h"
#include "graph/passes/transformers/join.h"

/* The merged result lives until its last slice is read, so a long list of layers, as the keys and
 * values for all of a decoder's cross-attentions are, is merged a few at a time. */
enum { MOST_LAYERS = 4 };
/* A wider layer gains nothing. It is usually a vocabulary's, whose weights a `gather` shares. */
enum { MOST_OUTPUTS = 16384, MOST_WEIGHTS = 1 << 26 };

typedef struct {
    int count;
    weft_node *layers[MOST_LAYERS];
} group;

static int64_t outputs_of(const weft_node *layer) {
    return weft_last_size(layer->output);
}

/* The axis of an input that counts the layer's outputs. */
static int output_axis(const weft_node *layer, int input) {
    return input == WEIGHTS && layer->op->arithmetic == WEFT_MULTIPLIES_DYNAMICALLY;
}

/* The inputs from the weights up to this one have a part for each output. A dynamic product's last
 * input, its range, goes with x. */
static int end_of_parts(const weft_node *layer) {
    return (int)weft_min(layer->input_count, SCALES + 1);
}

static bool is_layer(const weft_node *node) {
    bool is_plain = (weft_node_is(node, "linear") && weft_is_float(node->output)) ||
                    (weft_node_is(node, "block_linear") && node->input_count <= BIAS + 1 &&
                     !weft_arguments_integer(&node->arguments, "gate")) ||
                    (strcmp(node->op->name, "dynamic_matmul") == 0 && !node->then &&
                     !node->epilogue.step_count);
    if (!is_plain || weft_rank(node->inputs[WEIGHTS]) != 2 || outputs_of(node) > MOST_OUTPUTS ||
        node->inputs[WEIGHTS]->readers > 1 ||
        weft_value_count(node->inputs[WEIGHTS]) > MOST_WEIGHTS ||
        weft_value_count(node->output) >
            WEFT_MAX_ELEMENTS / MOST_LAYERS / MOST_OUTPUTS * outputs_of(node))
        return false;
    for (int input = WEIGHTS; input < end_of_parts(node); input++) {
        const weft_value *part = node->inputs[input];
        int axis = output_axis(node, input);
        if (!weft_can_join(part, part, axis) || weft_sizes(part).size[axis] != outputs_of(node))
            return false;
    }
    return true;
}

static bool are_alike(const weft_node *a, const weft_node *b) {
    bool is_alike =
        a->op == b->op && weft_types_equal(&a->output->description, &b->output->description);
    for (int index = 0; is_alike && a->op->parameters && a->op->parameters[index].name; index++)
        is_alike = a->arguments.lists[index].values[0] == b->arguments.lists[index].values[0];
    for (int input = WEIGHTS; is_alike && input < a->input_count && input < b->input_count; input++)
        is_alike = input < end_of_parts(a)
                       ? weft_can_join(a->inputs[input], b->inputs[input], output_axis(a, input))
                       : a->inputs[input] == b->inputs[input];
    return is_alike;
}

/* Joins one input of all the layers. `widest` is a layer that has it, and one that lacks it, which
 * only a bias can be, gets zeros. */
static weft_status join_input(weft_net *net, const group *all, const weft_node *widest, int input,
                              weft_value **joined) {
    weft_value *parts[MOST_LAYERS];
    for (int index = 0; index < all->count; index++) {
        const weft_node *layer = all->layers[index];
        void *zeros;
        parts[index] = layer->inputs[input];
        if (input >= layer->input_count)
            WEFT_TRY(weft_net_zeros(net, weft_value_type(widest->inputs[input]),
                                    WEFT_SHAPE(outputs_of(layer)), &zeros, &parts[index]));
    }
    return weft_net_join(net, parts, all->count, output_axis(widest, input), joined);
}

/* A slice that goes into an output or a concat must be copied there, where a layer of its own could
 * have written it in place. `is_sent` tells those values, by their numbers. */
static bool saves_launches(const group *all, const bool *is_sent) {
    int launches = 1;
    for (int index = 0; index < all->count; index++)
        launches += is_sent[all->layers[index]->output->number];
    return launches < all->count;
}

static weft_status merge(weft_net *net, const group *all, const bool *is_sent) {
    const weft_node *widest = all->layers[0];
    double bytes = 0;
    for (int index = 0; index < all->count; index++) {
        widest =
            all->layers[index]->input_count > widest->input_count ? all->layers[index] : widest;
        bytes += (double)weft_value_bytes(all->layers[index]->inputs[WEIGHTS]);
    }
    /* Merging is optional, so it leaves half of the allowance for what the host must compute. */
    if (!saves_launches(all, is_sent) || net->spent + bytes > net->allowance / 2)
        return WEFT_OK;
    weft_node merged = *widest;
    net->place = all->layers[0];
    net->source = merged.sources = all->layers[0]->sources;
    for (int input = WEIGHTS; input < end_of_parts(widest); input++)
        WEFT_TRY(join_input(net, all, widest, input, &merged.inputs[input]));
    weft_value *whole;
    WEFT_TRY(weft_net_add(net, &merged, &whole));
    int64_t first = 0;
    for (int index = 0; index < all->count; first += outputs_of(all->layers[index++])) {
        WEFT_TRY(weft_node_take_name(net, whole->producer, all->layers[index]));
        WEFT_TRY(weft_node_become_slice(net, all->layers[index], whole, first));
    }
    net->place = NULL;
    return WEFT_OK;
}

static void find_sent_values(const weft_net *net, bool *is_sent) {
    for (int index = 0; index < net->output_count; index++)
        is_sent[net->outputs[index]->number] = true;
    for (const weft_node *node = net->last; node; node = node->previous) {
        bool passes_on = node->op->as_view && is_sent[node->output->number] &&
                         weft_value_count(node->inputs[0]) == weft_value_count(node->output);
        for (int index = 0; index < node->input_count; index++)
            is_sent[node->inputs[index]->number] |= passes_on || node->op->concatenates;
    }
}

/* Adds a layer to the group of those that read its input. If it can't join them, they are merged,
 * and it starts a new group. */
static weft_status add_layer(weft_net *net, weft_node *layer, group *readers, const bool *is_sent) {
    bool joins = readers->count < MOST_LAYERS;
    for (int index = 0; index < readers->count; index++)
        joins &= are_alike(readers->layers[index], layer);
    if (!joins) {
        WEFT_TRY(merge(net, readers, is_sent));
        readers->count = 0;
    }
    readers->layers[readers->count++] = layer;
    return WEFT_OK;
}

weft_status weft_pass_merge(weft_net *net) {
    size_t value_count = (size_t)net->value_count;
    group **groups = weft_net_allocate(net, sizeof(group *) * value_count);
    bool *is_sent = weft_net_allocate(net, sizeof(bool) * value_count);
    if (!groups || !is_sent)
        return WEFT_OUT_OF_MEMORY;
    find_sent_values(net, is_sent);
    for (weft_node *node = net->first; node; node = node->next) {
        if (node->op->family != WEFT_FAMILY_GEMM || node->inputs[X]->readers < 2 || !is_layer(node))
            continue;
        group **readers = &groups[node->inputs[X]->number];
        if (!*readers && !(*readers = weft_net_allocate(net, sizeof **readers)))
            return WEFT_OUT_OF_MEMORY;
        WEFT_TRY(add_layer(net, node, *readers, is_sent));
    }
    for (size_t number = 0; number < value_count; number++)
        if (groups[number])
            WEFT_TRY(merge(net, groups[number], is_sent));
    return WEFT_OK;
}
