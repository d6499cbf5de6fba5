/* Tensors on the device, and transfers between them and the host. */
#ifndef WEFT_TENSOR_H
#define WEFT_TENSOR_H

#include <weft/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_tensor weft_tensor;
typedef struct weft_transfer weft_transfer;

/* Creates a tensor whose values are undefined until something writes them. The caller releases it,
 * and it keeps its context alive. A shape past the limits is WEFT_UNSUPPORTED. */
weft_status weft_tensor_create(weft_context *context, weft_type type, weft_shape shape,
                               weft_layout layout, weft_tensor **tensor);
/* Creates a tensor and copies `data` into it. `data` is in the description's type and layout. */
weft_status weft_tensor_from_data(weft_context *context, const void *data,
                                  const weft_description *description, weft_tensor **tensor);
/* Releases the handle. The memory stays alive while views of the tensor or queued work use it. NULL
 * is ignored. */
void weft_tensor_release(weft_tensor *tensor);

/* Sets the scale and the zero point of 8-bit or 16-bit integers, without changing the elements.
 * Other types are refused, and so is a scale or a zero point that is out of range. */
weft_status weft_tensor_set_quantization(weft_tensor *tensor, weft_quantization quantization);
/* Marks weights that seldom change, so that an op may keep a packed copy of them. Views made later
 * inherit the mark. Any write through Weft drops the packed copies. This call drops them too, so
 * repeat it after writing the tensor's cl_mem yourself. */
weft_status weft_tensor_set_constant(weft_tensor *tensor, bool is_constant);
/* Reports the layout that the tensor really has. A view may be WEFT_STRIDED, and a tensor that was
 * requested as WEFT_IMAGE may be WEFT_NCHW4C. */
weft_description weft_tensor_describe(const weft_tensor *tensor);
/* Whether two tensors are in the same buffer, as a view and its parent are. */
bool weft_tensor_shares_buffer(const weft_tensor *a, const weft_tensor *b);

/* Blocking copies from and to the host: both return once `data` may be used again. `layout` is the
 * layout of `data`, WEFT_NCHW by default, and need not be the tensor's. `data` has
 * weft_dense_bytes() bytes for the tensor's type and shape in that layout. If the two layouts are
 * the same, the bytes are copied unchanged, padding lanes included. Both calls refuse a mapped
 * tensor and a tensor recorded in a graph, and report a lost context as weft_context_finish()
 * does. */
weft_status weft_tensor_write(weft_tensor *tensor, const void *data, weft_layout layout);
weft_status weft_tensor_read(weft_tensor *tensor, void *data, weft_layout layout);

/* The same copies, but these calls return at once. A transfer overlaps with ops that don't use the
 * tensor, and stays in order with ops that do. Every transfer must be passed to
 * weft_transfer_wait() exactly once, and until then the caller must leave `data` alone. The tensor
 * may be released before the wait. */
weft_status weft_tensor_start_write(weft_tensor *tensor, const void *data, weft_layout layout,
                                    weft_transfer **transfer);
weft_status weft_tensor_start_read(weft_tensor *tensor, void *data, weft_layout layout,
                                   weft_transfer **transfer);
/* Waits for the transfer and frees it, even if it has failed. NULL is ignored. */
weft_status weft_transfer_wait(weft_transfer *transfer);

/* Maps a dense tensor's bytes, in its own layout, for the host to read and write. Nothing is copied
 * if the device shares the host's memory and the tensor is not an image. The tensor's buffer can't
 * be used until the tensor is unmapped or released. A view that is not dense is refused. */
weft_status weft_tensor_map(weft_tensor *tensor, void **data);
/* Ends a mapping, after which its pointer is invalid. A tensor that is not mapped is refused. */
weft_status weft_tensor_unmap(weft_tensor *tensor);

#ifdef __cplusplus
}
#endif
#endif
