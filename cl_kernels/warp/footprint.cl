/* The types and helpers in which the warp family's ops say what they read.
 *
 * A pixel is a position in the output's spatial axes, and a tap is a position of x with a weight. A
 * result combines some samples, and a sample's taps are its footprint. All the channels of a group
 * share their footprints, so the fast variants compute each one once for many channels. The code
 * serves one pixel, or 16 in the lanes of vectors.
 *
 * Options, besides those of common/functions.cl:
 *   RANK  of the output: 4 or 5
 *   SIDE  a footprint is SIDE by SIDE taps */
#include "cl_kernels/common/functions.cl"
#include "cl_kernels/common/indices.cl"
#include "cl_kernels/warp/args.h"

/* The spatial axes follow the batch and the channels, and are numbered from 0. */
enum { AXES = RANK - 2, ROW = AXES - 2, COLUMN, TAPS = SIDE * SIDE };
#define EACH_SPATIAL_AXIS(axis) EACH_INDEX(axis, AXES)

typedef struct {
    int batch, group;
    place index[AXES];
} pixel;

typedef struct {
    /* What the tap adds to a channel's offset. It leads to an element even if the tap does not
     * exist, unless x is empty, so that a kernel may load first and select afterwards. */
    place offset;
    real weight;
    mask exists;
} tap;

typedef struct {
    tap taps[TAPS];
    /* For col2im, the tap's number in its window. For max_pool_indices, the index that it gives. */
    place label;
} footprint;

/* Loads coordinates, which are floats of either type. */
#ifdef IS_SCALAR
#define COORDINATES_AT(operand, args, address)                                                     \
    decode_real(operand, LOAD_ONE(operand, input##operand, address), &(args)->general.numbers)
#else
#define COORDINATES_AT(operand, args, address)                                                     \
    decode_real(                                                                                   \
        operand,                                                                                   \
        load_lanes(operand, input##operand, address, ALWAYS, largest_lane(AS(uint, address)) + 1), \
        &(args)->general.numbers)
#endif

/* For a value that is the same in every lane. */
#ifdef IS_SCALAR
#define first_lane(lanes) (lanes)
#else
#define first_lane(lanes) (lanes).s0
#endif

/* quotient_of() for each lane. */
INLINE place quotients_of(place numbers, divisor_args divisor) {
    word given = AS(uint, numbers);
    return AS(int, (mul_hi(given, (word)divisor.magic) + given) >> divisor.shift);
}

INLINE place clamped(place index, place lowest, place highest) {
    return index > highest ? highest : index < lowest ? lowest : index;
}

/* Limits a position to a range that an int holds. NaN counts as minus infinity. Between a product
 * and a sum, this also keeps a compiler from fusing the two, so that every device rounds a position
 * as the op's definition does. */
INLINE real limited(real position) {
    const real farthest = FARTHEST_POSITION;
    return position > farthest ? farthest : position > -farthest ? position : -farthest;
}

/* The address of an operand's batch item. */
INLINE int item_address(const view_args *view, int batch) {
    return view->offset + offset_along(view, 0, batch);
}

/* What a pixel's index adds to an address, in a view whose spatial axes start at `first_axis`. */
INLINE place pixel_offset(const view_args *view, int first_axis, const pixel *at) {
    place offset = 0;
    EACH_SPATIAL_AXIS(axis) {
        offset += offsets_along(view, first_axis + axis, at->index[axis]);
    }
    return offset;
}

/* A tap along one spatial axis of x. It does not exist if the index lies outside. */
INLINE tap tap_along(const warp_args *args, int axis, place index, real weight) {
    mask exists = is_within(index, args->axes[axis].size);
    tap along = {offsets_along(&args->general.views[1], 2 + axis, exists ? index : 0), weight,
                 exists};
    return along;
}

/* A tap that moves along no spatial axis, and only starts at a batch item of x. */
INLINE tap item_tap(const warp_args *args, int batch, real weight) {
    tap item = {(place)item_address(&args->general.views[1], batch), weight, ALWAYS};
    return item;
}

/* Combines two taps that go along different axes. */
INLINE tap joined(tap a, tap b) {
    tap both = {a.offset + b.offset, a.weight * b.weight, a.exists & b.exists};
    return both;
}

/* Makes the footprint of SIDE rows by SIDE columns, in the plane that `plane` leads to. */
INLINE void cross_taps(tap plane, const tap *rows, const tap *columns, footprint *from) {
    EACH_INDEX(number, TAPS) {
        from->taps[number] = joined(joined(plane, rows[number / SIDE]), columns[number % SIDE]);
    }
}

/* The weight of tap 0 or 1 of a linear interpolation, `past` of the way from one to the other. */
INLINE real linear_weight(real past, int number) {
    return number ? past : 1 - past;
}
