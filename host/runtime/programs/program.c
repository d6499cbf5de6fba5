/* Finds the kernel for a file name and compiler options: in the context's table, or else as a
 * binary in the disk cache, or else by compiling its source. Each program has one kernel. */
#include "runtime/programs/program.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/system/system.h"
#include "runtime/devices/status.h"
#include "runtime/programs/source.h"
#include "runtime/stores/disk_cache.h"

typedef struct {
    const char *function, *source, *options;
    weft_digest key; /* a digest of all that the binary depends on */
} build_request;

/* An entry of the kernel cache. It keeps the program because a graph makes more kernels from it.
 * OpenCL says that a kernel keeps its program alive, but Intel's runtime for processors refuses a
 * program that has been released. */
typedef struct {
    cl_program program;
    cl_kernel kernel;
} compiled;

static void release_compiled(void *entry) {
    compiled *made = entry;
    if (made->kernel)
        clReleaseKernel(made->kernel);
    if (made->program)
        clReleaseProgram(made->program);
    free(made);
}

/* Writes the program's options and whole source to a file, for the user to read. */
static weft_status dump(const char *directory, const build_request *program) {
    weft_folder_make(directory);
    weft_text path = {0};
    weft_text_add(&path, "%s/%s-%016" PRIx64 ".cl", directory, program->function, program->key.low);
    FILE *file = fopen(path.text, "w");
    if (file)
        fprintf(file, "// Options: %s\n%s", program->options, program->source);
    if (!file || fclose(file) != 0)
        return WEFT_FAIL(WEFT_DEVICE_ERROR, "could not write %s: %s", path.text, strerror(errno));
    return WEFT_OK;
}

static void add_build_log(cl_program program, cl_device_id device) {
    size_t bytes = 0;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log && !clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, bytes, log, NULL))
        weft_error_set("%s\n%s", weft_last_error(), log);
    free(log);
}

static weft_status build(const weft_context *context, const build_request *wanted,
                         cl_program program, cl_kernel *kernel) {
    cl_int code = clBuildProgram(program, 1, &context->device.id, wanted->options, NULL, NULL);
    if (code == CL_SUCCESS)
        *kernel = clCreateKernel(program, wanted->function, &code);
    weft_status status = weft_opencl_status(code, "build the kernel");
    if (status)
        add_build_log(program, context->device.id);
    return weft_error_about(wanted->function, status);
}

/* Builds the kernel from a binary in the disk cache. Returns false if there is none, or if the
 * driver refuses it. */
static bool load(weft_context *context, const build_request *wanted, compiled *made) {
    size_t bytes;
    unsigned char *binary = weft_disk_cache_load(context->cache_directory, wanted->key, &bytes);
    if (!binary)
        return false;
    cl_program program = clCreateProgramWithBinary(context->opencl, 1, &context->device.id, &bytes,
                                                   (const unsigned char **)&binary, NULL, NULL);
    bool is_loaded = program && build(context, wanted, program, &made->kernel) == WEFT_OK;
    if (is_loaded)
        made->program = program;
    else if (program)
        clReleaseProgram(program);
    free(binary);
    context->statistics.cache_loads += is_loaded;
    return is_loaded;
}

/* Returns the program's binary, for the caller to free, or NULL. A caller's cl_context may have
 * several devices, and only the one that Weft uses has a binary. */
static unsigned char *binary_of(cl_program program, size_t *bytes) {
    size_t sizes[WEFT_MAX_DEVICES] = {0}, filled = 0;
    unsigned char *binaries[WEFT_MAX_DEVICES] = {0};
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &filled))
        return NULL;
    int built = 0;
    while (built < WEFT_MAX_DEVICES - 1 && sizes[built] == 0)
        built++;
    *bytes = sizes[built];
    binaries[built] = *bytes ? malloc(*bytes) : NULL;
    if (binaries[built] &&
        !clGetProgramInfo(program, CL_PROGRAM_BINARIES, filled, (void *)binaries, NULL))
        return binaries[built];
    free(binaries[built]);
    return NULL;
}

/* Saves the program's binary in the disk cache. Only the first failure gives the user a note. */
static void save(weft_context *context, weft_digest key, cl_program program) {
    size_t bytes;
    unsigned char *binary = binary_of(program, &bytes);
    if (binary && !weft_disk_cache_save(context->cache_directory, key, binary, bytes) &&
        !context->has_noted_cache) {
        context->has_noted_cache = true;
        weft_context_note(context);
    }
    free(binary);
}

