/* Compiled programs on disk, in files that processes share. Trouble with them never fails a call: a
 * file that is damaged, or can't be opened, counts as missing. Any thread may call these. */
#ifndef WEFT_RUNTIME_STORES_DISK_CACHE_H
#define WEFT_RUNTIME_STORES_DISK_CACHE_H

#include "base/digest.h"

/* The files are spread over 16 folders by their keys, and each folder has these limits. */
enum { WEFT_CACHE_FOLDER_FILES = 256, WEFT_CACHE_FOLDER_BYTES = 32 << 20 };

/* Returns the binary, for the caller to free, or NULL if it is missing or damaged. */
void *weft_disk_cache_load(const char *directory, weft_digest key, size_t *bytes);
/* Returns false, and sets the error message, if the binary was not saved. */
bool weft_disk_cache_save(const char *directory, weft_digest key, const void *binary, size_t bytes);

#endif
