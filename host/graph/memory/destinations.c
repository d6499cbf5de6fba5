#include "graph/memory/destinations.h"

#include "graph/memory/layouts.h"
#include "graph/memory/sharing.h"

/* Places the value at `place` if it can be written there, and likewise the inputs of the view ops
 * that lead to it. If those view ops can't all be undone, the last of them is launched and acts as
 * the copy. An image takes only the value itself, since no kernel may read one part of an image and
 * write another. */
static void send_to(weft_memory_plan *plan, const weft_value *value, weft_place place) {
    if (!weft_can_be_written_at(plan, value, &place.view))
        return;
    bool is_free = !place.block->is_image && weft_arrives_without_copy(plan, value, place.view);
    weft_place_at(plan, value, place);
    while (is_free && weft_node_undo_view(value->producer, &place.view)) {
        weft_placement_of(plan, value)->is_free = true;
        value = value->producer->inputs[0];
        weft_place_at(plan, value, place);
    }
}

/* Places a concat's result and, if that saves the launch, its inputs within the result. */
static void place_concat(weft_memory_plan *plan, const weft_node *node) {
    if (!weft_placement_of(plan, node->output)->place.block)
        weft_place_alone(plan, node->output, weft_choose_layout(plan, node->output));
    weft_placement *result = weft_placement_of(plan, node->output);
    weft_place part = result->place;
    result->is_free = !part.block->is_image && weft_concat_is_free(plan, node, &result->place.view);
    for (int index = 0; result->is_free && index < node->input_count; index++)
        if (weft_concat_keeps_type(node, index) &&
            weft_concat_part(node, &result->place.view, index, &part.view))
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
        if (weft_node_is_concat(node))
            place_concat(plan, node);
}
