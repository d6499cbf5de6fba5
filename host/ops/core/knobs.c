#include "ops/core/knobs.h"

#include <string.h>

/* Adds the knob to the list, or updates the one of the same name. A full list takes no more. */
static void note(weft_knobs *knobs, const weft_knob *knob) {
    int index = 0;
    while (index < knobs->count && strcmp(knobs->knobs[index].name, knob->name) != 0)
        index++;
    if (index == WEFT_MAX_KNOBS)
        return;
    knobs->knobs[index] = *knob;
    knobs->count += index == knobs->count;
}

int weft_knob_value(weft_knobs *knobs, const weft_knob *knob) {
    if (!knobs)
        return knob->usual;
    note(knobs, knob);
    for (int index = 0; index < knobs->given.count; index++) {
        const weft_setting *setting = &knobs->given.settings[index];
        for (int place = 0; place < knob->value_count; place++)
            if (knob->values[place] == setting->value && strcmp(setting->name, knob->name) == 0)
                return setting->value;
    }
    return knob->usual;
}
