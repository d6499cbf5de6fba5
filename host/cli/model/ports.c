#include "cli/model/ports.h"

#include <inttypes.h>

weft_text weft_port_shape(const weft_port *port) {
    const weft_shape *shape = &port->shape;
    weft_text text = {0};
    bool has_names = false;
    for (int axis = 0; axis < shape->rank; axis++)
        has_names |= port->size_names[axis] != NULL;
    for (int axis = 0; axis < shape->rank; axis++) {
        weft_text_add(&text, "%s", !axis ? "" : has_names ? " x " : "x");
        if (shape->size[axis] >= 0)
            weft_text_add(&text, "%" PRId64, shape->size[axis]);
        else
            weft_text_add(&text, "%s", port->size_names[axis] ? port->size_names[axis] : "?");
    }
    if (shape->rank <= 0)
        weft_text_add(&text, "%s", shape->rank ? "any shape" : "scalar");
    return text;
}

weft_text weft_port_names(const weft_model *model, weft_port_getter *port_at) {
    weft_text names = {0};
    for (int index = 0; port_at(model, index); index++)
        weft_text_add_item(&names, port_at(model, index)->name);
    return names;
}

bool weft_port_takes(const weft_port *port, const weft_shape *shape) {
    bool fits = port->shape.rank < 0 || port->shape.rank == shape->rank;
    for (int axis = 0; fits && axis < port->shape.rank; axis++)
        fits = port->shape.size[axis] < 0 || port->shape.size[axis] == shape->size[axis];
    return fits;
}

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
