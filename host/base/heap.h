/* Memory that is handed out in pieces and freed at once. */
#ifndef WEFT_BASE_HEAP_H
#define WEFT_BASE_HEAP_H

#include "base/error.h"

/* Starts as {0}. */
typedef struct {
    struct weft_piece *pieces;
    size_t bytes; /* in all of them */
} weft_heap;

/* Zeroed. Each gives NULL, with a message, if there is no memory. */
void *weft_heap_allocate(weft_heap *heap, size_t count, size_t bytes_each);
char *weft_heap_print(weft_heap *heap, const char *format, ...) WEFT_PRINTF(2);
void weft_heap_free(weft_heap *heap);

/* Points `target` at `count` of its kind, or returns the failure as WEFT_TRY does. */
#define WEFT_TRY_ALLOCATE(heap, target, count)                                                     \
    WEFT_TRY(((target) = weft_heap_allocate(heap, count, sizeof(__typeof__(*(target)))))           \
                 ? WEFT_OK                                                                         \
                 : WEFT_OUT_OF_MEMORY)

#endif
