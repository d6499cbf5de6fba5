/* Checks, prints and counts shapes, which are logical sizes without any layout. Products of sizes
 * stop at INT64_MAX, so that a huge shape is refused and does not overflow. */
#include "base/shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/integers.h"

weft_shape_name weft_shape_text(const weft_shape *shape) {
    weft_shape_name name = {"scalar"};
    size_t length = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        length += (size_t)snprintf(name.text + length, sizeof name.text - length, "%s%" PRId64,
                                   axis ? "x" : "", shape->size[axis]);
    return name;
}

weft_status weft_shape_check(const weft_shape *shape) {
    if (shape->rank < 0 || shape->rank > WEFT_MAX_RANK)
        return WEFT_REFUSE("a tensor has 0 to %d axes, not %d", WEFT_MAX_RANK, shape->rank);
    int64_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->size[axis] < 0)
            return WEFT_REFUSE("the shape %s has a negative size", weft_shape_text(shape).text);
        /* A size of 0 counts as 1, since an empty tensor's strides must fit 32 bits too. */
        count = weft_multiply(count, weft_max(shape->size[axis], 1));
    }
    if (count > WEFT_MAX_ELEMENTS)
        return WEFT_FAIL(WEFT_UNSUPPORTED,
                         "the shape %s is past the limit of %d elements; split it",
                         weft_shape_text(shape).text, WEFT_MAX_ELEMENTS);
    return WEFT_OK;
}

weft_status weft_shape_check_channels(const weft_shape *x) {
    if (x->rank >= 2)
        return WEFT_OK;
    return WEFT_REFUSE("x needs the axes N,C and any others, and is %s", weft_shape_text(x).text);
}

weft_status weft_shape_check_planes(const weft_shape *x) {
    if (x->rank >= 2 && weft_shape_product(x, x->rank - 2, x->rank) != 0)
        return WEFT_OK;
    return WEFT_REFUSE("x must end in a height and a width of 1 or more, and is %s",
                       weft_shape_text(x).text);
}

weft_status weft_shape_check_volumes(const weft_shape *x) {
    if (x->rank >= 3 && weft_shape_product(x, x->rank - 3, x->rank) != 0)
        return WEFT_OK;
    return WEFT_REFUSE("x must end in a depth, a height and a width of 1 or more, and is %s",
                       weft_shape_text(x).text);
}

bool weft_shape_equal(const weft_shape *a, const weft_shape *b) {
    return a->rank == b->rank && memcmp(a->size, b->size, (size_t)a->rank * sizeof *a->size) == 0;
}

int64_t weft_shape_product(const weft_shape *shape, int first, int end) {
    int64_t product = 1;
    for (int axis = first; axis < end; axis++)
        product = weft_multiply(product, shape->size[axis]);
    return product;
}

int64_t weft_shape_count(const weft_shape *shape) {
    return weft_shape_product(shape, 0, shape->rank);
}

int64_t weft_shape_size_from_end(const weft_shape *shape, int place) {
    return place <= shape->rank ? shape->size[shape->rank - place] : 1;
}

void weft_shape_append(weft_shape *shape, int64_t size) {
    shape->size[shape->rank++] = size;
}

bool weft_shape_next(const weft_shape *shape, int64_t *index) {
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        if (++index[axis] < shape->size[axis])
            return true;
        index[axis] = 0;
    }
    return false;
}

weft_status weft_shape_axis(const weft_shape *shape, int64_t given, int *axis) {
    int rank = shape->rank ? shape->rank : 1;
    if (given < -rank || given >= rank)
        return WEFT_REFUSE("%s has no axis %" PRId64 "; give one from %d to %d",
                           weft_shape_text(shape).text, given, -rank, rank - 1);
    *axis = (int)(given < 0 ? given + rank : given);
    return WEFT_OK;
}
