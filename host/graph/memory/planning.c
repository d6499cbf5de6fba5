/* Makes a net's memory plan: a place for each value, in a block of memory that it may share with
 * others, and a task for each node or copy that must be launched. A time is a node's position in
 * the net. */
#include "graph/memory/planning.h"

#include "base/integers.h"
#include "graph/memory/arena.h"
#include "graph/memory/destinations.h"
#include "graph/memory/layouts.h"
#include "graph/memory/sharing.h"
#include "graph/memory/tied_weights.h"

/* Whether the node's result is a feature map. A convolution's result is one, and so is a result of
 * the same rank that is computed from one, except by a matrix product, attention or a view op other
 * than a slice. Only floats and quantized types count. */
static bool makes_feature(const weft_memory_plan *plan, const weft_node *node) {
    const weft_description *output = &node->output->description;
    if (!weft_type_of(output->type)->is_float && !weft_is_quantized(output->quantization))
        return false;
    if (node->op->family == WEFT_FAMILY_GEMM)
        return node->op->channels_first && output->shape.rank == 2 + weft_op_spatial_axes(node->op);
    if (node->op->family == WEFT_FAMILY_ATTENTION ||
        (node->op->as_view && strcmp(node->op->name, "slice") != 0))
        return false;
    for (int index = 0; index < node->input_count; index++)
        if (weft_placement_of(plan, node->inputs[index])->is_feature &&
            weft_rank(node->inputs[index]) == output->shape.rank)
            return true;
    return false;
}

/* Bytes that a convolution reads are a feature map too, since its kernels multiply four channels at
 * once. A `relabel` passes that on to its input, so the nodes after this one must have been seen.
 */
static bool wants_feature(const weft_memory_plan *plan, const weft_node *node) {
    if (node->op->arithmetic == WEFT_RELABELS)
        return weft_placement_of(plan, node->output)->is_feature;
    return node->op->family == WEFT_FAMILY_GEMM && node->op->channels_first &&
           weft_rank(node->inputs[0]) == weft_rank(node->inputs[1]) &&
           weft_type_of(weft_value_type(node->inputs[0]))->bytes == 1;
}

/* Extends the lives of the node's inputs. A view op keeps its input alive as long as its own
 * result, and joins the input's list of views. The nodes after this one must have been noted. */
static void note_reads(weft_memory_plan *plan, const weft_node *node) {
    weft_placement *output = weft_placement_of(plan, node->output);
    output->last_read = (int)weft_max(output->last_read, output->made);
    int until = weft_node_is_view(node) ? output->last_read : output->made;
    for (int index = 0; index < node->input_count; index++) {
        weft_placement *input = weft_placement_of(plan, node->inputs[index]);
        input->last_read = (int)weft_max(input->last_read, until);
    }
    if (weft_node_is_view(node)) {
        weft_placement *input = weft_placement_of(plan, node->inputs[0]);
        output->next_view = input->first_view;
        input->first_view = node->output;
    }
}

/* Fills in all of each placement that does not depend on a place: the times, `is_feature` and the
 * lists of views. */
static void find_lifetimes(weft_memory_plan *plan) {
    const weft_net *net = plan->net;
    int time = 0;
    for (const weft_node *node = net->first; node; node = node->next) {
        weft_placement_of(plan, node->output)->made = time++;
        weft_placement_of(plan, node->output)->is_feature = makes_feature(plan, node);
    }
    for (int index = 0; index < net->output_count; index++)
        weft_placement_of(plan, net->outputs[index])->last_read = time;
    for (const weft_node *node = net->last; node; node = node->previous) {
        note_reads(plan, node);
        if (wants_feature(plan, node))
            weft_placement_of(plan, node->inputs[0])->is_feature = true;
    }
}

/* Gives a value that is about to be read a block of its own, if it has no place. Only a constant
 * can still lack one then. */
static void place_if_constant(weft_memory_plan *plan, const weft_value *value) {
    if (!weft_placement_of(plan, value)->place.block)
        weft_place_alone(plan, value, WEFT_NCHW);
}

