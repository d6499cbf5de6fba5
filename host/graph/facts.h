/* All that a compiled graph depends on in a caller's tensor. */
#ifndef WEFT_GRAPH_FACTS_H
#define WEFT_GRAPH_FACTS_H

#include "base/type.h"
#include "runtime/tensor.h"

typedef struct {
    weft_type type;
    weft_quantization quantization;
    weft_view view;
    bool is_image, may_be_misaligned;
} weft_facts;

static inline weft_facts weft_facts_of(const weft_tensor *tensor) {
    return (weft_facts){tensor->type, tensor->quantization, tensor->view,
                        weft_buffer_is_image(tensor->buffer), tensor->buffer->may_be_misaligned};
}

/* Of a new row-major tensor. */
static inline weft_facts weft_facts_of_new(const weft_description *tensor) {
    return (weft_facts){tensor->type, tensor->quantization,
                        weft_view_dense(&tensor->shape, WEFT_NCHW)};
}

/* Of the tensor that a result is written into, or of a new one for NULL. A quantized result's own
 * type with no scale takes its bytes, as a model's input may give them. */
static inline weft_facts weft_facts_of_output(const weft_tensor *given,
                                              const weft_description *result) {
    weft_facts facts = given ? weft_facts_of(given) : weft_facts_of_new(result);
    if (facts.type == result->type && !weft_is_quantized(facts.quantization))
        facts.quantization = result->quantization;
    return facts;
}

static inline weft_description weft_facts_describe(const weft_facts *facts) {
    return (weft_description){facts->type, facts->view.shape, WEFT_NCHW, facts->quantization};
}

static inline bool weft_types_equal(const weft_description *a, const weft_description *b) {
    return a->type == b->type && weft_quantization_equal(a->quantization, b->quantization);
}

static inline bool weft_facts_equal(const weft_facts *a, const weft_facts *b) {
    return a->type == b->type && weft_quantization_equal(a->quantization, b->quantization) &&
           weft_view_equal(&a->view, &b->view) && a->is_image == b->is_image &&
           a->may_be_misaligned == b->may_be_misaligned;
}

#endif
