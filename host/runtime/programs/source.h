/* The source text of a kernel's program. The kernel files are embedded in the library. A stand-in
 * is a file in the user's kernel folder (WEFT_KERNEL_DIR) that replaces the embedded file of the
 * same path. */
#ifndef WEFT_RUNTIME_PROGRAMS_SOURCE_H
#define WEFT_RUNTIME_PROGRAMS_SOURCE_H

#include "base/text/text.h"
#include "runtime/hash_table.h"

typedef struct {
    const char *path; /* from the project's root */
    const char *text; /* in gzip's format, if it is a kernel's under WEFT_COMPRESS_KERNELS */
    unsigned length, stored_bytes; /* of the plain text, and of `text` as it is */
} weft_embedded_file;

/* The build generates this array. A row with a NULL path ends it. */
extern const weft_embedded_file weft_embedded_files[];

typedef struct {
    const char *text;
    char *allocated; /* for the caller to free; NULL if the text is the library's own */
    bool is_stand_in;
} weft_kernel_file;

/* Reads the kernel file at `path`, or its stand-in in `directory`, which may be NULL. */
weft_status weft_source_read(const char *directory, const char *path, weft_kernel_file *file);
/* The path of the file in `directory` that replaces the embedded one at `path`, or "" if there is
 * none. `directory` may be NULL. It may stand for the project's root, or for the first folder of
 * `path`, such as cl_kernels. */
weft_text weft_source_stand_in(const char *directory, const char *path);
/* Gives the text of cl_kernels/NAME.cl with its includes spelled out, each once, for the caller to
 * free. `directory` is the folder of stand-ins, and `prologue` the path of a file to put first.
 * Either may be NULL. The code of each file is added to `digest`. */
weft_status weft_source_expand(const char *name, const char *directory, const char *prologue,
                               char **source, weft_digest *digest);
/* A digest of the code of every embedded file, or of its stand-in if `directory` has one. Comments
 * and indentation do not count. */
weft_status weft_source_digest(const char *directory, weft_digest *digest);
/* Whether `directory` holds a stand-in for at least one embedded file. */
bool weft_source_has_stand_in(const char *directory);

#endif
