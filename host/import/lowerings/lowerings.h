/* The lowerings that the ONNX and TensorFlow Lite importers share. A lowering expresses one op of a
 * model as one or more of Weft's ops. Each follows the builder's rule for failures, and leaves the
 * rules of a format, such as how it counts negative indices, to its caller. */
#ifndef WEFT_IMPORT_LOWERINGS_LOWERINGS_H
#define WEFT_IMPORT_LOWERINGS_LOWERINGS_H

#include "import/builder.h"

/* Converts x to `type`. An integer that does not fit another integer type wraps, as in C. */
weft_value *weft_cast(weft_builder *b, weft_value *x, weft_type type);
/* Pads x with a constant. `pads` has the widths before and after each axis in turn, and a negative
 * width crops. `fill` has one element, or is NULL for zeros. */
weft_value *weft_padded(weft_builder *b, weft_value *x, weft_list pads, weft_value *fill);
/* The constant vector start, start + step, ... that ends before `limit`, in start's type. For
 * floats, its length can depend on the precision of (limit - start) / step: `counts_in_float`
 * divides in float, as TensorFlow Lite does, and not in double. */
weft_value *weft_range(weft_builder *b, weft_value *start, weft_value *limit, weft_value *step,
                       bool counts_in_float);

/* The number of indices start, start + step, ... that come before `stop`. The step is not 0. */
int64_t weft_slice_length(int64_t start, int64_t stop, int64_t step);
/* y[i] = x[(start + i * step) mod size] along an axis, for i < count. It is a gather, so unlike
 * weft_sliced() it can run backwards or wrap around. */
weft_value *weft_stepped_slice(weft_builder *b, weft_value *x, int axis, int64_t start,
                               int64_t step, int64_t count);

/* Gathers along an axis by indices that the importer has made or checked. An index past the end
 * gives 0, which some lowerings rely on. */
weft_value *weft_gather_or_zero(weft_builder *b, weft_value *x, weft_value *indices, int axis);
/* Gathers along an axis by the model's indices. An index outside the axis is an error of the run.
 * With `from_end`, a negative index counts from the end of the axis. */
weft_value *weft_gather_checked(weft_builder *b, weft_value *x, weft_value *indices, int axis,
                                bool from_end);
/* Checks the model's indices against an axis of that size, as weft_gather_checked() does, and
 * returns them as i32 indices from 0. `axis` serves only the error message. */
weft_value *weft_checked_indices(weft_builder *b, weft_value *indices, int axis, int64_t size,
                                 bool from_end);
/* y[i] = the sum over t of x[indices[i, t]] * weights[i, t], along an axis. `weights` may have a
 * single column for all taps. An index past the end reads 0. */
weft_value *weft_weighted_gather(weft_builder *b, weft_value *x, int axis, weft_value *indices,
                                 weft_value *weights);

/* Which of the positions from `nms` or `nonzero_padded` are not padding. */
weft_value *weft_is_found(weft_builder *b, weft_value *positions);
/* Lengthens an axis to that size with -1. */
weft_value *weft_padded_positions(weft_builder *b, weft_value *positions, int axis, int64_t size);
/* Gathers along an axis by such positions. Their padding gives 0. */
weft_value *weft_gather_found(weft_builder *b, weft_value *x, weft_value *positions, int axis);
/* How many of the bools are true, as a scalar. */
weft_value *weft_count_true(weft_builder *b, weft_value *flags);

/* Adds an axis of `depth` classes, with `on` at each index's class and `off` elsewhere. An index
 * outside the classes has none. With `from_end`, a negative one counts from the last. */
weft_value *weft_one_hot(weft_builder *b, weft_value *indices, weft_value *depth, int64_t axis,
                         bool from_end, weft_value *on, weft_value *off);
/* Reverses the first lengths[k] steps of each sequence k. A length that is negative, or longer than
 * the axis, is an error of the run. */
weft_value *weft_reverse_sequences(weft_builder *b, weft_value *x, weft_value *lengths,
                                   int64_t batch_axis, int64_t time_axis);

/* The distinct slices of a tensor along an axis. The vectors are i32, with a place for each slice,
 * but only the first `count` places of `firsts` and `repeats` mean anything. */
typedef struct {
    weft_value *count;
    weft_value *firsts;  /* where each distinct slice first appears */
    weft_value *inverse; /* which distinct slice each slice is */
    weft_value *repeats; /* how often each appears */
} weft_distinct;

/* Unless they are sorted, they come in the order in which they first appear. */
weft_distinct weft_find_distinct(weft_builder *b, weft_value *x, int axis, bool is_sorted);

#endif
