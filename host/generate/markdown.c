/* Prints the table of ops for docs/ops.md. */
#include "cli/arguments/variants.h"
#include "generate/printers.h"

static void print_cell_text(const char *text) {
    for (; *text; text++) {
        if (*text == '|' || *text == '*' || *text == '<')
            putchar('\\');
        putchar(*text);
    }
}

static void print_row(const weft_op *op) {
    printf("| `%s`%s | ", weft_op_usage(op).text, op->is_activation ? " (a)" : "");
    print_cell_text(op->summary);
    WEFT_EACH_PARAMETER(parameter, op) {
        printf("<br>`%s=", parameter->name);
        print_cell_text(weft_parameter_form(parameter).text);
        printf("`: ");
        print_cell_text(weft_parameter_help(parameter).text);
    }
    printf(" | %s | %s |\n", weft_op_types(op), weft_op_variants(op).text);
}

void weft_print_markdown(void) {
    printf("| op and inputs | meaning and parameters | types | variants |\n|---|---|---|---|\n");
    for (int index = 0; index < weft_op_count(); index++)
        print_row(weft_op_at(index));
}
