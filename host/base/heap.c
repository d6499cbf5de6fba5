/* A heap is a set of allocations that are all freed together. It is a list of pieces, each one
 * calloc() with a link in front. A net is made of thousands of small allocations, so those are cut
 * from shared pieces. */
#include "base/heap.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct weft_piece {
    struct weft_piece *next;
    alignas(max_align_t) char bytes[];
};

/* AddressSanitizer sees an overrun only if each allocation is a piece of its own. */
#ifdef WEFT_SANITIZES
enum { MOST_SHARED_BYTES = 0 };
#else
enum { MOST_SHARED_BYTES = 4 << 10 };
#endif
enum { SHARED_PIECE_BYTES = 32 << 10 };

static char *add_piece(weft_heap *heap, size_t bytes) {
    struct weft_piece *piece = calloc(1, sizeof *piece + bytes);
    if (!piece)
        return NULL;
    piece->next = heap->pieces;
    heap->pieces = piece;
    return piece->bytes;
}

static char *cut_from_shared_piece(weft_heap *heap, size_t bytes) {
    if (bytes > heap->free_bytes) {
        heap->free = add_piece(heap, SHARED_PIECE_BYTES);
        heap->free_bytes = heap->free ? SHARED_PIECE_BYTES : 0;
    }
    char *memory = heap->free;
    if (memory) {
        heap->free += bytes;
        heap->free_bytes -= bytes;
    }
    return memory;
}

void *weft_heap_allocate(weft_heap *heap, size_t count, size_t bytes_each) {
    const size_t alignment = alignof(max_align_t);
    size_t bytes;
    char *memory = NULL;
    if (!__builtin_mul_overflow(count, bytes_each, &bytes) && bytes < PTRDIFF_MAX - alignment)
        memory = bytes + 1 > MOST_SHARED_BYTES
                     ? add_piece(heap, bytes)
                     : cut_from_shared_piece(heap, (bytes / alignment + 1) * alignment);
    if (!memory) {
        (void)WEFT_NO_HOST_MEMORY();
        return NULL;
    }
    heap->bytes += alignment + bytes;
    return memory;
}

char *weft_heap_print(weft_heap *heap, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = weft_heap_allocate(heap, bytes, 1);
    va_start(arguments, format);
    if (text)
        vsnprintf(text, bytes, format, arguments);
    va_end(arguments);
    return text;
}

void weft_heap_free(weft_heap *heap) {
    while (heap->pieces) {
        struct weft_piece *first = heap->pieces;
        heap->pieces = first->next;
        free(first);
    }
    *heap = (weft_heap){0};
}
