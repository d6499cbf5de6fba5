/* Resizes one axis of an f32 array on the host. Each result is a weighted mean of the elements near
 * its centre, under a triangle whose radius is one element, or one result's width if that is
 * more. */
#include "cli/files/scaling.h"

#include <math.h>

#include "base/error.h"

/* The weighted mean around `centre` of a line of `length` elements. Element k lies at k + 0.5. */
static float blend(const float *line, int64_t stride, int64_t length, double centre,
                   double radius) {
    double sum = 0, total = 0;
    int64_t first = (int64_t)fmax(centre - radius, 0);
    int64_t end = (int64_t)fmin(ceil(centre + radius), (double)length);
    for (int64_t at = first; at < end; at++) {
        double weight = fmax(1 - fabs((double)at + 0.5 - centre) / radius, 0);
        sum += weight * line[at * stride];
        total += weight;
    }
    return (float)(sum / total);
}

weft_status weft_array_resize_axis(weft_array *array, int axis, int64_t size) {
    weft_shape shape = array->shape;
    int64_t length = shape.size[axis];
    if (size == length)
        return WEFT_OK;
    shape.size[axis] = size;
    weft_array scaled;
    WEFT_TRY(weft_array_create(WEFT_F32, shape, &scaled));
    int64_t before = weft_shape_product(&shape, 0, axis);
    int64_t after = weft_shape_product(&shape, axis + 1, shape.rank);
    double step = (double)length / (double)size;
    const float *from = array->data;
    float *to = scaled.data;
    for (int64_t outer = 0; outer < before; outer++)
        for (int64_t at = 0; at < size; at++)
            for (int64_t inner = 0; inner < after; inner++)
                *to++ = blend(from + outer * length * after + inner, after, length,
                              ((double)at + 0.5) * step, fmax(step, 1));
    weft_array_free(array);
    *array = scaled;
    return WEFT_OK;
}
