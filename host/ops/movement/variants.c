/* The variants of the movement family, by the names that profiles and tunings use. */
#include "ops/core/families.h"
#include "ops/movement/planners.h"

const weft_variant weft_movement_variants[] = {
    {"general", weft_movement_plan_general},
    {"tile", weft_movement_plan_tile},
    {"vector", weft_movement_plan_vector},
    {"transpose", weft_movement_plan_transpose},
    {NULL},
};
