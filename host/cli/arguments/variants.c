/* Checks the name that --variant gives against the op table. A variant is one way to run an op: a
 * kernel, and the host code that plans its launch. */
#include "cli/arguments/variants.h"

#include "base/text/spelling.h"

bool weft_op_has_variant(const weft_op *op, const char *name) {
    return weft_variant_find(op, name) != NULL;
}

weft_status weft_variant_check(const weft_op *op, const char *name) {
    if (!name || (op && weft_op_has_variant(op, name)))
        return WEFT_OK;
    if (op && op->compose)
        return WEFT_REFUSE("%s is composed of other ops, and has no variants of its own", op->name);
    if (op)
        return WEFT_REFUSE("%s has no variant '%s'%s; it has %s", op->name, name,
                           weft_spelling_hint(name, weft_variant_names(op).text).text,
                           weft_variant_names(op).text);
    for (int index = 0; index < weft_op_count(); index++)
        if (weft_op_has_variant(weft_op_at(index), name))
            return WEFT_OK;
    return WEFT_REFUSE("no op has a variant '%s'; `weft ops OP` lists an op's own", name);
}
