/* The shapes that a model's inputs and outputs declare, in which -1 is any size or any rank. */
#ifndef WEFT_IMPORT_PORTS_H
#define WEFT_IMPORT_PORTS_H

#include <weft/model.h>

#include "base/text/text.h"

/* As in "batch x 3 x ? x ?", "1x3x224x224", or "any shape". */
weft_text weft_port_shape(const weft_port *port);
bool weft_port_takes(const weft_port *port, const weft_shape *shape);
/* Ends a message about a shape that it does not take, or is "". `if_channels_last` is the ending
 * for an N,H,W,C shape where it takes N,C,H,W. */
const char *weft_port_hint(const weft_port *port, const weft_shape *shape,
                           const char *if_channels_last);

#endif
