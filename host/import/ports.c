/* Prints the shape that a model declares for a port, an input or an output, and matches a tensor's
 * shape against it. A declared size of -1 is open, and a rank of -1 allows any shape. */
#include "import/ports.h"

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

bool weft_port_takes(const weft_port *port, const weft_shape *shape) {
    bool fits = port->shape.rank < 0 || port->shape.rank == shape->rank;
    for (int axis = 0; fits && axis < port->shape.rank; axis++)
        fits = port->shape.size[axis] < 0 || port->shape.size[axis] == shape->size[axis];
    return fits;
}

const char *weft_port_hint(const weft_port *port, const weft_shape *shape,
                           const char *if_channels_last) {
    const int64_t *size = shape->size;
    if (shape->rank == 4 && weft_port_takes(port, &WEFT_SHAPE(size[0], size[3], size[1], size[2])))
        return if_channels_last;
    if (shape->rank == 4 && weft_port_takes(port, &WEFT_SHAPE(size[0], size[2], size[3], size[1])))
        return "; that looks like N,C,H,W, and the model takes N,H,W,C";
    if (shape->rank == 3 && weft_port_takes(port, &WEFT_SHAPE(1, size[0], size[1], size[2])))
        return "; put an axis of 1 in front for the batch";
    return "";
}
