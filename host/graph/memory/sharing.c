/* Finds the nodes that need no launch because their result shares memory with their inputs: a view
 * op (reshape, permute, slice) whose result strides can express, and a concat whose inputs are
 * written straight into its result. To undo a view op is to find its input's view from its
 * result's. */
#include "graph/memory/sharing.h"

bool weft_node_is_view(const weft_node *node) {
    return node->op->as_view && !node->then && node->epilogue.step_count == 0 &&
           (node->op->arithmetic == WEFT_RELABELS ||
            weft_types_equal(&node->inputs[0]->description, &node->output->description));
}

bool weft_node_apply_view(const weft_node *node, const weft_view *input, weft_view *result) {
    weft_call call;
    return weft_node_bind(node, &call) == WEFT_OK && node->op->as_view(&call, input, result);
}

bool weft_node_is_concat(const weft_node *node) {
    return node->op->concatenates && !node->then && node->epilogue.step_count == 0;
}

bool weft_concat_part(const weft_node *node, const weft_view *whole, int input, weft_view *part) {
    int axis;
    weft_shape_axis(&whole->shape, weft_arguments_integer(&node->arguments, "axis"), &axis);
    weft_window window = weft_window_over(&node->inputs[input]->description.shape);
    for (int before = 0; before < input; before++)
        window.start[axis] += node->inputs[before]->description.shape.size[axis];
    return weft_view_slice(whole, &window, part);
}

/* The view of a permute's input that makes `result` the view of its output. */
static weft_view unpermuted(const weft_node *node, const weft_view *result) {
    int order[WEFT_MAX_RANK] = {0}, axis;
    for (int place = 0; place < result->shape.rank; place++) {
        int64_t given = weft_arguments_integer_or(&node->arguments, "axes", place, 0);
        weft_shape_axis(&result->shape, given, &axis);
        order[axis] = place;
    }
    return weft_view_permute(result, order);
}

/* The kernel that writes the input must also zero the result's padding lanes. So a reshape is not
 * undone if its input's view would not have the same padding lanes. */
bool weft_node_undo_view(const weft_node *node, weft_view *view) {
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

bool weft_can_be_written_at(const weft_memory_plan *plan, const weft_value *value,
                            const weft_view *view) {
    return value->producer && !weft_placement_of(plan, value)->place.block &&
           (!value->producer->shuffle || view->block_axis < 0);
}

bool weft_arrives_without_copy(const weft_memory_plan *plan, const weft_value *value,
                               weft_view view) {
    for (; weft_can_be_written_at(plan, value, &view); value = value->producer->inputs[0]) {
        if (!weft_node_is_view(value->producer))
            return true;
        if (!weft_node_undo_view(value->producer, &view))
            return false;
    }
    return false;
}

bool weft_concat_keeps_type(const weft_node *node, int input) {
    return weft_types_equal(&node->inputs[input]->description, &node->output->description);
}

/* Whether the same value is an earlier input too. A value can lie in only one place. */
static bool is_repeated(const weft_node *node, int input) {
    for (int before = 0; before < input; before++)
        if (node->inputs[before] == node->inputs[input])
            return true;
    return false;
}

/* Counts the inputs that would have to be copied into the result. One copy is allowed, since it is
 * one launch as the concat would be, and moves fewer bytes. */
bool weft_concat_needs_no_launch(const weft_memory_plan *plan, const weft_node *node,
                                 const weft_view *whole) {
    int copies = 0;
    for (int index = 0; index < node->input_count; index++) {
        weft_view part;
        if (!weft_concat_part(node, whole, index, &part))
            return false;
        copies += weft_value_count(node->inputs[index]) > 0 &&
                  (!weft_concat_keeps_type(node, index) || is_repeated(node, index) ||
                   !weft_arrives_without_copy(plan, node->inputs[index], part));
    }
    return copies <= 1 && copies < node->input_count;
}
