/* Dense row-major arrays on the host. */
#ifndef WEFT_VERIFY_ARRAY_H
#define WEFT_VERIFY_ARRAY_H

#include "base/shape.h"
#include "base/type.h"

/* Starts as {0}. Once created it has `data`, even if it has no elements. */
typedef struct {
    weft_type type;
    weft_shape shape;
    void *data;
} weft_array;

/* Orders of axes that turn N,C,H,W into N,H,W,C, and back. */
extern const int weft_channels_last[4], weft_channels_first[4];

/* The new array is all zeros. */
weft_status weft_array_create(weft_type type, weft_shape shape, weft_array *array);
void weft_array_free(weft_array *array);
size_t weft_array_bytes(const weft_array *array);
void *weft_array_at(const weft_array *array, int64_t index);

/* Axis k of the result is axis order[k] of the source. */
weft_shape weft_shape_permuted(const weft_shape *shape, const int *order);
weft_status weft_array_permuted(const weft_array *array, const int *order, weft_array *result);
/* These two replace the array, and leave it as it was if they fail. */
weft_status weft_array_permute(weft_array *array, const int *order);
weft_status weft_array_convert(weft_array *array, weft_type type, weft_quantization quantization);
/* Whether a finite value is beyond the type's range. */
bool weft_overflows(weft_type type, double value);
/* The index of the first element that overflows the type, or -1. */
int64_t weft_array_find_misfit(const weft_array *array, weft_type type);

/* Copies the array into a larger one of its rank, from index `start` on. */
void weft_array_paste(const weft_array *array, const int64_t *start, weft_array *larger);

/* Copies `count` elements of `bytes` each. The steps are in elements. */
void weft_copy_elements(void *to, int64_t to_step, const void *from, int64_t from_step,
                        int64_t count, int bytes);

#endif
