/* One run of the reference, as the families see it: they read numbers and put results. The fused
 * activation and the output's type are dealt with here, once for all of them. */
#ifndef WEFT_REFERENCE_EVALUATION_H
#define WEFT_REFERENCE_EVALUATION_H

#include "base/shape.h"
#include "reference/estimate.h"
#include "reference/reference.h"

/* What an elementwise formula is applied to. A unary op's element is `a`, and its first
 * parameter, such as a slope, is `b`. */
typedef struct {
    double a, b, min, max, offset;
} weft_reals;

typedef struct {
    int64_t a, b, min, max;
} weft_integers;

typedef enum {
    WEFT_SUM,
    WEFT_MEAN,
    WEFT_PRODUCT,
    WEFT_LARGEST,
    WEFT_SMALLEST,
    WEFT_PLACE_OF_LARGEST
} weft_folding;

typedef struct weft_reference weft_reference;

typedef struct {
    const weft_call *call;
    const weft_reference *op, *then;
    const void *const *inputs;
    const float *numbers[WEFT_MAX_INPUTS]; /* the inputs decoded, where the op computes on floats */
    weft_reals then_reals;
    weft_integers then_integers;
    weft_expected expected;
    void *scratch; /* as much as the op's row asks for */
} weft_evaluation;

struct weft_reference {
    const char *name; /* the op's */
    /* Puts every element of an output that is not empty. */
    void (*run)(const weft_evaluation *evaluation);
    bool only_moves;
    /* Of an elementwise op. The integer form is exact modulo 2^64, and its caller wraps it. */
    weft_estimate (*real)(weft_reals x);
    int64_t (*integer)(weft_integers x);
    /* Of a reduction or a pool. */
    weft_folding folding;
    /* For an output that is not empty. May be NULL. */
    size_t (*scratch_bytes)(const weft_call *call);
};

/* Each family's table. A NULL name ends it. */
extern const weft_reference weft_map_references[], weft_batch_norm_references[],
    weft_reduce_references[], weft_pool_references[], weft_matmul_references[],
    weft_conv_references[], weft_normalize_references[], weft_movement_references[],
    weft_margin_references[], weft_resize_references[], weft_lookup_references[];

weft_status weft_reference_find(const char *name, const weft_reference **found);

/* A float overflows where a double does not, and a device may flush a denormal to zero. */
weft_estimate weft_in_float_range(weft_estimate number);
/* An elementwise op's parameters, ready for the elements to be filled in. */
weft_reals weft_reals_from(const weft_arguments *arguments);
weft_integers weft_integers_from(const weft_arguments *arguments, weft_type type);

/* Element `at` of an input that holds plain integers. */
int64_t weft_get_integer(const weft_evaluation *evaluation, int input, int64_t at);

/* Each sets element `at` of the output from the op's own result. */
void weft_put_real(const weft_evaluation *evaluation, int64_t at, weft_estimate result);
void weft_put_integer(const weft_evaluation *evaluation, int64_t at, int64_t result);
/* A right kernel may give anything. weft_put_real() would hold it to a NaN or an infinity. */
void weft_put_undetermined(const weft_evaluation *evaluation, int64_t at, double likely);
/* The result is element `from` of `data`, which is of that input's type. */
void weft_put_element_of(const weft_evaluation *evaluation, int64_t at,
                         const weft_description *input, const void *data, int64_t from);
/* The same, of the first input's. */
void weft_put_element(const weft_evaluation *evaluation, int64_t at, const void *data,
                      int64_t from);

#endif
