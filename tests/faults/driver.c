/* OpenCL's calls, in front of the driver's. */
#include <dlfcn.h>
#include <string.h>

#include "faults/shim.h"

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define REAL(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))

/* The event that has failed late. It is forgotten with its last reference. */
static struct {
    cl_event event;
    cl_int code;
    int references;
} late;

static void follow(const char *name, const cl_event *event) {
    if (event && hold(*event) && is_due(LATE_FAULT, name, &late.code)) {
        late.event = *event;
        late.references = 1;
    }
}

typedef struct {
    cl_uint name;
    const void *value;
    size_t bytes;
} answer;

static answer replaced[16];
static int replaced_count;

void replace_answer(cl_uint name, const void *value, size_t bytes) {
    replaced[replaced_count++] = (answer){name, value, bytes};
}

void forget_replaced_answers(void) {
    replaced_count = 0;
}

static bool is_replaced(cl_uint name, size_t room, void *value, size_t *needed, cl_int *result) {
    for (const answer *given = replaced; given < replaced + replaced_count; given++) {
        if (given->name != name)
            continue;
        *result = value && room < given->bytes ? CL_INVALID_VALUE : CL_SUCCESS;
        if (value && *result == CL_SUCCESS)
            memcpy(value, given->value, given->bytes);
        if (needed)
            *needed = given->bytes;
        return true;
    }
    return false;
}

