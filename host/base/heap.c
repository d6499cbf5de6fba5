/* A heap is a set of allocations that are all freed together. Each allocation, a piece, is one
 * calloc() with a link in front, and the heap is the list of them. */
#include "base/heap.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct weft_piece {
    struct weft_piece *next;
    alignas(max_align_t) char bytes[];
};

void *weft_heap_allocate(weft_heap *heap, size_t count, size_t bytes_each) {
    size_t bytes;
    struct weft_piece *piece = NULL;
    if (!__builtin_mul_overflow(count, bytes_each, &bytes) && bytes < PTRDIFF_MAX - sizeof *piece)
        piece = calloc(1, sizeof *piece + bytes);
    if (!piece) {
        (void)WEFT_NO_HOST_MEMORY();
        return NULL;
    }
    piece->next = heap->pieces;
    heap->pieces = piece;
    heap->bytes += sizeof *piece + bytes;
    return piece->bytes;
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
    heap->bytes = 0;
}
