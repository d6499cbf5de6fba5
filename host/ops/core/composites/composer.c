/* The calls that a composite's definition makes (ops/core/compose.h). Each checks its operands and
 * adds a variable to the composition, or does nothing if an earlier call has failed. */
#include "base/type.h"
#include "ops/core/bind.h"
#include "ops/core/composites/composition.h"
#include "ops/core/typed.h"

/* These bound the memory that a composition takes, whatever sizes a model file declares. */
enum { MOST_VARIABLES = 100000, MOST_MEBIBYTES = 256 };

const weft_variant weft_no_variants[] = {{NULL}};

weft_variable *weft_compose_fail(weft_composer *c, weft_status status) {
    if (status && !c->status) {
        c->status = status;
        c->message = weft_heap_print(&c->heap, "%s", weft_last_error());
    }
    return &c->placeholder;
}

weft_status weft_compose_status(const weft_composer *c) {
    return c->status;
}

const weft_description *weft_variable_describe(const weft_variable *x) {
    return &x->description;
}

static void *allocate(weft_composer *c, size_t count, size_t bytes_each) {
    if (!c->status && c->heap.bytes + count * bytes_each > (size_t)MOST_MEBIBYTES << 20)
        weft_compose_fail(c, WEFT_FAIL(WEFT_UNSUPPORTED, "tables of over %d MiB", MOST_MEBIBYTES));
    void *memory = c->status ? NULL : weft_heap_allocate(&c->heap, count, bytes_each);
    if (!memory)
        weft_compose_fail(c, WEFT_OUT_OF_MEMORY);
    return memory;
}

weft_variable *weft_composer_add(weft_composer *c, const weft_description *description) {
    if (!c->status && c->variable_count == MOST_VARIABLES)
        weft_compose_fail(c, WEFT_FAIL(WEFT_UNSUPPORTED, "more than %d calls", MOST_VARIABLES));
    weft_variable *added = allocate(c, 1, sizeof *added);
    if (!added)
        return NULL;
    *added = (weft_variable){*description, c->variable_count++, c->last, .input = -1};
    *(c->last ? &c->last->next : &c->first) = added;
    return c->last = added;
}

static weft_variable *add_reader(weft_composer *c, const weft_description *description,
                                 weft_variable *const *inputs, int input_count) {
    weft_variable **copies = allocate(c, (size_t)input_count, sizeof(weft_variable *));
    weft_variable *added = weft_composer_add(c, description);
    if (!added)
        return NULL;
    for (added->inputs = copies; added->input_count < input_count; added->input_count++)
        copies[added->input_count] = inputs[added->input_count];
    return added;
}

/* Only the array is copied. Its names and words are literals, or belong to the composite's caller.
 */
static const weft_argument *copy_arguments(weft_composer *c, const weft_argument *arguments) {
    size_t count = 0;
    while (arguments && arguments[count].name)
        count++;
    weft_argument *copy = count ? allocate(c, count + 1, sizeof *copy) : NULL;
    return copy ? memcpy(copy, arguments, count * sizeof *copy) : NULL;
}

static weft_status check_readable(const weft_variable *x, int index) {
    if (!x)
        return WEFT_REFUSE("input %d is missing", index + 1);
    if (x->is_cut)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "an input whose size only the device knows");
    return WEFT_OK;
}

static weft_status bind(const weft_op *op, weft_variable *const *inputs, int input_count,
                        const weft_argument *arguments, const weft_result *result,
                        weft_call *call) {
    weft_description descriptions[WEFT_MAX_INPUTS];
    for (int index = 0; index < input_count && index < WEFT_MAX_INPUTS; index++) {
        WEFT_TRY(weft_error_about(op->name, check_readable(inputs[index], index)));
        descriptions[index] = inputs[index]->description;
    }
    return weft_call_bind(op->name, descriptions, input_count, arguments, result, call);
}

static weft_variable *add_call(weft_composer *c, const weft_op *op, weft_variable *const *inputs,
                               int input_count, const weft_argument *arguments,
                               const weft_result *result) {
    weft_call call;
    while (input_count > 0 && !inputs[input_count - 1])
        input_count--;
    if (!c->status)
        weft_compose_fail(c, bind(op, inputs, input_count, arguments, result, &call));
    weft_variable *y = c->status ? NULL : add_reader(c, &call.output, inputs, input_count);
    if (!y)
        return &c->placeholder;
    y->op = op;
    y->arguments = copy_arguments(c, arguments);
    y->result = weft_result_read(result);
    y->result.struct_size = sizeof y->result;
    y->result.then_arguments = copy_arguments(c, y->result.then_arguments);
    return y;
}

static weft_status check_inputs(const weft_op *op, weft_variable *const *inputs, int input_count) {
    if (input_count < op->fewest_inputs || input_count > op->most_inputs)
        return WEFT_REFUSE("it takes the inputs %s, and got %d", op->input_names, input_count);
    for (int index = 0; index < input_count; index++)
        if (inputs[index] || index < op->fewest_inputs)
            WEFT_TRY(check_readable(inputs[index], index));
    return WEFT_OK;
}

static weft_status define(weft_composer *c, const weft_op *op, weft_variable *const *inputs,
                          int input_count, const weft_argument *given, weft_variable **outputs) {
    weft_variable *all_inputs[WEFT_MAX_INPUTS] = {0};
    weft_arguments arguments = {0};
    WEFT_TRY(check_inputs(op, inputs, input_count));
    WEFT_TRY(weft_arguments_bind(op->parameters, given, &arguments));
    for (int index = 0; index < input_count; index++)
        all_inputs[index] = inputs[index];
    return op->compose(c, &arguments, all_inputs, outputs);
}

