/* Keeps an operand with any strides in a host copy of its whole buffer or image, and compares such
 * a copy with what it must hold. The gaps between the elements, and the guards before and after
 * them in a buffer, hold poison: a bit pattern that shows a stray read or write. */
#include "verify/strided.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/integers.h"
#include "layouts/image.h"
#include "ops/dispatch/naming.h"
#include "verify/poison.h"

/* The addresses of an image's view count as if every row had this many elements. */
enum { ROW_ADDRESSES = TEXELS_PER_ROW * TEXEL_LANES };

weft_strided weft_strided_in_buffer(const weft_view *view, weft_type type) {
    weft_strided place = {*view};
    /* The view keeps its offset within a cache line, and so its alignment. */
    place.view.offset = WEFT_GUARD_ELEMENTS + weft_view_offset_in_line(view, type);
    place.count = weft_view_end(&place.view) + WEFT_GUARD_ELEMENTS;
    return place;
}

weft_strided weft_strided_in_image(const weft_view *view) {
    int64_t last = weft_max(weft_view_end(view) - 1, 0);
    int64_t row_elements = weft_round_up(last % ROW_ADDRESSES + 1, TEXEL_LANES);
    return (weft_strided){*view, (last / ROW_ADDRESSES + 1) * row_elements, row_elements};
}

/* The index in the copy of the element at that address of the view. An image's rows are only
 * `row_elements` long in the copy. */
static int64_t position_of(const weft_strided *place, int64_t address) {
    return place->row_elements
               ? address / ROW_ADDRESSES * place->row_elements + address % ROW_ADDRESSES
               : address;
}

typedef enum {
    SCATTER, /* from a row-major array to the view */
    GATHER,  /* from the view to a row-major array */
    REPEAT,  /* from a single value to every element of the view */
} direction;

/* Copies elements of `bytes` each. It computes an address once for each row along the last axis,
 * unless that axis is blocked and so has no single stride. */
static void copy_elements(const weft_strided *place, int64_t bytes, direction way, const char *from,
                          char *to) {
    const weft_view *view = &place->view;
    weft_shape rows = view->shape;
    bool has_rows = rows.rank > 0 && view->block_axis != rows.rank - 1;
    rows.rank -= has_rows;
    int64_t length = has_rows ? rows.size[rows.rank] : 1, index[WEFT_MAX_RANK] = {0}, at = 0;
    int64_t step = has_rows ? view->stride[rows.rank] : 0;
    if (weft_shape_count(&view->shape) == 0)
        return;
    do {
        int64_t first = weft_view_address(view, index);
        for (int64_t along = 0; along < length; along++, at += way != REPEAT) {
            int64_t position = position_of(place, first + along * step);
            memcpy(to + (way == GATHER ? at : position) * bytes,
                   from + (way == GATHER ? position : at) * bytes, (size_t)bytes);
        }
    } while (weft_shape_next(&rows, index));
}

void weft_strided_write(const weft_strided *place, weft_type type, const void *array,
                        void *memory) {
    weft_fill_poison(type, memory, place->count);
    copy_elements(place, weft_type_of(type)->bytes, SCATTER, array, memory);
}

void weft_strided_read(const weft_strided *place, weft_type type, const void *memory, void *array) {
    copy_elements(place, weft_type_of(type)->bytes, GATHER, memory, array);
}

weft_status weft_expected_memory_create(const weft_strided *place, weft_type type,
                                        const weft_expected *result,
                                        weft_expected_memory *expected) {
    size_t count = (size_t)place->count;
    int64_t bytes = weft_type_of(type)->bytes;
    *expected = (weft_expected_memory){type, place->count, place->row_elements != 0};
    weft_expected *contents = &expected->contents;
    contents->values = malloc(count * (size_t)bytes);
    contents->allowed = result->allowed ? calloc(count, sizeof(float)) : NULL;
    expected->is_element = calloc(count, sizeof(bool));
    if (!contents->values || !expected->is_element || (result->allowed && !contents->allowed))
        return WEFT_NO_HOST_MEMORY();

    weft_fill_poison(type, contents->values, place->count);
    if (weft_view_padding_lanes(&place->view)) {
        weft_strided padded = *place;
        padded.view.shape = weft_view_padded_shape(&place->view);
        copy_elements(&padded, bytes, REPEAT, (const char *)&(int64_t){0}, contents->values);
    }
    copy_elements(place, bytes, SCATTER, result->values, contents->values);
    copy_elements(place, sizeof(bool), REPEAT, (const char *)&(bool){true},
                  (char *)expected->is_element);
    if (result->allowed)
        copy_elements(place, sizeof(float), SCATTER, (const char *)result->allowed,
                      (char *)contents->allowed);
    return WEFT_OK;
}

void weft_expected_memory_free(weft_expected_memory *expected) {
    weft_expected_free(&expected->contents);
    free(expected->is_element);
    *expected = (weft_expected_memory){0};
}

/* Judges one position of the copy. Outside the result every bit must match. The exception is the
 * poison in an image, a NaN whose payload the image may have changed. */
static bool is_right(const char *got, const weft_expected_memory *expected, int64_t at,
                     weft_rules rules) {
    weft_type type = expected->type;
    if (expected->is_element[at])
        return weft_element_is_right(type, got, &expected->contents, at, rules);
    const char *wanted = expected->contents.values;
    int64_t bytes = weft_type_of(type)->bytes;
    return memcmp(got + at * bytes, wanted + at * bytes, (size_t)bytes) == 0 ||
           (expected->is_image && isnan(weft_element_load(type, got, at)) &&
            isnan(weft_element_load(type, wanted, at)));
}

weft_mismatches weft_compare_memory(const void *got, const weft_expected_memory *expected,
                                    weft_rules rules) {
    weft_mismatches found = {0};
    weft_type type = expected->type;
    const void *wanted = expected->contents.values;
    if (memcmp(got, wanted, (size_t)(expected->count * weft_type_of(type)->bytes)) == 0)
        return found;
    for (int64_t at = 0; at < expected->count; at++) {
        if (is_right(got, expected, at, rules))
            continue;
        if (found.count++ == 0) {
            found.got = weft_element_load(type, got, at);
            found.expected = weft_element_load(type, wanted, at);
        }
    }
    return found;
}
