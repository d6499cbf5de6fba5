/* A sweep prefetches a large tensor ahead of a kernel that goes through it roughly in order.
 *
 * A processor's own prefetcher follows one run in each page, and only a few lines ahead, so a core
 * that reads one run spends much of its time waiting. A sweep asks for the lines of eight pages in
 * turn, which arrive about a third sooner. It does so in whatever order the kernel's own loads
 * come.
 *
 * A sweep is a position in memory, which starts as 0. Each step advances it by one CHUNK, and asks
 * for another chunk of the same eight pages:
 *
 *   step 8 * i + k  asks for  chunk i of page k
 *
 * Its options are those of cpu/vectors.cl. */
#include "cl_kernels/cpu/vectors.cl"

typedef size_t sweep;

enum {
    CHUNK = 4 * CACHE_LINE_BYTES,
    PAGE = 4096,
    SWEPT_PAGES = 8,
    SWEPT_BYTES = SWEPT_PAGES * PAGE
};

/* Advances the sweep as the kernel takes `count` elements of an operand, near `address`. Until the
 * kernel has gone on by `reach` elements, it may take them in any order. */
INLINE void sweep_on(sweep *position, int operand, global const void *data, int address, int count,
                     int reach) {
#if defined(__clang__) && defined(__AVX__)
    size_t here = (size_t)data + (ptrdiff_t)address * bytes_of(operand),
           lead = (size_t)reach * bytes_of(operand) + SWEPT_BYTES;
    if (*position < here)
        *position = (here + lead) / CHUNK * CHUNK;
    if (*position > here + 2 * lead)
        return;
    ROLLED(int left = count * bytes_of(operand); left > 0; left -= CHUNK) {
        size_t step = *position % SWEPT_BYTES / CHUNK;
        size_t chunk = *position / SWEPT_BYTES * SWEPT_BYTES + step % SWEPT_PAGES * PAGE +
                       step / SWEPT_PAGES * CHUNK;
        UNROLLED(int line = 0; line < CHUNK; line += CACHE_LINE_BYTES) {
            __builtin_prefetch((const void *)(chunk + line));
        }
        *position += CHUNK;
    }
#endif
}
