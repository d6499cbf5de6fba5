/* Tensors on the device, and their way to and from the host. */
#ifndef WEFT_TENSOR_H
#define WEFT_TENSOR_H

#include <weft/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_tensor weft_tensor;
typedef struct weft_transfer weft_transfer;

/* The new tensor's values are undefined until something writes them. The caller releases it, and it
 * keeps its context alive. A shape past the limits is WEFT_UNSUPPORTED. */
weft_status weft_tensor_create(weft_context *context, weft_type type, weft_shape shape,
                               weft_layout layout, weft_tensor **tensor);
/* The same, with a copy of `data`, which lies as the description says. */
weft_status weft_tensor_from_data(weft_context *context, const void *data,
                                  const weft_description *description, weft_tensor **tensor);
/* Views of the tensor and work in flight keep its memory alive. NULL is ignored. */
void weft_tensor_release(weft_tensor *tensor);

/* Says what an i8 or u8 tensor's elements stand for. The elements stay as they are. Other types,
 * and a scale or a zero point out of range, are refused. */
weft_status weft_tensor_set_quantization(weft_tensor *tensor, weft_quantization quantization);
/* Marks weights that seldom change, so that an op may keep a packed copy of them. Views made later
 * inherit the mark. A write through Weft drops the copies, and so does this call: make it again
 * after writing the tensor's cl_mem yourself. */
weft_status weft_tensor_set_constant(weft_tensor *tensor, bool is_constant);
/* The layout is the one that it has, so a view may be WEFT_STRIDED and an image WEFT_NCHW4C. */
weft_description weft_tensor_describe(const weft_tensor *tensor);
/* Whether the two lie in the same buffer, as a view and its parent do. */
bool weft_tensor_shares_buffer(const weft_tensor *a, const weft_tensor *b);

/* `data` is weft_dense_bytes() of the tensor's type and shape in `layout`, which need not be the
 * tensor's; the default is WEFT_NCHW. Both calls return when `data` is the caller's again. In
 * the tensor's own layout the bytes cross as they are, padding lanes included. They refuse a
 * mapped tensor and a graph's, and tell of a lost context as weft_context_finish() does. */
weft_status weft_tensor_write(weft_tensor *tensor, const void *data, weft_layout layout);
weft_status weft_tensor_read(weft_tensor *tensor, void *data, weft_layout layout);

/* The same, returning at once. They run beside the ops that don't touch the tensor, and in order
 * with those that do. `data` is Weft's until the transfer has been waited for, which each must be,
 * once. The tensor may be released before that. */
weft_status weft_tensor_start_write(weft_tensor *tensor, const void *data, weft_layout layout,
                                    weft_transfer **transfer);
weft_status weft_tensor_start_read(weft_tensor *tensor, void *data, weft_layout layout,
                                   weft_transfer **transfer);
/* Frees the transfer, also if it has failed. NULL is ignored. */
weft_status weft_transfer_wait(weft_transfer *transfer);

/* Lends the host a dense tensor's own bytes, to read and write, with no copy where the device
 * shares the host's memory and the tensor is not an image. Its buffer can't be used until the
 * tensor is unmapped or released. A view that is not dense is refused. */
weft_status weft_tensor_map(weft_tensor *tensor, void **data);
/* The bytes are Weft's again. A tensor that is not mapped is refused. */
weft_status weft_tensor_unmap(weft_tensor *tensor);

#ifdef __cplusplus
}
#endif
#endif
