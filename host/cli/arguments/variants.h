/* The names of the ops' variants. */
#ifndef WEFT_CLI_ARGUMENTS_VARIANTS_H
#define WEFT_CLI_ARGUMENTS_VARIANTS_H

#include "ops/dispatch/choice.h"

bool weft_op_has_variant(const weft_op *op, const char *name);
/* Refuses a name that the op lacks, or for a NULL op that every op lacks. NULL is a good name. */
weft_status weft_variant_check(const weft_op *op, const char *name);

#endif
