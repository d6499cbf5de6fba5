/* A heap: many allocations of host memory that are all freed together. */
#ifndef WEFT_BASE_HEAP_H
#define WEFT_BASE_HEAP_H

#include "base/error.h"

/* Starts as {0}. */
typedef struct {
    struct weft_piece *pieces;
    size_t bytes; /* the total size of the allocations */
    char *free;   /* the unused end of the last shared piece */
    size_t free_bytes;
} weft_heap;

/* Allocate zeroed memory, or a formatted string. If memory runs out, both return NULL and set the
 * thread's message. */
void *weft_heap_allocate(weft_heap *heap, size_t count, size_t bytes_each);
char *weft_heap_print(weft_heap *heap, const char *format, ...) WEFT_PRINTF(2);
void weft_heap_free(weft_heap *heap);

/* Points `target` at `count` new zeroed elements of its type, or returns WEFT_OUT_OF_MEMORY from
 * the enclosing function. */
#define WEFT_TRY_ALLOCATE(heap, target, count)                                                     \
    WEFT_TRY(((target) = weft_heap_allocate(heap, count, sizeof(__typeof__(*(target)))))           \
                 ? WEFT_OK                                                                         \
                 : WEFT_OUT_OF_MEMORY)

#endif
