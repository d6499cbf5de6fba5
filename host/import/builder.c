/* Adds nodes and constants to a net, the graph of Weft's ops that a model is translated into. Each
 * function first tests `b->status`: after a failure it adds nothing, and gives a placeholder for a
 * new value, so that callers can nest calls without checking each. */
#include "import/builder.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text/text.h"
#include "graph/ir/composites.h"
#include "graph/ir/handover.h"
#include "ops/core/typed.h"

weft_builder weft_builder_on(weft_net *net) {
    net->has_open_arguments = net->awaits_device = false;
    return (weft_builder){net, .placeholder.description.type = WEFT_F32};
}

weft_value *weft_build_fail(weft_builder *b, weft_status status, const char *format, ...) {
    if (!b->status) {
        weft_text reason;
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(reason.text, sizeof reason.text, format, arguments);
        va_end(arguments);
        b->status = WEFT_FAIL(status, "%s", reason.text);
    }
    return &b->placeholder;
}

void *weft_build_memory(weft_builder *b, int64_t count, size_t bytes_each) {
    if (!b->status)
        b->status = weft_net_spend(b->net, (double)count * (double)bytes_each);
    void *memory = b->status ? NULL : weft_net_allocate(b->net, (size_t)count * bytes_each);
    if (!memory && !b->status)
        b->status = WEFT_OUT_OF_MEMORY;
    return memory;
}

void *weft_build_zeros(weft_builder *b, weft_type type, weft_shape shape, weft_value **value) {
    void *data = NULL;
    if (!b->status)
        b->status = weft_net_zeros(b->net, type, shape, &data, value);
    if (b->status)
        *value = &b->placeholder;
    return data;
}

weft_shape weft_build_shape(weft_builder *b, const int64_t *sizes, int rank) {
    weft_shape shape = {0};
    if (rank > WEFT_MAX_RANK)
        WEFT_LACKING(b, "more than %d axes", WEFT_MAX_RANK);
    while (!b->status && shape.rank < rank)
        weft_shape_append(&shape, sizes[shape.rank]);
    return shape;
}

/* A value is knowable if the host can compute it from constants, shapes and small inputs. */
const void *weft_build_evaluate(weft_builder *b, weft_value *x, const char *role) {
    if (!x->is_knowable && !b->status) {
        WEFT_LACKING(b, "%s that only the device knows", role);
        b->net->awaits_device = weft_is_short(x);
    }
    if (!b->status)
        b->status = weft_net_evaluate(b->net, x);
    b->net->has_open_arguments |= x->open_elements != 0;
    return b->status ? NULL : x->data;
}

/* It is not known which input the numbers came from, so all the short ones are awaited. Only those
 * that the translation then evaluates are read. */
bool weft_build_await(weft_builder *b, weft_value *const *inputs, int count) {
    bool lacks_input = false;
    for (int index = 0; b->net->awaits_device && index < count; index++)
        lacks_input |= inputs[index] && weft_is_short(inputs[index]) && !inputs[index]->is_knowable;
    if (!lacks_input)
        return false;
    for (int index = 0; index < count; index++)
        if (inputs[index])
            inputs[index]->is_awaited |= weft_is_short(inputs[index]);
    b->status = WEFT_OK;
    return true;
}

weft_value *weft_cut_to_count(weft_builder *b, weft_value *x, int axis, weft_value *count) {
    weft_value *y = NULL;
    if (!b->status)
        b->status = weft_net_cut(b->net, x, axis, count, &y);
    return b->status ? &b->placeholder : y;
}

double weft_build_evaluate_number(weft_builder *b, weft_value *x, const char *role) {
    if (weft_value_count(x) != 1)
        WEFT_MALFORMED(b, "%s must be one number, and is %s", role,
                       weft_shape_text(&x->description.shape).text);
    const void *data = weft_build_evaluate(b, x, role);
    return data ? weft_element_load(weft_value_type(x), data, 0) : 0;
}

int weft_build_axis(weft_builder *b, int rank, int64_t given) {
    if (given >= -rank && given < rank)
        return (int)(given < 0 ? given + rank : given);
    WEFT_MALFORMED(b, "there is no axis %" PRId64 " among %d", given, rank);
    return 0;
}

