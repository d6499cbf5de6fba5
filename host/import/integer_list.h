/* Lists of integers that parameterize a node, such as a shape, axes or pads. They come from an
 * attribute, or from an input whose values the host can compute. */
#ifndef WEFT_IMPORT_INTEGER_LIST_H
#define WEFT_IMPORT_INTEGER_LIST_H

#include "import/builder.h"

/* A list is empty after a failure of the builder. */
typedef struct {
    bool is_given; /* tells an empty list from one that the node leaves out */
    int count;
    const int64_t *values;
} weft_integer_list;

/* Clamps a model's integer to +-2^31, which is past any size, so that a product of two fits. */
static inline int64_t weft_clamp_parameter(int64_t number) {
    return weft_clamp(number, -(INT64_C(1) << 31), INT64_C(1) << 31);
}

/* Copies `count` elements of that type, each clamped by weft_clamp_parameter(). */
weft_integer_list weft_integers_from_data(weft_builder *b, weft_type type, const void *data,
                                          int64_t count);
/* The same for the elements of x, which must be knowable. `role` names x in a message. */
weft_integer_list weft_integers_from_value(weft_builder *b, weft_value *x, const char *role);
/* Fails the builder unless the list that `role` names has the wanted count. Returns false if the
 * builder has failed, for this or any other reason. */
bool weft_require_count(weft_builder *b, const char *role, int64_t count, int64_t wanted);

weft_shape weft_integers_as_shape(weft_builder *b, weft_integer_list sizes);
/* Bit k of the result is set if the list names axis k. Negative axes count from the end. */
unsigned weft_integers_as_axis_mask(weft_builder *b, weft_integer_list axes, int rank);

#endif
