/* A model is translated again for each set of input shapes, so a translation must not loop over a
 * weight or fill a table of a weight's size. These calls leave such work to recipes
 * (graph/ir/constants.h), which a graph follows only once. */
#ifndef WEFT_IMPORT_DERIVED_H
#define WEFT_IMPORT_DERIVED_H

#include "import/builder.h"

/* A constant whose elements the recipe computes when they are needed. */
weft_value *weft_derived(weft_builder *b, weft_type type, weft_shape shape,
                         const weft_recipe *recipe);

#endif
