/* Where each op of the resample family finds an element of its output, one axis at a time, for
 * scalars and vectors alike. All the family's kernels include it, through resample/sources.cl.
 *
 * A tap is one index along an axis of an input, with a weight. An op defines tap_of(). If it
 * defines BLENDS, it has TAPS_ALONG() taps on each of the last two axes, and an element is the
 * weighted sum over all pairs of them, with compensation under HAS_LONG_SUMS. Otherwise an element
 * is a copy of its one source, or the padding value if it has none.
 *
 * `place` is an int, `mask` the int that a comparison gives, and `real` a float. Each is a scalar,
 * or in the CPU's kernel a vector of 16 lanes, in which ?: selects lane by lane. ALWAYS is a true
 * mask.
 *
 * The ops that scale an axis map an index by a ratio, (index * times + plus) / over. The ratio
 * `source` maps an index of the output to a coordinate in the input, and `inverse` maps back.
 *
 * With IS_3D, a resize scales the last three axes, and blends along them all.
 *
 * Options: RANK, IS_3D, and one of
 * RESAMPLE_concat             concat, along the axis JOINED_AXIS, which is an option too
 * RESAMPLE_constant           pad, with a constant
 * RESAMPLE_reflect            pad, mirrored about the edge's element
 * RESAMPLE_replicate          pad, repeating the edge's element
 * RESAMPLE_nearest            resize, to the nearest element by exact coordinates
 * RESAMPLE_nearest_in_floats  the same by floor(index * scale) in float, as PyTorch does
 * RESAMPLE_bilinear           resize, blending four elements, or eight
 * RESAMPLE_pool_gradient      adaptive_avg_pool2d_backward */
#include "cl_kernels/common/indices.cl"
#include "cl_kernels/resample/args.h"

#ifndef IS_3D
#define IS_3D 0
#endif

enum { PLANE = RANK - 3, ROW, COLUMN, FIRST_SCALED = IS_3D ? PLANE : ROW };

typedef struct {
    place source; /* the index in the input */
    mask exists;  /* false if the input has nothing to give there */
    real weight;
} tap;

/* The head of tap_of(), which gives tap `number` of the output's `index` along `axis`, in the input
 * `operand`. */
#define TAP_OF                                                                                     \
    INLINE tap tap_of(const resample_args *args, int operand, int axis, place index, int number)

/* The tap of an axis that has just one. */
INLINE tap single_tap(place source, mask exists) {
    tap one = {source, exists, (real)1};
    return one;
}

INLINE const scaling_args *scaling_along(const resample_args *args, int axis) {
    return axis == PLANE ? &args->depth : axis == ROW ? &args->height : &args->width;
}

typedef struct {
    place down, left_over; /* the quotient rounded down, and the remainder */
} quotient;

/* Gives floor((index * times + plus) / over) and the remainder, exactly, but without an integer
 * division, which is slow in vectors and on GPUs. Within the sizes that the host allows, the
 * quotient in floats is at most 1 off. Its remainder is right modulo 2^32, and tells which way to
 * correct it. */
INLINE quotient divided(const ratio_args *ratio, place index) {
    place guess = CONVERT(int, CONVERT(float, index) * ratio->slope + ratio->intercept);
    place left_over = AS(int, AS(uint, index) * (uint)ratio->times + (uint)ratio->plus -
                                  AS(uint, guess) * (uint)ratio->over);
    place correction = left_over < 0 ? (place)-1 : left_over >= ratio->over ? (place)1 : (place)0;
    quotient result = {guess + correction, left_over - correction * ratio->over};
    return result;
}

#if defined(RESAMPLE_concat)
/* The inputs follow each other along JOINED_AXIS. */
TAP_OF {
    if (axis != JOINED_AXIS)
        return single_tap(index, ALWAYS);
    int start = args->start[operand];
    return single_tap(index - start, is_within(index - start, args->start[operand + 1] - start));
}

/* Whether this launch writes the output's `index`. A concat of many inputs takes several launches,
 * each of which begins at a block's start. An earlier launch may have written the first lanes of
 * that block. */
#define IS_WRITTEN(args, axis, index) ((axis) == JOINED_AXIS ? (index) >= (args)->start[1] : ALWAYS)

