/* Temporary folders for tests. */
#ifndef WEFT_TESTS_RUNTIME_SCRATCH_H
#define WEFT_TESTS_RUNTIME_SCRATCH_H

#include "base/text/text.h"

weft_text scratch_create(void);
/* Removes the folder with all that is in it. */
void scratch_remove(const weft_text *folder);
weft_text scratch_path(const weft_text *folder, const char *name);
/* Writes a file, and makes the folders in `name` if they are missing. */
void scratch_write(const weft_text *folder, const char *name, const char *content);
/* Writes a stand-in for the embedded file cl_kernels/NAME: `before`, and then that file's text. */
void scratch_write_kernel(const weft_text *folder, const char *name, const char *before);

#endif
