/* Kernels, compiled on first use and kept in memory and on disk. */
#ifndef WEFT_RUNTIME_PROGRAMS_PROGRAM_H
#define WEFT_RUNTIME_PROGRAMS_PROGRAM_H

#include "runtime/context.h"

enum { WEFT_MOST_KERNELS = 1024 };

/* The kernel of cl_kernels/NAME.cl, whose function is NAME with `_` for each `/`. The context owns
 * it. */
weft_status weft_program_kernel(weft_context *context, const char *name, const char *options,
                                cl_kernel *kernel);
bool weft_program_is_built(const weft_context *context, const char *name, const char *options);
/* Before a job is planned: lets all kernels go if there are too many. Those that are needed again
 * come from the disk. */
void weft_programs_make_room(weft_context *context);
/* With the plans, which point at them. */
void weft_programs_release(weft_context *context);

#endif
