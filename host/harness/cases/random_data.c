/* Fills arrays with random elements of a given weft_data_kind: floats, integers, indices or masks.
 * The same seed gives the same elements. */
#include "harness/cases/random_data.h"

#include <math.h>
#include <string.h>

#include "base/blocks.h"
#include "base/integers.h"
#include "base/random.h"

/* Only the first DRAWN_ELEMENTS of an array are drawn one by one. The rest are runs copied from
 * random places among those. That is as quick as a copy, and has no period in which a wrong index
 * could hide. */
enum { DRAWN_ELEMENTS = 1 << 16, RUN_LENGTH = 61 };
/* A product of up to this many ordinary random floats can't overflow a float. */
enum { FEW_FACTORS = 8 };

static double draw_float(weft_random *random, weft_data_kind kind) {
    static const double extremes[] = {NAN, INFINITY, -INFINITY, -0.0, 0.0};
    if (kind.is_extreme && weft_random_one_in(random, 16))
        return extremes[weft_random_between(random, 0, WEFT_LENGTH(extremes) - 1)];
    /* Factors near 1 or -1 keep a long product within a half's range, and any partial product
     * within a float's. */
    if (kind.factors > FEW_FACTORS) {
        double spread = fmin(4 / sqrt((double)kind.factors), 200 / (double)kind.factors);
        double factor = exp2(spread * (2 * weft_random_fraction(random) - 1));
        return weft_random_one_in(random, 2) ? factor : -factor;
    }
    if (kind.lowest < kind.highest)
        return kind.lowest + (kind.highest - kind.lowest) * weft_random_fraction(random);
    /* Wide enough to cross the bends of hardswish, at -3 and 3. */
    double lowest = kind.is_positive ? 0.25 : -4, highest = 4;
    return lowest + (highest - lowest) * weft_random_fraction(random);
}

/* Draws an integer, or an index if `kind.indexed` is set. Extreme indices are often at the ends of
 * their axis. One that strays is either just outside the axis, or any integer of the type. */
static int64_t draw_integer(weft_random *random, weft_data_kind kind, const weft_type_info *info) {
    int64_t lowest = kind.is_positive ? 1 : info->lowest, highest = info->highest;
    bool strays = kind.may_stray && kind.is_extreme && weft_random_one_in(random, 3);
    if (kind.indexed && strays && weft_random_one_in(random, 2))
        return weft_random_one_in(random, 2) ? -kind.indexed - 1 : kind.indexed;
    kind.indexed = strays ? 0 : kind.indexed;
    if (kind.indexed && kind.is_extreme && weft_random_one_in(random, 4))
        return weft_random_one_in(random, 2) ? -kind.indexed : kind.indexed - 1;
    if (kind.indexed)
        return weft_random_between(random, -kind.indexed, kind.indexed - 1);
    if (!kind.is_extreme)
        return weft_random_between(random, weft_max(lowest, -1000), weft_min(highest, 1000));
    const int64_t extremes[] = {lowest, highest, weft_max(lowest, -1), weft_max(lowest, 0)};
    if (weft_random_one_in(random, 4))
        return extremes[weft_random_between(random, 0, WEFT_LENGTH(extremes) - 1)];
    if (lowest != INT64_MIN)
        return weft_random_between(random, lowest, highest);
    /* An i64 may be a pair of words in a kernel, so it gets any number of significant bits. */
    int64_t bits = (int64_t)weft_random_bits(random);
    return bits >> weft_random_between(random, 0, 63);
}

/* Fills the array with 0 and 1, in rows along its last axis that is longer than 1. Each row starts
 * with 1 and ends with 0, as the mask of a padded sentence does. Every row needs both values:
 * attention to a row that is all masked is NaN, and models differ in which value masks. */
static void fill_mask(weft_array *array, weft_random *random) {
    int64_t length = 1;
    for (int axis = 0; axis < array->shape.rank; axis++)
        length = array->shape.size[axis] > 1 ? array->shape.size[axis] : length;
    for (int64_t index = 0, count = weft_shape_count(&array->shape); index < count; index++) {
        int64_t place = index % length;
        weft_element_store(array->type, array->data, index,
                           place == 0 || (place < length - 1 && !weft_random_one_in(random, 4)));
    }
}

/* Draws whole numbers under `below`, and only those that the type holds exactly. */
static void fill_below(weft_array *array, int64_t below, weft_random *random) {
    int64_t exact = array->type == WEFT_F16   ? 1 << 11
                    : array->type == WEFT_F32 ? 1 << 24
                                              : weft_type_of(array->type)->highest;
    for (int64_t index = 0, count = weft_shape_count(&array->shape); index < count; index++)
        weft_element_store(array->type, array->data, index,
                           (double)weft_random_between(random, 0, weft_min(below - 1, exact)));
}

