/* The parameters that `recurrence` shares with the layers that are composed of it. */
#ifndef WEFT_OPS_RECURRENT_PARAMETERS_H
#define WEFT_OPS_RECURRENT_PARAMETERS_H

#include "ops/core/families.h"

/* The words of weft_direction and of the enums in base/recurrence.h, each ended by NULL. */
extern const char *const weft_directions[];
extern const char *const weft_cells[];
extern const char *const weft_cell_features[];
extern const char *const weft_gate_activations[];

#define WEFT_DIRECTION_PARAMETER                                                                   \
    { "direction", "through the steps", WEFT_CHOICE, .choices = weft_directions }
#define WEFT_ACTIVATION_PARAMETERS(help)                                                           \
    {"activations", help, WEFT_CHOICES, .presence = WEFT_OPTIONAL,                                 \
     .choices = weft_gate_activations},                                                            \
    {                                                                                              \
        "coefficients", "alpha and beta of each activation, if any of them has those", WEFT_REALS, \
            .presence = WEFT_OPTIONAL, .shares_tunings = true                                      \
    }

#endif
