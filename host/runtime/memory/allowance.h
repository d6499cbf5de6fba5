/* How many idle bytes the pool keeps when the caller has set no limit. The allowance follows the
 * most that tensors have needed at once, so that inputs of changing sizes don't fill the device. */
#ifndef WEFT_RUNTIME_MEMORY_ALLOWANCE_H
#define WEFT_RUNTIME_MEMORY_ALLOWANCE_H

#include <stddef.h>
#include <stdint.h>

enum { WEFT_REMEMBERED_EVICTIONS = 256 };

/* An allowance starts as {0}. Needed bytes are those that tensors asked for, without what a larger
 * buffer wastes. */
typedef struct {
    size_t needed_bytes, peak_needed_bytes;
    size_t lasting_bytes; /* held for long, and not counted among the needed bytes */
    /* The bytes of the buffers that were evicted and then had to be allocated again. */
    size_t extra_bytes;
    uint64_t evicted[WEFT_REMEMBERED_EVICTIONS]; /* a ring of the last evicted buffers' keys */
    unsigned evictions;
} weft_allowance;

uint64_t weft_allowance_bytes(const weft_allowance *allowance);
/* The pool calls these two as it hands out a buffer and takes it back. */
void weft_allowance_take(weft_allowance *allowance, size_t needed_bytes);
void weft_allowance_return(weft_allowance *allowance, size_t needed_bytes);
/* A key stands for a buffer's size or an image's sides, and is never 0. */
void weft_allowance_note_eviction(weft_allowance *allowance, uint64_t key);
/* Allocating a size that was evicted shows that a loop needs more than the allowance, which then
 * grows. */
void weft_allowance_note_allocation(weft_allowance *allowance, uint64_t key, size_t bytes);
/* Forgets the past, and starts from what is needed now. */
void weft_allowance_restart(weft_allowance *allowance);

#endif
