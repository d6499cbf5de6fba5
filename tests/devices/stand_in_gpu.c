/* Preloaded over PoCL, this makes its device pass for a GPU, so that `weft run --dump` writes the
 * programs which that GPU would get. Nothing is compiled and no kernel runs, so any size is cheap.
 *
 * The answer to the device query 0x1002 is the bytes that STAND_IN_1002 spells in hexadecimal, and
 * so on. PoCL answers the queries that have no such variable, and holds the memory. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters): OpenCL fixes these functions' parameters. */

static cl_int answer(const void *data, size_t bytes, size_t room, void *value, size_t *size) {
    if (size)
        *size = bytes;
    if (value && room < bytes)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, data, bytes);
    return CL_SUCCESS;
}

static void *succeed_with(void *object, cl_int *code) {
    if (code)
        *code = CL_SUCCESS;
    return object;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret) {
    char variable[32];
    snprintf(variable, sizeof variable, "STAND_IN_%X", param_name);
    const char *digits = getenv(variable);
    if (!digits) {
        __typeof__(clGetDeviceInfo) *ask_pocl;
        *(void **)&ask_pocl = dlsym(RTLD_NEXT, "clGetDeviceInfo");
        return ask_pocl(device, param_name, param_value_size, param_value, param_value_size_ret);
    }
    unsigned char data[4096];
    size_t bytes = 0;
    for (; digits[0] && digits[1] && bytes < sizeof data; digits += 2)
        data[bytes++] = (unsigned char)strtoul((char[]){digits[0], digits[1], 0}, NULL, 16);
    return answer(data, bytes, param_value_size, param_value, param_value_size_ret);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret) {
    static char every_program;
    return succeed_with(&every_program, errcode_ret);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void (*pfn_notify)(cl_program, void *),
                      void *user_data) {
    return CL_SUCCESS;
}

cl_int clReleaseProgram(cl_program program) {
    return CL_SUCCESS;
}

/* A kernel is only its name. */
cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret) {
    return succeed_with(strdup(kernel_name), errcode_ret);
}

/* A kernel is only its name, and is never freed. */
cl_int clRetainKernel(cl_kernel kernel) {
    return CL_SUCCESS;
}

cl_int clReleaseKernel(cl_kernel kernel) {
    return CL_SUCCESS;
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret) {
    const char *name = (const char *)kernel;
    if (param_name == CL_KERNEL_FUNCTION_NAME)
        return answer(name, strlen(name) + 1, param_value_size, param_value, param_value_size_ret);
    memset(param_value, 0, param_value_size);
    return CL_SUCCESS;
}

/* Every kernel allows the device's largest work-group, and needs no memory of its own. */
cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info param_name, size_t param_value_size,
                                void *param_value, size_t *param_value_size_ret) {
    if (param_name == CL_KERNEL_WORK_GROUP_SIZE)
        return clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, param_value_size, param_value,
                               param_value_size_ret);
    memset(param_value, 0, param_value_size);
    return CL_SUCCESS;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value) {
    return CL_SUCCESS;
}

static bool has_launched_a_proof;

/* A marker gives the caller a real event to wait for. */
cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event) {
    has_launched_a_proof = strstr((const char *)kernel, "_proof");
    return clEnqueueMarkerWithWaitList(command_queue, num_events_in_wait_list, event_wait_list,
                                       event);
}

/* Every proof passes: the read that follows its launch finds all the work-items' marks set. */
cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void *ptr, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event) {
    if (has_launched_a_proof) {
        has_launched_a_proof = false;
        memset(ptr, 1, size);
        return CL_SUCCESS;
    }
    __typeof__(clEnqueueReadBuffer) *ask_pocl;
    *(void **)&ask_pocl = dlsym(RTLD_NEXT, "clEnqueueReadBuffer");
    return ask_pocl(command_queue, buffer, blocking_read, offset, size, ptr,
                    num_events_in_wait_list, event_wait_list, event);
}
/* NOLINTEND(misc-unused-parameters) */
