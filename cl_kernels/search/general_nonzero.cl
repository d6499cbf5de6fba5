/* nonzero_padded, the `general` variant, which is the one for GPUs: a stream compaction. A
 * work-group takes a chunk of x. In the first pass it counts the chunk's nonzero elements. In the
 * second it adds up the counts of the earlier chunks, and lists its own elements' numbers after
 * theirs. search/general_coordinates.cl turns those numbers into the result.
 *
 * The scratch memory has a count for each chunk, then the total, and then the list.
 *
 * Options: those of common/memory.cl and layouts/accessors.cl. */
#include "cl_kernels/search/nonzero.cl"

#define ITEM ((uint)get_local_id(0))

/* Returns the sum of `mine` over the work-items before this one, and sets the sum over all. */
INLINE uint sum_before(local uint *sums, uint mine, uint *total) {
    uint sum = mine;
    ROLLED(uint distance = 1; distance < GROUP_SIZE; distance *= 2) {
        sums[ITEM] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += ITEM >= distance ? READ_ONCE(uint, sums[ITEM - distance]) : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    sums[ITEM] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    *total = READ_ONCE(uint, sums[GROUP_SIZE - 1]);
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum - mine;
}

/* Tests the elements from `first` on, and returns the bits of this work-item's FLAGS_PER_ITEM
 * consecutive ones. Neighbouring work-items read neighbouring elements, and exchange the flags. */
INLINE uint test_elements(const nonzero_args *args, INPUT(1) x, local uchar *flags, uint first,
                          uint end) {
    ROLLED(uint at = ITEM; at < FLAGS_PER_ITEM * GROUP_SIZE; at += GROUP_SIZE) {
        flags[at] = first + at < end && is_nonzero(args, x, first + at);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint mine = 0;
    UNROLLED(int bit = 0; bit < FLAGS_PER_ITEM; bit++) {
        mine |= READ_ONCE(uchar, flags[ITEM * FLAGS_PER_ITEM + bit]) << bit;
    }
    return mine;
}

KERNEL search_general_nonzero(OUTPUT output, INPUT(1) x, global uint *scratch, nonzero_args args) {
    local uint sums[GROUP_SIZE];
    local uchar flags[FLAGS_PER_ITEM * GROUP_SIZE];
    uint chunk = (uint)get_global_id(0) / GROUP_SIZE, share = 0, listed;
    uint first = chunk * args.chunk_length, end = end_of_chunk(&args, chunk);
    bool counts = is_counting_pass(&args);
    ROLLED(uint at = counts ? first + ITEM : ITEM; at < (counts ? end : chunk); at += GROUP_SIZE) {
        share += counts ? is_nonzero(&args, x, at) : scratch[at];
    }
    sum_before(sums, share, &listed);
    global uint *list = scratch + args.chunks + 1;
    ROLLED(; !counts && first < end; first += FLAGS_PER_ITEM * GROUP_SIZE) {
        uint mine = test_elements(&args, x, flags, first, end), found;
        uint place = listed + sum_before(sums, popcount(mine), &found);
        ROLLED(uint bit = 0; mine >> bit; bit++) {
            if (mine >> bit & 1)
                list[place++] = first + ITEM * FLAGS_PER_ITEM + bit;
        }
        listed += found;
    }
    if (ITEM == 0 && (counts || chunk == args.chunks - 1))
        scratch[counts ? chunk : args.chunks] = listed;
}
