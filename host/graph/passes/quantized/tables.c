/* The `tables` pass fuses into a quantized product the elementwise ops that follow it, such as the
 * sigmoid and the mul of a SiLU, with all their roundings. They are a function of one byte, so the
 * host runs them on each of the 256, and the product looks its results up in that table. */
#include "base/product_inputs.h"
#include "graph/passes/pass.h"
#include "ops/core/fusion.h"

enum { ENTRIES = 256, MOST_VALUES = 24 };

/* The values from a product's result to a later one, which is the first here. Each of the others is
 * read only by the nodes of those before it. */
typedef struct {
    int count;
    weft_value *values[MOST_VALUES];
    int reads[MOST_VALUES]; /* by the nodes that have been taken in */
} chain;

static bool is_single(const weft_value *value) {
    return value->is_constant && weft_value_count(value) == 1;
}

static int place_of(const chain *found, const weft_value *value) {
    int place = 0;
    while (place < found->count && found->values[place] != value)
        place++;
    return place;
}

static bool is_function_of_elements(const weft_node *node) {
    weft_call call;
    return node && node->epilogue.step_count == 0 && weft_node_bind(node, &call) == WEFT_OK &&
           weft_fusion_can_follow(&call);
}

/* Counts the node's reads, and appends its new inputs. False if the chain can't have them. */
static bool take_in(chain *found, const weft_node *node) {
    for (int index = 0; index < node->input_count; index++) {
        weft_value *input = node->inputs[index];
        int place = place_of(found, input);
        if (is_single(input))
            continue;
        if (place == MOST_VALUES || !input->producer || !weft_same_shape(input, node->output))
            return false;
        found->values[place] = input;
        found->count += place == found->count;
        found->reads[place]++;
    }
    return true;
}

/* Moves to `next` a value from there on that has no reader outside the chain, if there is one. */
static bool choose_next(chain *found, int next) {
    for (int place = next; place < found->count; place++) {
        weft_value *value = found->values[place];
        if (found->reads[place] != value->readers)
            continue;
        found->values[place] = found->values[next];
        found->reads[place] = found->reads[next];
        found->values[next] = value;
        return true;
    }
    return false;
}

static bool may_have_table(const weft_node *product, weft_type type) {
    const char *then = product->then ? product->then->name : "clip";
    return product->op->arithmetic == WEFT_MULTIPLIES && product->op->has_weights &&
           weft_has_scale(product->inputs[X]) && weft_has_scale(product->output) &&
           weft_value_type(product->output) == type &&
           (strcmp(then, "relu") == 0 || strcmp(then, "clip") == 0);
}

/* Whether the value is a function of one product's result alone, which is then the chain's last. */
static bool find_chain(weft_value *last, chain *found) {
    *found = (chain){1, {last}};
    int next = 0;
    while (is_function_of_elements(found->values[next]->producer))
        if (!take_in(found, found->values[next]->producer) || !choose_next(found, ++next))
            return false;
    return next > 0 && next == found->count - 1 &&
           may_have_table(found->values[next]->producer, weft_value_type(last));
}

/* Makes a constant vector, whose element i is first + i * step. */
static weft_status make_ramp(weft_net *net, weft_type type, int64_t count, int64_t first, int step,
                             weft_value **ramp) {
    void *elements;
    WEFT_TRY(weft_net_zeros(net, type, WEFT_SHAPE(count), &elements, ramp));
    for (int64_t at = 0; at < count; at++)
        weft_element_store(type, elements, at, (double)(first + at * step));
    return WEFT_OK;
}

/* Gives the product the inputs that it lacks, such that they change nothing. */
static weft_status add_neutral_inputs(weft_net *net, weft_node *product) {
    const weft_description *result = &product->output->description;
    int64_t channels =
        weft_shape_size_from_end(&result->shape, weft_op_channels_from_end(product->op));
    if (product->input_count == BIAS)
        WEFT_TRY(
            make_ramp(net, WEFT_I32, channels, 0, 0, &product->inputs[product->input_count++]));
    if (product->input_count == SCALES)
        WEFT_TRY(
            make_ramp(net, WEFT_F32, channels, 1, 0, &product->inputs[product->input_count++]));
    if (product->input_count > TABLE)
        return WEFT_OK;
    WEFT_TRY(make_ramp(net, result->type, ENTRIES, weft_type_of(result->type)->lowest, 1,
                       &product->inputs[product->input_count++]));
    product->inputs[TABLE]->description.quantization = result->quantization;
    return WEFT_OK;
}

static weft_status relabel(weft_net *net, weft_quantization quantization, weft_value **x) {
    return weft_net_call(net, "relabel", x, 1, NULL, WEFT_RESULT(.quantization = quantization), x);
}

/* Applies copies of the chain's nodes to a table's entries, which stand for the product's
 * results. */
static weft_status apply_chain(weft_net *net, const chain *found, weft_value **table) {
    weft_quantization rounded = (*table)->description.quantization;
    weft_value *copies[MOST_VALUES];
    int first = found->count - 1;
    copies[first] = *table;
    WEFT_TRY(relabel(net, found->values[first]->description.quantization, &copies[first]));
    for (int place = first - 1; place >= 0; place--) {
        weft_node copy = *found->values[place]->producer;
        for (int index = 0; index < copy.input_count; index++)
            if (!is_single(copy.inputs[index]))
                copy.inputs[index] = copies[place_of(found, copy.inputs[index])];
        WEFT_TRY(weft_net_add(net, &copy, &copies[place]));
    }
    WEFT_TRY(weft_net_reshape(net, copies[0], WEFT_SHAPE(ENTRIES), table));
    WEFT_TRY(relabel(net, rounded, table));
    return weft_net_freeze(net, (*table)->producer);
}

weft_status weft_pass_tables(weft_net *net, weft_node *node) {
    chain found;
    if (!weft_has_scale(node->output) || weft_type_of(weft_value_type(node->output))->bytes > 1 ||
        !find_chain(node->output, &found))
        return WEFT_OK;
    weft_node product = *found.values[found.count - 1]->producer;
    WEFT_TRY(add_neutral_inputs(net, &product));
    if (!product.inputs[TABLE]->is_constant)
        return WEFT_OK;
    WEFT_TRY(apply_chain(net, &found, &product.inputs[TABLE]));
    return weft_net_replace(net, node, &product);
}
