/* Compiled programs on disk, in one SQLite file that processes share. Trouble with it never fails a
 * call: a damaged cache is started again, and one that can't be opened counts as empty. */
#ifndef WEFT_RUNTIME_STORES_DISK_CACHE_H
#define WEFT_RUNTIME_STORES_DISK_CACHE_H

#include "base/text/text.h"
#include "runtime/hash_table.h"

/* The folder to use when the caller names none; empty if there is no such folder. */
weft_text weft_disk_cache_home(void);
/* Returns the binary, for the caller to free, or NULL if it is missing or damaged. */
void *weft_disk_cache_load(const char *directory, weft_digest key, size_t *bytes);
/* Returns false, and sets the error message, if the binary was not saved. */
bool weft_disk_cache_save(const char *directory, weft_digest key, const void *binary, size_t bytes);

#endif
