/* Builds one program: from a binary in the program cache, or else from its source. Each program has
 * one kernel. These functions read only what never changes in a context, so they may run on any
 * thread, without the context's lock. */
#ifndef WEFT_RUNTIME_PROGRAMS_COMPILER_H
#define WEFT_RUNTIME_PROGRAMS_COMPILER_H

#include "runtime/context.h"

/* The program is kept because a graph makes more kernels from it. OpenCL says that a kernel keeps
 * its program alive, but Intel's runtime for processors refuses a program that has been released.
 */
typedef struct {
    cl_program program;
    cl_kernel kernel;
    weft_digest identity;
    /* The binary that the program was built from. It is kept only on PoCL, which aborts if it is
     * asked for the binary of a program that has no bitcode (pocl.h). */
    unsigned char *binary;
    size_t binary_bytes;
} weft_built_program;

/* What builds have to tell the context, once its lock is held. It starts as {0}. */
typedef struct {
    uint64_t compilations, cache_loads;
    weft_text cache_trouble; /* why a binary could not be saved, or empty */
} weft_build_tally;

/* Builds the kernel of cl_kernels/NAME.cl, whose function is NAME with `_` for each `/`. After a
 * failure, `built` needs no release. */
weft_status weft_program_build(weft_context *context, const char *name, const char *options,
                               weft_built_program *built, weft_build_tally *tally);
/* Leaves it as {0}. */
void weft_built_program_release(weft_built_program *built);
/* A digest of all that the program's binary depends on: its code and options, the device and the
 * driver. Nothing is compiled. */
weft_status weft_program_identity(const weft_context *context, const char *name,
                                  const char *options, weft_digest *identity);
/* The part of each identity that stands for the device and its driver. */
weft_digest weft_driver_identity(const weft_device *device);
/* Gives the program's binary, for the caller to free. */
weft_status weft_program_binary(const weft_built_program *built, unsigned char **binary,
                                size_t *bytes);

#endif
