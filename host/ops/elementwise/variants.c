/* The variants of the elementwise family, by the names that profiles and tunings use. */
#include "ops/elementwise/ops.h"
#include "ops/elementwise/planners.h"

const weft_variant weft_elementwise_variants[] = {
    {"general", weft_elementwise_plan_general},
    {"tile", weft_elementwise_plan_tile},
    {"vector", weft_elementwise_plan_vector},
    {"transpose", weft_elementwise_plan_transpose},
    {NULL},
};
