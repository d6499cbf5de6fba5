/* A hash table of pointers, keyed by digests. */
#ifndef WEFT_RUNTIME_HASH_TABLE_H
#define WEFT_RUNTIME_HASH_TABLE_H

#include "base/digest.h"

typedef struct {
    weft_digest key;
    void *value;
} weft_hash_table_slot;

/* Starts as {0}. */
typedef struct {
    size_t count, capacity;
    weft_hash_table_slot *slots;
} weft_hash_table;

/* NULL if it is not there. */
void *weft_hash_table_find(const weft_hash_table *table, weft_digest key);
/* The key must be new. */
weft_status weft_hash_table_add(weft_hash_table *table, weft_digest key, void *value);
/* `release` is NULL if the table does not own its values. */
void weft_hash_table_clear(weft_hash_table *table, void (*release)(void *value));

#endif
