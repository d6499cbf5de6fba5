/* Adding nodes to a net. */
#include "base/integers.h"
#include "base/type.h"
#include "graph/ir/net.h"

static bool computes_in_i64(const weft_node *node) {
    if (node->op->arithmetic == WEFT_MOVES || node->op->arithmetic == WEFT_LOOKS_UP)
        return false;
    for (int index = 0; index < node->input_count; index++)
        if (node->inputs[index]->description.type == WEFT_I64)
            return true;
    return false;
}

static void link_node(weft_net *net, weft_node *node) {
    node->next = net->place;
    node->previous = net->place ? net->place->previous : net->last;
    *(node->previous ? &node->previous->next : &net->first) = node;
    *(node->next ? &node->next->previous : &net->last) = node;
    for (int index = 0; index < node->input_count; index++)
        node->inputs[index]->readers++;
}

/* The value is a constant from here on, and its node is never in the net. */
static weft_status work_out(weft_net *net, weft_value *value) {
    if (!value->is_knowable)
        return WEFT_FAIL(WEFT_UNSUPPORTED,
                         "%s: arithmetic in i64 is only for shapes; convert other data to i32",
                         value->producer->op->name);
    WEFT_TRY(weft_net_know(net, value));
    value->producer = NULL;
    value->is_constant = true;
    return WEFT_OK;
}

weft_status weft_net_add(weft_net *net, const weft_node *model, weft_value **y) {
    weft_node *node = weft_net_allocate(net, sizeof *node);
    if (!node)
        return WEFT_OUT_OF_MEMORY;
    *node = *model;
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
    if (node->is_on_host)
        WEFT_TRY(work_out(net, value));
    else
        link_node(net, node);
    *y = value;
    return WEFT_OK;
}

static weft_status add_with(weft_net *net, weft_node model, weft_value *const *inputs, int count,
                            weft_value **y) {
    for (model.input_count = 0; model.input_count < count; model.input_count++)
        model.inputs[model.input_count] = inputs[model.input_count];
    return weft_net_add(net, &model, y);
}

/* So that no input is rounded to the scale of its group's first, the inner joins give the result's
 * own type, or else floats. */
static weft_status spare_roundings(weft_value *first, weft_node *inner, weft_node *outer) {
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

/* A node is one launch, and a kernel takes few inputs, so a long concat becomes a tree of short
 * ones. The inner ones cost nothing where their inputs are written in place. */
static weft_status add_as_tree(weft_net *net, const weft_node *model, weft_value *const *inputs,
                               int count, weft_value **y) {
    weft_node inner = {.op = model->op, .arguments = model->arguments, .sources = model->sources};
    weft_node outer = *model;
    if (count > WEFT_KERNEL_INPUTS && weft_is_quantized(inputs[0]->description.quantization))
        WEFT_TRY(spare_roundings(inputs[0], &inner, &outer));
    while (count > WEFT_KERNEL_INPUTS) {
        int groups = (int)weft_divide_up(count, WEFT_KERNEL_INPUTS);
        weft_value **joined = weft_net_allocate(net, sizeof(weft_value *) * (size_t)groups);
        if (!joined)
            return WEFT_OUT_OF_MEMORY;
        for (int group = 0, first = 0; group < groups; group++, first += WEFT_KERNEL_INPUTS)
            WEFT_TRY(add_with(net, inner, inputs + first,
                              (int)weft_min(count - first, WEFT_KERNEL_INPUTS), &joined[group]));
        inputs = joined;
        count = groups;
    }
    return add_with(net, outer, inputs, count, y);
}

weft_status weft_net_call(weft_net *net, const char *op, weft_value *const *inputs, int input_count,
                          const weft_argument *arguments, const weft_result *result,
                          weft_value **y) {
    weft_node model;
    WEFT_TRY(weft_node_describe(op, input_count, arguments, result, &model));
    model.sources = net->source ? net->source : model.op->name;
    return model.op->concatenates ? add_as_tree(net, &model, inputs, input_count, y)
                                  : add_with(net, model, inputs, input_count, y);
}
