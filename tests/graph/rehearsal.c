#include "rehearsal.h"

#include "graph/memory/sharing.h"
#include "support/testing.h"

typedef struct {
    const weft_memory_plan *plan;
    int32_t **marks;           /* of each value's elements */
    int32_t **pieces, **other; /* what each byte holds: of a piece, and of a block outside them */
    int32_t last_mark;
} rehearsal;

static int32_t *room_for(const rehearsal *own, int64_t count) {
    return weft_net_allocate(own->plan->net, sizeof(int32_t) * (size_t)count);
}

static int32_t *new_marks(rehearsal *own, const weft_value *value) {
    int32_t *marks = room_for(own, weft_value_count(value));
    for (int64_t at = 0; at < weft_value_count(value); at++)
        marks[at] = ++own->last_mark;
    return marks;
}

/* The reference says where a view or a concat takes each mark. */
static int32_t *moved_marks(const rehearsal *own, const weft_node *node) {
    if (node->op->arithmetic == WEFT_RELABELS)
        return own->marks[node->inputs[0]->number];
    weft_node mover = {.op = node->op, .arguments = node->arguments};
    weft_value stand_ins[WEFT_KERNEL_INPUTS];
    const void *inputs[WEFT_KERNEL_INPUTS];
    for (int index = 0; index < node->input_count; index++) {
        stand_ins[index] = (weft_value){{WEFT_I32, node->inputs[index]->description.shape}};
        mover.inputs[mover.input_count++] = &stand_ins[index];
        inputs[index] = own->marks[node->inputs[index]->number];
    }
    weft_expected moved;
    assert_ok(weft_node_evaluate(&mover, inputs, &moved));
    int64_t count = weft_value_count(node->output);
    int32_t *marks = memcpy(room_for(own, count), moved.values, sizeof(int32_t) * (size_t)count);
    weft_expected_free(&moved);
    return marks;
}

static int32_t *memory_of(const rehearsal *own, const weft_block *block) {
    return block->kind == WEFT_ARENA_BLOCK ? own->pieces[block->index] + block->offset
                                           : own->other[block - own->plan->blocks];
}

/* Writes the marks, or else says whether they are there. */
static bool visit(const rehearsal *own, const weft_place *place, weft_type type,
                  const int32_t *marks, bool writes) {
    const weft_view *view = &place->view;
    weft_shape padded = weft_view_padded_shape(view);
    int64_t index[WEFT_MAX_RANK] = {0}, bytes = weft_type_of(type)->bytes;
    for (bool more = weft_shape_count(&padded) > 0; more; more = weft_shape_next(&padded, index)) {
        int axis = view->block_axis;
        bool is_padding = axis >= 0 && index[axis] >= view->shape.size[axis];
        int32_t mark = is_padding ? 0 : *marks++;
        int32_t *cell = memory_of(own, place->block) + weft_view_address(view, index) * bytes;
        for (int64_t byte = 0; byte < bytes; byte++) {
            if (writes)
                cell[byte] = mark;
            else if (!is_padding && cell[byte] != mark)
                return false;
        }
    }
    return true;
}

static const weft_place *place_of(const rehearsal *own, const weft_value *value) {
    return &weft_placement_of(own->plan, value)->place;
}

static bool is_there(const rehearsal *own, const weft_value *value) {
    return visit(own, place_of(own, value), value->description.type, own->marks[value->number],
                 false);
}

static void give(rehearsal *own, const weft_value *value) {
    if (own->marks[value->number])
        return;
    own->marks[value->number] = new_marks(own, value);
    visit(own, place_of(own, value), value->description.type, own->marks[value->number], true);
}

static void mark_all(rehearsal *own) {
    const weft_net *net = own->plan->net;
    for (const weft_node *node = net->first; node; node = node->next) {
        for (int index = 0; index < node->input_count; index++)
            give(own, node->inputs[index]);
        own->marks[node->output->number] = weft_node_is_view(node) || weft_node_is_concat(node)
                                               ? moved_marks(own, node)
                                               : new_marks(own, node->output);
    }
    for (int index = 0; index < net->output_count; index++)
        give(own, net->outputs[index]);
}

static bool survives(const rehearsal *own, const weft_task *task, const weft_value *input) {
    const weft_place *read = place_of(own, input), *written = &task->place;
    if (read->block->is_image)
        return memory_of(own, read->block) != memory_of(own, written->block);
    bool is_in_place = task->node && task->node->op->is_elementwise &&
                       read->block == written->block &&
                       weft_view_equal(&read->view, &written->view);
    return is_in_place || is_there(own, input);
}

static bool run_task(const rehearsal *own, const weft_task *task) {
    const weft_value *const *inputs =
        task->node ? (const weft_value *const *)task->node->inputs : &task->copied;
    int count = task->node ? task->node->input_count : 1;
    bool is_right = true;
    for (int index = 0; index < count; index++)
        is_right &= is_there(own, inputs[index]);
    const weft_value *result = task->node ? task->node->output : task->copied;
    visit(own, &task->place, task->output.type, own->marks[result->number], true);
    for (int index = 0; index < count; index++)
        is_right &= survives(own, task, inputs[index]);
    return is_right;
}

static void make_memory(rehearsal *own) {
    const weft_memory_plan *plan = own->plan;
    own->marks = weft_net_allocate(plan->net, sizeof(void *) * (size_t)plan->net->value_count);
    own->pieces = weft_net_allocate(plan->net, sizeof(void *) * (size_t)plan->piece_count);
    own->other = weft_net_allocate(plan->net, sizeof(void *) * (size_t)plan->block_count);
    for (int index = 0; index < plan->piece_count; index++)
        own->pieces[index] = room_for(own, (int64_t)plan->pieces[index].storage.bytes);
    for (int index = 0; index < plan->block_count; index++) {
        const weft_signature *tensor = &plan->tensors[index];
        own->other[index] =
            room_for(own, plan->blocks[index].kind == WEFT_CALLERS_BLOCK
                              ? weft_view_end(&tensor->view) * weft_type_of(tensor->type)->bytes
                              : (int64_t)plan->blocks[index].bytes);
    }
}

bool rehearse(const weft_memory_plan *plan) {
    const weft_net *net = plan->net;
    rehearsal own = {plan};
    make_memory(&own);
    mark_all(&own);
    bool is_right = true;
    for (int index = 0; index < plan->task_count; index++)
        is_right &= run_task(&own, &plan->tasks[index]);
    for (int index = 0; index < net->output_count; index++) {
        int number = net->input_count + index;
        const weft_signature *tensor = &plan->tensors[number];
        is_right &= visit(&own, &(weft_place){&plan->blocks[number], tensor->view}, tensor->type,
                          own.marks[net->outputs[index]->number], false);
    }
    return is_right;
}
