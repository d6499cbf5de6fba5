/* Prepares a kernel launch, sets its arguments, and queues it after the last use of each of its
 * buffers. A long launch is cut into pieces, which are queued with global offsets. A kernel's
 * private copy holds its arguments between launches, and knows each buffer by its serial, a number
 * that is never reused. */
#include "runtime/programs/launch.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "runtime/devices/status.h"
#include "runtime/memory/pool.h"
#include "runtime/programs/program.h"

enum { LAUNCHES_PER_FLUSH = 32 };

void weft_launch_set(weft_launch *launch, const char *kernel_name, int64_t items, int group_size) {
    launch->kernel_name = kernel_name;
    launch->prepared.items = (size_t)weft_round_up(items, group_size);
    launch->prepared.group_size = (size_t)group_size;
    weft_text_add(&launch->options, " -DGROUP_SIZE=%d", group_size);
}

void weft_launch_set_args(weft_launch *launch, const void *args, size_t bytes) {
    launch->prepared.args_bytes = bytes;
    memcpy(launch->prepared.args, args, bytes);
}

static weft_status ask_kernel(const weft_context *context, cl_kernel kernel,
                              cl_kernel_work_group_info name, size_t bytes, void *place) {
    return weft_opencl_status(
        clGetKernelWorkGroupInfo(kernel, context->device.id, name, bytes, place, NULL),
        "ask for a kernel's limits");
}

/* A launch of more than `limit` operations is cut into pieces of whole work-groups. Returns the
 * work-items in a piece, or 0 if the launch is not cut. */
static size_t piece_items(const weft_launch *launch, uint64_t limit) {
    const weft_prepared_kernel *prepared = &launch->prepared;
    if (launch->operations <= (double)limit)
        return 0;
    int64_t groups = (int64_t)(prepared->items / prepared->group_size);
    int64_t pieces = (int64_t)fmin(ceil(launch->operations / (double)limit), (double)groups);
    return (size_t)weft_divide_up(groups, pieces) * prepared->group_size;
}

weft_status weft_launch_prepare(weft_context *context, weft_launch *launch) {
    weft_prepared_kernel *prepared = &launch->prepared;
    cl_ulong local_bytes;
    prepared->piece_items = piece_items(launch, context->profile.launch_limit);
    prepared->is_flushed = launch->passes > 1 && launch->operations * LAUNCHES_PER_FLUSH >
                                                     (double)context->profile.launch_limit;
    WEFT_TRY(
        weft_program_kernel(context, launch->kernel_name, launch->options.text, &prepared->kernel));
    WEFT_TRY(ask_kernel(context, prepared->kernel, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
                        &local_bytes));
    if (local_bytes > context->device.local_bytes)
        return WEFT_FAIL(WEFT_DEVICE_ERROR,
                         "%s needs %" PRIu64 " bytes of local memory, and the device has %" PRIu64,
                         launch->kernel_name, (uint64_t)local_bytes,
                         (uint64_t)context->device.local_bytes);
    return ask_kernel(context, prepared->kernel, CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t),
                      &launch->largest_group);
}

/* Creates a second kernel of the same program, since OpenCL 1.2 has no clCloneKernel(). */
static cl_int copy_kernel(cl_kernel kernel, cl_kernel *copy) {
    char name[64];
    cl_program program;
    cl_int code = clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    if (code == CL_SUCCESS)
        code =
            clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), (void *)&program, NULL);
    if (code == CL_SUCCESS)
        *copy = clCreateKernel(program, name, &code);
    return code;
}

weft_status weft_launch_copy_kernel(weft_prepared_kernel *prepared, weft_bound_buffers *held) {
    cl_kernel copy = NULL;
    WEFT_TRY(weft_opencl_status(copy_kernel(prepared->kernel, &copy), "create a kernel"));
    *held = (weft_bound_buffers){0};
    prepared->kernel = copy;
    prepared->held = held;
    return WEFT_OK;
}

static weft_status set_argument(weft_context *context, cl_kernel kernel, int index, size_t bytes,
                                const void *value) {
    context->statistics.arguments++;
    return weft_opencl_status(clSetKernelArg(kernel, index, bytes, value),
                              "set a kernel's arguments");
}

/* Sets the arguments that the kernel does not hold yet. The struct of arguments and the fault_args
 * are set before any buffer, so a kernel that holds its output buffer holds them too. The status
 * buffer is the last of `buffers`, but comes after the struct in the kernel's signature. */
