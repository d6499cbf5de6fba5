/* weft ops: the op table, for people and for programs. */
#include "cli/command.h"
#include "cli/variants.h"

static const char *const forms[] = {
    [WEFT_INTEGER] = "N", [WEFT_INTEGERS] = "N,...", [WEFT_PAIR] = "H,W", [WEFT_SIDES] = "T,L,B,R",
    [WEFT_REAL] = "X",    [WEFT_FLAG] = "0|1",       [WEFT_CHOICE] = "",
};

static const char *const type_rules[] = {
    [WEFT_MOVES] = "any, and it keeps the type",
    [WEFT_QUANTIZES] = "floats, to the type, scale and zero point of to=",
    [WEFT_DEQUANTIZES] = "i8 or u8 with a scale, to f32",
    [WEFT_KEEPS_INTEGERS] = "floats, quantized or plain integers, and it keeps the type",
    [WEFT_MAKES_FRACTIONS] = "floats or quantized; plain integers give f32",
    [WEFT_SUMS] = "floats or quantized; plain integers give i64",
    [WEFT_FINDS_INDICES] = "floats, quantized or plain integers, to i64",
    [WEFT_RELABELS] = "i8 or u8, which it keeps",
    [WEFT_FLOATS_ONLY] = "floats",
    [WEFT_MULTIPLIES] = "floats; or quantized x and w, with an i32 bias and f32 scales by output",
    [WEFT_TESTS] = "any but i64, to bool",
    [WEFT_SELECTS] = "a bool, and any but i64, whose type it keeps",
    [WEFT_LOOKS_UP] = "any, which it keeps, and indices in i32 or i64",
};

static weft_text form_of(const weft_parameter *parameter) {
    weft_text form = {0};
    weft_text_add(&form, "%s", forms[parameter->kind]);
    for (const char *const *choice = parameter->choices; choice && *choice; choice++)
        weft_text_add(&form, "%s%s", form.length ? "|" : "", *choice);
    return form;
}

static json_t *json_default(const weft_parameter *parameter) {
    if (parameter->presence != WEFT_DEFAULTED)
        return json_null();
    return parameter->kind == WEFT_CHOICE
               ? json_string(parameter->choices[(int)parameter->fallback])
           : parameter->kind == WEFT_REAL ? weft_json_number(parameter->fallback)
                                          : json_integer((json_int_t)parameter->fallback);
}

static void print_json(const weft_op *op) {
    json_t *parameters = json_array(), *variants = json_array();
    for (const weft_parameter *each = op->parameters; each && each->name; each++)
        json_array_append_new(parameters, json_pack("{ss ss sb so ss}", "name", each->name, "form",
                                                    form_of(each).text, "required",
                                                    each->presence == WEFT_REQUIRED, "default",
                                                    json_default(each), "help", each->help));
    for (const weft_variant *variant = op->variants; variant->name; variant++)
        json_array_append_new(variants, json_string(variant->name));
    weft_print_json(json_pack("{ss ss ss so sb so}", "name", op->name, "summary", op->summary,
                              "inputs", op->input_names, "parameters", parameters, "activation",
                              op->is_activation, "variants", variants));
}

static void print_parameter(const weft_parameter *parameter) {
    weft_text usage = {0};
    weft_text_add(&usage, "%s=%s", parameter->name, form_of(parameter).text);
    weft_print("  %-22s %s", usage.text, parameter->help);
    if (parameter->presence == WEFT_REQUIRED)
        weft_print(" (required)");
    else if (parameter->presence == WEFT_DEFAULTED && parameter->kind == WEFT_CHOICE)
        weft_print(" (default %s)", parameter->choices[(int)parameter->fallback]);
    else if (parameter->presence == WEFT_DEFAULTED)
        weft_print(" (default %g)", parameter->fallback);
    weft_print("\n");
}

static void print_details(const weft_op *op) {
    weft_print("%s %s\n  %s\n\n", op->name, op->input_names, op->summary);
    for (const weft_parameter *each = op->parameters; each && each->name; each++)
        print_parameter(each);
    weft_print("  %-22s %s\n", "types", type_rules[op->arithmetic]);
    weft_print("  %-22s %s\n", "variants", weft_variant_names(op).text);
    if (op->is_activation)
        weft_print("\n  Another op can fuse it, as then=%s.\n", op->name);
}

static weft_status describe_ops(const weft_command *command) {
    const weft_words *names = &command->words;
    for (int index = 0; index < (names->count ? names->count : weft_op_count()); index++) {
        const weft_op *op = names->count ? NULL : weft_op_at(index);
        if (!op)
            WEFT_TRY(weft_op_find(names->words[index], &op));
        if (command->json)
            print_json(op);
        else if (names->count)
            print_details(op);
        else
            weft_print("%-20s %s\n", op->name, op->summary);
    }
    return WEFT_OK;
}

weft_exit weft_verb_ops(const weft_command *command) {
    return weft_complain(describe_ops(command));
}
