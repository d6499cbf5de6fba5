/* Makes a composition: runs a composite's definition on its inputs' descriptions, gives each wanted
 * output the form that the caller asks for, and finds the calls that those outputs need. */
#include "ops/core/composites/composition.h"

#include "base/sized.h"
#include "base/type.h"
#include "ops/core/bind.h"

weft_status weft_op_check_output_count(const weft_op *op, int output_count) {
    if (output_count < 1 || output_count > weft_op_output_count(op))
        return WEFT_REFUSE("it gives the outputs %s, and %d are asked for",
                           weft_op_output_names(op), output_count);
    return WEFT_OK;
}

/* Returns NULL for an input that is absent. */
static weft_variable *add_input(weft_composer *c, const weft_description *given, int index) {
    weft_description description;
    if (c->status || !given->type)
        return NULL;
    weft_compose_fail(c, weft_input_bind(given, &description));
    weft_variable *input = weft_composer_add(c, &description);
    if (input)
        input->input = index;
    return input;
}

static bool asks_only_for_layout(const weft_result *result) {
    return !result->type && !result->then && !result->into &&
           weft_quantization_equal(result->quantization, (weft_quantization){0});
}

static bool is_an_output(const weft_composer *c, const weft_variable *x) {
    for (int index = 0; index < WEFT_MAX_OUTPUTS; index++)
        if (c->outputs[index] == x)
            return true;
    return false;
}

/* Has the call or the cut store y in that layout. To name a layout also keeps y from being a view,
 * so that no output shares its memory with an input or with another output. */
static weft_variable *store_in(weft_composer *c, weft_variable *y, weft_layout layout) {
    if (!c->status)
        weft_compose_fail(c, weft_layout_check(weft_variable_room(y), layout));
    y->result.struct_size = sizeof y->result;
    y->result.layout = y->description.layout = layout;
    return y;
}

static weft_variable *as_output(weft_composer *c, weft_variable *y, const weft_result *result) {
    if (y->is_cut) {
        if (result->into)
            return weft_compose_fail(
                c, WEFT_REFUSE("the size of the result depends on the data, so it can't be "
                               "written into a given tensor"));
        weft_variable *room = y->inputs[0];
        if (!asks_only_for_layout(result))
            room = weft_compose(c, "convert", &room, 1, NULL, result);
        return store_in(c, weft_compose_cut(c, room, y->axis, y->inputs[1]), result->layout);
    }
    if (y->op && asks_only_for_layout(result) && !is_an_output(c, y))
        return store_in(c, y, result->layout);
    return weft_compose(c, "convert", &y, 1, NULL, result);
}

/* As for any op, an output has the layout of the largest input, unless padding would make it too
 * large. */
static weft_layout default_layout(const weft_composer *c, const weft_variable *y) {
    const weft_description *largest = &c->first->description;
    for (const weft_variable *x = c->first->next; x && x->input >= 0; x = x->next)
        if (weft_shape_count(&x->description.shape) > weft_shape_count(&largest->shape))
            largest = &x->description;
    return weft_layout_check(weft_variable_room(y), largest->layout) ? WEFT_NCHW : largest->layout;
}

static void add_output(weft_composer *c, int index, weft_variable *y, const weft_result *given) {
    if (!c->status)
        weft_compose_fail(c, weft_sized_check(given, sizeof *given, "WEFT_RESULT()"));
    if (c->status)
        return;
    weft_result result = weft_result_read(given);
    result.struct_size = sizeof result;
    if (!result.layout && !result.into)
        result.layout = default_layout(c, y);
    c->outputs[index] = as_output(c, y, &result);
}

static void find_last_readers(weft_composer *c) {
    for (int index = 0; index < WEFT_MAX_OUTPUTS; index++)
        if (c->outputs[index])
            c->outputs[index]->last_reader = c->outputs[index];
    for (const weft_variable *y = c->last; y; y = y->previous)
        for (int index = 0; y->last_reader && index < y->input_count; index++)
            if (!y->inputs[index]->last_reader)
                y->inputs[index]->last_reader = y;
}

weft_status weft_composition_make(const weft_op *op, const weft_description *inputs,
                                  int input_count, const weft_argument *arguments,
                                  const weft_result *const *results, int output_count,
                                  weft_composition *composition) {
    weft_composer *c = composition;
    weft_variable *variables[WEFT_MAX_INPUTS] = {0}, *outputs[WEFT_MAX_OUTPUTS] = {0};
    *c = (weft_composer){.placeholder = {{WEFT_F32, .layout = WEFT_NCHW}, .input = -1}};
    weft_compose_fail(c, weft_op_check_output_count(op, output_count));
    for (int index = 0; index < input_count && index < op->most_inputs; index++)
        variables[index] = add_input(c, &inputs[index], index);
    weft_composer_expand(c, op, variables, input_count, arguments, outputs);
    for (int index = 0; !c->status && index < output_count; index++)
        if (results[index])
            add_output(c, index, outputs[index], results[index]);
    if (c->status)
        return WEFT_FAIL(c->status, "%s: %s", op->name,
                         c->message ? c->message : "out of host memory");
    find_last_readers(c);
    return WEFT_OK;
}

void weft_composition_free(weft_composition *composition) {
    weft_heap_free(&composition->heap);
}