/* `first_result` may be NULL, and the other outputs have their defaults. */
static void build_composite(weft_builder *b, const weft_op *op, weft_value *const *inputs,
                            int input_count, const weft_argument *arguments,
                            const weft_result *first_result, weft_value **outputs,
                            int output_count) {
    static const weft_result defaults = {sizeof defaults};
    const weft_result *results[WEFT_MAX_OUTPUTS];
    for (int index = 0; index < WEFT_MAX_OUTPUTS; index++)
        results[index] = index == 0 && first_result ? first_result : &defaults;
    if (!b->status)
        b->status = weft_net_call_composite(b->net, op, inputs, input_count, arguments, results,
                                            outputs, output_count);
    for (int index = 0; b->status && index < output_count; index++)
        outputs[index] = &b->placeholder;
}

void weft_build_outputs(weft_builder *b, const char *op, weft_value *const *inputs, int input_count,
                        const weft_argument *arguments, weft_value **outputs, int output_count) {
    const weft_op *row = NULL;
    if (!b->status)
        b->status = weft_op_find(op, &row);
    build_composite(b, row, inputs, input_count, arguments, NULL, outputs, output_count);
}

weft_value *weft_build(weft_builder *b, const char *op, weft_value *const *inputs, int input_count,
                       const weft_argument *arguments, const weft_result *result) {
    const weft_op *row = NULL;
    weft_value *y = NULL;
    if (!b->status)
        b->status = weft_op_find(op, &row);
    if (!b->status && row->compose)
        build_composite(b, row, inputs, input_count, arguments, result, &y, 1);
    else if (!b->status)
        b->status = weft_net_call(b->net, op, inputs, input_count, arguments, result, &y);
    return b->status ? &b->placeholder : y;
}

weft_value *weft_unary(weft_builder *b, const char *op, weft_value *x) {
    return weft_build(b, op, &x, 1, NULL, NULL);
}

weft_value *weft_binary(weft_builder *b, const char *op, weft_value *x, weft_value *y) {
    return weft_build(b, op, (weft_value *[]){x, y}, 2, NULL, NULL);
}

weft_value *weft_choose(weft_builder *b, weft_value *condition, weft_value *x, weft_value *y) {
    return weft_build(b, "where", (weft_value *[]){condition, x, y}, 3, NULL, NULL);
}

weft_value *weft_with_scalar(weft_builder *b, const char *op, weft_value *x, double number) {
    if ((number == 0 && strcmp(op, "add") == 0) || (number == 1 && strcmp(op, "mul") == 0))
        return x;
    return weft_binary(b, op, x, weft_scalar(b, weft_value_type(x), number));
}

weft_value *weft_scalar(weft_builder *b, weft_type type, double number) {
    weft_value *y = NULL;
    if (!b->status)
        b->status = weft_net_scalar(b->net, type, number, &y);
    return b->status ? &b->placeholder : y;
}

weft_value *weft_borrowed(weft_builder *b, weft_type type, weft_shape shape, const void *data) {
    weft_value *y = NULL;
    if (!b->status)
        b->status = weft_net_borrow(b->net, type, shape, data, &y);
    return b->status ? &b->placeholder : y;
}

weft_value *weft_stored(weft_builder *b, weft_type type, weft_shape shape,
                        const weft_stored_bytes *stored) {
    weft_value *y = NULL;
    if (!b->status)
        b->status = weft_net_stored(b->net, type, shape, stored, &y);
    return b->status ? &b->placeholder : y;
}

weft_value *weft_reduced(weft_builder *b, const char *op, weft_value *x, unsigned axes,
                         bool keepdims) {
    weft_list list = {0};
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        if (axes >> axis & 1)
            list.values[list.count++] = axis;
    return axes ? WEFT_APPLY(b, op, x, {"axes", list}, WEFT_NUMBERS("keepdims", keepdims)) : x;
}

weft_value *weft_as_type(weft_builder *b, weft_value *x, weft_type type) {
    if (weft_value_type(x) == type)
        return x;
    return weft_build(b, "convert", &x, 1, NULL, WEFT_RESULT(.type = type));
}

