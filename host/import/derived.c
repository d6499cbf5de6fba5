/* Constants, and facts about constants, that recipes compute. */
#include "import/derived.h"

weft_value *weft_derived(weft_builder *b, weft_type type, weft_shape shape,
                         const weft_recipe *recipe) {
    weft_value *y = NULL;
    if (!b->status)
        b->status = weft_net_derive(b->net, recipe, &(weft_description){type, shape}, &y);
    return b->status ? &b->placeholder : y;
}
