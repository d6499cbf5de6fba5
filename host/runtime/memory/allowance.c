/* Computes the allowance: how many bytes of idle buffers the pool may keep for reuse. It is a
 * multiple of the peak, the most bytes that tensors have needed at once, plus the bytes of buffers
 * that were freed (evicted) and then had to be allocated again. */
#include "runtime/memory/allowance.h"

/* The allowance is between these multiples of the peak. A few megabytes are not worth saving. */
enum { USUAL_PEAKS = 2, MOST_PEAKS = 8, LEAST_BYTES = 8 << 20 };

uint64_t weft_allowance_bytes(const weft_allowance *allowance) {
    uint64_t peak = allowance->peak_needed_bytes;
    uint64_t bytes = USUAL_PEAKS * peak + allowance->extra_bytes;
    bytes = bytes < MOST_PEAKS * peak ? bytes : MOST_PEAKS * peak;
    return bytes > LEAST_BYTES ? bytes : LEAST_BYTES;
}

void weft_allowance_take(weft_allowance *allowance, size_t needed_bytes) {
    allowance->needed_bytes += needed_bytes;
    if (allowance->peak_needed_bytes < allowance->needed_bytes)
        allowance->peak_needed_bytes = allowance->needed_bytes;
}

void weft_allowance_return(weft_allowance *allowance, size_t needed_bytes) {
    allowance->needed_bytes -= needed_bytes;
}

void weft_allowance_note_eviction(weft_allowance *allowance, uint64_t key) {
    allowance->evicted[allowance->evictions++ % WEFT_REMEMBERED_EVICTIONS] = key;
}

void weft_allowance_note_allocation(weft_allowance *allowance, uint64_t key, size_t bytes) {
    for (int index = 0; index < WEFT_REMEMBERED_EVICTIONS; index++) {
        if (allowance->evicted[index] == key) {
            allowance->evicted[index] = 0;
            allowance->extra_bytes += bytes;
            return;
        }
    }
}

void weft_allowance_restart(weft_allowance *allowance) {
    size_t needed = allowance->needed_bytes;
    *allowance = (weft_allowance){.needed_bytes = needed,
                                  .peak_needed_bytes = needed,
                                  .lasting_bytes = allowance->lasting_bytes};
}
