/* Macros for writing the typed functions of weft/ops.h, such as weft_relu(), which are defined
 * beside their ops' rows. A typed function only names its arguments and calls weft_run(). The
 * macros expect its parameters to be called `x`, `result` and `y`. */
#ifndef WEFT_OPS_CORE_TYPED_H
#define WEFT_OPS_CORE_TYPED_H

#include <weft/ops.h>

/* Passes a C parameter, a number or a weft_list, as the op's argument of the same name. */
#define WEFT_GIVEN(key) WEFT_NUMBERS(#key, (key))
#define WEFT_GIVEN_LIST(key)                                                                       \
    { .name = #key, .numbers = (key) }
/* Passes an enumerator as its word in `words`, an array that ends with NULL. An enumerator that is
 * out of range is passed as NULL, which weft_run() refuses. */
#define WEFT_CHOSEN(key, words)                                                                    \
    WEFT_WORD(#key, (size_t)(key) < sizeof(words) / sizeof *(words) ? (words)[key] : NULL)
/* Runs the op on the one input `x`, with those arguments. */
#define WEFT_RUN_ON_X(op, ...) weft_run(op, &x, 1, WEFT_ARGUMENTS(__VA_ARGS__), result, y)

/* A shape as an argument that lists its sizes. */
static inline weft_argument weft_shape_argument(const char *name, const weft_shape *shape) {
    weft_argument sizes = {.name = name, .numbers.count = shape->rank};
    for (int axis = 0; axis < shape->rank && axis < WEFT_MAX_RANK; axis++)
        sizes.numbers.values[axis] = (double)shape->size[axis];
    return sizes;
}

/* Defines the typed function of an op with one input and no argument. */
#define WEFT_UNARY_FUNCTION(op)                                                                    \
    weft_status weft_##op(weft_tensor *x, const weft_result *result, weft_tensor **y) {            \
        return weft_run(#op, &x, 1, NULL, result, y);                                              \
    }

/* Defines the typed function of an op with one input and one numeric argument, `key`. */
#define WEFT_FUNCTION_WITH(op, type, key)                                                          \
    weft_status weft_##op(weft_tensor *x, type key, const weft_result *result, weft_tensor **y) {  \
        return WEFT_RUN_ON_X(#op, WEFT_GIVEN(key));                                                \
    }

/* Defines the typed function of an op with two inputs and no argument. */
#define WEFT_BINARY_FUNCTION(op)                                                                   \
    weft_status weft_##op(weft_tensor *a, weft_tensor *b, const weft_result *result,               \
                          weft_tensor **y) {                                                       \
        return weft_run(#op, (weft_tensor *[]){a, b}, 2, NULL, result, y);                         \
    }

#endif