/* Exported models take single sizes out of shapes and reshape them, in more nodes than they have
 * layers. Those get no node, which makes a new input shape faster to plan. */
static bool is_known_list_of_sizes(const weft_builder *b, const weft_value *x) {
    return x->is_constant && x->data && weft_value_type(x) == WEFT_I64 && weft_rank(x) <= 1 &&
           weft_value_count(x) <= WEFT_MAX_RANK && !x->open_axes && !b->net->has_open_arguments;
}

static weft_value *one_size_of(weft_builder *b, const weft_value *sizes, int64_t index,
                               weft_shape shape) {
    weft_value *y;
    int64_t *size = weft_build_zeros(b, WEFT_I64, shape, &y);
    if (size)
        *size = weft_element_load_integer(WEFT_I64, sizes->data, index);
    y->open_elements = sizes->open_elements >> index & 1 ? WEFT_ALL_OPEN : 0;
    return y;
}

static weft_value *to_shape(weft_builder *b, const char *op, weft_value *x, weft_shape shape) {
    if (weft_shape_equal(&x->description.shape, &shape))
        return x;
    return WEFT_APPLY(b, op, x, weft_shape_argument("shape", &shape));
}

weft_value *weft_as_result_type(weft_builder *b, weft_value *x, weft_type type) {
    weft_value *y = weft_as_type(b, x, type);
    /* The conversion serves only the declared type, so the graph may keep y in f32. */
    y->may_stay_wide |= y != x;
    return y;
}

weft_value *weft_as_shape(weft_builder *b, weft_value *x, weft_shape shape) {
    bool is_one_number = shape.rank == 0 || (shape.rank == 1 && shape.size[0] == 1);
    if (is_one_number && weft_rank(x) != shape.rank && is_known_list_of_sizes(b, x) &&
        weft_value_count(x) == 1)
        return one_size_of(b, x, 0, shape);
    return to_shape(b, "reshape", x, shape);
}

weft_value *weft_expanded(weft_builder *b, weft_value *x, weft_shape shape) {
    return to_shape(b, "expand", x, shape);
}

/* The op `slice` takes a range for each axis up to the last sliced one, so the earlier axes are
 * listed whole. */
weft_value *weft_sliced(weft_builder *b, weft_value *x, int axis, int64_t start, int64_t stop,
                        int64_t step) {
    weft_shape shape = weft_sizes(x);
    /* A slice whose bounds are open is kept even so, since it shows that its result is open. */
    if (start == 0 && stop >= shape.size[axis] && step == 1 && !b->net->has_open_arguments)
        return x;
    if (is_known_list_of_sizes(b, x) && start >= 0 && start < shape.size[axis] && stop == start + 1)
        return one_size_of(b, x, start, WEFT_SHAPE(1));
    weft_list starts = {axis + 1}, stops = starts, steps = starts;
    for (int at = 0; at <= axis; at++) {
        starts.values[at] = at == axis ? (double)start : 0;
        stops.values[at] = (double)(at == axis ? stop : shape.size[at]);
        steps.values[at] = at == axis ? (double)step : 1;
    }
    return WEFT_APPLY(b, "slice", x, {"starts", starts}, {"stops", stops}, {"steps", steps});
}

weft_value *weft_along_axis(weft_builder *b, weft_value *vector, int axis, int rank) {
    weft_shape shape = WEFT_SHAPE(weft_value_count(vector));
    while (shape.rank < rank - axis)
        weft_shape_append(&shape, 1);
    return weft_as_shape(b, vector, shape);
}

weft_value *weft_broadcast_slopes(weft_builder *b, weft_value *slopes, weft_value *x) {
    if (weft_rank(slopes) != 1 || weft_rank(x) < 2)
        return slopes;
    return weft_as_shape(b, slopes, WEFT_SHAPE(1, weft_value_count(slopes)));
}

weft_value *weft_concat_pair(weft_builder *b, weft_value *first, weft_value *second, int axis) {
    return weft_build(b, "concat", (weft_value *[]){first, second}, 2,
                      WEFT_ARGUMENTS(WEFT_NUMBERS("axis", axis)), NULL);
}