void weft_composer_expand(weft_composer *c, const weft_op *op, weft_variable *const *inputs,
                          int input_count, const weft_argument *arguments,
                          weft_variable **outputs) {
    if (!c->status)
        weft_compose_fail(c, define(c, op, inputs, input_count, arguments, outputs));
    for (int index = 0; c->status && index < weft_op_output_count(op); index++)
        outputs[index] = &c->placeholder;
}

/* Returns NULL if there is no such op. */
static const weft_op *find_op(weft_composer *c, const char *name) {
    const weft_op *op;
    weft_compose_fail(c, weft_op_find(name, &op));
    return op;
}

void weft_compose_outputs(weft_composer *c, const char *op, weft_variable *const *inputs,
                          int input_count, const weft_argument *arguments,
                          weft_variable **outputs) {
    const weft_op *row = find_op(c, op);
    if (row && row->compose)
        weft_composer_expand(c, row, inputs, input_count, arguments, outputs);
    else
        outputs[0] = row ? add_call(c, row, inputs, input_count, arguments, NULL) : &c->placeholder;
}

weft_variable *weft_compose(weft_composer *c, const char *op, weft_variable *const *inputs,
                            int input_count, const weft_argument *arguments,
                            const weft_result *result) {
    const weft_op *row = find_op(c, op);
    if (!row)
        return &c->placeholder;
    if (!row->compose)
        return add_call(c, row, inputs, input_count, arguments, result);
    weft_variable *outputs[WEFT_MAX_OUTPUTS] = {&c->placeholder};
    weft_composer_expand(c, row, inputs, input_count, arguments, outputs);
    return result ? add_call(c, find_op(c, "convert"), outputs, 1, NULL, result) : outputs[0];
}

weft_argument weft_passed_on(const weft_arguments *arguments, const char *name) {
    const weft_list *list = weft_arguments_list(arguments, name);
    for (const weft_parameter *parameter = arguments->parameters; parameter->name; parameter++)
        if (parameter->kind == WEFT_CHOICE && list->count && strcmp(parameter->name, name) == 0)
            return (weft_argument)WEFT_WORD(name, parameter->choices[(int)list->values[0]]);
    return (weft_argument){name, *list};
}

void *weft_compose_constant(weft_composer *c, weft_type type, weft_shape shape,
                            weft_variable **constant) {
    if (!c->status)
        weft_compose_fail(c, weft_shape_check(&shape));
    /* The spare element gives an empty constant an address. */
    size_t count = c->status ? 0 : (size_t)weft_shape_count(&shape) + 1;
    void *data = allocate(c, count, (size_t)weft_type_of(type)->bytes);
    weft_variable *added = weft_composer_add(c, &(weft_description){type, shape, WEFT_NCHW});
    *constant = added ? added : &c->placeholder;
    if (added)
        added->data = data;
    return added ? data : NULL;
}

weft_variable *weft_compose_scalar(weft_composer *c, weft_type type, double number) {
    weft_variable *scalar;
    void *data = weft_compose_constant(c, type, WEFT_SCALAR, &scalar);
    if (data)
        weft_element_store(type, data, 0, number);
    return scalar;
}

static weft_status check_cut(const weft_variable *x, int axis, const weft_variable *count) {
    WEFT_TRY(check_readable(x, 0));
    WEFT_TRY(check_readable(count, 1));
    weft_type type = weft_variable_type(count);
    if (axis < 0 || axis >= x->description.shape.rank ||
        weft_shape_count(&count->description.shape) != 1 || (type != WEFT_I32 && type != WEFT_I64))
        return WEFT_REFUSE("a cut takes an axis of its tensor, and a count of one i32 or i64");
    return WEFT_OK;
}

weft_variable *weft_compose_cut(weft_composer *c, weft_variable *x, int axis,
                                weft_variable *count) {
    if (!c->status)
        weft_compose_fail(c, check_cut(x, axis, count));
    weft_variable *y = c->status ? NULL : add_reader(c, &x->description, WEFT_VARIABLES(x, count));
    if (!y)
        return &c->placeholder;
    y->is_cut = true;
    y->axis = axis;
    y->description.shape.size[axis] = -1;
    return y;
}

weft_variable *weft_compose_unary(weft_composer *c, const char *op, weft_variable *x) {
    return weft_compose(c, op, &x, 1, NULL, NULL);
}

weft_variable *weft_compose_binary(weft_composer *c, const char *op, weft_variable *a,
                                   weft_variable *b) {
    return weft_compose(c, op, WEFT_VARIABLES(a, b), NULL, NULL);
}

weft_variable *weft_compose_as_type(weft_composer *c, weft_variable *x, weft_type type) {
    if (weft_variable_type(x) == type)
        return x;
    return weft_compose(c, "convert", &x, 1, NULL, WEFT_RESULT(.type = type));
}

weft_variable *weft_compose_as_shape(weft_composer *c, weft_variable *x, weft_shape shape) {
    if (weft_shape_equal(&x->description.shape, &shape))
        return x;
    return WEFT_COMPOSE_ON(c, "reshape", x, weft_shape_argument("shape", &shape));
}

weft_variable *weft_compose_slice(weft_composer *c, weft_variable *x, int axis, int64_t start,
                                  int64_t stop) {
    const weft_shape *shape = &x->description.shape;
    if (start == 0 && stop >= shape->size[axis])
        return x;
    weft_list starts = {axis + 1}, stops = starts;
    for (int at = 0; at <= axis; at++) {
        starts.values[at] = at == axis ? (double)start : 0;
        stops.values[at] = (double)(at == axis ? stop : shape->size[at]);
    }
    return WEFT_COMPOSE_ON(c, "slice", x, {"starts", starts}, {"stops", stops});
}
