/* What the gather family's scalar kernels share: one element, from its sources. */
#include "cl_kernels/resample/sources.cl"

#define EACH_TAP(args, down, right)                                                                \
    for (int down = 0; down < TAPS_ALONG(args, ROW); down++)                                       \
        for (int right = 0; right < TAPS_ALONG(args, COLUMN); right++)

INLINE source source_at(const resample_args *args, int operand, const int *index, int down,
                        int right) {
    source from = source_of(args, operand, (1 << RANK) - 1, index, down, right);
    from.offset += args->general.views[operand].offset;
    return from;
}

#ifdef BLENDS
#define REDUCE_sum
#include "cl_kernels/common/reducers.cl"
typedef partial blend;
#else
typedef struct {
    number value;
} blend;
#endif

INLINE void blend_in(blend *all, real weight, number value) {
#if defined(HAS_LONG_SUMS)
    *all = merge(*all, partial_of(weight * value, 0));
#elif defined(BLENDS)
    all->value += weight * value;
#else
    all->value = value;
#endif
}

INLINE bool is_ours(const resample_args *args, const int *index) {
    bool is = true;
    EACH_AXIS(axis) {
        is &= IS_OURS(args, axis, index[axis]) != 0;
    }
    return is;
}
