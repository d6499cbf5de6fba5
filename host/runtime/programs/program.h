/* A context's table of kernels, each of which is built once, by the first thread that needs it. */
#ifndef WEFT_RUNTIME_PROGRAMS_PROGRAM_H
#define WEFT_RUNTIME_PROGRAMS_PROGRAM_H

#include "runtime/programs/compiler.h"

enum { WEFT_MOST_KERNELS = 1024 };

/* Finds or builds the kernel of cl_kernels/NAME.cl. The context owns it. If another thread is
 * building it, this waits, and keeps the context's lock meanwhile. */
weft_status weft_program_kernel(weft_context *context, const char *name, const char *options,
                                cl_kernel *kernel);
/* This needs no lock. */
bool weft_program_is_built(const weft_context *context, const char *name, const char *options);

/* Builds a kernel ahead of its use, unless the context has it. If it does not build, the next
 * weft_program_kernel() for it reports why. This needs no lock, but the caller must be one of the
 * context's `kernel_holders`. */
void weft_program_build_ahead(weft_context *context, const char *name, const char *options,
                              weft_build_tally *tally);
/* Adds a tally to the context's statistics, and gives a note of its first trouble with the cache.
 */
void weft_programs_report(weft_context *context, const weft_build_tally *tally);

typedef weft_status weft_program_reader(void *data, const weft_built_program *built);
/* Calls `read` for each program in the table. */
weft_status weft_programs_read(weft_context *context, weft_program_reader *read, void *data);

/* Releases all cached kernels if there are too many and no one holds them. Call it before planning
 * a problem. Those that are needed again come from the program cache. */
void weft_programs_make_room(weft_context *context);
/* The same, if there would be too many with `count` more. */
void weft_programs_make_room_for(weft_context *context, size_t count);
/* Releases all cached kernels, and empties the dispatch cache, which points at them. */
void weft_programs_release(weft_context *context);

#endif
