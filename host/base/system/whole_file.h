/* Reading a file or a pipe to its end. */
#ifndef WEFT_BASE_SYSTEM_WHOLE_FILE_H
#define WEFT_BASE_SYSTEM_WHOLE_FILE_H

#include <stdio.h>

#include "base/error.h"

/* Reads the rest of the stream, and adds a NUL that `bytes` does not count. It refuses 2 GiB or
 * more. The caller frees `*data`, even after a failure. */
weft_status weft_read_whole(FILE *file, char **data, size_t *bytes);

#endif
