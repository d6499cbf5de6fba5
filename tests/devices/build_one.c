/* build_one FILE OPTIONS: builds OpenCL C, or SPIR-V if the name ends in .spv, on the first device.
 * It prints the build's log, then its processor time and its kernel's private memory. A driver that
 * is asked for a listing prints that on the way. */
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void require(cl_int code, const char *action) {
    if (code == CL_SUCCESS)
        return;
    fprintf(stderr, "build_one: could not %s (%d)\n", action, code);
    exit(1);
}

static cl_program read_program(cl_context context, const char *path) {
    static char text[1 << 24];
    FILE *file = fopen(path, "rb");
    require(file == NULL, "open the file");
    size_t bytes = fread(text, 1, sizeof text, file);
    require(bytes == sizeof text || fclose(file), "read the whole file");
    cl_int code;
    const char *start = text, *ending = strrchr(path, '.');
    cl_program program = ending && strcmp(ending, ".spv") == 0
                             ? clCreateProgramWithIL(context, text, bytes, &code)
                             : clCreateProgramWithSource(context, 1, &start, &bytes, &code);
    require(code, "create the program");
    return program;
}

int main(int argc, char **argv) {
    static char log[1 << 20];
    cl_platform_id platform;
    cl_device_id device;
    cl_kernel kernel;
    cl_ulong private_bytes;
    cl_int code;
    require(argc != 3, "find a file and its options among the arguments");
    require(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    require(code, "create a context");

    clock_t start = clock();
    cl_program program = read_program(context, argv[1]);
    code = clBuildProgram(program, 1, &device, argv[2], NULL, NULL);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    fprintf(stderr, "%s\n", log);
    require(code, "build the program");
    require(clCreateKernelsInProgram(program, 1, &kernel, NULL), "create the program's one kernel");
    clock_t ticks = clock() - start;

    require(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_PRIVATE_MEM_SIZE,
                                     sizeof private_bytes, &private_bytes, NULL),
            "ask for the private memory");
    fprintf(stderr, "build_one: %ld ms, %lu private bytes\n", (long)(ticks * 1000 / CLOCKS_PER_SEC),
            (unsigned long)private_bytes);
    return 0;
}
