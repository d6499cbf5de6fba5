/* A signature is all that a compiled graph depends on in one of the caller's tensors: its type, its
 * view and its kind of memory. An executable can run on any tensors with the signatures that it was
 * compiled for. */
#ifndef WEFT_GRAPH_IR_SIGNATURE_H
#define WEFT_GRAPH_IR_SIGNATURE_H

#include "base/type.h"
#include "runtime/memory/growth.h"

typedef struct {
    weft_type type;
    weft_quantization quantization;
    weft_view view;
    bool is_image, may_be_misaligned;
    int64_t capacity; /* of a growing tensor (runtime/memory/growth.h), or else 0 */
} weft_signature;

static inline weft_signature weft_signature_of(const weft_tensor *tensor) {
    return (weft_signature){tensor->type,
                            tensor->quantization,
                            tensor->view,
                            weft_buffer_is_image(tensor->buffer),
                            tensor->buffer->may_be_misaligned,
                            weft_tensor_capacity(tensor)};
}

/* The signature that a newly allocated row-major tensor would have. */
static inline weft_signature weft_signature_of_new(const weft_description *tensor) {
    return (weft_signature){tensor->type, tensor->quantization,
                            weft_view_dense(&tensor->shape, WEFT_NCHW)};
}

/* The signature of the tensor `given` that a result is written into, or of a new tensor if `given`
 * is NULL. A tensor that has the result's type and no scale takes on the result's quantization, so
 * it receives the result's bytes unchanged. */
static inline weft_signature weft_signature_of_output(const weft_tensor *given,
                                                      const weft_description *result) {
    weft_signature signature = given ? weft_signature_of(given) : weft_signature_of_new(result);
    if (signature.type == result->type && !weft_is_quantized(signature.quantization))
        signature.quantization = result->quantization;
    return signature;
}

static inline weft_description weft_signature_describe(const weft_signature *signature) {
    return (weft_description){signature->type, signature->view.shape, WEFT_NCHW,
                              signature->quantization};
}

/* Whether the two have the same type and the same quantization. */
static inline bool weft_types_equal(const weft_description *a, const weft_description *b) {
    return a->type == b->type && weft_quantization_equal(a->quantization, b->quantization);
}

static inline bool weft_signature_equal(const weft_signature *a, const weft_signature *b) {
    return a->type == b->type && weft_quantization_equal(a->quantization, b->quantization) &&
           weft_view_equal(&a->view, &b->view) && a->is_image == b->is_image &&
           a->may_be_misaligned == b->may_be_misaligned && a->capacity == b->capacity;
}

#endif
