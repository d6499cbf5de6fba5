/* nonzero_padded, the `rows` variant for processors, for a row-major output. A work-item takes a
 * chunk of x. In the first pass it counts the chunk's nonzero elements, in the scratch memory. In
 * the second it stores their coordinates after those of the earlier chunks. It also stores a -1 for
 * each of its zeros, counting from the output's end, so that it needs no total.
 *
 * Options: those of common/memory.cl and layouts/accessors.cl. */
#include "cl_kernels/search/nonzero.cl"

/* So many elements are tested at once, into the bits of a word. */
enum { STRETCH = 32 };

INLINE uint test_stretch(const nonzero_args *args, global const void *x, uint first, uint end) {
    uint found = 0;
    if (args->is_dense && end - first >= STRETCH) {
        int address = args->view.offset + first;
        for (int bit = 0; bit < STRETCH; bit++)
            found |= (uint)is_nonzero_at(args, x, address + bit) << bit;
        return found;
    }
    ROLLED(uint bit = 0; bit < STRETCH && first + bit < end; bit++) {
        found |= (uint)is_nonzero(args, x, first + bit) << bit;
    }
    return found;
}

/* The address of the output's row for one of the RANK axes. */
INLINE int row_for(const nonzero_args *args, int axis) {
    return args->output_offset + (axis - args->missing_axes) * args->count;
}

INLINE void store_coordinates(const nonzero_args *args, global void *output, uint place,
                              uint number) {
    int index[RANK];
    unravel(&args->shape, number, index);
    EACH_AXIS(axis) {
        if (axis >= args->missing_axes)
            store_one(output, row_for(args, axis) + place,
                      encode_whole(index[axis], &args->numbers));
    }
}

INLINE void store_padding(const nonzero_args *args, global void *output, int first, int end) {
    result_bits padding = encode_whole(-1, &args->numbers);
    ROLLED(int axis = args->missing_axes; axis < RANK; axis++) {
        int row = row_for(args, axis);
        for (int place = first; place < end; place++)
            store_one(output, row + place, padding);
    }
}

OUT_OF_LINE void search_chunk(uint chunk, global void *output, global const void *x,
                              global uint *counts, nonzero_args args) {
    uint start = chunk * args.chunk_length, end = end_of_chunk(&args, chunk), before = 0;
    bool only_counts = is_counting_pass(&args);
    ROLLED(uint earlier = 0; earlier < chunk && !only_counts; earlier++) {
        before += counts[earlier];
    }
    uint listed = before;
    ROLLED(uint first = start; first < end; first += STRETCH) {
        uint found = test_stretch(&args, x, first, end);
        ROLLED(; found && !only_counts; found &= found - 1) {
            store_coordinates(&args, output, listed++, first + popcount(~found & (found - 1)));
        }
        listed += popcount(found);
    }
    if (only_counts)
        counts[chunk] = listed;
    else
        store_padding(&args, output, args.count - (end - listed), args.count - (start - before));
}

KERNEL search_cpu_nonzero(global void *output, global const void *x, global uint *scratch,
                          nonzero_args args) {
    search_chunk(get_global_id(0), output, x, scratch, args);
}
