/* The entries that a context holds in memory, in front of the disk cache. */
#include "runtime/stores/program_cache.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/stores/disk_cache.h"

typedef struct {
    size_t bytes;
    char content[];
} held_entry;

void weft_program_cache_start(weft_program_cache *cache) {
    pthread_mutex_init(&cache->lock, NULL);
}

void weft_program_cache_release(weft_program_cache *cache) {
    weft_hash_table_clear(&cache->held, free);
    pthread_mutex_destroy(&cache->lock);
    free(cache->directory);
}

void *weft_program_cache_load(weft_program_cache *cache, weft_digest key, size_t *bytes) {
    pthread_mutex_lock(&cache->lock);
    const held_entry *entry = weft_hash_table_find(&cache->held, key);
    pthread_mutex_unlock(&cache->lock);
    if (!entry)
        return cache->directory ? weft_disk_cache_load(cache->directory, key, bytes) : NULL;
    /* An entry never changes once it is held, so it is read without the lock. */
    *bytes = entry->bytes;
    void *copy = malloc(entry->bytes);
    return copy ? memcpy(copy, entry->content, entry->bytes) : NULL;
}

void weft_program_cache_save(const weft_program_cache *cache, weft_digest key, const void *content,
                             size_t bytes, weft_text *trouble) {
    if (cache->directory && !weft_disk_cache_save(cache->directory, key, content, bytes) &&
        trouble && !trouble->length)
        weft_text_add(trouble, "%s", weft_last_error());
}

static weft_status add_unless_held(weft_hash_table *held, weft_digest key, const void *content,
                                   size_t bytes) {
    if (weft_hash_table_find(held, key))
        return WEFT_OK;
    held_entry *entry = malloc(sizeof *entry + bytes);
    if (!entry)
        return WEFT_NO_HOST_MEMORY();
    entry->bytes = bytes;
    memcpy(entry->content, content, bytes);
    weft_status status = weft_hash_table_add(held, key, entry);
    if (status)
        free(entry);
    return status;
}

weft_status weft_program_cache_hold(weft_program_cache *cache, weft_digest key, const void *content,
                                    size_t bytes, weft_text *trouble) {
    pthread_mutex_lock(&cache->lock);
    weft_status status = add_unless_held(&cache->held, key, content, bytes);
    pthread_mutex_unlock(&cache->lock);
    if (status || !cache->directory)
        return status;
    /* An app may import at every start, which should not wear out a phone's storage. */
    size_t saved_bytes;
    void *saved = weft_disk_cache_load(cache->directory, key, &saved_bytes);
    if (!saved)
        weft_program_cache_save(cache, key, content, bytes, trouble);
    free(saved);
    return WEFT_OK;
}

weft_status weft_program_cache_read_held(weft_program_cache *cache, weft_cache_entry_reader *read,
                                         void *data) {
    weft_status status = WEFT_OK;
    pthread_mutex_lock(&cache->lock);
    for (size_t place = 0; !status && place < cache->held.capacity; place++) {
        const held_entry *entry = cache->held.slots[place].value;
        if (entry)
            status = read(data, cache->held.slots[place].key, entry->content, entry->bytes);
    }
    pthread_mutex_unlock(&cache->lock);
    return status;
}