static weft_status compile(weft_context *context, const build_request *wanted, compiled *made) {
    cl_int code;
    const char *source = wanted->source;
    cl_program program = clCreateProgramWithSource(context->opencl, 1, &source, NULL, &code);
    WEFT_TRY(weft_opencl_status(code, "create a program"));
    made->program = program;
    weft_status status = build(context, wanted, program, &made->kernel);
    context->statistics.compilations += !status;
    /* The binary is saved only after the kernel exists, since some drivers put off compiling until
     * then. */
    if (!status && context->cache_directory)
        save(context, wanted->key, program);
    return status;
}

/* The kernel in cl_kernels/gemm/cpu_tile.cl is called gemm_cpu_tile, so that a profiler's list of
 * kernels leads to their files. */
static weft_text function_of(const char *name) {
    weft_text function = {0};
    for (const char *letter = name; *letter; letter++)
        weft_text_add(&function, "%c", *letter == '/' ? '_' : *letter);
    return function;
}

/* The kernel's own options, after those that every program gets. */
static weft_text all_options(const weft_device *device, const char *kernel_options) {
    weft_text options = {0};
    /* Without -w, some drivers print their warnings to the caller's standard error. */
    weft_text_add(
        &options, "-w%s%s %s", weft_device_mentions(device, "llvmpipe") ? " -DIS_LLVMPIPE" : "",
        device->divides_exactly ? " -cl-fp32-correctly-rounded-divide-sqrt -DDIVIDES_EXACTLY" : "",
        kernel_options);
    return options;
}

static weft_digest identity_of(const weft_device *device, const char *source, const char *options) {
    return weft_digest_of_texts((const char *[]){source, options, device->name, device->version,
                                                 device->driver_version, device->platform_version,
                                                 NULL});
}

static weft_status expand_source(const weft_context *context, const char *name, char **source) {
    const char *prologue =
        context->profile.limits.has_no_64_bits ? "cl_kernels/common/no_64_bits.cl" : NULL;
    return weft_source_expand(name, context->kernel_directory, prologue, source);
}

weft_status weft_program_identity(const weft_context *context, const char *name,
                                  const char *options, weft_digest *identity) {
    char *source;
    WEFT_TRY(expand_source(context, name, &source));
    *identity = identity_of(&context->device, source, all_options(&context->device, options).text);
    free(source);
    return WEFT_OK;
}

static weft_status make_kernel(weft_context *context, const char *name, const char *source,
                               const char *kernel_options, compiled *made) {
    weft_text options = all_options(&context->device, kernel_options), function = function_of(name);
    build_request wanted = {function.text, source, options.text,
                            identity_of(&context->device, source, options.text)};
    if (context->dump_directory)
        WEFT_TRY(dump(context->dump_directory, &wanted));
    if (context->cache_directory && load(context, &wanted, made))
        return WEFT_OK;
    return compile(context, &wanted, made);
}

static weft_digest key_of(const char *name, const char *options) {
    return weft_digest_of_texts((const char *[]){name, options, NULL});
}

bool weft_program_is_built(const weft_context *context, const char *name, const char *options) {
    return weft_hash_table_find(&context->kernels, key_of(name, options)) != NULL;
}

weft_status weft_program_kernel(weft_context *context, const char *name, const char *options,
                                cl_kernel *kernel) {
    weft_digest key = key_of(name, options);
    compiled *made = weft_hash_table_find(&context->kernels, key);
    *kernel = made ? made->kernel : NULL;
    if (made)
        return WEFT_OK;
    char *source;
    WEFT_TRY(expand_source(context, name, &source));
    made = calloc(1, sizeof *made);
    weft_status status =
        made ? make_kernel(context, name, source, options, made) : WEFT_NO_HOST_MEMORY();
    free(source);
    if (!status)
        status = weft_hash_table_add(&context->kernels, key, made);
    if (!status)
        *kernel = made->kernel;
    else if (made)
        release_compiled(made);
    return status;
}

weft_status weft_context_kernel(weft_context *context, const char *name, const char *options,
                                cl_kernel *kernel) {
    weft_context_lock(context);
    weft_status status = weft_program_kernel(context, name, options ? options : "", kernel);
    weft_context_unlock(context);
    return status;
}

void weft_programs_release(weft_context *context) {
    weft_hash_table_clear(&context->dispatch_cache, free);
    weft_hash_table_clear(&context->kernels, release_compiled);
}

void weft_programs_make_room(weft_context *context) {
    if (context->kernels.count >= context->most_kernels && context->kernel_holders == 0)
        weft_programs_release(context);
}
