/* Values that are written where they are wanted: in a caller's output, or in a concat's result. The
 * wish goes back through the views that can be undone, which then need no launch. */
#include "graph/memory/placing.h"

bool weft_node_is_join(const weft_node *node) {
    return node->op->concatenates && !node->then && node->epilogue.step_count == 0;
}

bool weft_join_part(const weft_node *node, const weft_view *whole, int input, weft_view *part) {
    int axis;
    weft_shape_axis(&whole->shape, weft_arguments_integer(&node->arguments, "axis"), &axis);
    weft_window window = weft_window_over(&node->inputs[input]->description.shape);
    for (int before = 0; before < input; before++)
        window.start[axis] += node->inputs[before]->description.shape.size[axis];
    return weft_view_slice(whole, &window, part);
}

static weft_view unpermuted(const weft_node *node, const weft_view *result) {
    int order[WEFT_MAX_RANK] = {0}, axis;
    for (int place = 0; place < result->shape.rank; place++) {
        int64_t given = weft_arguments_integer_or(&node->arguments, "axes", place, 0);
        weft_shape_axis(&result->shape, given, &axis);
        order[axis] = place;
    }
    return weft_view_permute(result, order);
}

/* The view of a node's input that makes `view` its result. Whoever writes the input must also zero
 * the lanes that pad the result, which a reshape may lose sight of. */
static bool undo(const weft_node *node, weft_view *view) {
    const weft_value *input = node->inputs[0];
    weft_view result = *view;
    if (!weft_node_is_view(node) || weft_value_count(input) != weft_value_count(node->output))
        return false;
    if (strcmp(node->op->name, "permute") == 0) {
        *view = unpermuted(node, &result);
        return true;
    }
    return weft_view_reshape(&result, &input->description.shape, view) &&
           weft_view_padding_lanes(view) == weft_view_padding_lanes(&result);
}

static bool can_be_written(const weft_memory_plan *plan, const weft_value *value,
                           const weft_view *view) {
    return value->producer && !weft_placement_of(plan, value)->place.block &&
           (!value->producer->shuffle || view->block_axis < 0);
}

/* Whether the wish reaches a node that has to be launched anyway. */
static bool arrives_free(const weft_memory_plan *plan, const weft_value *value, weft_view view) {
    for (; can_be_written(plan, value, &view); value = value->producer->inputs[0]) {
        if (!weft_node_is_view(value->producer))
            return true;
        if (!undo(value->producer, &view))
            return false;
    }
    return false;
}

/* A view that can't be undone is launched, and is then the copy. An image takes only the value
 * itself, since no kernel may read one part of it and write another. */
static void send_to(weft_memory_plan *plan, const weft_value *value, weft_place place) {
    if (!can_be_written(plan, value, &place.view))
        return;
    bool is_free = !place.block->is_image && arrives_free(plan, value, place.view);
    weft_place_at(plan, value, place);
    while (is_free && undo(value->producer, &place.view)) {
        weft_placement_of(plan, value)->is_free = true;
        value = value->producer->inputs[0];
        weft_place_at(plan, value, place);
    }
}

static bool keeps_type(const weft_node *node, int input) {
    return weft_types_equal(&node->inputs[input]->description, &node->output->description);
}

static bool is_repeated(const weft_node *node, int input) {
    for (int before = 0; before < input; before++)
        if (node->inputs[before] == node->inputs[input])
            return true;
    return false;
}

/* One copy is one launch, as the concat would be, and moves less. */
bool weft_join_is_free(const weft_memory_plan *plan, const weft_node *node,
                       const weft_view *whole) {
    int copies = 0;
    for (int index = 0; index < node->input_count; index++) {
        weft_view part;
        if (!weft_join_part(node, whole, index, &part))
            return false;
        copies += weft_value_count(node->inputs[index]) > 0 &&
                  (!keeps_type(node, index) || is_repeated(node, index) ||
                   !arrives_free(plan, node->inputs[index], part));
    }
    return copies <= 1 && copies < node->input_count;
}

static void place_parts(weft_memory_plan *plan, const weft_node *node) {
    if (!weft_placement_of(plan, node->output)->place.block)
        weft_place_alone(plan, node->output, weft_choose_layout(plan, node->output));
    weft_placement *result = weft_placement_of(plan, node->output);
    weft_place part = result->place;
    result->is_free = !part.block->is_image && weft_join_is_free(plan, node, &result->place.view);
    for (int index = 0; result->is_free && index < node->input_count; index++)
        if (keeps_type(node, index) && weft_join_part(node, &result->place.view, index, &part.view))
            send_to(plan, node->inputs[index], part);
}

void weft_place_destinations(weft_memory_plan *plan) {
    const weft_net *net = plan->net;
    for (int index = 0; index < net->output_count; index++) {
        int number = net->input_count + index;
        weft_description tensor = weft_signature_describe(&plan->tensors[number]);
        if (weft_types_equal(&tensor, &net->outputs[index]->description))
            send_to(plan, net->outputs[index],
                    (weft_place){&plan->blocks[number], plan->tensors[number].view});
    }
    for (const weft_node *node = net->last; node; node = node->previous)
        if (weft_node_is_join(node))
            place_parts(plan, node);
}