#elif defined(RESAMPLE_constant) || defined(RESAMPLE_reflect) || defined(RESAMPLE_replicate)
/* A pad shifts the index by its leading margin. Outside the input, a constant pad has no source. */
TAP_OF {
    place source = index - args->before[axis];
    int last = args->input_size[axis] - 1;
#if defined(RESAMPLE_reflect)
    source = source < 0 ? -source : source > last ? last - (source - last) : source;
#elif defined(RESAMPLE_replicate)
    source = source < 0 ? 0 : source > last ? last : source;
#endif
    return single_tap(source, is_within(source, last + 1));
}

#elif defined(RESAMPLE_nearest) || defined(RESAMPLE_nearest_in_floats)
/* The source is the floor of the ratio, clamped to the input. The host has added the rounding mode
 * to the ratio's `plus`. */
TAP_OF {
    if (axis < FIRST_SCALED)
        return single_tap(index, ALWAYS);
    const scaling_args *scaling = scaling_along(args, axis);
#ifdef RESAMPLE_nearest_in_floats
    place source = CONVERT(int, CONVERT(float, index) * scaling->source.slope);
#else
    place source = divided(&scaling->source, index).down;
#endif
    return single_tap(source < 0                ? 0
                      : source >= scaling->size ? scaling->size - 1
                                                : source,
                      ALWAYS);
}

#elif defined(RESAMPLE_bilinear)
#define BLENDS
#define TAPS_ALONG(args, axis) 2

/* Taps 0 and 1 are the two elements that the coordinate lies between, each weighted by its
 * nearness. The coordinate is low + past / over, so the weights are (over - past) / over and
 * past / over, and `unit` is 1 / over. `reach` is 1, or 0 if the axis keeps its size: both taps are
 * then one element, so that a neighbour's infinity or NaN does not spread through a weight of 0. */
TAP_OF {
    if (axis < FIRST_SCALED)
        return single_tap(index, ALWAYS);
    const scaling_args *scaling = scaling_along(args, axis);
    quotient source = divided(&scaling->source, index);
    place low = source.down < 0 ? 0 : source.down, past = source.down < 0 ? 0 : source.left_over;
    place high = low + scaling->reach < scaling->size ? low + scaling->reach : low;
    place nearness = number ? past : scaling->source.over - past;
    tap one = {number ? high : low, ALWAYS, CONVERT(float, nearness) * scaling->source.unit};
    return one;
}

#elif defined(RESAMPLE_pool_gradient)
#define BLENDS
#define HAS_LONG_SUMS
/* An element lies in at most reach + 1 windows. */
#define TAPS_ALONG(args, axis) (scaling_along(args, axis)->reach + 1)

typedef struct {
    place first, end;
} range;

/* From floor(index * ratio) up to ceil((index + 1) * ratio). With the ratio `inverse`, that is the
 * elements of a window. With `source`, it is the windows that cover an element. */
INLINE range range_of(const ratio_args *ratio, place index) {
    quotient next = divided(ratio, index + 1);
    range covered = {divided(ratio, index).down, next.left_over > 0 ? next.down + 1 : next.down};
    return covered;
}

/* The input is the gradient of the pool's result, with one value for each window. The taps are the
 * windows that cover the element, each weighted by 1 over its length. Every element gathers from
 * its own windows, so no two work-items write the same address. */
TAP_OF {
    if (axis < ROW)
        return single_tap(index, ALWAYS);
    const scaling_args *scaling = scaling_along(args, axis);
    range windows = range_of(&scaling->source, index);
    place window = windows.first + number;
    range elements = range_of(&scaling->inverse, window);
    tap one = {window, window < windows.end, 1 / CONVERT(float, elements.end - elements.first)};
    return one;
}
#endif

/* The defaults, for the ops that don't define these. */
#ifndef BLENDS
#define TAPS_ALONG(args, axis) 1
#endif
/* The input's rows that an element is made from: one for each tap along the height, in each of the
 * planes that it blends. */
#define ROWS_OF_TAPS(args) (TAPS_ALONG(args, ROW) * (IS_3D ? TAPS_ALONG(args, PLANE) : 1))
#ifndef IS_WRITTEN
#define IS_WRITTEN(args, axis, index) ALWAYS
#endif
