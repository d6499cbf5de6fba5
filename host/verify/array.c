/* Dense row-major arrays on the host, which are created, permuted, pasted into others and converted
 * with plain loops or the reference, and never with a kernel. */
#include "verify/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "ops/core/op.h"
#include "reference/reference.h"

const int weft_channels_last[4] = {0, 2, 3, 1}, weft_channels_first[4] = {0, 3, 1, 2};

weft_status weft_array_create(weft_type type, weft_shape shape, weft_array *array) {
    WEFT_TRY(weft_shape_check(&shape));
    *array = (weft_array){type, shape, NULL};
    array->data = calloc(weft_array_bytes(array) + 1, 1);
    return array->data ? WEFT_OK : WEFT_NO_HOST_MEMORY();
}

void weft_array_free(weft_array *array) {
    free(array->data);
    array->data = NULL;
}

size_t weft_array_bytes(const weft_array *array) {
    return (size_t)(weft_shape_count(&array->shape) * weft_type_of(array->type)->bytes);
}

void *weft_array_at(const weft_array *array, int64_t index) {
    return (char *)array->data + index * weft_type_of(array->type)->bytes;
}

static inline void copy_each(char *to, int64_t to_step, const char *from, int64_t from_step,
                             int64_t count, int bytes) {
    for (int64_t index = 0; index < count; index++)
        memcpy(to + index * to_step * bytes, from + index * from_step * bytes, (size_t)bytes);
}

void weft_copy_elements(void *to, int64_t to_step, const void *from, int64_t from_step,
                        int64_t count, int bytes) {
    /* With a constant size, each memcpy() is one instruction. */
    switch (bytes) {
    case 1: copy_each(to, to_step, from, from_step, count, 1); break;
    case 2: copy_each(to, to_step, from, from_step, count, 2); break;
    case 4: copy_each(to, to_step, from, from_step, count, 4); break;
    default: copy_each(to, to_step, from, from_step, count, bytes);
    }
}

/* With `gathers`, dense[index] = strided[start + sum(index * stride)]. Otherwise the copy goes the
 * other way. */
static void copy_rows(const weft_array *dense, const weft_array *strided, int64_t start,
                      const int64_t *stride, bool gathers) {
    int last = dense->shape.rank - 1, bytes = weft_type_of(dense->type)->bytes;
    int64_t length = last < 0 ? 1 : dense->shape.size[last], step = last < 0 ? 1 : stride[last];
    weft_shape rows = dense->shape;
    rows.rank = last;
    int64_t index[WEFT_MAX_RANK] = {0}, count = weft_shape_count(&dense->shape);
    for (int64_t done = 0; done < count; done += length, weft_shape_next(&rows, index)) {
        int64_t first = start;
        for (int axis = 0; axis < last; axis++)
            first += index[axis] * stride[axis];
        void *row = weft_array_at(dense, done), *spread = weft_array_at(strided, first);
        if (gathers)
            weft_copy_elements(row, 1, spread, step, length, bytes);
        else
            weft_copy_elements(spread, step, row, 1, length, bytes);
    }
}

static int64_t stride_of(const weft_array *array, int axis) {
    return weft_shape_product(&array->shape, axis + 1, array->shape.rank);
}

void weft_array_paste(const weft_array *array, const int64_t *start, weft_array *larger) {
    int64_t stride[WEFT_MAX_RANK] = {0}, first = 0;
    for (int axis = 0; axis < array->shape.rank; axis++) {
        stride[axis] = stride_of(larger, axis);
        first += start[axis] * stride[axis];
    }
    copy_rows(array, larger, first, stride, false);
}

weft_shape weft_shape_permuted(const weft_shape *shape, const int *order) {
    weft_shape permuted = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        weft_shape_append(&permuted, shape->size[order[axis]]);
    return permuted;
}

weft_status weft_array_permuted(const weft_array *array, const int *order, weft_array *result) {
    int64_t stride[WEFT_MAX_RANK] = {0};
    for (int axis = 0; axis < array->shape.rank; axis++)
        stride[axis] = stride_of(array, order[axis]);
    WEFT_TRY(weft_array_create(array->type, weft_shape_permuted(&array->shape, order), result));
    copy_rows(result, array, 0, stride, true);
    return WEFT_OK;
}

weft_status weft_array_permute(weft_array *array, const int *order) {
    weft_array permuted;
    WEFT_TRY(weft_array_permuted(array, order, &permuted));
    weft_array_free(array);
    *array = permuted;
    return WEFT_OK;
}

weft_status weft_array_convert(weft_array *array, weft_type type, weft_quantization quantization) {
    if (type == array->type)
        return WEFT_OK;
    weft_description source = {array->type, array->shape, WEFT_NCHW};
    weft_call call;
    WEFT_TRY(weft_call_bind("convert", &source, 1, NULL,
                            WEFT_RESULT(.type = type, .quantization = quantization), &call));
    weft_expected converted;
    WEFT_TRY(
        weft_reference_run(&call, call.op->name, NULL, (const void *[]){array->data}, &converted));
    weft_array_free(array);
    array->type = type;
    array->data = converted.values;
    converted.values = NULL;
    weft_expected_free(&converted);
    return WEFT_OK;
}

bool weft_overflows(weft_type type, double value) {
    const weft_type_info *info = weft_type_of(type);
    double highest = type == WEFT_U64 ? (double)UINT64_MAX : (double)info->highest;
    if (!info->is_float)
        return isfinite(value) && (value < (double)info->lowest || value > highest);
    float stored; /* large enough for either float type */
    weft_element_store(type, &stored, 0, value);
    return isfinite(value) && isinf(weft_element_load(type, &stored, 0));
}

int64_t weft_array_find_misfit(const weft_array *array, weft_type type) {
    for (int64_t index = 0, count = weft_shape_count(&array->shape); index < count; index++)
        if (weft_overflows(type, weft_element_load(array->type, array->data, index)))
            return index;
    return -1;
}