#define DESCRIBE(type, call)                                                                       \
    cl_int call(type thing, cl_uint name, size_t bytes, void *value, size_t *needed) {             \
        cl_int result;                                                                             \
        if (is_due(DRIVER_FAULT, #call, &result) ||                                                \
            is_replaced(name, bytes, value, needed, &result))                                      \
            return result;                                                                         \
        return REAL(call)(thing, name, bytes, value, needed);                                      \
    }

#define CALL(name, parameters, arguments)                                                          \
    cl_int name parameters {                                                                       \
        cl_int result;                                                                             \
        return is_due(DRIVER_FAULT, #name, &result) ? result : REAL(name) arguments;               \
    }

#define CREATE(type, name, parameters, arguments)                                                  \
    type name parameters {                                                                         \
        return is_due(DRIVER_FAULT, #name, code) ? NULL : hold(REAL(name) arguments);              \
    }

#define ENQUEUE(name, parameters, arguments)                                                       \
    cl_int name parameters {                                                                       \
        cl_int result;                                                                             \
        if (!is_due(DRIVER_FAULT, #name, &result) && (result = REAL(name) arguments) == 0)         \
            follow(#name, event);                                                                  \
        return result;                                                                             \
    }

#define RELEASE(type, name)                                                                        \
    cl_int name(type thing) {                                                                      \
        let_go(thing);                                                                             \
        return REAL(name)(thing);                                                                  \
    }

CALL(clGetPlatformIDs, (cl_uint room, cl_platform_id *platforms, cl_uint *count),
     (room, platforms, count))
CALL(clGetDeviceIDs,
     (cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
      cl_uint *count),
     (platform, type, room, devices, count))
DESCRIBE(cl_platform_id, clGetPlatformInfo)
DESCRIBE(cl_device_id, clGetDeviceInfo)
CALL(clGetProgramInfo,
     (cl_program program, cl_uint name, size_t bytes, void *value, size_t *needed),
     (program, name, bytes, value, needed))
CALL(clGetKernelInfo, (cl_kernel kernel, cl_uint name, size_t bytes, void *value, size_t *needed),
     (kernel, name, bytes, value, needed))
CALL(clGetKernelWorkGroupInfo,
     (cl_kernel kernel, cl_device_id device, cl_uint name, size_t bytes, void *value,
      size_t *needed),
     (kernel, device, name, bytes, value, needed))
CALL(clBuildProgram,
     (cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
      void (*notify)(cl_program, void *), void *data),
     (program, count, devices, options, notify, data))
CALL(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t bytes, const void *value),
     (kernel, index, bytes, value))
CALL(clFlush, (cl_command_queue queue), (queue))
CALL(clFinish, (cl_command_queue queue), (queue))
CALL(clWaitForEvents, (cl_uint count, const cl_event *events), (count, events))
CREATE(cl_context, clCreateContext,
       (const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
        void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *code),
       (properties, count, devices, notify, data, code))
CREATE(cl_command_queue, clCreateCommandQueue,
       (cl_context context, cl_device_id device, cl_bitfield properties, cl_int *code),
       (context, device, properties, code))
CREATE(cl_mem, clCreateBuffer,
       (cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *code),
       (context, flags, bytes, host, code))
CREATE(cl_mem, clCreateImage,
       (cl_context context, cl_mem_flags flags, const cl_image_format *format,
        const cl_image_desc *sides, void *host, cl_int *code),
       (context, flags, format, sides, host, code))
CREATE(cl_program, clCreateProgramWithSource,
       (cl_context context, cl_uint count, const char **texts, const size_t *lengths, cl_int *code),
       (context, count, texts, lengths, code))
CREATE(cl_program, clCreateProgramWithBinary,
       (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *lengths,
        const unsigned char **binaries, cl_int *codes, cl_int *code),
       (context, count, devices, lengths, binaries, codes, code))
CREATE(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *code),
       (program, name, code))
ENQUEUE(clEnqueueNDRangeKernel,
        (cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *first,
         const size_t *items, const size_t *group, cl_uint count, const cl_event *waits,
         cl_event *event),
        (queue, kernel, rank, first, items, group, count, waits, event))
ENQUEUE(clEnqueueReadBuffer,
        (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
         void *data, cl_uint count, const cl_event *waits, cl_event *event),
        (queue, buffer, blocks, offset, bytes, data, count, waits, event))
ENQUEUE(clEnqueueWriteBuffer,
        (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
         const void *data, cl_uint count, const cl_event *waits, cl_event *event),
        (queue, buffer, blocks, offset, bytes, data, count, waits, event))
ENQUEUE(clEnqueueReadImage,
        (cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t *origin,
         const size_t *region, size_t row, size_t plane, void *data, cl_uint count,
         const cl_event *waits, cl_event *event),
        (queue, image, blocks, origin, region, row, plane, data, count, waits, event))
ENQUEUE(clEnqueueWriteImage,
        (cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t *origin,
         const size_t *region, size_t row, size_t plane, const void *data, cl_uint count,
         const cl_event *waits, cl_event *event),
        (queue, image, blocks, origin, region, row, plane, data, count, waits, event))
ENQUEUE(clEnqueueUnmapMemObject,
        (cl_command_queue queue, cl_mem memory, void *data, cl_uint count, const cl_event *waits,
         cl_event *event),
        (queue, memory, data, count, waits, event))
RELEASE(cl_context, clReleaseContext)
RELEASE(cl_command_queue, clReleaseCommandQueue)
RELEASE(cl_mem, clReleaseMemObject)
RELEASE(cl_program, clReleaseProgram)
RELEASE(cl_kernel, clReleaseKernel)

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t bytes, cl_uint count, const cl_event *waits,
                         cl_event *event, cl_int *code) {
    if (is_due(DRIVER_FAULT, __func__, code))
        return NULL;
    void *data = REAL(clEnqueueMapBuffer)(queue, buffer, blocks, flags, offset, bytes, count, waits,
                                          event, code);
    follow(__func__, data ? event : NULL);
    return data;
}

cl_int clRetainKernel(cl_kernel kernel) {
    return REAL(clRetainKernel)(hold(kernel));
}

cl_int clRetainEvent(cl_event event) {
    late.references += event == late.event;
    return REAL(clRetainEvent)(hold(event));
}

cl_int clReleaseEvent(cl_event event) {
    if (event == late.event && --late.references == 0)
        late.event = NULL;
    let_go(event);
    return REAL(clReleaseEvent)(event);
}

cl_int clGetEventInfo(cl_event event, cl_uint name, size_t bytes, void *value, size_t *needed) {
    cl_int result;
    if (is_due(DRIVER_FAULT, __func__, &result))
        return result;
    result = REAL(clGetEventInfo)(event, name, bytes, value, needed);
    if (event == late.event && name == CL_EVENT_COMMAND_EXECUTION_STATUS &&
        *(cl_int *)value == CL_COMPLETE)
        *(cl_int *)value = late.code;
    return result;
}
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
