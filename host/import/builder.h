/* The builder adds nodes and constants to a net, with calls that nest like a formula:
 *
 *      y = weft_unary(b, "sqrt", weft_with_scalar(b, "add", x, 1));
 *
 * The builder keeps the first failure in `status`. From then on every call adds nothing, and a call
 * that would return a new value returns the placeholder. A translation therefore needs no check
 * after each call, only before it reads elements or indexes by a result. */
#ifndef WEFT_IMPORT_BUILDER_H
#define WEFT_IMPORT_BUILDER_H

#include "base/integers.h"
#include "base/shape.h"
#include "base/type.h"
#include "graph/ir/constants.h"

typedef struct {
    weft_net *net;
    weft_status status;
    weft_value placeholder; /* an f32 scalar without data */
} weft_builder;

/* A builder for one of the model's nodes, which has not failed yet. */
weft_builder weft_builder_on(weft_net *net);

/* Records a failure, unless there is one already, and returns the placeholder. */
weft_value *weft_build_fail(weft_builder *b, weft_status status, const char *format, ...)
    WEFT_PRINTF(3);
/* The node breaks the rules of its format. */
#define WEFT_MALFORMED(b, ...) weft_build_fail(b, WEFT_INVALID_ARGUMENT, __VA_ARGS__)
/* The node is valid, but Weft can't run it. The message names the missing feature, as a noun. */
#define WEFT_LACKING(b, ...) weft_build_fail(b, WEFT_UNSUPPORTED, __VA_ARGS__)

/* Zeroed memory that lives as long as the net and counts against its allowance, or NULL after a
 * failure. */
void *weft_build_memory(weft_builder *b, int64_t count, size_t bytes_each);
/* Sets `value` to a new constant of zeros. Returns its elements for the caller to fill in, or NULL
 * after a failure. */
void *weft_build_zeros(weft_builder *b, weft_type type, weft_shape shape, weft_value **value);
/* Computes x's elements on the host. It fails and returns NULL if x is not knowable, which means
 * that it depends on more than constants, shapes and small inputs. `role` names x in the
 * message. */
const void *weft_build_evaluate(weft_builder *b, weft_value *x, const char *role);
/* Call this after translating a node with those inputs, of which some may be NULL. If the node
 * failed only for lack of a few numbers from the device, this takes the failure back, marks the
 * inputs as awaited and returns true. The next segment translates the node again. */
bool weft_build_await(weft_builder *b, weft_value *const *inputs, int count);
/* The first `count` places of x along an axis, where the device may compute `count`. No node can
 * read the result before the next segment, so it must be an output of the model's node. */
weft_value *weft_cut_to_count(weft_builder *b, weft_value *x, int axis, weft_value *count);
/* A shape of those sizes. It fails if there are more than WEFT_MAX_RANK. */
weft_shape weft_build_shape(weft_builder *b, const int64_t *sizes, int rank);
/* Like weft_build_evaluate(), for an x of exactly one element. Returns 0 after a failure. */
double weft_build_evaluate_number(weft_builder *b, weft_value *x, const char *role);
/* Turns an axis in [-rank, rank) into one in [0, rank). For any other it fails and returns 0. */
int weft_build_axis(weft_builder *b, int rank, int64_t given);

/* Adds a node of one of Weft's ops, by its name, and returns its output. `arguments` and `result`
 * are as in weft_run(), and may be NULL. */
weft_value *weft_build(weft_builder *b, const char *op, weft_value *const *inputs, int input_count,
                       const weft_argument *arguments, const weft_result *result);
/* The same for a composite (ops/core/compose.h), of which it gives the first `output_count`
 * outputs. An optional input may be NULL. weft_build() gives a composite's first output. */
void weft_build_outputs(weft_builder *b, const char *op, weft_value *const *inputs, int input_count,
                        const weft_argument *arguments, weft_value **outputs, int output_count);
/* weft_build() for an op of one input, followed by its arguments. */
#define WEFT_APPLY(b, op, x, ...)                                                                  \
    weft_build(b, op, (weft_value *[]){x}, 1, WEFT_ARGUMENTS(__VA_ARGS__), NULL)
weft_value *weft_unary(weft_builder *b, const char *op, weft_value *x);
weft_value *weft_binary(weft_builder *b, const char *op, weft_value *x, weft_value *y);
/* condition ? x : y for each element, which is the op `where`. */
weft_value *weft_choose(weft_builder *b, weft_value *condition, weft_value *x, weft_value *y);
/* op(x, number), with the number in x's type. Adding 0 and multiplying by 1 return x itself. */
weft_value *weft_with_scalar(weft_builder *b, const char *op, weft_value *x, double number);
/* A constant of rank 0. */
weft_value *weft_scalar(weft_builder *b, weft_type type, double number);
/* A constant that uses `data` without copying it, so `data` must live as long as the net. */
weft_value *weft_borrowed(weft_builder *b, weft_type type, weft_shape shape, const void *data);
/* A constant of the model, whose elements are read only if they are needed. `stored` and what it
 * points to must live as long as the model, and its `data` must be aligned for the type. */
weft_value *weft_stored(weft_builder *b, weft_type type, weft_shape shape,
                        const weft_stored_bytes *stored);
/* Reduces each axis k for which bit k of `axes` is set. If no bit is set, it returns x itself. */
weft_value *weft_reduced(weft_builder *b, const char *op, weft_value *x, unsigned axes,
                         bool keepdims);

/* The conversions, reshapes and slices below return x itself if they would change nothing. */
weft_value *weft_as_type(weft_builder *b, weft_value *x, weft_type type);
/* Converts the result of an op that was computed in f32 to the op's type. Unlike weft_as_type(), it
 * lets the graph keep the value in f32 if halves can't hold it. */
weft_value *weft_as_result_type(weft_builder *b, weft_value *x, weft_type type);
weft_value *weft_as_shape(weft_builder *b, weft_value *x, weft_shape shape);
/* Broadcasts x with `shape`. */
weft_value *weft_expanded(weft_builder *b, weft_value *x, weft_shape shape);
/* x[start:stop:step] along one axis, for a positive step. */
weft_value *weft_sliced(weft_builder *b, weft_value *x, int axis, int64_t start, int64_t stop,
                        int64_t step);
/* Reshapes a vector so that it broadcasts along `axis` of a tensor of that rank. */
weft_value *weft_along_axis(weft_builder *b, weft_value *vector, int axis, int rank);
/* Reshapes slopes so that `prelu` broadcasts them with x as NumPy would. A vector becomes 1 x n,
 * since `prelu` takes a vector as one slope for each channel. */
weft_value *weft_broadcast_slopes(weft_builder *b, weft_value *slopes, weft_value *x);

weft_value *weft_concat_pair(weft_builder *b, weft_value *first, weft_value *second, int axis);

/* The mask of the axes in [first, end), as weft_reduced() takes it. */
static inline unsigned weft_axes_between(int first, int end) {
    return first < end ? (1U << end) - (1U << first) : 0;
}

#endif
