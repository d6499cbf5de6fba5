/* Dense row-major arrays on the host. */
#ifndef WEFT_VERIFY_ARRAY_H
#define WEFT_VERIFY_ARRAY_H

#include "base/shape.h"
#include "base/type.h"

/* Starts as {0}. A created array always has `data`, even if it has no elements. */
typedef struct {
    weft_type type;
    weft_shape shape;
    void *data;
} weft_array;

/* The permutations that turn N,C,H,W into N,H,W,C, and back. */
extern const int weft_channels_last[4], weft_channels_first[4];

/* Allocates an array of zeros. */
weft_status weft_array_create(weft_type type, weft_shape shape, weft_array *array);
void weft_array_free(weft_array *array);
size_t weft_array_bytes(const weft_array *array);
void *weft_array_at(const weft_array *array, int64_t index);

/* Axis k of the result is axis order[k] of the source. */
weft_shape weft_shape_permuted(const weft_shape *shape, const int *order);
weft_status weft_array_permuted(const weft_array *array, const int *order, weft_array *result);
/* These two change the array in place, and leave it as it was if they fail. Conversion follows the
 * `convert` op's reference. */
weft_status weft_array_permute(weft_array *array, const int *order);
weft_status weft_array_convert(weft_array *array, weft_type type, weft_quantization quantization);
/* Whether a finite value lies outside the type's range. */
bool weft_overflows(weft_type type, double value);
/* The index of the first element that overflows the type, or -1. */
int64_t weft_array_find_misfit(const weft_array *array, weft_type type);

/* Copies the array into a larger one of the same rank: larger[start + i] = array[i] on each
 * axis. */
void weft_array_paste(const weft_array *array, const int64_t *start, weft_array *larger);

/* to[k * to_step] = from[k * from_step], for `count` elements of `bytes` each. */
void weft_copy_elements(void *to, int64_t to_step, const void *from, int64_t from_step,
                        int64_t count, int bytes);

#endif
