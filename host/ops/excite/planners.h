/* The variants of squeeze_excite. */
#ifndef WEFT_OPS_EXCITE_PLANNERS_H
#define WEFT_OPS_EXCITE_PLANNERS_H

#include "ops/core/problem.h"

extern const weft_variant weft_excite_variants[];

#endif
