/* Places in dense row-major arrays. */
#ifndef WEFT_REFERENCE_DENSE_H
#define WEFT_REFERENCE_DENSE_H

#include "base/shape.h"

/* Where `index` lies in an array of that shape. Along an axis of size 1 it may run on, as it does
 * when the array is broadcast. */
static inline int64_t weft_dense_place(const weft_shape *shape, const int64_t *index) {
    int64_t place = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->size[axis] != 1)
            place = place * shape->size[axis] + index[axis];
    return place;
}

/* An axis number that the binder has checked, counted from 0. */
static inline int weft_dense_axis(const weft_shape *shape, int64_t given) {
    return shape->rank == 0 ? 0 : (int)(given < 0 ? given + shape->rank : given);
}

#endif
