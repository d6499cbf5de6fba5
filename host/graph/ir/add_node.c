/* Adds nodes to a net. Arithmetic in i64 is taken to be on shapes, and is evaluated on the host in
 * place of being added. A long concat is added as several nodes. */
#include "base/integers.h"
#include "base/type.h"
#include "graph/ir/open_sizes.h"

static bool computes_in_i64(const weft_node *node) {
    if (node->op->arithmetic == WEFT_MOVES || node->op->arithmetic == WEFT_LOOKS_UP)
        return false;
    for (int index = 0; index < node->input_count; index++)
        if (node->inputs[index]->description.type == WEFT_I64)
            return true;
    return false;
}

/* Inserts the node into the net's list before `net->place`, or at the end, and counts it as a
 * reader of its inputs. */
static void insert_node(weft_net *net, weft_node *node) {
    node->next = net->place;
    node->previous = net->place ? net->place->previous : net->last;
    *(node->previous ? &node->previous->next : &net->first) = node;
    *(node->next ? &node->next->previous : &net->last) = node;
    for (int index = 0; index < node->input_count; index++)
        node->inputs[index]->readers++;
}

/* Evaluates shape arithmetic at once. The value becomes a constant, and its node never enters the
 * net's list. */
static weft_status make_constant(weft_net *net, weft_value *value) {
    if (!value->is_knowable)
        return WEFT_FAIL(WEFT_UNSUPPORTED,
                         "%s: arithmetic in i64 is only for shapes; convert other data to i32",
                         value->producer->op->name);
    WEFT_TRY(weft_net_evaluate(net, value));
    value->producer = NULL;
    value->is_constant = true;
    return WEFT_OK;
}

weft_status weft_net_add(weft_net *net, const weft_node *prototype, weft_value **y) {
    weft_node *node = weft_net_allocate(net, sizeof *node);
    if (!node)
        return WEFT_OUT_OF_MEMORY;
    *node = *prototype;
    node->is_on_host = computes_in_i64(node);
    weft_call call;
    WEFT_TRY(weft_node_bind(node, &call));
    WEFT_TRY(weft_net_value(net, &call.output, &node->output));
    weft_value *value = node->output;
    value->producer = node;
    value->is_constant = value->is_knowable = true;
    for (int index = 0; index < node->input_count; index++) {
        value->is_constant &= node->inputs[index]->is_constant;
        value->is_knowable &= node->inputs[index]->is_knowable;
    }
    weft_node_find_open_sizes(node, &call);
    if (node->is_on_host)
        WEFT_TRY(make_constant(net, value));
    else
        insert_node(net, node);
    *y = value;
    return WEFT_OK;
}

static weft_status add_with_inputs(weft_net *net, weft_node prototype, weft_value *const *inputs,
                                   int count, weft_value **y) {
    for (prototype.input_count = 0; prototype.input_count < count; prototype.input_count++)
        prototype.inputs[prototype.input_count] = inputs[prototype.input_count];
    return weft_net_add(net, &prototype, y);
}

/* Sets the result types in a tree of quantized concats. By default each inner concat would round
 * its inputs to the scale of the first of them. To avoid that extra rounding, the inner concats
 * give the final result's type and scale, or f32 if the result has a `then` or is not quantized. */
static weft_status choose_concat_types(weft_value *first, weft_node *inner, weft_node *outer) {
    weft_call call;
    outer->inputs[0] = first;
    outer->input_count = 1;
    WEFT_TRY(weft_node_bind(outer, &call));
    outer->asked_type = call.output.type;
    outer->asked_quantization = call.output.quantization;
    bool is_final = !outer->then && weft_is_quantized(call.output.quantization);
    inner->asked_type = is_final ? outer->asked_type : WEFT_F32;
    inner->asked_quantization = is_final ? outer->asked_quantization : (weft_quantization){0};
    return WEFT_OK;
}

/* A node is one launch, and a kernel takes at most WEFT_KERNEL_INPUTS inputs, so a long concat
 * becomes a tree of short ones. The inner concats cost nothing where the memory plan has their
 * inputs written in place. */
static weft_status add_as_tree(weft_net *net, const weft_node *prototype, weft_value *const *inputs,
                               int count, weft_value **y) {
    weft_node inner = {
        .op = prototype->op, .arguments = prototype->arguments, .sources = prototype->sources};
    weft_node outer = *prototype;
    if (count > WEFT_KERNEL_INPUTS && weft_is_quantized(inputs[0]->description.quantization))
        WEFT_TRY(choose_concat_types(inputs[0], &inner, &outer));
    while (count > WEFT_KERNEL_INPUTS) {
        int groups = (int)weft_divide_up(count, WEFT_KERNEL_INPUTS);
        weft_value **joined = weft_net_allocate(net, sizeof(weft_value *) * (size_t)groups);
        if (!joined)
            return WEFT_OUT_OF_MEMORY;
        for (int group = 0, first = 0; group < groups; group++, first += WEFT_KERNEL_INPUTS)
            WEFT_TRY(add_with_inputs(net, inner, inputs + first,
                                     (int)weft_min(count - first, WEFT_KERNEL_INPUTS),
                                     &joined[group]));
        inputs = joined;
        count = groups;
    }
    return add_with_inputs(net, outer, inputs, count, y);
}

weft_status weft_net_call(weft_net *net, const char *op, weft_value *const *inputs, int input_count,
                          const weft_argument *arguments, const weft_result *result,
                          weft_value **y) {
    weft_node prototype;
    WEFT_TRY(weft_node_describe(op, input_count, arguments, result, &prototype));
    prototype.sources = net->source ? net->source : prototype.op->name;
    prototype.has_open_arguments = net->has_open_arguments;
    return prototype.op->concatenates ? add_as_tree(net, &prototype, inputs, input_count, y)
                                      : add_with_inputs(net, prototype, inputs, input_count, y);
}
