/* Constants, and facts about constants, that recipes compute. */
#include "import/derived.h"

#include <math.h>
#include <stdlib.h>

#include "graph/passes/edit.h"

/* Looping over this many elements costs no more than looking a fact up. */
enum { MOST_SCANNED = 256 };

weft_value *weft_derived(weft_builder *b, weft_type type, weft_shape shape,
                         const weft_recipe *recipe) {
    weft_value *y = NULL;
    if (!b->status)
        b->status = weft_net_derive(b->net, recipe, &(weft_description){type, shape}, &y);
    return b->status ? &b->placeholder : y;
}

static weft_status read_iota(weft_net *net, const weft_recipe *recipe, int64_t first, int64_t count,
                             void *elements) {
    (void)net, (void)recipe;
    for (int64_t at = 0; at < count; at++)
        ((int32_t *)elements)[at] = (int32_t)(first + at);
    return WEFT_OK;
}

weft_value *weft_iota(weft_builder *b, weft_shape shape) {
    return weft_derived(b, WEFT_I32, shape, &(weft_recipe){read_iota, .goes_by_element = true});
}

/* numbers[0] is the bits of an element, and numbers[1] its sign bit, or 0. */
static weft_status read_widened(weft_net *net, const weft_recipe *recipe, int64_t first,
                                int64_t count, void *elements) {
    (void)first;
    int bits = (int)recipe->numbers[0], sign = (int)recipe->numbers[1];
    void *bytes;
    weft_status status =
        weft_constant_copy(net, recipe->inputs[0], 0, weft_value_count(recipe->inputs[0]), &bytes);
    for (int64_t at = 0, bit = 0; !status && at < count; at++, bit += bits) {
        int field = ((const uint8_t *)bytes)[bit / 8] >> bit % 8 & ((1 << bits) - 1);
        ((uint8_t *)elements)[at] = (uint8_t)((field ^ sign) - sign);
    }
    free(bytes);
    return status;
}

weft_value *weft_widened(weft_builder *b, weft_type type, weft_shape shape,
                         const weft_stored_bytes *stored, int bits) {
    weft_shape bytes = WEFT_SHAPE(weft_divide_up(weft_shape_count(&shape) * bits, 8));
    weft_recipe recipe = {read_widened,
                          {weft_stored(b, WEFT_U8, bytes, stored)},
                          .numbers = {bits, type == WEFT_I8 ? 1 << (bits - 1) : 0}};
    return weft_derived(b, type, shape, &recipe);
}

weft_value *weft_with_open_axes(weft_value *table, unsigned open_axes) {
    table->open_axes = open_axes;
    table->open_elements = open_axes ? WEFT_ALL_OPEN : 0;
    return table;
}

/* A constant that follows from an open size differs from net to net, so nothing that is learned of
 * it would serve again. */
static bool is_large_constant(const weft_value *x) {
    return x->is_constant && !x->open_axes && !x->open_elements &&
           weft_value_count(x) > MOST_SCANNED;
}

bool weft_prepare_for_recipe(weft_builder *b, weft_value *x, const char *role) {
    if (!is_large_constant(x))
        weft_build_evaluate(b, x, role);
    else if (!b->status && x->producer)
        b->status = weft_net_freeze(b->net, x->producer);
    return !b->status;
}

static void include(weft_extremes *extremes, double number) {
    if (isnan(number) || number < extremes->lowest)
        extremes->lowest = number;
    if (isnan(number) || number > extremes->highest)
        extremes->highest = number;
}

/* The members of `numbers` in the recipe of an extreme. */
enum { FIRST, STEP, IS_HIGHEST };

/* Weft has no type for doubles, so the answer is an i64 that holds the bits of one. */
static weft_status read_extreme(weft_net *net, const weft_recipe *recipe, int64_t first,
                                int64_t count, void *answer) {
    (void)first, (void)count;
    const weft_value *x = recipe->inputs[0];
    int64_t total = weft_value_count(x), at = (int64_t)recipe->numbers[FIRST];
    weft_extremes extremes = {INFINITY, -INFINITY};
    while (at < total) {
        int64_t start = weft_constant_comes_in_parts(x) ? at : 0;
        int64_t end = weft_min(start + weft_constant_part_length(x), total);
        void *part;
        weft_status status = weft_constant_copy(net, x, start, end - start, &part);
        for (; !status && at < end; at += (int64_t)recipe->numbers[STEP])
            include(&extremes, weft_element_load(weft_value_type(x), part, at - start));
        free(part);
        WEFT_TRY(status);
    }
    memcpy(answer, recipe->numbers[IS_HIGHEST] != 0 ? &extremes.highest : &extremes.lowest,
           sizeof(double));
    return WEFT_OK;
}

static double learn_extreme(weft_builder *b, weft_value *x, int64_t first, int64_t step,
                            bool is_highest) {
    weft_recipe recipe = {read_extreme, {x}, .numbers = {(double)first, (double)step, is_highest}};
    const void *bits =
        weft_build_evaluate(b, weft_derived(b, WEFT_I64, WEFT_SCALAR, &recipe), "an extreme");
    double extreme = 0;
    if (bits)
        memcpy(&extreme, bits, sizeof extreme);
    return extreme;
}

weft_extremes weft_extremes_by_steps(weft_builder *b, weft_value *x, int64_t first, int64_t step,
                                     const char *role) {
    weft_extremes extremes = {INFINITY, -INFINITY};
    if (!weft_prepare_for_recipe(b, x, role))
        return extremes;
    if (is_large_constant(x)) {
        double lowest = learn_extreme(b, x, first, step, false);
        double highest = learn_extreme(b, x, first, step, true);
        return b->status ? extremes : (weft_extremes){lowest, highest};
    }
    for (int64_t at = first, count = weft_value_count(x); at < count; at += step)
        include(&extremes, weft_element_load(weft_value_type(x), x->data, at));
    return extremes;
}
