/* The ops that ONNX and TensorFlow Lite define alike, and that are more than one call of Weft's. */
#ifndef WEFT_IMPORT_COMMON_OPS_H
#define WEFT_IMPORT_COMMON_OPS_H

#include "import/builder.h"

/* As C casts it: an integer that does not fit another integer type wraps. */
weft_value *weft_cast(weft_builder *b, weft_value *x, weft_type type);
/* A constant pad. `fill` has one element, or is NULL for zeros. */
weft_value *weft_padded(weft_builder *b, weft_value *x, weft_list pads, weft_value *fill);
/* `choose` for any type, also for an int64 that only the device knows. */
weft_value *weft_selected(weft_builder *b, weft_value *condition, weft_value *x, weft_value *y);
/* The numbers from `start` by `step` that come before `limit`, in start's type. Whether floats
 * take a last step can depend on the precision of the division that counts them. */
weft_value *weft_range(weft_builder *b, weft_value *start, weft_value *limit, weft_value *step,
                       bool counts_in_float);

#endif
