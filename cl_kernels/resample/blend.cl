/* How one element of the output is made from its sources, in scalar arithmetic. A source is an
 * input's element with a weight, and is chosen by one tap along the height and one along the width.
 * resample/general.cl and resample/gpu_vector.cl include this file.
 *
 * resample/taps.cl defines BLENDS if the op sums weighted sources instead of copying one, and
 * HAS_LONG_SUMS if that sum needs compensation for rounding. */
#include "cl_kernels/resample/sources.cl"

/* Loops over the rows of taps, and the taps along the width. An op that only copies has one
 * pair. */
#define EACH_TAP(args, down, right)                                                                \
    for (int down = 0; down < ROWS_OF_TAPS(args); down++)                                          \
        for (int right = 0; right < TAPS_ALONG(args, COLUMN); right++)

/* The source over all axes. Its offset is an address in the input's memory. */
INLINE source source_at(const resample_args *args, int operand, const int *index, int down,
                        int right) {
    source from = source_of(args, operand, (1 << RANK) - 1, index, down, right);
    from.offset += args->general.views[operand].offset;
    return from;
}

/* A blend is an element under way: a weighted sum, or the one value that is copied. */
#ifdef BLENDS
#define REDUCE_sum
#include "cl_kernels/common/reducers.cl"
typedef partial blend;
#else
typedef struct {
    number value;
} blend;
#endif

INLINE void blend_in(blend *element, real weight, number value) {
#if defined(HAS_LONG_SUMS)
    *element = merge(*element, partial_of(weight * value, 0));
#elif defined(BLENDS)
    element->value += weight * value;
#else
    element->value = value;
#endif
}

/* Whether this launch writes the element: see IS_WRITTEN in resample/taps.cl. */
INLINE bool is_written(const resample_args *args, const int *index) {
    bool written = true;
    EACH_AXIS(axis) {
        written &= IS_WRITTEN(args, axis, index[axis]) != 0;
    }
    return written;
}
