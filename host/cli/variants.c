#include "cli/variants.h"

#include <string.h>

bool weft_op_has_variant(const weft_op *op, const char *name) {
    for (const weft_variant *variant = op->variants; variant->name; variant++)
        if (strcmp(variant->name, name) == 0)
            return true;
    return false;
}

weft_text weft_variant_names(const weft_op *op) {
    weft_text names = {0};
    for (const weft_variant *variant = op->variants; variant->name; variant++)
        weft_text_add_item(&names, variant->name);
    return names;
}

weft_status weft_variant_check(const weft_op *op, const char *name) {
    if (!name || (op && weft_op_has_variant(op, name)))
        return WEFT_OK;
    if (op)
        return WEFT_REFUSE("%s has no variant '%s'; it has %s", op->name, name,
                           weft_variant_names(op).text);
    for (int index = 0; index < weft_op_count(); index++)
        if (weft_op_has_variant(weft_op_at(index), name))
            return WEFT_OK;
    return WEFT_REFUSE("no op has a variant '%s'; `weft ops OP` lists an op's own", name);
}
