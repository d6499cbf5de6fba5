/* Messages about a model's ports, which are its inputs and outputs. */
#ifndef WEFT_CLI_MODEL_PORTS_H
#define WEFT_CLI_MODEL_PORTS_H

#include "import/ports.h"

/* weft_model_input or weft_model_output. */
typedef const weft_port *weft_port_getter(const weft_model *model, int index);

/* The names of all the inputs or all the outputs, as in "image, mask". */
weft_text weft_port_names(const weft_model *model, weft_port_getter *port_at);
/* Refuses a flag that is given, but not once for each output. */
weft_status weft_check_once_each(const weft_model *model, const char *flag, int count);

#endif
