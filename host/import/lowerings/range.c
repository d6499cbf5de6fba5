/* Evenly spaced numbers, which the host computes. */
#include <math.h>

#include "import/derived.h"
#include "import/lowerings/lowerings.h"

/* The single element of a value whose data the host has computed already. */
static int64_t integer_of(const weft_value *x) {
    return weft_element_load_integer(weft_value_type(x), x->data, 0);
}

/* The length of a range of integers. It is computed in uint64, since the distance between two
 * int64s can need all 64 bits. */
static double count_whole_steps(int64_t start, int64_t limit, int64_t step) {
    if (step > 0 ? limit <= start : limit >= start)
        return 0;
    uint64_t distance = (uint64_t)weft_max(start, limit) - (uint64_t)weft_min(start, limit);
    uint64_t count = (distance - 1) / (step > 0 ? (uint64_t)step : 0 - (uint64_t)step) + 1;
    return (double)count;
}

weft_value *weft_range(weft_builder *b, weft_value *start, weft_value *limit, weft_value *step,
                       bool counts_in_float) {
    double from = weft_build_evaluate_number(b, start, "a start");
    double to = weft_build_evaluate_number(b, limit, "a limit");
    double by = weft_build_evaluate_number(b, step, "a step");
    weft_type type = weft_value_type(start);
    if (weft_value_type(limit) != type || weft_value_type(step) != type || by == 0)
        WEFT_MALFORMED(b, "its inputs must be of one type, and its step not 0");
    if (b->status)
        return start;
    double count = ceil(counts_in_float ? (float)(to - from) / (float)by : (to - from) / by);
    if (!weft_is_float(start))
        count = count_whole_steps(integer_of(start), integer_of(limit), integer_of(step));
    /* The test is negated so that it refuses NaN too. */
    if (!(count <= WEFT_MAX_ELEMENTS))
        return WEFT_MALFORMED(b, "from %g to %g by %g is too many steps", from, to, by);
    weft_value *y;
    void *data = weft_build_zeros(b, type, WEFT_SHAPE((int64_t)fmax(count, 0)), &y);
    weft_with_open_axes(y, b->net->has_open_arguments);
    for (int64_t at = 0; data && at < weft_value_count(y); at++) {
        if (weft_is_float(start))
            weft_element_store(type, data, at, from + (double)at * by);
        else
            weft_element_store_integer(
                type, data, at,
                (int64_t)((uint64_t)integer_of(start) + (uint64_t)at * (uint64_t)integer_of(step)));
    }
    return y;
}
