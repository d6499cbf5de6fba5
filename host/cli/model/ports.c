/* Lists the names of a model's ports, its inputs or its outputs, for error messages, and checks
 * that a flag such as -o is given once for each output. */
#include "cli/model/ports.h"

weft_text weft_port_names(const weft_model *model, weft_port_getter *port_at) {
    weft_text names = {0};
    for (int index = 0; port_at(model, index); index++)
        weft_text_add_item(&names, port_at(model, index)->name);
    return names;
}

/* `count` is how often the flag is given. Only the message for -o suggests a folder. */
weft_status weft_check_once_each(const weft_model *model, const char *flag, int count) {
    int outputs = weft_model_output_count(model);
    if (count == 0 || count == outputs)
        return WEFT_OK;
    return WEFT_REFUSE("the model has %d output%s (%s), but %s is given %d time%s; give it once "
                       "for each%s",
                       outputs, outputs == 1 ? "" : "s",
                       weft_port_names(model, weft_model_output).text, flag, count,
                       count == 1 ? "" : "s", flag[1] == 'o' ? ", or one folder (as out/)" : "");
}
