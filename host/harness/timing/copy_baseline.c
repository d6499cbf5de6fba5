/* Copies one device buffer into another, as the baseline that an op's speed is compared with. The
 * methods are clEnqueueCopyBuffer() and cl_kernels/common/copy.cl, with plain or non-temporal
 * stores. */
#include "harness/timing/copy_baseline.h"

#include "base/integers.h"
#include "base/text/text.h"
#include "runtime/devices/status.h"
#include "runtime/probe.h"
#include "verify/transfer.h"

/* A work-item copies one vector of `words` 32-bit words. On a processor that is a cache line, and
 * on a GPU it is the widest load that neighbouring work-items can coalesce. */
typedef struct {
    int words, group_size;
} copy_shape;

static const copy_shape on_processor = {16, 1024}, on_gpu = {4, 256};

const char *weft_copy_method_name(weft_copy_method method) {
    static const char *const names[] = {"clEnqueueCopyBuffer", "vector", "non-temporal"};
    return names[method];
}

static weft_status build(weft_copier *copier, copy_shape shape, weft_copy_method method) {
    weft_text options = {0};
    weft_text_add(&options, "-DVECTOR=uint%d -DNON_TEMPORAL=%d", shape.words,
                  method == WEFT_NON_TEMPORAL_COPY);
    WEFT_TRY(weft_context_kernel(copier->context, "common/copy", options.text,
                                 &copier->kernels[method]));
    size_t largest = copier->group_size;
    clGetKernelWorkGroupInfo(copier->kernels[method], weft_context_device(copier->context)->id,
                             CL_KERNEL_WORK_GROUP_SIZE, sizeof largest, &largest, NULL);
    if (largest < copier->group_size)
        copier->group_size = largest;
    copier->items = (size_t)weft_round_up(copier->vectors, (int64_t)copier->group_size);
    return WEFT_OK;
}

weft_status weft_copier_create(weft_context *context, size_t bytes, weft_copier *copier) {
    const weft_device *device = weft_context_device(context);
    copy_shape shape = device->type & CL_DEVICE_TYPE_CPU ? on_processor : on_gpu;
    int64_t item_bytes = (int64_t)sizeof(cl_uint) * shape.words;
    int64_t vectors = weft_divide_up((int64_t)bytes, item_bytes);
    int64_t group_size = weft_min(shape.group_size, (int64_t)device->largest_group);
    *copier = (weft_copier){.context = context,
                            .bytes = bytes,
                            .group_size = (size_t)group_size,
                            .vectors = (cl_uint)vectors};
    /* The kernels belong to the context's cache, which must keep them until the copier is
     * released. */
    weft_context_hold_kernels(context, 1);
    /* The buffers are filled first. Pages that were never written all map to one page of zeros,
     * which is unrealistically quick to read. */
    int64_t count = vectors * item_bytes / (int64_t)sizeof(int64_t);
    WEFT_TRY(weft_place_poison(context, WEFT_I64, count, &copier->source));
    WEFT_TRY(weft_place_poison(context, WEFT_I64, count, &copier->target));
    WEFT_TRY(build(copier, shape, WEFT_VECTOR_COPY));
    WEFT_TRY(build(copier, shape, WEFT_NON_TEMPORAL_COPY));
    return weft_context_finish(context);
}

void weft_copier_release(weft_copier *copier) {
    if (copier->context)
        weft_context_hold_kernels(copier->context, -1);
    weft_tensor_release(copier->source);
    weft_tensor_release(copier->target);
}

static cl_int enqueue(const weft_copier *copier, weft_copy_method method, cl_command_queue queue) {
    size_t offset; /* 0 for a tensor that was created */
    cl_mem source = weft_tensor_buffer(copier->source, &offset);
    cl_mem target = weft_tensor_buffer(copier->target, &offset);
    if (method == WEFT_DRIVER_COPY)
        return clEnqueueCopyBuffer(queue, source, target, 0, 0, copier->bytes, 0, NULL, NULL);
    /* The launch fails if an argument could not be set. */
    cl_kernel kernel = copier->kernels[method];
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &target);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &source);
    clSetKernelArg(kernel, 2, sizeof copier->vectors, &copier->vectors);
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &copier->items, &copier->group_size, 0,
                                  NULL, NULL);
}

weft_status weft_copier_run(const weft_copier *copier, weft_copy_method method) {
    cl_command_queue queue = weft_context_queue(copier->context);
    WEFT_TRY(weft_opencl_status(enqueue(copier, method, queue), "queue a copy"));
    return weft_opencl_status(clFinish(queue), "finish a copy");
}
