/* Temporary folders. */
#ifndef WEFT_TESTS_RUNTIME_SCRATCH_H
#define WEFT_TESTS_RUNTIME_SCRATCH_H

#include "base/text/text.h"

weft_text scratch_create(void);
/* With the files in it; it must have no folders. */
void scratch_remove(const weft_text *folder);
weft_text scratch_path(const weft_text *folder, const char *name);
void scratch_write(const weft_text *folder, const char *name, const char *content);

#endif
