/* Prints the Python package's ops.py: a typed function for each op. */
#include <string.h>

#include "generate/printers.h"

static bool is_variadic(const weft_op *op) {
    return op->concatenates;
}

/* Prints the op's inputs as a Python parameter list. `input_names` looks like "x w [bias]", with
 * optional inputs in brackets. */
static void print_inputs(const weft_op *op, bool with_types) {
    const char *name = op->input_names;
    for (int input = 0; input < op->most_inputs; input++) {
        name += strspn(name, " []");
        int length = (int)strcspn(name, " []");
        printf("%s%.*s", input ? ", " : "", length, name);
        if (with_types)
            printf(": Operand%s", input < op->fewest_inputs ? "" : " | None = None");
        name += length;
    }
}

/* Prints a parameter's Python type. The loop closes the bracket of a Literal after the last
 * choice. */
static void print_type(const weft_parameter *parameter) {
    static const char *const types[] = {
        [WEFT_INTEGER] = "int",     [WEFT_INTEGERS] = "Integers",
        [WEFT_PAIR] = "Integers",   [WEFT_SIDES] = "Integers",
        [WEFT_REAL] = "float",      [WEFT_FLAG] = "bool",
        [WEFT_TRIPLE] = "Integers", [WEFT_FACES] = "Integers",
        [WEFT_CHOICE] = "Literal[", [WEFT_REALS] = "float | Sequence[float]",
        [WEFT_CHOICES] = "str"};
    printf("%s", types[parameter->kind]);
    if (parameter->kind != WEFT_CHOICE)
        return;
    for (const char *const *choice = parameter->choices; *choice; choice++)
        printf("\"%s\"%s", *choice, choice[1] ? ", " : "]");
}

/* A parameter that is None is not passed, so that the library alone knows the defaults. */
static void print_signature(const weft_op *op) {
    printf("\n\ndef %s(\n    ", op->name);
    if (is_variadic(op))
        printf("inputs: Sequence[Operand]");
    else
        print_inputs(op, true);
    printf(",\n%s", op->parameters && op->parameters->name ? "    *,\n" : "");
    bool has_scale = false;
    WEFT_EACH_PARAMETER(parameter, op) {
        has_scale |= strcmp(parameter->name, "scale") == 0;
        printf("    %s: ", parameter->name);
        print_type(parameter);
        printf("%s,\n", parameter->presence == WEFT_REQUIRED ? "" : " | None = None");
    }
    int outputs = weft_op_output_count(op);
    printf("    **result: Unpack[%sResult],\n) -> %sTensor", has_scale ? "Unscaled" : "",
           outputs > 1 ? "tuple[" : "");
    for (int output = 1; output < outputs; output++)
        printf(", Tensor");
    printf("%s:\n", outputs > 1 ? "]" : "");
}

static void print_docstring(const weft_op *op) {
    printf("    \"\"\"%s: %s\n\n    Types: %s\n", op->name, op->summary, weft_op_types(op));
    if (weft_op_output_count(op) > 1)
        printf("    Returns: %s\n", op->output_names);
    WEFT_EACH_PARAMETER(parameter, op) {
        printf("    %s: %s\n", parameter->name, weft_parameter_help(parameter).text);
    }
    printf("    \"\"\"\n");
}

static void print_body(const weft_op *op) {
    int outputs = weft_op_output_count(op);
    if (op->compose)
        printf("    y = run_composite(\"%s\", %d, ", op->name, outputs);
    else
        printf("    return run(\"%s\", ", op->name);
    if (is_variadic(op))
        printf("*inputs");
    else
        print_inputs(op, false);
    WEFT_EACH_PARAMETER(parameter, op) {
        printf(", %s=%s", parameter->name, parameter->name);
    }
    printf(", **result)\n");
    for (int output = 0; op->compose && output < outputs; output++)
        printf("%sy[%d]%s", output ? ", " : "    return ", output,
               output + 1 < outputs ? "" : "\n");
}

void weft_print_python(void) {
    printf("__all__ = [\n");
    for (int index = 0; index < weft_op_count(); index++)
        printf("    \"%s\",\n", weft_op_at(index)->name);
    printf("]\n");
    for (int index = 0; index < weft_op_count(); index++) {
        print_signature(weft_op_at(index));
        print_docstring(weft_op_at(index));
        print_body(weft_op_at(index));
    }
}
