#include "plan_simulation.h"

#include "graph/memory/sharing.h"
#include "support/testing.h"

typedef struct {
    const weft_memory_plan *plan;
    int32_t **tags; /* the tags of each value's elements, by the value's number */
    /* Simulated memory, with a tag for each byte: of each chunk, and of each block that is not in
     * the arena. */
    int32_t **chunks, **other;
    int32_t last_tag;
} simulation;

static int32_t *allocate_tags(const simulation *state, int64_t count) {
    return weft_net_allocate(state->plan->net, sizeof(int32_t) * (size_t)count);
}

static int32_t *new_tags(simulation *state, const weft_value *value) {
    int32_t *tags = allocate_tags(state, weft_value_count(value));
    for (int64_t at = 0; at < weft_value_count(value); at++)
        tags[at] = ++state->last_tag;
    return tags;
}

/* The result of a view or a concat has its inputs' tags. The reference says where each one goes. */
static int32_t *moved_tags(const simulation *state, const weft_node *node) {
    if (node->op->arithmetic == WEFT_RELABELS)
        return state->tags[node->inputs[0]->number];
    weft_node mover = {.op = node->op, .arguments = node->arguments};
    weft_value stand_ins[WEFT_KERNEL_INPUTS];
    const void *inputs[WEFT_KERNEL_INPUTS];
    for (int index = 0; index < node->input_count; index++) {
        stand_ins[index] = (weft_value){{WEFT_I32, node->inputs[index]->description.shape}};
        mover.inputs[mover.input_count++] = &stand_ins[index];
        inputs[index] = state->tags[node->inputs[index]->number];
    }
    weft_expected moved;
    assert_ok(weft_node_evaluate(&mover, inputs, &moved));
    int64_t count = weft_value_count(node->output);
    int32_t *tags =
        memcpy(allocate_tags(state, count), moved.values, sizeof(int32_t) * (size_t)count);
    weft_expected_free(&moved);
    return tags;
}

static int32_t *memory_of(const simulation *state, const weft_block *block) {
    return block->kind == WEFT_ARENA_BLOCK ? state->chunks[block->index] + block->offset
                                           : state->other[block - state->plan->blocks];
}

/* If `writes`, stores the tags at the place, with 0 in padding lanes. Otherwise returns whether the
 * place holds them. */
static bool visit(const simulation *state, const weft_place *place, weft_type type,
                  const int32_t *tags, bool writes) {
    const weft_view *view = &place->view;
    weft_shape padded = weft_view_padded_shape(view);
    int64_t index[WEFT_MAX_RANK] = {0}, bytes = weft_type_of(type)->bytes;
    for (bool more = weft_shape_count(&padded) > 0; more; more = weft_shape_next(&padded, index)) {
        int axis = view->block_axis;
        bool is_padding = axis >= 0 && index[axis] >= view->shape.size[axis];
        int32_t tag = is_padding ? 0 : *tags++;
        int32_t *cell = memory_of(state, place->block) + weft_view_address(view, index) * bytes;
        for (int64_t byte = 0; byte < bytes; byte++) {
            if (writes)
                cell[byte] = tag;
            else if (!is_padding && cell[byte] != tag)
                return false;
        }
    }
    return true;
}

static const weft_place *place_of(const simulation *state, const weft_value *value) {
    return &weft_placement_of(state->plan, value)->place;
}

static bool is_there(const simulation *state, const weft_value *value) {
    return visit(state, place_of(state, value), value->description.type, state->tags[value->number],
                 false);
}

/* Tags an input or a constant and stores it in its place, unless it has its tags already. */
static void provide(simulation *state, const weft_value *value) {
    if (state->tags[value->number])
        return;
    state->tags[value->number] = new_tags(state, value);
    visit(state, place_of(state, value), value->description.type, state->tags[value->number], true);
}

static void tag_all_values(simulation *state) {
    const weft_net *net = state->plan->net;
    for (const weft_node *node = net->first; node; node = node->next) {
        for (int index = 0; index < node->input_count; index++)
            provide(state, node->inputs[index]);
        state->tags[node->output->number] = weft_node_is_view(node) || weft_node_is_concat(node)
                                                ? moved_tags(state, node)
                                                : new_tags(state, node->output);
    }
    for (int index = 0; index < net->output_count; index++)
        provide(state, net->outputs[index]);
}

/* Whether the task's output has left the input intact, as a kernel needs while it runs. An op in
 * place may overwrite its input, and an image that is read must not be written at all. */
static bool survives(const simulation *state, const weft_task *task, const weft_value *input) {
    const weft_place *read = place_of(state, input), *written = &task->place;
    if (read->block->is_image)
        return memory_of(state, read->block) != memory_of(state, written->block);
    bool is_in_place = task->node && task->node->op->may_run_in_place &&
                       read->block == written->block &&
                       weft_view_equal(&read->view, &written->view);
    return is_in_place || is_there(state, input);
}

static bool run_task(const simulation *state, const weft_task *task) {
    const weft_value *const *inputs =
        task->node ? (const weft_value *const *)task->node->inputs : &task->copied;
    int count = task->node ? task->node->input_count : 1;
    bool is_right = true;
    for (int index = 0; index < count; index++)
        is_right &= is_there(state, inputs[index]);
    const weft_value *result = task->node ? task->node->output : task->copied;
    visit(state, &task->place, task->output.type, state->tags[result->number], true);
    for (int index = 0; index < count; index++)
        is_right &= survives(state, task, inputs[index]);
    return is_right;
}

static void make_memory(simulation *state) {
    const weft_memory_plan *plan = state->plan;
    state->tags = weft_net_allocate(plan->net, sizeof(void *) * (size_t)plan->net->value_count);
    state->chunks = weft_net_allocate(plan->net, sizeof(void *) * (size_t)plan->chunk_count);
    state->other = weft_net_allocate(plan->net, sizeof(void *) * (size_t)plan->block_count);
    for (int index = 0; index < plan->chunk_count; index++)
        state->chunks[index] = allocate_tags(state, (int64_t)plan->chunks[index].storage.bytes);
    for (int index = 0; index < plan->block_count; index++) {
        const weft_signature *tensor = &plan->tensors[index];
        state->other[index] = allocate_tags(state, plan->blocks[index].kind == WEFT_CALLERS_BLOCK
                                                       ? weft_view_end(&tensor->view) *
                                                             weft_type_of(tensor->type)->bytes
                                                       : (int64_t)plan->blocks[index].bytes);
    }
}

bool simulate_plan(const weft_memory_plan *plan) {
    const weft_net *net = plan->net;
    simulation state = {plan};
    make_memory(&state);
    tag_all_values(&state);
    bool is_right = true;
    for (int index = 0; index < plan->task_count; index++)
        is_right &= run_task(&state, &plan->tasks[index]);
    for (int index = 0; index < net->output_count; index++) {
        int number = net->input_count + index;
        const weft_signature *tensor = &plan->tensors[number];
        is_right &= visit(&state, &(weft_place){&plan->blocks[number], tensor->view}, tensor->type,
                          state.tags[net->outputs[index]->number], false);
    }
    return is_right;
}
