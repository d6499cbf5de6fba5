/* The variants of every op in the warp family. */
#include "ops/warp/warp.h"

const weft_variant weft_warp_variants[] = {{"general", weft_warp_plan_general},
                                           {"tile", weft_warp_plan_tile},
                                           {"vector", weft_warp_plan_vector},
                                           {NULL}};
