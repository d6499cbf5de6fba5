/* A model is translated again for each set of input shapes, so a translation must not loop over a
 * weight or fill a table of a weight's size. These calls leave such work to recipes
 * (graph/ir/constants.h), which a graph follows only once. */
#ifndef WEFT_IMPORT_DERIVED_H
#define WEFT_IMPORT_DERIVED_H

#include "import/builder.h"

/* A constant whose elements the recipe computes when they are needed. */
weft_value *weft_derived(weft_builder *b, weft_type type, weft_shape shape,
                         const weft_recipe *recipe);
/* An i32 constant that holds 0, 1, 2 and so on in row-major order. */
weft_value *weft_iota(weft_builder *b, weft_shape shape);
/* As weft_stored() for i8 or u8, where the file has 2 or 4 `bits` for each element, and the first
 * in a byte's lowest bits. */
weft_value *weft_widened(weft_builder *b, weft_type type, weft_shape shape,
                         const weft_stored_bytes *stored, int bits);
/* Marks those axes of a table as open (graph/ir/open_sizes.h), because their sizes follow a
 * tensor's open ones. Returns the table. */
weft_value *weft_with_open_axes(weft_value *table, unsigned open_axes);

/* Makes x fit to be a recipe's input. A large constant is not read for that, and any other x is
 * evaluated as by weft_build_evaluate(). Returns false if that, or anything before it, has failed.
 */
bool weft_prepare_for_recipe(weft_builder *b, weft_value *x, const char *role);

/* Both are NaN if an element is. Of no elements, they are INFINITY and -INFINITY. */
typedef struct {
    double lowest, highest;
} weft_extremes;

/* The extremes of the elements first, first + step, and so on, of a knowable x. A graph reads a
 * large constant for this only once. After a failure, they are those of no elements. */
weft_extremes weft_extremes_by_steps(weft_builder *b, weft_value *x, int64_t first, int64_t step,
                                     const char *role);

static inline weft_extremes weft_extremes_of(weft_builder *b, weft_value *x, const char *role) {
    return weft_extremes_by_steps(b, x, 0, 1, role);
}

#endif
