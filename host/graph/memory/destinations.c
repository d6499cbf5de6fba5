/* Places values where they are wanted in the end, so that no copy is needed: a graph's outputs in
 * the caller's tensors, and a concat's inputs in its result. To undo a view op (a reshape or a
 * permute) is to find where its input must be written for its result to lie at such a place. */
#include "graph/memory/destinations.h"

#include "graph/memory/layouts.h"
#include "graph/memory/sharing.h"

/* Places the value at `place` if its node can write it there. If view ops lead to the value and can
 * all be undone, their inputs are placed in the same memory, and the view ops need no launch.
 * Otherwise the last of them is launched and acts as the copy. An image takes only the value
 * itself, since no kernel may read one part of an image and write another. */
static void send_to(weft_memory_plan *plan, const weft_value *value, weft_place place) {
    if (!weft_can_be_written_at(plan, value, &place.view))
        return;
    bool needs_no_launch =
        !place.block->is_image && weft_arrives_without_copy(plan, value, place.view);
    weft_place_at(plan, value, place);
    while (needs_no_launch && value->producer &&
           weft_node_undo_view(value->producer, &place.view)) {
        weft_placement_of(plan, value)->needs_no_launch = true;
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
    result->needs_no_launch =
        node->cache_output ||
        (!part.block->is_image && weft_concat_needs_no_launch(plan, node, &result->place.view));
    for (int index = 0; result->needs_no_launch && index < node->input_count; index++)
        if (weft_concat_keeps_type(node, index) &&
            weft_concat_part(node, &result->place.view, index, &part.view))
            send_to(plan, node->inputs[index], part);
}

/* If the caller's tensor has another type or scale than the output, planning.c adds a copy that
 * converts it. */
static void place_output(weft_memory_plan *plan, int index) {
    const weft_value *output = plan->net->outputs[index];
    int number = plan->net->input_count + index;
    weft_description tensor = weft_signature_describe(&plan->tensors[number]);
    if (weft_types_equal(&tensor, &output->description))
        send_to(plan, output, (weft_place){&plan->blocks[number], plan->tensors[number].view});
}

void weft_place_destinations(weft_memory_plan *plan) {
    const weft_net *net = plan->net;
    /* A cache must lie in its own tensor, even if another output is a view of it. */
    for (int index = 0; index < net->output_count; index++)
        if (net->outputs[index]->producer &&
            net->outputs[index]->producer->cache_output == 1 + index)
            place_output(plan, index);
    for (int index = 0; index < net->output_count; index++)
        place_output(plan, index);
    for (const weft_node *node = net->last; node; node = node->previous)
        if (weft_node_is_concat(node))
            place_concat(plan, node);
}