static void fill_numbers(weft_array *array, weft_data_kind kind, uint64_t seed) {
    const weft_type_info *info = weft_type_of(array->type);
    weft_random random = {.seed = seed};
    int64_t count = weft_shape_count(&array->shape);
    for (int64_t index = 0; index < weft_min(count, DRAWN_ELEMENTS); index++) {
        if (info->is_float)
            weft_element_store(array->type, array->data, index, draw_float(&random, kind));
        else if (array->type == WEFT_U64 && kind.is_extreme && !kind.indexed)
            /* The bits of an extreme i64 reach the upper half of the range too. */
            ((int64_t *)array->data)[index] = draw_integer(&random, kind, weft_type_of(WEFT_I64));
        else
            weft_element_store_integer(array->type, array->data, index,
                                       draw_integer(&random, kind, info));
    }
    for (int64_t index = DRAWN_ELEMENTS; index < count; index += RUN_LENGTH) {
        int64_t source = weft_random_between(&random, 0, DRAWN_ELEMENTS - RUN_LENGTH);
        memcpy(weft_array_at(array, index), weft_array_at(array, source),
               (size_t)(weft_min(RUN_LENGTH, count - index) * info->bytes));
    }
}

/* Replaces some floats by much larger or smaller ones, to find kernels in which one element spoils
 * its neighbours. A vector function may take for all its lanes the path that one lane needs, so an
 * elementwise op gets an outlier in most vectors. A fast convolution may round a whole tile as
 * coarsely as its largest input, so other ops get a few outliers, which leave most sums without
 * one. */
static void mix_magnitudes(weft_array *array, weft_data_kind kind, weft_random *random) {
    int64_t count = weft_shape_count(&array->shape);
    /* An outlier is an ordinary float, which is at most 4, times a power of two. 2^12 keeps it
     * within a half's range and 2^120 within a float's. 2^27 leaves room for products and sums. */
    int largest_power = array->type == WEFT_F16 ? 12 : kind.is_elementwise ? 120 : 27;
    for (int64_t remaining = kind.is_elementwise ? count / 4 : weft_min(count / 8, 4);
         remaining > 0; remaining--) {
        int64_t at = weft_random_between(random, 0, count - 1);
        int limit =
            weft_random_one_in(random, 2) ? largest_power : (int)weft_min(largest_power, 30);
        int power =
            (int)weft_random_between(random, kind.is_elementwise ? -limit : limit / 2, limit);
        weft_element_store(array->type, array->data, at, ldexp(draw_float(random, kind), power));
    }
}

/* Scales are halves of either sign, and small enough that weights are like ordinary floats. Most
 * zero points are whole. */
static void fill_blocks(weft_array *array, weft_block_format format, weft_random *random) {
    uint32_t *words = array->data;
    int64_t count = weft_shape_count(&array->shape);
    for (int64_t index = 0; index < count; index++)
        words[index] = (uint32_t)weft_random_bits(random);
    for (int64_t index = 0; index < count; index += weft_block_words(format)) {
        int64_t parts = weft_random_one_in(random, 4) ? 4 : 1;
        double zero_point = (double)weft_random_between(random, 0, (parts << format.bits) - 1);
        double scale = ldexp((double)weft_random_between(random, -1024, 1024), -8 - format.bits);
        weft_block_write_header(format, scale, zero_point / (double)parts, words + index);
    }
}

void weft_fill_random(weft_array *array, weft_data_kind kind, uint64_t seed) {
    if (kind.blocks.bits)
        fill_blocks(array, kind.blocks, &(weft_random){.seed = seed});
    else if (kind.is_mask)
        fill_mask(array, &(weft_random){.seed = seed});
    else if (kind.below)
        fill_below(array, kind.below, &(weft_random){.seed = seed});
    else
        fill_numbers(array, kind, seed);
    if (kind.is_mixed && weft_type_of(array->type)->is_float && !kind.is_mask && !kind.below &&
        !kind.factors)
        mix_magnitudes(array, kind, &(weft_random){.seed = ~seed});
}

void weft_fill_constant(weft_array *array, double value) {
    int64_t count = weft_shape_count(&array->shape);
    if (count == 0)
        return;
    weft_element_store(array->type, array->data, 0, value);
    weft_copy_elements(weft_array_at(array, 1), 1, array->data, 0, count - 1,
                       weft_type_of(array->type)->bytes);
}
