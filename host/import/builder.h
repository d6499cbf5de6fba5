/* Calls that add to a net and nest like formulas. The first failure is kept, and from then on each
 * gives a placeholder and does nothing, so that the status needs one look, at the end. */
#ifndef WEFT_IMPORT_BUILDER_H
#define WEFT_IMPORT_BUILDER_H

#include "base/integers.h"
#include "base/shape.h"
#include "base/type.h"
#include "graph/ir/net.h"

typedef struct {
    weft_net *net;
    weft_status status;
    weft_value placeholder; /* a scalar, with no elements to read */
} weft_builder;

weft_builder weft_builder_on(weft_net *net);

/* Each keeps a first failure, and gives the placeholder. */
weft_value *weft_build_fail(weft_builder *b, weft_status status, const char *format, ...)
    WEFT_PRINTF(3);
#define WEFT_MALFORMED(b, ...) weft_build_fail(b, WEFT_INVALID_ARGUMENT, __VA_ARGS__)
#define WEFT_LACKING(b, ...) weft_build_fail(b, WEFT_UNSUPPORTED, __VA_ARGS__)

/* Each gives NULL after a failure. `role` names the value in a message. */
void *weft_build_memory(weft_builder *b, int64_t count, size_t bytes_each);
void *weft_build_zeros(weft_builder *b, weft_type type, weft_shape shape, weft_value **value);
/* The i32 numbers from 0, which the caller may change. */
int32_t *weft_build_iota(weft_builder *b, weft_shape shape, weft_value **value);
const void *weft_build_know(weft_builder *b, weft_value *x, const char *role);
weft_shape weft_build_shape(weft_builder *b, const int64_t *sizes, int rank);
/* Of a value with one element; 0 after a failure. */
double weft_build_know_number(weft_builder *b, weft_value *x, const char *role);
/* From 0, for one that may be negative; 0 after a failure. */
int weft_build_axis(weft_builder *b, int rank, int64_t given);

weft_value *weft_build(weft_builder *b, const char *op, weft_value *const *inputs, int input_count,
                       const weft_argument *arguments, const weft_result *result);
#define WEFT_APPLY(b, op, x, ...)                                                                  \
    weft_build(b, op, (weft_value *[]){x}, 1, WEFT_ARGUMENTS(__VA_ARGS__), NULL)
weft_value *weft_unary(weft_builder *b, const char *op, weft_value *x);
weft_value *weft_binary(weft_builder *b, const char *op, weft_value *x, weft_value *y);
weft_value *weft_choose(weft_builder *b, weft_value *condition, weft_value *x, weft_value *y);
/* With a scalar of x's type. Adding 0 and multiplying by 1 give x. */
weft_value *weft_with_scalar(weft_builder *b, const char *op, weft_value *x, double number);
weft_value *weft_scalar(weft_builder *b, weft_type type, double number);
/* `data` must live as long as the net. */
weft_value *weft_borrowed(weft_builder *b, weft_type type, weft_shape shape, const void *data);
/* Bit k of `axes` reduces axis k. With none, it is x. */
weft_value *weft_reduced(weft_builder *b, const char *op, weft_value *x, unsigned axes,
                         bool keepdims);

/* Each gives x itself if there is nothing to do. */
weft_value *weft_as_type(weft_builder *b, weft_value *x, weft_type type);
/* For the result of an op that was worked out in f32. If halves can't hold it, it stays f32. */
weft_value *weft_as_result_type(weft_builder *b, weft_value *x, weft_type type);
weft_value *weft_as_shape(weft_builder *b, weft_value *x, weft_shape shape);
weft_value *weft_expanded(weft_builder *b, weft_value *x, weft_shape shape);
weft_value *weft_sliced(weft_builder *b, weft_value *x, int axis, int64_t start, int64_t stop,
                        int64_t step);
weft_value *weft_concat_pair(weft_builder *b, weft_value *first, weft_value *second, int axis);
/* A vector, shaped to broadcast along that axis of a tensor of that rank. */
weft_value *weft_along_axis(weft_builder *b, weft_value *vector, int axis, int rank);
/* Slopes that `prelu` of x broadcasts as NumPy does. It would take a vector by channel. */
weft_value *weft_broadcast_slopes(weft_builder *b, weft_value *slopes, weft_value *x);

/* The axes from `first` up to, but without, `end`. */
static inline unsigned weft_axes_between(int first, int end) {
    return first < end ? (1U << end) - (1U << first) : 0;
}

#endif
