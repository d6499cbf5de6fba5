/* Recognises common file formats, so that an error message can say what a wrong file really is. */
#ifndef WEFT_BASE_SYSTEM_FILE_KINDS_H
#define WEFT_BASE_SYSTEM_FILE_KINDS_H

#include <stddef.h>

/* How many of a file's first bytes are enough to recognise it. */
enum { WEFT_FILE_KIND_BYTES = 512 };

/* Names the format of a file from its first bytes, as in "a NumPy .npz archive". NULL if the format
 * is unknown. */
const char *weft_file_kind(const void *start, size_t bytes);

#endif
