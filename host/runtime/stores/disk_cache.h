/* Compiled programs on disk, in one SQLite file that processes share. Nothing here fails: a cache
 * that is damaged is started again, and one that can't be used has nothing in it. */
#ifndef WEFT_RUNTIME_STORES_DISK_CACHE_H
#define WEFT_RUNTIME_STORES_DISK_CACHE_H

#include "base/text/text.h"
#include "runtime/hash_table.h"

/* The folder to use when the caller names none; empty if there is no such folder. */
weft_text weft_disk_cache_home(void);
/* The binary, for the caller to free, or NULL. */
void *weft_disk_cache_load(const char *directory, weft_digest key, size_t *bytes);
/* Returns false, and leaves a message, if it was not kept. */
bool weft_disk_cache_save(const char *directory, weft_digest key, const void *binary, size_t bytes);

#endif
