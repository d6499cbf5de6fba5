/* An operand with any strides, in a host copy of the whole buffer or image that holds it.
 *
 * The tuner needs this because it must keep the strides of the problem that it tunes. The harness
 * checks dense layouts, and uses packing.h, which does not rely on layouts/. */
#ifndef WEFT_VERIFY_STRIDED_H
#define WEFT_VERIFY_STRIDED_H

#include "layouts/view.h"
#include "verify/compare.h"

/* Where an operand's elements lie in the copy. */
typedef struct {
    weft_view view;
    int64_t count;        /* of the copy's elements, with the guards and the gaps */
    int64_t row_elements; /* in one row of an image; 0 for a buffer */
} weft_strided;

/* Puts the view between two guards, at an offset that keeps its alignment. */
weft_strided weft_strided_in_buffer(const weft_view *view, weft_type type);
/* Puts the view in an image that ends with the view's last texel. */
weft_strided weft_strided_in_image(const weft_view *view);

/* Fills `memory` with poison, and then copies the row-major `array` into the view's elements. */
void weft_strided_write(const weft_strided *place, weft_type type, const void *array, void *memory);
/* Copies the view's elements into the row-major `array`. */
void weft_strided_read(const weft_strided *place, weft_type type, const void *memory, void *array);

/* What the whole copy must hold once a kernel has written its result into poison: the expected
 * elements, zeros in the padding lanes, and poison everywhere else. Starts as {0}. */
typedef struct {
    weft_type type;
    int64_t count;
    bool is_image;
    weft_expected contents; /* `count` values and bounds, in the order of memory */
    bool *is_element;       /* false in the guards, the gaps and the padding lanes */
} weft_expected_memory;

/* `result` is row-major. Free `expected` even after a failure. */
weft_status weft_expected_memory_create(const weft_strided *place, weft_type type,
                                        const weft_expected *result,
                                        weft_expected_memory *expected);
void weft_expected_memory_free(weft_expected_memory *expected);

typedef struct {
    int64_t count;        /* of wrong elements, dirty padding lanes and stray writes together */
    double got, expected; /* of the first of them in memory */
} weft_mismatches;

weft_mismatches weft_compare_memory(const void *got, const weft_expected_memory *expected,
                                    weft_rules rules);

#endif
