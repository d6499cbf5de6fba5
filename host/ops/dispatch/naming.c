/* The two texts that a tuning is stored as. A problem's name is written like a case, such as "relu
 * 1x3x8x8:nhwc to=nhwc". A choice is a variant with its knobs' settings, such as "tile rows=4". A
 * change to either format loses the stored tunings. */
#include "ops/dispatch/naming.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/type.h"
#include "layouts/image.h"

int64_t weft_view_offset_in_line(const weft_view *view, weft_type type) {
    enum { LINE_BYTES = 64 };
    return view->offset % (LINE_BYTES / weft_type_of(type)->bytes);
}

/* Formats the number with a decimal point whatever the locale. Otherwise an app in another locale
 * would not find the tunings that the command made. */
static weft_text real_text(double number) {
    /* Every character of a formatted number, "inf" and "nan" included, except the decimal point. */
    static const char plain[] = "0123456789+-einfa";
    char local[32];
    snprintf(local, sizeof local, "%g", number);
    size_t whole = strspn(local, plain);
    weft_text text = {0};
    weft_text_add(&text, "%.*s", (int)whole, local);
    if (local[whole])
        weft_text_add(&text, ".%s", local + whole + strcspn(local + whole, plain));
    return text;
}

static void add_strides(weft_text *name, const weft_view *view) {
    weft_text_add(name, "strides");
    for (int axis = 0; axis < view->shape.rank; axis++)
        weft_text_add(name, "%c%" PRId64, axis ? ',' : '=',
                      weft_view_steps(view, axis) > 1 ? view->stride[axis] : 0);
    if (view->block_axis >= 0)
        weft_text_add(name, ":block=%d,%d", view->block_axis, view->block);
}

/* A graph leaves a matrix of weights as the model stores it, which may be transposed. That makes no
 * difference once they are packed, so it is no part of the name. */
static bool is_stored_transposed(const weft_problem *problem, int operand) {
    const weft_view *view = &problem->views[operand];
    return operand == 2 && problem->are_weights_constant && problem->call->op->has_weights &&
           view->shape.rank == 2 && view->stride[0] == 1 && view->stride[1] == view->shape.size[0];
}

static weft_layout layout_of(const weft_problem *problem, int operand) {
    const weft_view *view = &problem->views[operand];
    if (is_stored_transposed(problem, operand))
        return WEFT_NCHW;
    if (weft_problem_is_image(problem, operand)) {
        weft_view whole = view->shape.rank == 4 ? weft_image_view(&view->shape) : (weft_view){0};
        return weft_view_equal(view, &whole) ? WEFT_IMAGE : WEFT_STRIDED;
    }
    return weft_view_layout(view);
}

/* Adds an operand's tags, as in ":nhwc:f16", or " to=nhwc" for the output. An input leaves out
 * those that are a case's defaults. */
static void add_tags(weft_text *name, const weft_problem *problem, int operand) {
    const weft_description *tensor = weft_problem_operand(problem, operand);
    const weft_view *view = &problem->views[operand];
    weft_layout layout = layout_of(problem, operand);
    if (operand == 0 || layout != WEFT_NCHW)
        weft_text_add(name, "%s%s", operand ? ":" : " to=",
                      layout == WEFT_STRIDED ? "" : weft_layout_name(layout));
    if (layout == WEFT_STRIDED) {
        add_strides(name, view);
        weft_text_add(name, "%s", weft_problem_is_image(problem, operand) ? ":image" : "");
    }
    if (tensor->type != WEFT_F32 || (operand == 0 && problem->call->inputs[0].type != WEFT_F32))
        weft_text_add(name, ":%s", weft_type_of(tensor->type)->name);
    if (weft_is_quantized(tensor->quantization))
        weft_text_add(name, ":scale=%s:zero=%d", real_text(tensor->quantization.scale).text,
                      tensor->quantization.zero_point);
    if (weft_view_offset_in_line(view, tensor->type))
        weft_text_add(name, ":offset=%" PRId64, weft_view_offset_in_line(view, tensor->type));
    if (!weft_problem_is_aligned(problem, operand))
        weft_text_add(name, ":misaligned");
}

static bool is_all(const weft_list *list, double value) {
    for (int place = 0; place < list->count; place++)
        if ((float)list->values[place] != (float)value)
            return false;
    return true;
}

static void add_argument(weft_text *name, const weft_parameter *parameter, const weft_list *list) {
    /* Numbers for the axes or the sides that are all equal are written as one number. */
    bool may_be_given_once = weft_parameter_repeats(parameter->kind) > 0;
    int count = may_be_given_once && is_all(list, list->values[0]) ? 1 : list->count;
    weft_text_add(name, "%s", parameter->name);
    for (int place = 0; place < count; place++) {
        weft_text_add(name, place ? "," : "=");
        if (parameter->choices)
            weft_text_add(name, "%s", parameter->choices[(int)list->values[place]]);
        else if (weft_parameter_is_real(parameter))
            weft_text_add(name, "%s", real_text(list->values[place]).text);
        else
            weft_text_add(name, "%.0f", list->values[place]);
    }
}

/* Adds each argument after the text `before`. It leaves out those that have their default values,
 * and those that make no difference to a tuning. */
