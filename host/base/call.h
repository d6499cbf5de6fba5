/* A call is an op with its checked arguments, shapes and types, with every default filled in. It
 * says nothing about memory, so the kernels' planners and the reference both start from it. */
#ifndef WEFT_BASE_CALL_H
#define WEFT_BASE_CALL_H

#include <string.h>

#include "base/epilogue.h"
#include "base/parameters.h"
#include "base/shape.h"

/* The most inputs that a call may have, and the most that one kernel launch can take. */
enum { WEFT_MAX_INPUTS = 64, WEFT_KERNEL_INPUTS = 5 };

/* What the op computes with, between reading its inputs and storing its result. */
typedef enum {
    WEFT_BITS,     /* nothing: elements move as they are */
    WEFT_INTEGRAL, /* plain integers, which wrap in the inputs' type (a sum: in 64 bits) */
    WEFT_FLOATING, /* the numbers that the elements stand for */
} weft_domain;

typedef struct weft_call {
    const weft_op *op, *then; /* `then` is the fused activation, or NULL */
    /* What a graph has fused into the call, or NULL: elementwise ops on each result, and a shuffle
     * of the places that the results are stored to. See ops/core/fusion.h. */
    const weft_epilogue *epilogue;
    const struct weft_call *shuffle;
    weft_arguments arguments, then_arguments;
    weft_description output;
    weft_domain domain;
    /* An op that usually only moves data blends elements in this call, as bilinear resize does. */
    bool interpolates;
    bool sums_integers; /* the call is a convolution or matrix product of quantized tensors */
    bool is_dynamic;    /* such a product, whose last input gives x's scale and zero point */
    bool wraps;         /* an integer keeps its low bits where it would saturate */
    /* The context has half arithmetic on. Whoever asks the reference for error bounds sets this, so
     * that the bounds allow for it. */
    bool may_multiply_halves;
    /* In a graph, a comparison or a rounding reads the result, so a tiny error can change an
     * outcome. */
    bool is_compared;
    bool needs_floats; /* never multiply in half, even if the context allows it */
    /* The kernel reports faults that only it can see, such as an index outside its axis, to the
     * status buffer. `site` is the number of its slot there. */
    bool reports;
    int site;
    int input_count;
    /* This large array comes last, so that clearing or copying a call can skip its unused part. */
    weft_description inputs[WEFT_MAX_INPUTS];
} weft_call;

/* Zeroes a call, but only the first WEFT_KERNEL_INPUTS of its inputs. The later entries are defined
 * only below `input_count`. */
static inline void weft_call_clear(weft_call *call) {
    memset(call, 0, offsetof(weft_call, inputs[WEFT_KERNEL_INPUTS]));
}

/* Whether both factors of a product are f16, which half arithmetic can multiply unconverted. */
static inline bool weft_call_has_half_terms(const weft_call *call) {
    return call->inputs[0].type == WEFT_F16 && call->inputs[1].type == WEFT_F16;
}

typedef enum { WEFT_ROUNDS_TWICE, WEFT_ROUNDS_ONCE } weft_requantization;

/* Whether a quantized product rounds its sum once, by ONNX's rule, and not twice, by TensorFlow
 * Lite's. */
static inline bool weft_call_rounds_once(const weft_call *call) {
    return weft_arguments_integer(&call->arguments, "rounding") == WEFT_ROUNDS_ONCE;
}

/* Whether a quantized product's last input is a table of its results. */
static inline bool weft_call_has_table(const weft_call *call) {
    return call->sums_integers && !call->is_dynamic && call->input_count == WEFT_KERNEL_INPUTS;
}

/* The type, scale and zero point that a quantized product rounds its sums to. */
static inline const weft_description *weft_call_rounded_as(const weft_call *call) {
    return weft_call_has_table(call) ? &call->inputs[WEFT_KERNEL_INPUTS - 1] : &call->output;
}

static inline void weft_call_copy_all_but_inputs(weft_call *copy, const weft_call *call) {
    memcpy(copy, call, offsetof(weft_call, inputs));
}

/* Gives the `axis` parameter as an axis of the first input, from 0 to its rank - 1. */
static inline weft_status weft_call_axis(const weft_call *call, int *axis) {
    return weft_shape_axis(&call->inputs[0].shape, weft_arguments_integer(&call->arguments, "axis"),
                           axis);
}

#endif
