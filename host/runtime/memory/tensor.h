/* The fields of a weft_tensor: a view of a buffer, and what its elements mean. */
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
    /* The layout that an op's result inherits from this tensor. A strided view has one too, and it
     * stays WEFT_IMAGE where an image had to fall back to a buffer. */
    weft_layout layout;
    bool is_constant;
    void *mapping;             /* the host's address of it while it is mapped, else NULL */
    weft_digest mapped_digest; /* a view copy's digest at the time of mapping */
    /* NULL in a real tensor. A graph's tensor has no values, and its recorder identifies it by
     * this. */
    void *symbol;
};

struct weft_op;

/* A recorder receives the ops that are called on a graph's tensors. All those tensors point at its
 * `buffer`, which has no memory. */
typedef struct weft_recorder {
    weft_buffer buffer; /* first, so that the two have one address */
    weft_status (*record)(struct weft_recorder *recorder, const struct weft_op *op,
                          weft_tensor *const *inputs, int input_count,
                          const weft_argument *arguments, const weft_output_request *outputs,
                          int output_count);
    void (*release)(struct weft_recorder *recorder); /* called once no tensor is left */
} weft_recorder;

/* Returns NULL for a real tensor. */
static inline weft_recorder *weft_tensor_recorder(const weft_tensor *tensor) {
    return tensor->symbol ? (weft_recorder *)tensor->buffer : NULL;
}

/* Refuses a tensor whose values can't be reached: a graph's, or any in a forked child. */
weft_status weft_tensor_check_has_data(const weft_tensor *tensor);
/* Refuses the same, and also a caller's memory that kernels may only read, and a view copy whose
 * input would not show the write (aliases.h). */
weft_status weft_tensor_check_writable(const weft_tensor *tensor);
/* Whether two tensors that are not empty are the same elements, in the same places. */
bool weft_tensors_are_same(const weft_tensor *a, const weft_tensor *b);

/* Creates a tensor in a buffer from the pool. It takes the context's lock itself. */
weft_status weft_tensor_allocate(weft_context *context, const weft_description *description,
                                 weft_tensor **tensor);
/* The same, in a buffer that will also serve a somewhat larger tensor once this one is released. */
weft_status weft_tensor_allocate_roomy(weft_context *context, const weft_description *description,
                                       weft_tensor **tensor);
/* Creates another view of the parent's buffer. It takes the context's lock itself. */
weft_status weft_tensor_create_view(const weft_tensor *parent, const weft_view *view,
                                    weft_tensor **tensor);

/* Creates a copy of `prototype`, with a new reference to its context and its buffer. It needs the
 * lock. After a failure, a buffer with no references has gone back to the pool. */
weft_status weft_tensor_from_prototype(const weft_tensor *prototype, weft_tensor **tensor);
/* Whether the tensor is dense in that layout, so that its bytes can cross to the host as they
 * are. */
bool weft_tensor_lies_as(const weft_tensor *tensor, weft_layout layout);
/* Refuses a type, quantization, shape or layout that no tensor can be created with. */
weft_status weft_description_check(const weft_description *description);

#endif
