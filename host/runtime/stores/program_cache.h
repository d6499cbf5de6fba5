/* Where a context finds binaries and the verdicts of proofs, by a digest of all that each depends
 * on: among those that it holds in memory, and then on disk. It holds what was imported, and its
 * verdicts. These functions may run on any thread, without the context's lock. */
#ifndef WEFT_RUNTIME_STORES_PROGRAM_CACHE_H
#define WEFT_RUNTIME_STORES_PROGRAM_CACHE_H

#include <pthread.h>

#include "base/text/text.h"
#include "runtime/hash_table.h"

typedef struct {
    char *directory;      /* NULL if nothing is kept on disk */
    pthread_mutex_t lock; /* for `held` */
    weft_hash_table held;
} weft_program_cache;

typedef weft_status weft_cache_entry_reader(void *data, weft_digest key, const void *content,
                                            size_t bytes);

/* Starts a cache that was set to {0}. */
void weft_program_cache_start(weft_program_cache *cache);
void weft_program_cache_release(weft_program_cache *cache);

/* Returns a copy of the entry, for the caller to free, or NULL if there is none. */
void *weft_program_cache_load(weft_program_cache *cache, weft_digest key, size_t *bytes);
/* Saves an entry on disk, if the cache has a folder. If that fails, `trouble` gets the reason,
 * unless it is NULL or has one already. */
void weft_program_cache_save(const weft_program_cache *cache, weft_digest key, const void *content,
                             size_t bytes, weft_text *trouble);
/* Holds a copy of the entry in memory, and saves it unless the disk has it. */
weft_status weft_program_cache_hold(weft_program_cache *cache, weft_digest key, const void *content,
                                    size_t bytes, weft_text *trouble);
/* Calls `read` for each entry that is held in memory. */
weft_status weft_program_cache_read_held(weft_program_cache *cache, weft_cache_entry_reader *read,
                                         void *data);

#endif
