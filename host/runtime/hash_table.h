/* A hash table of non-NULL pointers, keyed by digests. Single entries are never removed. */
#ifndef WEFT_RUNTIME_HASH_TABLE_H
#define WEFT_RUNTIME_HASH_TABLE_H

#include "base/digest.h"

typedef struct {
    weft_digest key;
    void *value;
} weft_hash_table_slot;

/* A table starts as {0}. Its capacity is a power of two, and an empty slot's value is NULL. */
typedef struct {
    size_t count, capacity;
    weft_hash_table_slot *slots;
} weft_hash_table;

/* Returns NULL if the key is not in the table. */
void *weft_hash_table_find(const weft_hash_table *table, weft_digest key);
/* The key must not be in the table yet. */
weft_status weft_hash_table_add(weft_hash_table *table, weft_digest key, void *value);
/* Empties the table, and calls `release`, unless that is NULL, on each value. */
void weft_hash_table_clear(weft_hash_table *table, void (*release)(void *value));

#endif
