/* The parameters that `recurrence` shares with the layers that are composed of it. */
#ifndef WEFT_OPS_RECURRENT_PARAMETERS_H
#define WEFT_OPS_RECURRENT_PARAMETERS_H

#include "base/recurrence.h"
#include "ops/core/families.h"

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
