/* What a tensor is made of: a view of a buffer, and what its elements mean. */
#ifndef WEFT_RUNTIME_MEMORY_TENSOR_H
#define WEFT_RUNTIME_MEMORY_TENSOR_H

#include "layouts/view.h"
#include "runtime/memory/buffer.h"

struct weft_tensor {
    weft_context *context;
    weft_buffer *buffer;
    weft_view view;
    weft_type type;
    weft_quantization quantization;
    /* The one that results of it take: also of a strided view, and of an image that fell back. */
    weft_layout layout;
    bool is_constant;
    void *mapping;             /* while it is lent to the host */
    weft_digest mapped_digest; /* of its bytes when they were lent, if it is a view copy */
    void *symbol; /* of a graph's tensor, which has no values: what its recorder knows it by */
};

/* What the ops on a graph's tensors go to. Those all lie in its buffer, which has no memory. */
typedef struct weft_recorder {
    weft_buffer buffer; /* first, so that the two have one address */
    weft_status (*record)(struct weft_recorder *recorder, const char *op,
                          weft_tensor *const *inputs, int input_count,
                          const weft_argument *arguments, const weft_result *result,
                          weft_tensor **y);
    void (*release)(struct weft_recorder *recorder); /* once nothing refers to the buffer */
} weft_recorder;

/* NULL for a real tensor. */
static inline weft_recorder *weft_tensor_recorder(const weft_tensor *tensor) {
    return tensor->symbol ? (weft_recorder *)tensor->buffer : NULL;
}

/* Refuses a tensor whose values can't be reached: a graph's, or any in a forked child. */
weft_status weft_tensor_check_real(const weft_tensor *tensor);
/* Also a caller's memory that kernels may only read, and a view that had to be copied. */
weft_status weft_tensor_check_writable(const weft_tensor *tensor);

/* These take the context's lock themselves. */
weft_status weft_tensor_allocate(weft_context *context, const weft_description *description,
                                 weft_tensor **tensor);
/* Another view of the same elements. */
weft_status weft_tensor_share(const weft_tensor *parent, const weft_view *view,
                              weft_tensor **tensor);

/* A copy of `model`, which adds a reference to its context and its buffer. It needs the lock. */
weft_status weft_tensor_from_model(const weft_tensor *model, weft_tensor **tensor);
/* Whether its bytes are that layout's, so that they can cross to the host as they are. */
bool weft_tensor_lies_as(const weft_tensor *tensor, weft_layout layout);
/* Refuses a type, quantization, shape or layout that no tensor can be created with. */
weft_status weft_description_check(const weft_description *description);

#endif