/* A layer reads its weights in any layout, so a transposed matrix is a view of the one that the
 * model stores, and nothing has to transpose it. */
static void place_if_transposed(weft_memory_plan *plan, const weft_value *weights) {
    const weft_value *original = weft_transposed_from(weights);
    if (!original || weft_placement_of(plan, weights)->place.block)
        return;
    place_if_constant(plan, original);
    weft_place place = weft_placement_of(plan, original)->place;
    place.view = weft_view_permute(&place.view, (const int[]){1, 0});
    weft_place_at(plan, weights, place);
}

/* Places the result of a view op in its input's block, if it can. A view of an image must keep the
 * texels whole. */
static bool place_as_view(weft_memory_plan *plan, const weft_node *node) {
    weft_place input = weft_placement_of(plan, node->inputs[0])->place, place = input;
    if (!weft_node_is_view(node) || !weft_node_apply_view(node, &input.view, &place.view) ||
        (place.block->is_image && place.view.block != TEXEL_LANES))
        return false;
    weft_place_at(plan, node->output, place);
    return true;
}

/* Whether the node can store its result at `place`, in the block of one of its inputs. No later
 * node may read the block, the result must fill it exactly, and every input in the block must have
 * the result's view and element size. */
static bool may_write_over(const weft_memory_plan *plan, const weft_node *node, weft_place place) {
    int bytes = weft_type_of(node->output->description.type)->bytes;
    if (place.block->kind != WEFT_ARENA_BLOCK ||
        place.block->last > weft_placement_of(plan, node->output)->made ||
        place.block->bytes != (size_t)(weft_view_end(&place.view) * bytes))
        return false;
    for (int index = 0; index < node->input_count; index++) {
        const weft_value *input = node->inputs[index];
        const weft_place *read = &weft_placement_of(plan, input)->place;
        if (read->block == place.block && (!weft_view_equal(&read->view, &place.view) ||
                                           weft_type_of(input->description.type)->bytes != bytes))
            return false;
    }
    return true;
}

/* Places the result over one of the node's inputs, if it can. That is never done for an image,
 * since a kernel can't both read and write one image. */
static bool place_over_input(weft_memory_plan *plan, const weft_node *node, weft_layout layout) {
    if (!node->op->may_run_in_place || node->shuffle || layout == WEFT_IMAGE)
        return false;
    weft_place place = {.view = weft_view_dense(&node->output->description.shape, layout)};
    for (int index = 0; index < node->input_count; index++) {
        place.block = weft_placement_of(plan, node->inputs[index])->place.block;
        if (may_write_over(plan, node, place)) {
            weft_place_at(plan, node->output, place);
            return true;
        }
    }
    return false;
}

/* Places the node's result as a view of its input, or else over an input, or else in a new
 * block. */
static void place_result(weft_memory_plan *plan, const weft_node *node) {
    weft_placement_of(plan, node->output)->needs_no_launch = place_as_view(plan, node);
    if (weft_placement_of(plan, node->output)->needs_no_launch)
        return;
    weft_place place;
    if (node->op->family == WEFT_FAMILY_ATTENTION &&
        weft_choose_axis_order(plan, node->output, &place.view)) {
        weft_place_alone(plan, node->output, WEFT_NCHW);
        place.block = weft_placement_of(plan, node->output)->place.block;
        weft_place_at(plan, node->output, place);
        return;
    }
    weft_layout layout = weft_choose_layout(plan, node->output);
    if (!place_over_input(plan, node, layout))
        weft_place_alone(plan, node->output, layout);
}

/* A task with an empty output is left out. */
static void add_task(weft_memory_plan *plan, weft_task task) {
    task.output.shape = task.place.view.shape;
    if (weft_shape_count(&task.output.shape) > 0)
        plan->tasks[plan->task_count++] = task;
}

static void copy_unless_there(weft_memory_plan *plan, weft_task copy) {
    const weft_place *from = &weft_placement_of(plan, copy.copied)->place;
    weft_place_note_open_axes(copy.place, copy.copied);
    if (from->block != copy.place.block || !weft_view_equal(&from->view, &copy.place.view))
        add_task(plan, copy);
}

