/* Reading a file or a pipe to its end. */
#ifndef WEFT_BASE_SYSTEM_WHOLE_FILE_H
#define WEFT_BASE_SYSTEM_WHOLE_FILE_H

#include <stdio.h>

#include "base/error.h"

/* A NUL follows the bytes. The caller frees `data`, also after a failure. */
weft_status weft_read_whole(FILE *file, char **data, size_t *bytes);

#endif
