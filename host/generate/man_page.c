/* Prints the man page's sections on cases, verbs and ops, in roff. */
#include "cli/arguments/variants.h"
#include "cli/flags.h"
#include "cli/verbs.h"
#include "generate/printers.h"

/* Prints a line of text for roff. A hyphen is escaped so that it can be copied and searched for,
 * and the leading \& keeps a line that starts with a dot from being read as a request. */
static void print_text(const char *text) {
    fputs("\\&", stdout);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\')
            putchar('\\');
        putchar(*text);
        /* A list of choices may be longer than a line, so it may break between them. */
        if (*text == '|')
            fputs("\\:", stdout);
    }
    putchar('\n');
}

static void print_item(const char *term, const char *meaning) {
    printf(".TP\n.B ");
    print_text(term);
    print_text(meaning);
}

static void print_verb(const weft_verb_row *verb) {
    weft_text example = {0};
    weft_text_add(&example, "weft %s %s", verb->name, verb->example);
    printf(".SS weft %s %s\n", verb->name, verb->operands);
    print_text(verb->summary);
    printf(".IP\n");
    print_text(example.text);
    for (weft_flag which = 0; which < FLAG_COUNT; which++) {
        weft_flag_row flag = weft_flag_under(which, verb->bit);
        if (!flag.help)
            continue;
        weft_text usage = {0};
        weft_text_add(&usage, "--%s %s", flag.name, flag.value ? flag.value : "");
        print_item(usage.text, flag.help);
        if (which == NO_PASS)
            print_text(weft_pass_names().text);
    }
}

static void print_op(const weft_op *op) {
    weft_text meaning = {0};
    weft_text_add(&meaning, "%s. Types: %s. Variants: %s.", op->summary, weft_op_types(op),
                  weft_op_variants(op).text);
    print_item(weft_op_usage(op).text, meaning.text);
    printf(".RS\n");
    WEFT_EACH_PARAMETER(parameter, op) {
        weft_text term = {0};
        weft_text_add(&term, "%s=%s", parameter->name, weft_parameter_form(parameter).text);
        print_item(term.text, weft_parameter_help(parameter).text);
    }
    printf(".RE\n");
}

void weft_print_man_page(void) {
    printf(".SH CASES\n.nf\n%s.fi\n.SH VERBS\n", weft_case_help);
    for (const weft_verb_row *verb = weft_verbs; verb->name; verb++)
        print_verb(verb);
    printf(".SH OPS\n");
    for (int index = 0; index < weft_op_count(); index++)
        print_op(weft_op_at(index));
}
