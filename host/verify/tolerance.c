/* Gives every element the same bound, which follows from the largest finite expected value. */
#include "verify/tolerance.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"

static double largest_finite(const weft_array *array) {
    double largest = 0;
    for (int64_t index = 0, count = weft_shape_count(&array->shape); index < count; index++) {
        double magnitude = fabs(weft_element_load(array->type, array->data, index));
        largest = isfinite(magnitude) ? fmax(largest, magnitude) : largest;
    }
    return largest;
}

weft_status weft_bounds_from_largest(const weft_array *expected, double tolerance, int steps,
                                     float **allowed) {
    int64_t count = weft_shape_count(&expected->shape);
    *allowed = calloc((size_t)count + 1, sizeof **allowed);
    if (!*allowed)
        return WEFT_NO_HOST_MEMORY();
    bool is_float = weft_type_of(expected->type)->is_float;
    float bound = (float)(is_float ? tolerance * largest_finite(expected) : steps);
    for (int64_t index = 0; index < count; index++)
        (*allowed)[index] = bound;
    return WEFT_OK;
}
