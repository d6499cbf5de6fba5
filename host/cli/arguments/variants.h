/* Checks the name that --variant gives. */
#ifndef WEFT_CLI_ARGUMENTS_VARIANTS_H
#define WEFT_CLI_ARGUMENTS_VARIANTS_H

#include "ops/dispatch/choice.h"

bool weft_op_has_variant(const weft_op *op, const char *name);
/* Refuses a name that is no variant of the op, or of any op if `op` is NULL. A NULL name passes. */
weft_status weft_variant_check(const weft_op *op, const char *name);

#endif
