/* The shapes that a model declares for its ports, which are its inputs and outputs. A size of -1 is
 * open, and a rank of -1 allows any shape. */
#ifndef WEFT_IMPORT_PORTS_H
#define WEFT_IMPORT_PORTS_H

#include <weft/model.h>

#include "base/text/text.h"

/* The declared shape as text, such as "batch x 3 x ? x ?", "1x3x224x224" or "any shape". */
weft_text weft_port_shape(const weft_port *port);
/* Whether `shape` matches the declared one. */
bool weft_port_takes(const weft_port *port, const weft_shape *shape);
/* A hint to append to the message about a shape that the port does not take, or "". It recognises
 * swapped layouts and a missing batch axis. The caller words the hint for an N,H,W,C shape where
 * the port takes N,C,H,W, as `if_channels_last`. */
const char *weft_port_hint(const weft_port *port, const weft_shape *shape,
                           const char *if_channels_last);

#endif
