/* Translates Loop and Scan. While the host knows that another trip follows, the body is translated
 * again into the same net, which unrolls the loop. Where only the device knows, or once the net has
 * grown long, the net ends, and each further trip is a segment (graph/ir/handover.h).
 *
 * All of a loop's state lies in tensors of the parsed model, so it passes from one segment to the
 * next as other tensors do. A loop is under way if its `goes_on` has a value. */
#include "import/onnx/translator.h"

/* An unrolled loop adds at most about this many values to a net, which bounds the time to plan. */
enum { MOST_UNROLLED_VALUES = 2048 };

/* Loop's own inputs. Its body takes the trip and the condition there too. */
enum { TRIP_COUNT, CONDITION, LOOP_STATES };

typedef struct {
    weft_onnx_translator *t;
    weft_builder *b;
    const weft_onnx_node *node;
    const weft_onnx_loop *loop;
    weft_onnx_call call; /* only for reading the node's attributes */
} looper;

static weft_value **slot_of(const looper *l, const weft_onnx_tensor *tensor) {
    return &l->t->values[tensor->number];
}

static weft_value *input_of(const looper *l, int index) {
    return weft_onnx_value_of(l->t, l->b, l->node->inputs[index]);
}

static bool all_have_values(const looper *l, weft_onnx_tensor *const *tensors, int count) {
    for (int index = 0; index < count; index++)
        if (tensors[index] && !weft_onnx_value_of(l->t, l->b, tensors[index]))
            return false;
    return true;
}

/* An entry of one of Scan's lists, which are all zeros by default. Loop has no such lists. */
static int64_t listed(const looper *l, const char *name, int index, int count) {
    weft_integer_list list = weft_onnx_integers(l->b, &l->call, name, -1);
    return list.is_given && weft_require_count(l->b, name, list.count, count) ? list.values[index]
                                                                              : 0;
}

static weft_value *as_one(weft_builder *b, weft_value *x, weft_type type, const char *role) {
    if (weft_value_count(x) != 1 || weft_value_type(x) != type)
        return WEFT_MALFORMED(b, "its %s must be one %s", role, weft_type_of(type)->name);
    return weft_as_shape(b, x, WEFT_SCALAR);
}

/* One of the inputs that Scan takes a slice of on each trip, and the axis that it slices. */
static weft_value *scanned(const looper *l, int index, int *axis) {
    weft_value *x = input_of(l, l->loop->state_count + index);
    *axis = weft_build_axis(l->b, weft_rank(x),
                            listed(l, "scan_input_axes", index, l->loop->scanned_count));
    return x;
}

static int64_t scanned_length(const looper *l) {
    int64_t length = 0;
    for (int index = 0, axis; index < l->loop->scanned_count; index++) {
        const weft_value *x = scanned(l, index, &axis);
        if (index > 0 && weft_shape_of(x)->size[axis] != length)
            WEFT_MALFORMED(l->b, "the inputs that it scans differ in length");
        length = weft_shape_of(x)->size[axis];
    }
    return length;
}

/* Sets the trip's number and the condition, and from them whether that trip takes place. */
static void set_trip(const looper *l, weft_value *trip, weft_value *condition) {
    weft_builder *b = l->b;
    weft_value *goes_on;
    if (l->loop->scanned_count > 0) {
        goes_on = weft_with_scalar(b, "less", trip, (double)scanned_length(l));
    } else {
        weft_value *count = input_of(l, TRIP_COUNT);
        goes_on = as_one(b, condition, WEFT_BOOL, "condition");
        *slot_of(l, l->loop->arguments[CONDITION]) = condition;
        if (count)
            goes_on = weft_binary(
                b, "logical_and", goes_on,
                weft_binary(b, "less", trip, as_one(b, count, WEFT_I64, "count of trips")));
    }
    *slot_of(l, l->loop->trip) = trip;
    *slot_of(l, &l->loop->goes_on) = goes_on;
}

/* The trip's number and the condition are scalars, unless the body declares them as lists of one,
 * which some converters do. */
static weft_value *as_declared(const looper *l, weft_value *x, int argument) {
    return weft_as_shape(l->b, x, l->loop->takes_list[argument] ? WEFT_SHAPE(1) : WEFT_SCALAR);
}

