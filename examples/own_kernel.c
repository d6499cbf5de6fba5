/* An app with its own OpenCL context and kernels. Its first kernel draws RGBA pixels, Weft pools
 * them where they lie, and its second kernel reads Weft's planar result. All three are on the app's
 * queue, which is in order, so there are no events and no copies. */
#include <weft/opencl.h>

#include "check.h"

enum { SIDE = 4, PIXELS = SIDE * SIDE, POOLED = PIXELS / 4 };

static const char *source =
    "kernel void draw(global float4 *pixels) {\n"
    "    int x = get_global_id(0), y = get_global_id(1);\n"
    "    pixels[y * get_global_size(0) + x] = (float4)(x, 10 * y, 100, 1);\n"
    "}\n"
    "kernel void add_colours(global float *sums, global const float *planes, int start) {\n"
    "    int at = start + get_global_id(0), plane = get_global_size(0);\n"
    "    sums[at - start] = planes[at] + planes[at + plane] + planes[at + 2 * plane];\n"
    "}\n";

typedef struct {
    cl_context opencl;
    cl_command_queue queue;
    cl_program program;
} app;

static void check_opencl(cl_int code) {
    if (code != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", code);
        exit(EXIT_FAILURE);
    }
}

/* Creates the app's OpenCL context, queue and program on the first device that it finds. */
static app open_app(void) {
    enum { MOST_PLATFORMS = 16 };
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count;
    cl_device_id device = NULL;
    check_opencl(clGetPlatformIDs(MOST_PLATFORMS, platforms, &count));
    cl_int code = CL_DEVICE_NOT_FOUND;
    for (cl_uint index = 0; code && index < count && index < MOST_PLATFORMS; index++)
        code = clGetDeviceIDs(platforms[index], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    check_opencl(code);
    app self = {clCreateContext(NULL, 1, &device, NULL, NULL, &code)};
    check_opencl(code);
    self.queue = clCreateCommandQueue(self.opencl, device, 0, &code);
    check_opencl(code);
    self.program = clCreateProgramWithSource(self.opencl, 1, &source, NULL, &code);
    check_opencl(code);
    check_opencl(clBuildProgram(self.program, 1, &device, "", NULL, NULL));
    return self;
}

/* Creates a buffer of `floats` floats, and the named kernel with that buffer as its first
 * argument. */
static cl_kernel kernel_into(const app *self, const char *name, size_t floats, cl_mem *result) {
    cl_int code;
    *result = clCreateBuffer(self->opencl, CL_MEM_READ_WRITE, floats * sizeof(float), NULL, &code);
    check_opencl(code);
    cl_kernel kernel = clCreateKernel(self->program, name, &code);
    check_opencl(code);
    check_opencl(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)result));
    return kernel;
}

static void launch(const app *self, cl_kernel kernel, size_t width, size_t height) {
    const size_t sizes[] = {width, height};
    check_opencl(clEnqueueNDRangeKernel(self->queue, kernel, 2, NULL, sizes, NULL, 0, NULL, NULL));
    clReleaseKernel(kernel);
}

/* Wraps the app's buffer and pools it. RGBA pixels are nchw4c with three channels: the alpha is a
 * padding lane, which Weft ignores. */
static weft_tensor *pool(weft_context *context, cl_mem pixels) {
    weft_description description = {WEFT_F32, WEFT_SHAPE(1, 3, SIDE, SIDE), WEFT_NCHW4C};
    weft_tensor *x, *y;
    check(weft_tensor_from_buffer(context, pixels, 0, &description, &x));
    check(weft_adaptive_avg_pool2d(x, WEFT_LIST(SIDE / 2.0), WEFT_RESULT(.layout = WEFT_NCHW), &y));
    weft_tensor_release(x);
    return y;
}

static void add_colours(const app *self, weft_tensor *pooled, float *values) {
    size_t offset;
    cl_mem sums, planes = weft_tensor_buffer(pooled, &offset);
    cl_int start = (cl_int)(offset / sizeof(float));
    cl_kernel kernel = kernel_into(self, "add_colours", POOLED, &sums);
    check_opencl(clSetKernelArg(kernel, 1, sizeof(cl_mem), (const void *)&planes));
    check_opencl(clSetKernelArg(kernel, 2, sizeof start, &start));
    launch(self, kernel, POOLED, 1);
    check_opencl(clEnqueueReadBuffer(self->queue, sums, CL_TRUE, 0, POOLED * sizeof(float), values,
                                     0, NULL, NULL));
    clReleaseMemObject(sums);
}

int main(void) {
    app self = open_app();
    weft_context *context;
    check(weft_context_from_queue(NULL, self.queue, &context));

    cl_mem pixels;
    float sums[POOLED];
    launch(&self, kernel_into(&self, "draw", (size_t)4 * PIXELS, &pixels), SIDE, SIDE);
    weft_tensor *pooled = pool(context, pixels);
    add_colours(&self, pooled, sums);
    printf("%g %g %g %g\n", sums[0], sums[1], sums[2], sums[3]); /* 105.5 107.5 125.5 127.5 */

    weft_tensor_release(pooled);
    weft_context_release(context);
    clReleaseMemObject(pixels);
    clReleaseProgram(self.program);
    clReleaseCommandQueue(self.queue);
    clReleaseContext(self.opencl);
}
