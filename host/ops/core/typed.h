/* For the typed functions of weft/ops.h, which stand beside their rows. Each only names its
 * arguments for weft_run(), and calls its own x, result and y. */
#ifndef WEFT_OPS_CORE_TYPED_H
#define WEFT_OPS_CORE_TYPED_H

#include <weft/ops.h>

/* A C parameter as the op's parameter of the same name. */
#define WEFT_GIVEN(key) WEFT_NUMBERS(#key, (key))
#define WEFT_GIVEN_LIST(key)                                                                       \
    { .name = #key, .numbers = (key) }
/* An enumerator as its word, from an array that NULL ends. One that has none is refused. */
#define WEFT_CHOSEN(key, words)                                                                    \
    WEFT_WORD(#key, (size_t)(key) < sizeof(words) / sizeof *(words) ? (words)[key] : NULL)
#define WEFT_RUN_ON_X(op, ...) weft_run(op, &x, 1, WEFT_ARGUMENTS(__VA_ARGS__), result, y)

static inline weft_argument weft_shape_argument(const char *name, const weft_shape *shape) {
    weft_argument sizes = {.name = name, .numbers.count = shape->rank};
    for (int axis = 0; axis < shape->rank && axis < WEFT_MAX_RANK; axis++)
        sizes.numbers.values[axis] = (double)shape->size[axis];
    return sizes;
}

#define WEFT_UNARY_FUNCTION(op)                                                                    \
    weft_status weft_##op(weft_tensor *x, const weft_result *result, weft_tensor **y) {            \
        return weft_run(#op, &x, 1, NULL, result, y);                                              \
    }

/* Of one input and one number. */
#define WEFT_FUNCTION_WITH(op, type, key)                                                          \
    weft_status weft_##op(weft_tensor *x, type key, const weft_result *result, weft_tensor **y) {  \
        return WEFT_RUN_ON_X(#op, WEFT_GIVEN(key));                                                \
    }

#define WEFT_BINARY_FUNCTION(op)                                                                   \
    weft_status weft_##op(weft_tensor *a, weft_tensor *b, const weft_result *result,               \
                          weft_tensor **y) {                                                       \
        return weft_run(#op, (weft_tensor *[]){a, b}, 2, NULL, result, y);                         \
    }

#endif