static void enter(const looper *l) {
    const weft_onnx_loop *loop = l->loop;
    int first_state = loop->scanned_count ? 0 : LOOP_STATES;
    for (int index = 0; index < loop->state_count; index++)
        *slot_of(l, loop->states[index]) = input_of(l, first_state + index);
    weft_value *condition = loop->scanned_count ? NULL : input_of(l, CONDITION);
    condition = condition ? as_one(l->b, condition, WEFT_BOOL, "condition")
                          : weft_scalar(l->b, WEFT_BOOL, 1);
    set_trip(l, as_declared(l, weft_scalar(l->b, WEFT_I64, 0), TRIP_COUNT),
             as_declared(l, condition, CONDITION));
}

static weft_value *without_axis(weft_builder *b, weft_value *x, int axis) {
    weft_shape shape = {0};
    for (int each = 0; each < weft_rank(x); each++)
        if (each != axis)
            weft_shape_append(&shape, weft_shape_of(x)->size[each]);
    return weft_as_shape(b, x, shape);
}

/* In an unrolled trip the slices are views, and cost nothing. */
static void take_slices(const looper *l) {
    const weft_onnx_loop *loop = l->loop;
    weft_builder *b = l->b;
    for (int index = 0, axis; index < loop->scanned_count; index++) {
        weft_value *x = scanned(l, index, &axis), *place = *slot_of(l, loop->trip), *slice;
        if (listed(l, "scan_input_directions", index, loop->scanned_count))
            place = weft_binary(b, "sub",
                                weft_scalar(b, WEFT_I64, (double)weft_shape_of(x)->size[axis] - 1),
                                place);
        if (place->is_constant) {
            int64_t at = (int64_t)weft_build_evaluate_number(b, place, "the trip");
            slice = without_axis(b, weft_sliced(b, x, axis, at, at + 1, 1), axis);
        } else {
            slice = weft_gather_or_zero(b, x, place, axis);
        }
        *slot_of(l, loop->arguments[loop->state_count + index]) = slice;
    }
}

static void add_row(const looper *l, const weft_onnx_stack *stack, weft_value *row) {
    int64_t sizes[1 + WEFT_MAX_RANK] = {1};
    memcpy(sizes + 1, weft_shape_of(row)->size, sizeof weft_shape_of(row)->size);
    row = weft_as_shape(l->b, row, weft_build_shape(l->b, sizes, 1 + weft_rank(row)));
    weft_value **rows = slot_of(l, &stack->rows);
    *rows = *rows ? weft_concat_pair(l->b, *rows, row, 0) : row;
}

/* Forgets the trip, and with `ends` all else, which leaves the loop as if it had never run. A loop
 * in the body may still be under way, if the trip did without its results. */
// NOLINTNEXTLINE(misc-no-recursion): the reader bounds the depth of scopes
static void forget(const looper *l, const weft_onnx_loop *loop, bool ends) {
    for (const weft_onnx_node *node = loop->first_node; node; node = node->next_in_body) {
        if (node->loop && *slot_of(l, &node->loop->goes_on))
            forget(l, node->loop, true);
        l->t->nodes[node->number] = (weft_onnx_progress){0};
        for (int index = 0; index < node->output_count; index++)
            if (node->outputs[index])
                *slot_of(l, node->outputs[index]) = NULL;
    }
    for (int index = 0; index < loop->argument_count; index++)
        *slot_of(l, loop->arguments[index]) = NULL;
    if (!ends)
        return;
    *slot_of(l, loop->trip) = *slot_of(l, &loop->goes_on) = NULL;
    for (const weft_onnx_stack *stack = loop->stacks; stack < loop->stacks + loop->stack_count;
         stack++)
        *slot_of(l, &stack->earlier_rows) = *slot_of(l, &stack->rows) = NULL;
}

/* The results are all taken before any state is set, since a result may be another state. */
static void end_trip(const looper *l) {
    const weft_onnx_loop *loop = l->loop;
    weft_value **results = weft_build_memory(l->b, loop->result_count, sizeof(weft_value *));
    if (!results)
        return;
    for (int index = 0; index < loop->result_count; index++)
        if (!(results[index] = weft_onnx_value_of(l->t, l->b, loop->results[index])))
            results[index] = WEFT_MALFORMED(l->b, "its body leaves out a result");
    weft_value **states = results + (loop->scanned_count ? 0 : 1);
    for (int index = 0; index < loop->state_count; index++)
        weft_open_changed_axes(states[index], *slot_of(l, loop->states[index]));
    weft_value *next = weft_with_scalar(l->b, "add", *slot_of(l, loop->trip), 1);
    forget(l, loop, false);
    for (int index = 0; index < loop->state_count; index++)
        *slot_of(l, loop->states[index]) = states[index];
    for (int index = 0; index < loop->stack_count; index++)
        add_row(l, &loop->stacks[index], states[loop->state_count + index]);
    set_trip(l, next, results[0]);
}

