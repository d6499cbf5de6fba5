/* A hash table with open addressing. Its keys are digests, which are hashes already, so their low
 * bits choose the slot. */
#include "runtime/hash_table.h"

#include <stdlib.h>

#include "base/error.h"

/* Returns the key's slot, or the empty one where it belongs. The probing is linear, and ends
 * because the table is at most half full. */
static weft_hash_table_slot *slot_for(const weft_hash_table *table, weft_digest key) {
    for (size_t place = key.low;; place++) {
        weft_hash_table_slot *slot = &table->slots[place & (table->capacity - 1)];
        if (!slot->value || (slot->key.low == key.low && slot->key.high == key.high))
            return slot;
    }
}

void *weft_hash_table_find(const weft_hash_table *table, weft_digest key) {
    return table->count ? slot_for(table, key)->value : NULL;
}

static weft_status grow(weft_hash_table *table) {
    weft_hash_table larger = {table->count, table->capacity ? 2 * table->capacity : 64, NULL};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return WEFT_NO_HOST_MEMORY();
    for (size_t place = 0; place < table->capacity; place++)
        if (table->slots[place].value)
            *slot_for(&larger, table->slots[place].key) = table->slots[place];
    free(table->slots);
    table->slots = larger.slots;
    table->capacity = larger.capacity;
    return WEFT_OK;
}

weft_status weft_hash_table_add(weft_hash_table *table, weft_digest key, void *value) {
    if (2 * table->count >= table->capacity)
        WEFT_TRY(grow(table));
    *slot_for(table, key) = (weft_hash_table_slot){key, value};
    table->count++;
    return WEFT_OK;
}

void weft_hash_table_clear(weft_hash_table *table, void (*release)(void *value)) {
    for (size_t place = 0; release && place < table->capacity; place++)
        if (table->slots[place].value)
            release(table->slots[place].value);
    free(table->slots);
    *table = (weft_hash_table){0};
}
