/* The composer, with which a composite is defined. A launch has one output and at most five inputs,
 * so an op with more is composed of calls of other ops:
 *
 *     static weft_status compose_max_with_index(weft_composer *c, const weft_arguments *arguments,
 *                                               weft_variable *const *inputs,
 *                                               weft_variable **outputs) {
 *         weft_argument axis = weft_passed_on(arguments, "axis");
 *         outputs[1] = WEFT_COMPOSE_ON(c, "argmax", inputs[0], axis, WEFT_NUMBERS("keepdims", 1));
 *         outputs[0] = weft_compose(c, "gather_elements", WEFT_VARIABLES(inputs[0], outputs[1]),
 *                                   WEFT_ARGUMENTS(axis), NULL);
 *         return WEFT_OK;
 *     }
 *
 *     {.name = "max_with_index", .summary = ..., .family = ..., .parameters = ..., WEFT_ONE_INPUT,
 *      WEFT_COMPOSITE(compose_max_with_index, "values indices")},
 *
 * The composer only checks the calls and lists them (composites/composition.h). The list is then
 * run on tensors, or added to a net, without the calls that no wanted output needs. So a definition
 * always sets all its outputs, and sees its inputs' shapes and types but never their elements.
 *
 * `inputs` has the row's `most_inputs` entries, and an optional input that is absent is NULL.
 *
 * The composer keeps its first failure. From then on every call adds nothing and returns a
 * placeholder, an f32 scalar, so calls can nest like a formula. A definition may also refuse its
 * inputs by returning a status, as any `infer` does. */
#ifndef WEFT_OPS_CORE_COMPOSE_H
#define WEFT_OPS_CORE_COMPOSE_H

#include "base/integers.h"
#include "ops/core/op.h"

/* The members of a composite's row. `names` are those of its outputs, separated by spaces. It needs
 * no `infer` and no reference, and its `family` only says where it is listed. For help, it gives
 * `types`, or an `arithmetic` that says the same. */
extern const weft_variant weft_no_variants[];
#define WEFT_COMPOSITE(function, names)                                                            \
    .compose = (function), .output_names = (names), .variants = weft_no_variants

/* Some variables and their number, as two arguments of weft_compose(). */
#define WEFT_VARIABLES(...)                                                                        \
    (weft_variable *[]){__VA_ARGS__}, WEFT_LENGTH(((weft_variable *[]){__VA_ARGS__}))

/* Calls an op by its name, and returns its first output. `arguments` and `result` are as in
 * weft_run(), but there is no `into`, and a net ignores the layout. NULL inputs at the end of the
 * list are left out. */
weft_variable *weft_compose(weft_composer *c, const char *op, weft_variable *const *inputs,
                            int input_count, const weft_argument *arguments,
                            const weft_result *result);
/* weft_compose() for an op of one input, followed by its arguments. */
#define WEFT_COMPOSE_ON(c, op, x, ...)                                                             \
    weft_compose(c, op, WEFT_VARIABLES(x), WEFT_ARGUMENTS(__VA_ARGS__), NULL)
/* Calls another composite, and sets as many `outputs` as it has. */
void weft_compose_outputs(weft_composer *c, const char *op, weft_variable *const *inputs,
                          int input_count, const weft_argument *arguments, weft_variable **outputs);
/* One of the composite's own arguments, as the argument of that name in a call. */
weft_argument weft_passed_on(const weft_arguments *arguments, const char *name);

const weft_description *weft_variable_describe(const weft_variable *x);

static inline weft_shape weft_variable_shape(const weft_variable *x) {
    return weft_variable_describe(x)->shape;
}

static inline weft_type weft_variable_type(const weft_variable *x) {
    return weft_variable_describe(x)->type;
}

/* Sets `constant` to a new constant of zeros. Returns its row-major elements for the caller to fill
 * in, or NULL after a failure. It is for small tables: expand a scalar to get a large tensor. */
void *weft_compose_constant(weft_composer *c, weft_type type, weft_shape shape,
                            weft_variable **constant);
weft_variable *weft_compose_scalar(weft_composer *c, weft_type type, double number);

/* The first `count` places of x along an axis, where `count` is one integer that the device
 * computes. x has room for the worst case. The result can only be an output, and not an input of a
 * further call. weft_infer() gives its size on that axis as -1. */
weft_variable *weft_compose_cut(weft_composer *c, weft_variable *x, int axis, weft_variable *count);

/* Keeps `status` and the thread's message, if it is the first failure. Returns the placeholder. */
weft_variable *weft_compose_fail(weft_composer *c, weft_status status);
/* The first failure, or WEFT_OK. */
weft_status weft_compose_status(const weft_composer *c);

/* Shorthands. The last three return x itself if they would change nothing. */
weft_variable *weft_compose_unary(weft_composer *c, const char *op, weft_variable *x);
weft_variable *weft_compose_binary(weft_composer *c, const char *op, weft_variable *a,
                                   weft_variable *b);
weft_variable *weft_compose_as_type(weft_composer *c, weft_variable *x, weft_type type);
weft_variable *weft_compose_as_shape(weft_composer *c, weft_variable *x, weft_shape shape);
/* x[start:stop] along an axis that is counted from 0. */
weft_variable *weft_compose_slice(weft_composer *c, weft_variable *x, int axis, int64_t start,
                                  int64_t stop);

#endif
