/* Prints the word lists of the bash completion, as arms of the `case` in weft.bash.in. */
#include "base/type.h"
#include "cli/arguments/variants.h"
#include "cli/flags.h"
#include "cli/verbs.h"
#include "generate/printers.h"
#include "layouts/view.h"
#include "runtime/devices/profile.h"

static void print_list(const char *key, const char *words) {
    printf("    %s) echo '%s' ;;\n", key, words);
}

static void print_verbs(void) {
    weft_text names = {0}, with_values = {0};
    for (const weft_verb_row *verb = weft_verbs; verb->name; verb++) {
        weft_text key = {0}, flags = {0};
        weft_text_add_item(&names, verb->name);
        weft_text_add(&key, "flags:%s", verb->name);
        for (weft_flag which = 0; which < FLAG_COUNT; which++)
            if (weft_flag_under(which, verb->bit).help)
                weft_text_add(&flags, "--%s ", weft_flags[which].name);
        print_list(key.text, flags.text);
    }
    for (weft_flag which = 0; which < FLAG_COUNT; which++)
        if (weft_flags[which].value)
            weft_text_add(&with_values, "--%s ", weft_flags[which].name);
    print_list("verbs", names.text);
    print_list("flags-with-values", with_values.text);
}

static void print_parameters(const weft_op *op) {
    weft_text key = {0}, words = {0};
    weft_text_add(&key, "parameters:%s", op->name);
    WEFT_EACH_PARAMETER(parameter, op) {
        for (const char *const *choice = parameter->choices; choice && *choice; choice++)
            weft_text_add(&words, "%s=%s ", parameter->name, *choice);
        if (!parameter->choices)
            weft_text_add(&words, "%s= ", parameter->name);
    }
    if (words.length)
        print_list(key.text, words.text);
}

static void print_variants(const weft_op *op) {
    weft_text key = {0};
    weft_text_add(&key, "variants:%s", op->name);
    print_list(key.text, weft_variant_names(op).text);
}

static void print_ops(void) {
    weft_text names = {0}, activations = {0};
    for (int index = 0; index < weft_op_count(); index++) {
        const weft_op *op = weft_op_at(index);
        weft_text_add_item(&names, op->name);
        if (op->is_activation)
            weft_text_add_item(&activations, op->name);
        print_parameters(op);
        print_variants(op);
    }
    print_list("--op", names.text);
    print_list("activations", activations.text);
}

static void print_values(void) {
    weft_text profiles = {0}, tags = {0};
    for (int index = 0; weft_profile_at(index); index++)
        weft_text_add_item(&profiles, weft_profile_at(index)->name);
    for (int layout = WEFT_FIRST_LAYOUT; layout <= WEFT_LAST_LAYOUT; layout++)
        weft_text_add_item(&tags, weft_layout_name((weft_layout)layout));
    for (int type = WEFT_FIRST_TYPE; type <= WEFT_LAST_TYPE; type++)
        weft_text_add_item(&tags, weft_type_of((weft_type)type)->name);
    print_list("--profile", profiles.text);
    print_list("--no-pass", weft_pass_names().text);
    print_list("tags", tags.text);
}

void weft_print_completion(void) {
    print_verbs();
    print_ops();
    print_values();
}
