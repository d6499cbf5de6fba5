/* The text of a kernel's program. */
#ifndef WEFT_RUNTIME_PROGRAMS_SOURCE_H
#define WEFT_RUNTIME_PROGRAMS_SOURCE_H

#include "runtime/hash_table.h"

typedef struct {
    const char *path, *text; /* the path is from the project's root */
} weft_embedded_file;

/* Written by the build. A NULL path ends it. */
extern const weft_embedded_file weft_embedded_files[];

/* cl_kernels/NAME.cl with its includes spelled out, each once, for the caller to free. A file of
 * the same name in `directory`, which may be NULL, stands in for an embedded one. The file at the
 * path `prologue`, which may be NULL too, comes first. */
weft_status weft_source_expand(const char *name, const char *directory, const char *prologue,
                               char **source);
/* Of every kernel file, with the same stand-ins. */
weft_digest weft_source_digest(const char *directory);
/* Whether `directory` holds a stand-in for at least one embedded file. */
bool weft_source_has_stand_in(const char *directory);

#endif
