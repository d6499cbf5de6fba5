/* What a file is, for the message that says why it won't do. */
#ifndef WEFT_BASE_SYSTEM_FILE_KINDS_H
#define WEFT_BASE_SYSTEM_FILE_KINDS_H

#include <stddef.h>

enum { WEFT_TELLING_BYTES = 512 };

/* As in "a NumPy .npz archive", from the file's first bytes. NULL if it is of no known kind. */
const char *weft_file_kind(const void *start, size_t bytes);

#endif
