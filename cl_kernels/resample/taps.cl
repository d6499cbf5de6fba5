/* Where each op of the gather family finds an element, one axis at a time, for scalars and vectors
 * alike. A tap is one place along an axis of an input. An op that BLENDS has several along the last
 * two axes, and sums over each pair of them. The host sets one GATHER_ option. */
#include "cl_kernels/common/indices.cl"
#include "cl_kernels/resample/args.h"

enum { ROW = RANK - 2, COLUMN };

typedef struct {
    place source;
    mask exists;
    real weight;
} tap;

/* Tap `number` of the output's `index` along that axis. */
#define TAP_OF                                                                                     \
    INLINE tap tap_of(const resample_args *args, int operand, int axis, place index, int number)

INLINE tap only(place source, mask exists) {
    tap one = {source, exists, (real)1};
    return one;
}

INLINE const scaling_args *scaling_along(const resample_args *args, int axis) {
    return axis == ROW ? &args->height : &args->width;
}

typedef struct {
    place down, left_over;
} quotient;

/* Neither vectors nor GPUs divide integers well. Within the sizes that the host allows, the guess
 * is at most 1 off, and its remainder, which is right modulo 2^32, tells which way. */
INLINE quotient divided(const ratio_args *ratio, place index) {
    place guess = CONVERT(int, CONVERT(float, index) * ratio->slope + ratio->intercept);
    place left_over = AS(int, AS(uint, index) * (uint)ratio->times + (uint)ratio->plus -
                                  AS(uint, guess) * (uint)ratio->over);
    place correction = left_over < 0 ? (place)-1 : left_over >= ratio->over ? (place)1 : (place)0;
    quotient result = {guess + correction, left_over - correction * ratio->over};
    return result;
}

#if defined(GATHER_concat)
/* The inputs follow each other along JOINED_AXIS. */
TAP_OF {
    if (axis != JOINED_AXIS)
        return only(index, ALWAYS);
    int start = args->start[operand];
    return only(index - start, is_within(index - start, args->start[operand + 1] - start));
}

/* A launch starts at a block's start, and an earlier one may have filled the first lanes. */
#define IS_OURS(args, axis, index) ((axis) == JOINED_AXIS ? (index) >= (args)->start[1] : ALWAYS)

#elif defined(GATHER_constant) || defined(GATHER_reflect) || defined(GATHER_replicate)
TAP_OF {
    place source = index - args->before[axis];
    int last = args->input_size[axis] - 1;
#if defined(GATHER_reflect)
    source = source < 0 ? -source : source > last ? last - (source - last) : source;
#elif defined(GATHER_replicate)
    source = source < 0 ? 0 : source > last ? last : source;
#endif
    return only(source, is_within(source, last + 1));
}

#elif defined(GATHER_nearest) || defined(GATHER_nearest_in_floats)
/* The way to round is part of the ratio. */
TAP_OF {
    if (axis < ROW)
        return only(index, ALWAYS);
    const scaling_args *scaling = scaling_along(args, axis);
#ifdef GATHER_nearest_in_floats
    place source = CONVERT(int, CONVERT(float, index) * scaling->source.slope);
#else
    place source = divided(&scaling->source, index).down;
#endif
    return only(source < 0 ? 0 : source >= scaling->size ? scaling->size - 1 : source, ALWAYS);
}

#elif defined(GATHER_bilinear)
#define BLENDS
#define TAPS_ALONG(args, axis) 2

/* The two elements that a place lies between. */
TAP_OF {
    if (axis < ROW)
        return only(index, ALWAYS);
    const scaling_args *scaling = scaling_along(args, axis);
    quotient source = divided(&scaling->source, index);
    place low = source.down < 0 ? 0 : source.down, past = source.down < 0 ? 0 : source.left_over;
    place high = low + scaling->reach < scaling->size ? low + scaling->reach : low;
    place share = number ? past : scaling->source.over - past;
    tap one = {number ? high : low, ALWAYS, CONVERT(float, share) * scaling->source.unit};
    return one;
}

#elif defined(GATHER_pool_gradient)
#define BLENDS
#define HAS_LONG_SUMS
#define TAPS_ALONG(args, axis) (scaling_along(args, axis)->reach + 1)

typedef struct {
    place first, end;
} range;

/* From floor(index * ratio) up to ceil((index + 1) * ratio). One way round it is a window's
 * elements, and the other way the windows that have an element. */
INLINE range range_of(const ratio_args *ratio, place index) {
    quotient next = divided(ratio, index + 1);
    range all = {divided(ratio, index).down, next.left_over > 0 ? next.down + 1 : next.down};
    return all;
}

/* Each element sums its shares of the windows that cover it, so no two items write one place. */
TAP_OF {
    if (axis < ROW)
        return only(index, ALWAYS);
    const scaling_args *scaling = scaling_along(args, axis);
    range windows = range_of(&scaling->source, index);
    place window = windows.first + number;
    range elements = range_of(&scaling->inverse, window);
    tap one = {window, window < windows.end, 1 / CONVERT(float, elements.end - elements.first)};
    return one;
}
#endif

#ifndef BLENDS
#define TAPS_ALONG(args, axis) 1
#endif
#ifndef IS_OURS
#define IS_OURS(args, axis, index) ALWAYS
#endif
