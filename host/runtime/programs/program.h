/* Kernels, compiled on first use and kept in memory and on disk. */
#ifndef WEFT_RUNTIME_PROGRAMS_PROGRAM_H
#define WEFT_RUNTIME_PROGRAMS_PROGRAM_H

#include "runtime/context.h"

enum { WEFT_MOST_KERNELS = 1024 };

/* Finds or builds the kernel of cl_kernels/NAME.cl, whose function is NAME with `_` for each `/`.
 * The context owns it. */
weft_status weft_program_kernel(weft_context *context, const char *name, const char *options,
                                cl_kernel *kernel);
/* A digest of all that the program's binary depends on: its source and options, the device and the
 * driver. Nothing is compiled. */
weft_status weft_program_identity(const weft_context *context, const char *name,
                                  const char *options, weft_digest *identity);
bool weft_program_is_built(const weft_context *context, const char *name, const char *options);
/* Releases all cached kernels if there are too many and no one holds them. Call it before planning
 * a problem. Those that are needed again come from the disk cache. */
void weft_programs_make_room(weft_context *context);
/* Releases all cached kernels, and empties the dispatch cache, which points at them. */
void weft_programs_release(weft_context *context);

#endif