/* With no trips, only the file tells what a row would have been. As in ONNX Runtime, a size that it
 * leaves open is 0. */
static weft_value *no_rows(weft_builder *b, const weft_port *row) {
    int64_t sizes[1 + WEFT_MAX_RANK] = {0};
    for (int axis = 0; axis < row->shape.rank; axis++)
        sizes[1 + axis] = weft_max(row->shape.size[axis], 0);
    weft_value *rows;
    weft_build_zeros(b, row->type ? row->type : WEFT_F32,
                     weft_build_shape(b, sizes, 1 + (int)weft_max(row->shape.rank, 0)), &rows);
    return rows;
}

static weft_value *with_first_axis_at(weft_builder *b, weft_value *x, int place) {
    weft_list axes = {weft_rank(x)};
    for (int axis = 0; axis < axes.count; axis++)
        axes.values[axis] = axis == place ? 0 : axis + (axis < place);
    return place ? WEFT_APPLY(b, "permute", x, {"axes", axes}) : x;
}

static weft_value *take_stack(const looper *l, int index) {
    const weft_onnx_stack *stack = &l->loop->stacks[index];
    weft_builder *b = l->b;
    weft_value *earlier = *slot_of(l, &stack->earlier_rows), *rows = *slot_of(l, &stack->rows);
    if (earlier)
        rows = rows ? weft_concat_pair(b, earlier, rows, 0) : earlier;
    if (!rows)
        rows = no_rows(b, &stack->row);
    int64_t length = weft_shape_of(rows)->size[0];
    if (listed(l, "scan_output_directions", index, l->loop->stack_count) && length > 1)
        rows = weft_stepped_slice(b, rows, 0, length - 1, -1, length);
    int64_t axis = listed(l, "scan_output_axes", index, l->loop->stack_count);
    return with_first_axis_at(b, rows, weft_build_axis(b, weft_rank(rows), axis));
}

/* The next trip of a loop around this one enters it afresh. */
static void leave(const looper *l) {
    const weft_onnx_loop *loop = l->loop;
    for (int index = 0; index < loop->state_count + loop->stack_count; index++) {
        weft_value *y = index < loop->state_count ? *slot_of(l, loop->states[index])
                                                  : take_stack(l, index - loop->state_count);
        if (!l->b->status && index < l->node->output_count && l->node->outputs[index])
            *slot_of(l, l->node->outputs[index]) = y;
    }
    forget(l, loop, true);
}

/* Starts the next trip and returns true, or else leaves the loop or awaits the device. The host
 * does not work out a condition from the states, even if it could, since the executable would then
 * serve only those states. */
static bool start_trip(const looper *l, const weft_onnx_progress *progress) {
    weft_value *goes_on = *slot_of(l, &l->loop->goes_on);
    bool is_known = goes_on->is_constant || (goes_on->is_input && goes_on->is_knowable);
    bool is_long = l->t->net->value_count - progress->first_value > MOST_UNROLLED_VALUES;
    if (!is_known || is_long) {
        goes_on->is_awaited = true;
        return false;
    }
    if (weft_build_evaluate_number(l->b, goes_on, "a condition") == 0) {
        leave(l);
        return false;
    }
    take_slices(l);
    return true;
}

const weft_onnx_node *weft_onnx_advance_loop(weft_onnx_translator *t, weft_builder *b,
                                             const weft_onnx_node *node) {
    const weft_onnx_loop *loop = node->loop;
    weft_onnx_progress *progress = &t->nodes[node->number];
    looper l = {t, b, node, loop, {node}};
    b->net->source = node->name;
    if (!all_have_values(&l, node->inputs, node->input_count))
        return NULL;
    if (!progress->first_value)
        progress->first_value = t->net->value_count + 1;
    if (!*slot_of(&l, &loop->goes_on))
        enter(&l);
    while (!b->status && (progress->is_in_trip || start_trip(&l, progress)) && !b->status) {
        progress->is_in_trip = true;
        const weft_onnx_node *needed =
            weft_onnx_first_needed(t, loop->results, &progress->next_result, loop->result_count);
        if (needed || !all_have_values(&l, loop->results, loop->result_count))
            return needed;
        end_trip(&l);
        progress->is_in_trip = false;
        progress->next_result = 0;
    }
    return NULL;
}
