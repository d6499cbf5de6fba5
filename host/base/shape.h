/* Checks and arithmetic on logical shapes. */
#ifndef WEFT_BASE_SHAPE_H
#define WEFT_BASE_SHAPE_H

#include <weft/types.h>

/* Kernels index with 32-bit integers, which GPUs are much faster at. */
#define WEFT_MAX_ELEMENTS INT32_MAX

typedef struct {
    char text[WEFT_MAX_RANK * 21]; /* a size takes up to 20 characters, and then an x or the NUL */
} weft_shape_name;

/* "2x3x4", or "scalar". */
weft_shape_name weft_shape_text(const weft_shape *shape);
/* Refuses a bad rank, a negative size, and more elements than the kernels can index. */
weft_status weft_shape_check(const weft_shape *shape);
/* The first refuses an input without N and C axes in front. The second refuses one that does not
 * end in a non-empty H and W. */
weft_status weft_shape_check_channels(const weft_shape *x);
weft_status weft_shape_check_planes(const weft_shape *x);
/* The same for the last three axes. */
weft_status weft_shape_check_volumes(const weft_shape *x);
bool weft_shape_equal(const weft_shape *a, const weft_shape *b);

/* The product of the sizes of the axes from `first` up to, but without, `end`. */
int64_t weft_shape_product(const weft_shape *shape, int first, int end);
int64_t weft_shape_count(const weft_shape *shape);
/* The size of the axis `place` from the end, where 1 is the last. As in broadcasting, an axis
 * before the first has size 1. */
int64_t weft_shape_size_from_end(const weft_shape *shape, int place);
void weft_shape_append(weft_shape *shape, int64_t size);

/* Steps `index` to the next element in row-major order; false after the last. */
bool weft_shape_next(const weft_shape *shape, int64_t *index);

/* Turns an axis that may be negative into one from 0. A scalar counts as having one axis. */
weft_status weft_shape_axis(const weft_shape *shape, int64_t given, int *axis);

#endif
