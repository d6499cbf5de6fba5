/* For programs that have their own OpenCL objects. Weft retains what it is given, and hands out
 * borrowed handles unless it says otherwise. */
#ifndef WEFT_OPENCL_H
#define WEFT_OPENCL_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A context on the queue's device and cl_context, whose ops run on that queue. It is as from
 * weft_context_create(), but for `device`, which is ignored. */
weft_status weft_context_from_queue(const weft_options *options, cl_command_queue queue,
                                    weft_context **context);
/* The queue that ops run on. If it is in order, what the caller queues there is ordered with all
 * of Weft's work on the buffers that the next two calls share. */
cl_command_queue weft_context_queue(const weft_context *context);

/* A dense tensor that starts `offset` bytes into the caller's buffer, or that is the whole of its
 * image2d. The caller releases the tensor, and may release the memory at once. Memory of another
 * cl_context, too small or CL_MEM_WRITE_ONLY is refused. */
weft_status weft_tensor_from_buffer(weft_context *context, cl_mem buffer, size_t offset,
                                    const weft_description *description, weft_tensor **tensor);
/* The tensor's buffer and the byte offset of its first element. Valid while the tensor lives.
 * It is an image2d if the tensor is described as WEFT_IMAGE, or is a view of one that is, and then
 * the offset, whose place may be NULL, means nothing. A graph's tensor gives NULL. */
cl_mem weft_tensor_buffer(weft_tensor *tensor, size_t *offset);

/* An event, for the caller to release, that completes with all work queued so far on the tensor.
 * This call and the next refuse a graph's tensor. */
weft_status weft_tensor_event(weft_tensor *tensor, cl_event *event);
/* Makes later work on the tensor wait for the caller's event, whose queue has been flushed. */
weft_status weft_tensor_wait_for(weft_tensor *tensor, cl_event event);

#ifdef __cplusplus
}
#endif
#endif