static weft_status set_arguments(weft_context *context, const weft_prepared_kernel *prepared,
                                 weft_buffer *const *buffers, int buffer_count) {
    weft_bound_buffers nothing = {0}, *held = prepared->held ? prepared->held : &nothing;
    int args_index = buffer_count - prepared->reports;
    if (!held->serials[0])
        WEFT_TRY(set_argument(context, prepared->kernel, args_index, prepared->args_bytes,
                              prepared->args));
    if (!held->serials[0] && prepared->reports)
        WEFT_TRY(set_argument(context, prepared->kernel, args_index + 2, sizeof prepared->faults,
                              &prepared->faults));
    for (int index = 0; index < buffer_count; index++) {
        if (held->serials[index] == buffers[index]->serial)
            continue;
        WEFT_TRY(set_argument(context, prepared->kernel, index + (index == args_index),
                              sizeof(cl_mem), (const void *)&buffers[index]->memory));
        held->serials[index] = buffers[index]->serial;
    }
    return WEFT_OK;
}

static weft_status list_waits(weft_context *context, weft_queue queue, weft_buffer *const *buffers,
                              int buffer_count, weft_waits *waits) {
    for (int index = 0; index < buffer_count; index++)
        WEFT_TRY(weft_buffer_before_use(context, buffers[index], queue, waits));
    return weft_watch_reserve(&context->watch);
}

/* Records a queued command in its buffers, in the watch and in the op's events, and takes over its
 * event. */
static void record(weft_context *context, weft_queue queue, weft_buffer *const *buffers,
                   int buffer_count, cl_event event) {
    for (int index = 0; index < buffer_count; index++)
        weft_buffer_after_use(buffers[index], queue, event);
    weft_watch_add(&context->watch, event);
    /* The op's first event stays in op_events[0], and each later one replaces op_events[1]. */
    cl_event *place = &context->op_events[context->op_events[0] != NULL];
    if (*place)
        clReleaseEvent(*place);
    *place = event;
}

static cl_int enqueue_range(cl_command_queue queue, const weft_prepared_kernel *prepared,
                            size_t first, size_t items, const weft_waits *waits, cl_event *event) {
    return clEnqueueNDRangeKernel(queue, prepared->kernel, 1, first ? &first : NULL, &items,
                                  &prepared->group_size, WEFT_WAIT_LIST(*waits), event);
}

static weft_status enqueue_piece(weft_context *context, weft_queue queue,
                                 const weft_prepared_kernel *prepared, size_t first, size_t items,
                                 weft_buffer *const *buffers, int buffer_count) {
    weft_waits waits = {0};
    WEFT_TRY(list_waits(context, queue, buffers, buffer_count, &waits));
    cl_event event;
    cl_int code = enqueue_range(context->queues[queue], prepared, first, items, &waits, &event);
    if (weft_pool_frees_for_retry(context, code))
        code = enqueue_range(context->queues[queue], prepared, first, items, &waits, &event);
    WEFT_TRY(weft_opencl_status(code, "launch a kernel"));
    record(context, queue, buffers, buffer_count, event);
    context->statistics.launches++;
    return WEFT_OK;
}

weft_status weft_launch_enqueue(weft_context *context, weft_queue queue,
                                const weft_prepared_kernel *prepared, weft_buffer *const *buffers,
                                int buffer_count) {
    for (int index = 0; index < buffer_count; index++)
        queue = buffers[index]->is_shared ? WEFT_COMPUTE : queue;
    WEFT_TRY(set_arguments(context, prepared, buffers, buffer_count));
    size_t first = 0, piece = prepared->piece_items;
    /* Each piece is flushed, since a driver gives the GPU to other programs only between flushed
     * batches. */
    for (; piece && first + piece < prepared->items; first += piece) {
        WEFT_TRY(enqueue_piece(context, queue, prepared, first, piece, buffers, buffer_count));
        clFlush(context->queues[queue]);
    }
    WEFT_TRY(enqueue_piece(context, queue, prepared, first, prepared->items - first, buffers,
                           buffer_count));
    /* Without a flush now and then, a driver may leave the device idle until the next read. */
    if (queue != WEFT_COMPUTE || prepared->is_flushed ||
        context->statistics.launches % LAUNCHES_PER_FLUSH == 0)
        clFlush(context->queues[queue]);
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