static void add_arguments(weft_text *name, const weft_arguments *arguments, const char *before) {
    for (int index = 0; arguments->parameters && arguments->parameters[index].name; index++) {
        const weft_parameter *parameter = &arguments->parameters[index];
        const weft_list *list = &arguments->lists[index];
        bool has_fallback =
            parameter->presence == WEFT_DEFAULTED && parameter->kind != WEFT_INTEGERS;
        if (list->count == 0 || parameter->shares_tunings ||
            (has_fallback && is_all(list, parameter->fallback)))
            continue;
        weft_text_add(name, "%s", before);
        add_argument(name, parameter, list);
    }
}

/* As in " chain=add(r0,i3),relu(r1)", where r is a result, i an input and n a number. The word
 * "chain" is a part of stored tunings' names. */
static void add_epilogue(weft_text *name, const weft_epilogue *epilogue) {
    static const char letters[] = {
        [WEFT_FROM_RESULT] = 'r', [WEFT_FROM_INPUT] = 'i', [WEFT_FROM_NUMBER] = 'n'};
    for (int index = 0; index < epilogue->step_count; index++) {
        const weft_epilogue_step *step = &epilogue->steps[index];
        weft_text_add(name, "%s%s", index ? "," : " chain=", step->op->name);
        for (int operand = 0; operand < step->op->most_inputs; operand++)
            weft_text_add(name, "%c%c%d", operand ? ',' : '(',
                          letters[step->operands[operand].source], step->operands[operand].index);
        weft_text_add(name, ")");
    }
}

/* If the call's epilogue is just one activation, returns that op and gives its arguments. Such an
 * epilogue is named as a `then`, so that a model's layer and the same op run as a case share a
 * tuning. */
static const weft_op *sole_activation(const weft_call *call, weft_arguments *arguments) {
    const weft_epilogue_step *step = call->epilogue->steps;
    if (call->then || call->epilogue->step_count != 1 || !step->op->is_activation ||
        step->operands[0].source != WEFT_FROM_RESULT)
        return NULL;
    *arguments = (weft_arguments){step->op->parameters};
    for (int index = 0; arguments->parameters && arguments->parameters[index].name; index++) {
        float number = call->epilogue->numbers[step->first_parameter + index];
        arguments->lists[index] = isinf(number) ? WEFT_NO_LIST : WEFT_LIST(number);
    }
    return step->op;
}

static void add_then_and_epilogue(weft_text *name, const weft_call *call) {
    weft_arguments arguments = call->then_arguments;
    const weft_op *activation = call->epilogue ? sole_activation(call, &arguments) : NULL;
    const weft_op *then = activation ? activation : call->then;
    if (then) {
        weft_text_add(name, " then=%s", then->name);
        add_arguments(name, &arguments, ":");
    }
    if (call->epilogue && !activation)
        add_epilogue(name, call->epilogue);
}

weft_text weft_problem_name(const weft_problem *problem) {
    const weft_call *call = problem->call;
    weft_text name = {0};
    weft_text_add(&name, "%s", call->op->name);
    for (int operand = 1; operand < weft_problem_operands(problem); operand++) {
        weft_text_add(&name, " %s", weft_shape_text(&problem->views[operand].shape).text);
        add_tags(&name, problem, operand);
        /* A GEMM's second input is tagged only if it differs from a case's default, which is
         * constant for an op with weights and variable for the others. */
        if (operand == 2 && call->op->family == WEFT_FAMILY_GEMM &&
            problem->are_weights_constant != call->op->has_weights)
            weft_text_add(&name, problem->are_weights_constant ? ":constant" : ":variable");
    }
    add_arguments(&name, &call->arguments, " ");
    add_tags(&name, problem, 0);
    add_then_and_epilogue(&name, call);
    if (call->shuffle) {
        weft_text_add(&name, " shuffle=%s", call->shuffle->op->name);
        add_arguments(&name, &call->shuffle->arguments, ":");
    }
    if (call->op->family == WEFT_FAMILY_GEMM && problem->multiplies_halves &&
        weft_call_has_half_terms(call))
        weft_text_add(&name, " --precision f16");
    return name;
}

weft_choice_name weft_choice_text(const weft_choice *choice) {
    weft_text text = {0};
    weft_text_add(&text, "%s", choice->variant->name);
    for (int index = 0; index < choice->settings.count; index++)
        weft_text_add(&text, " %s=%d", choice->settings.settings[index].name,
                      choice->settings.settings[index].value);
    weft_choice_name name;
    snprintf(name.text, sizeof name.text, "%.*s", (int)sizeof name.text - 1, text.text);
    return name;
}

void weft_settings_set(weft_settings *settings, const char *name, int value) {
    int index = 0;
    while (index < settings->count && strcmp(settings->settings[index].name, name) != 0)
        index++;
    if (index == WEFT_MAX_KNOBS)
        return;
    snprintf(settings->settings[index].name, WEFT_KNOB_NAME_BYTES, "%s", name);
    settings->settings[index].value = value;
    settings->count += index == settings->count;
}

bool weft_choice_parse(const weft_op *op, const char *text, weft_choice *choice) {
    _Static_assert(WEFT_KNOB_NAME_BYTES == 16, "the formats below take 15 letters");
    char name[WEFT_KNOB_NAME_BYTES], digits[10];
    int length = 0;
    *choice = (weft_choice){0};
    if (sscanf(text, "%15s%n", name, &length) != 1)
        return false;
    choice->variant = weft_variant_find(op, name);
    while (sscanf(text += length, " %15[a-z0-9_]=%9[-0-9]%n", name, digits, &length) == 2)
        weft_settings_set(&choice->settings, name, (int)strtol(digits, NULL, 10));
    return choice->variant && !*text;
}
