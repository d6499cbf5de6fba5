/* A model's inputs and outputs, in words. */
#ifndef WEFT_CLI_MODEL_PORTS_H
#define WEFT_CLI_MODEL_PORTS_H

#include <weft/model.h>

#include "base/text.h"

/* weft_model_input or weft_model_output. */
typedef const weft_port *weft_port_getter(const weft_model *model, int index);

/* As in "batch x 3 x ? x ?", "1x3x224x224", or "any shape". */
weft_text weft_port_shape(const weft_port *port);
/* As in "image, mask". */
weft_text weft_port_names(const weft_model *model, weft_port_getter *port_at);
bool weft_port_takes(const weft_port *port, const weft_shape *shape);
/* Refuses a flag that is given, but not once for each output. */
weft_status weft_check_once_each(const weft_model *model, const char *flag, int count);

#endif
