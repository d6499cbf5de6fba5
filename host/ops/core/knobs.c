/* Gives a planner the value of a knob, a number such as a tile's rows that a tuning may set. It
 * also lists each knob that is read, which is how the tuner learns what there is to try. */
#include "ops/core/knobs.h"

#include <string.h>

/* Adds the knob to the list, or updates the one of the same name. A full list takes no more. */
static void list_knob(weft_knobs *knobs, const weft_knob *knob) {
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
    list_knob(knobs, knob);
    for (int index = 0; index < knobs->given.count; index++) {
        const weft_setting *setting = &knobs->given.settings[index];
        for (int place = 0; place < knob->value_count; place++)
            if (knob->values[place] == setting->value && strcmp(setting->name, knob->name) == 0)
                return setting->value;
    }
    return knob->usual;
}
