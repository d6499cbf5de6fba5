#include "runtime/launch.h"

#include <string.h>

#include "base/integers.h"
#include "runtime/program.h"
#include "runtime/status.h"

void weft_launch_set(weft_launch *launch, const char *kernel_name, int64_t items, int group_size) {
    launch->kernel_name = kernel_name;
    launch->prepared.items = (size_t)weft_round_up(items, group_size);
    launch->prepared.group_size = (size_t)group_size;
    weft_text_add(&launch->options, " -DGROUP_SIZE=%d", group_size);
}

void weft_launch_set_plan(weft_launch *launch, const void *plan, size_t bytes) {
    launch->prepared.plan_bytes = bytes;
    memcpy(launch->prepared.plan, plan, bytes);
}

weft_status weft_launch_prepare(weft_context *context, weft_launch *launch) {
    weft_prepared *prepared = &launch->prepared;
    WEFT_TRY(
        weft_program_kernel(context, launch->kernel_name, launch->options.text, &prepared->kernel));
    return weft_opencl_status(clGetKernelWorkGroupInfo(prepared->kernel, context->device.id,
                                                       CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t),
                                                       &launch->largest_group, NULL),
                              "ask for a kernel's limits");
}

static cl_int set_arguments(const weft_prepared *prepared, weft_buffer *const *buffers,
                            int buffer_count) {
    cl_int code =
        clSetKernelArg(prepared->kernel, buffer_count, prepared->plan_bytes, prepared->plan);
    for (int index = 0; index < buffer_count && code == CL_SUCCESS; index++)
        code = clSetKernelArg(prepared->kernel, index, sizeof(cl_mem),
                              (void *)&buffers[index]->memory);
    return code;
}

static weft_status list_waits(weft_context *context, weft_queue queue, weft_buffer *const *buffers,
                              int buffer_count, weft_waits *waits) {
    for (int index = 0; index < buffer_count; index++)
        WEFT_TRY(weft_buffer_before_use(context, buffers[index], queue, waits));
    return WEFT_OK;
}

/* Takes over the event. */
static void record(weft_context *context, weft_queue queue, weft_buffer *const *buffers,
                   int buffer_count, cl_event event) {
    for (int index = 0; index < buffer_count; index++)
        weft_buffer_after_use(buffers[index], queue, event);
    cl_event *place = &context->op_events[context->op_events[0] != NULL];
    if (*place)
        clReleaseEvent(*place);
    *place = event;
}

weft_status weft_launch_enqueue(weft_context *context, weft_queue queue,
                                const weft_prepared *prepared, weft_buffer *const *buffers,
                                int buffer_count) {
    for (int index = 0; index < buffer_count; index++)
        queue = buffers[index]->is_shared ? WEFT_COMPUTE : queue;
    weft_waits waits = {0};
    WEFT_TRY(list_waits(context, queue, buffers, buffer_count, &waits));
    WEFT_TRY(weft_opencl_status(set_arguments(prepared, buffers, buffer_count),
                                "set a kernel's arguments"));
    cl_event event;
    WEFT_TRY(weft_opencl_status(
        clEnqueueNDRangeKernel(context->queues[queue], prepared->kernel, 1, NULL, &prepared->items,
                               &prepared->group_size, WEFT_WAIT_LIST(waits), &event),
        "launch a kernel"));
    record(context, queue, buffers, buffer_count, event);
    context->statistics.launches++;
    return WEFT_OK;
}

weft_status weft_launch_barrier(weft_context *context, weft_buffer *const *buffers,
                                int buffer_count) {
    weft_waits waits = {0};
    cl_event event;
    WEFT_TRY(list_waits(context, WEFT_COMPUTE, buffers, buffer_count, &waits));
    WEFT_TRY(weft_opencl_status(
        clEnqueueBarrierWithWaitList(context->queues[WEFT_COMPUTE], WEFT_WAIT_LIST(waits), &event),
        "queue a barrier"));
    record(context, WEFT_COMPUTE, buffers, buffer_count, event);
    return WEFT_OK;
}

void weft_launch_begin(weft_context *context, const char *variant) {
    for (int index = 0; index < WEFT_LENGTH(context->op_events); index++) {
        if (context->op_events[index])
            clReleaseEvent(context->op_events[index]);
        context->op_events[index] = NULL;
    }
    context->statistics.last_variant = variant;
}
