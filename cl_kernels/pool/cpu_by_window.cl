/* Folds lines across, for one wide window at a time, whose own elements are the lanes. */
#include "cl_kernels/pool/cpu_lines.cl"

/* Lane 0 gets the whole. */
INLINE number fold_window(const NUMBER *line, int length) {
    number all = neutral();
    ROLLED(int index = 0; index < length; index += LANES) {
        all = combine(all, lanes_below(index, length) ? LINE_AT(index) : neutral());
    }
    all = combine(all, all.s89abcdef01234567);
    all = combine(all, all.s45670123cdef89ab);
    all = combine(all, all.s23016745ab89efcd);
    return combine(all, all.s1032547698badcfe);
}

INLINE void fold_across_windows(const strip *part, const NUMBER *lines, global void *output) {
    const pool_rows_args *args = part->args;
    int plane = offset_along(&args->views[0], C, part->first_channel);
    ROLLED(int place = part->first_output; place < part->end_output; place++) {
        window columns = window_at(&args->columns, place);
        EACH_LINE(index) {
            const NUMBER *line = lines + index * args->line_pitch + columns.first - part->origin;
            partial all = partial_of(fold_window(line, columns.end - columns.first), 0);
            real terms = counted_rows(part, index) * columns.counted;
            store_one(output, output_row(part, index) + plane + place * args->views[0].stride[W],
                      conclude(all, terms, &args->numbers).s0);
        }
    }
}
