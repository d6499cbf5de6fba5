/* Indexing of the dense row-major arrays that the reference works on. */
#ifndef WEFT_REFERENCE_DENSE_H
#define WEFT_REFERENCE_DENSE_H

#include "base/shape.h"

/* The flat position of `index` in an array of that shape. The index along an axis of size 1 is
 * ignored, which broadcasts the array. */
static inline int64_t weft_dense_place(const weft_shape *shape, const int64_t *index) {
    int64_t place = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->size[axis] != 1)
            place = place * shape->size[axis] + index[axis];
    return place;
}

/* The flat position, in an array of that shape, of what is broadcast to element `at` of `whole`. */
static inline int64_t weft_dense_broadcast(const weft_shape *shape, const weft_shape *whole,
                                           int64_t at) {
    int64_t index[WEFT_MAX_RANK] = {0};
    for (int axis = whole->rank - 1; axis >= 0; at /= whole->size[axis--])
        index[axis] = at % whole->size[axis];
    return weft_dense_place(shape, index + whole->rank - shape->rank);
}

/* Turns an axis argument, which may count from the end, into one that counts from 0. The call's
 * binding has already checked its range. */
static inline int weft_dense_axis(const weft_shape *shape, int64_t given) {
    return shape->rank == 0 ? 0 : (int)(given < 0 ? given + shape->rank : given);
}

#endif