/* For a concat that is not launched: copies each input that was not written into the result. */
static void copy_missing_concat_inputs(weft_memory_plan *plan, const weft_node *node) {
    weft_place whole = weft_placement_of(plan, node->output)->place, part = whole;
    for (int index = node->cache_output ? 1 : 0; index < node->input_count; index++)
        if (weft_concat_part(node, &whole.view, index, &part.view))
            copy_unless_there(plan, (weft_task){NULL, node->inputs[index], node->sources,
                                                node->output->description, part});
}

static void plan_node(weft_memory_plan *plan, const weft_node *node) {
    const weft_placement *output = weft_placement_of(plan, node->output);
    if (node->op->has_weights)
        place_if_transposed(plan, node->inputs[1]);
    for (int index = 0; index < node->input_count; index++)
        place_if_constant(plan, node->inputs[index]);
    if (!output->place.block)
        place_result(plan, node);
    if (!output->needs_no_launch)
        add_task(plan,
                 (weft_task){node, NULL, node->sources, node->output->description, output->place});
    else if (weft_node_is_concat(node))
        copy_missing_concat_inputs(plan, node);
}

/* Copies each output that was not written straight into the caller's tensor. */
static void copy_missing_outputs(weft_memory_plan *plan) {
    const weft_net *net = plan->net;
    for (int index = 0; index < net->output_count; index++) {
        const weft_value *value = net->outputs[index];
        const weft_signature *tensor = &plan->tensors[net->input_count + index];
        weft_place place = {&plan->blocks[net->input_count + index], tensor->view};
        place_if_constant(plan, value);
        copy_unless_there(plan, (weft_task){NULL, value, value->name ? value->name : "output",
                                            weft_signature_describe(tensor), place});
    }
}

/* Makes the first blocks, one for each of the caller's tensors, and places the inputs in theirs. */
static void add_callers_blocks(weft_memory_plan *plan) {
    const weft_net *net = plan->net;
    for (int index = 0; index < net->input_count + net->output_count; index++) {
        const weft_signature *tensor = &plan->tensors[index];
        weft_block *block = &plan->blocks[plan->block_count++];
        *block = (weft_block){WEFT_CALLERS_BLOCK, .is_image = tensor->is_image,
                              .may_be_misaligned = tensor->may_be_misaligned, .index = index};
        if (index < net->input_count)
            weft_place_at(plan, net->inputs[index], (weft_place){block, tensor->view});
    }
}

/* A node gives one task, or if it is a concat, at most a copy of each input. Each output may need a
 * copy too. */
static size_t most_tasks(const weft_net *net) {
    size_t count = (size_t)net->output_count;
    for (const weft_node *node = net->first; node; node = node->next)
        count += node->op->concatenates ? (size_t)node->input_count : 1;
    return count;
}

weft_status weft_memory_plan_create(weft_net *net, const weft_profile *profile,
                                    const weft_device *device, const weft_signature *tensors,
                                    weft_memory_plan *plan) {
    *plan = (weft_memory_plan){net, profile, device, tensors};
    plan->placements = weft_net_allocate(net, sizeof(weft_placement) * (size_t)net->value_count);
    if (!plan->placements)
        return WEFT_OUT_OF_MEMORY;
    find_lifetimes(plan);
    size_t outputs = (size_t)net->output_count;
    plan->blocks = weft_net_allocate(net, sizeof(weft_block) * (net->value_count + outputs));
    plan->tasks = weft_net_allocate(net, sizeof(weft_task) * most_tasks(net));
    if (!plan->blocks || !plan->tasks)
        return WEFT_OUT_OF_MEMORY;
    add_callers_blocks(plan);
    weft_place_destinations(plan);
    WEFT_TRY(weft_place_tied_weights(plan));
    for (const weft_node *node = net->first; node; node = node->next)
        plan_node(plan, node);
    copy_missing_outputs(plan);
    return weft_plan_arena(plan);
}
