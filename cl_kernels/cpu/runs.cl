/* store_run(), which copies results from private memory to a run of the output that may start and
 * end anywhere. Its options are those of cpu/vectors.cl. */
#include "cl_kernels/cpu/vectors.cl"

/* Stores the results from `first` to before `end` through the cache. */
INLINE void store_part_of_run(global void *output, int address, const uint *results, int first,
                              int end) {
#define RESULTS_AT(index) CONVERT(WORD, UNALIGNED(private const, uint16, results + (index)))
    ROLLED(; first + LANES <= end; first += LANES) {
        store_vector(output, address + first, false, RESULTS_AT(first));
    }
    if (first < end)
        store_masked_vector(output, address + first, lanes_below(first, end), RESULTS_AT(first));
}

/* `results` has the bits of `count` elements, and room for a vector after them. If `streams`, the
 * run's whole cache lines bypass the cache. */
INLINE void store_run(global void *output, int address, const uint *results, int count,
                      bool streams) {
    int line = CACHE_LINE_BYTES / bytes_of(0), first = 0;
    if (streams) {
        first = min(-address & (line - 1), count);
        store_part_of_run(output, address, results, 0, first);
        ROLLED(int end = first + (count - first) / line * line; first < end; first += LANES) {
            store_vector(output, address + first, true, RESULTS_AT(first));
        }
    }
    store_part_of_run(output, address, results, first, count);
}
