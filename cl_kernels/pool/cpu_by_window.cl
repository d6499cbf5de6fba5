/* One way to do step two of pool/cpu_rows.cl: fold_across_windows() folds a strip's lines into
 * outputs, one wide window at a time, with the window's own elements as a vector's lanes. A line is
 * the input rows of one output row, already folded (summed, or the largest taken), and a strip is
 * the outputs that are computed together: see cpu_lines.cl. Here the strip has a single channel. */
#include "cl_kernels/pool/cpu_lines.cl"

/* Folds `length` numbers of a line, and then the 16 lanes. Lane 0 has the result. */
INLINE number fold_window(const NUMBER *line, int length) {
    number fold = neutral();
    ROLLED(int index = 0; index < length; index += LANES) {
        fold = combine(fold, lanes_below(index, length) ? LINE_AT(index) : neutral());
    }
    fold = combine(fold, fold.s89abcdef01234567);
    fold = combine(fold, fold.s45670123cdef89ab);
    fold = combine(fold, fold.s23016745ab89efcd);
    return combine(fold, fold.s1032547698badcfe);
}

INLINE void fold_across_windows(const output_strip *strip, const NUMBER *lines,
                                global void *output) {
    const pool_rows_args *args = strip->args;
    int plane = offset_along(&args->views[0], C, strip->first_channel);
    ROLLED(int column = strip->first_output; column < strip->end_output; column++) {
        window columns = window_at(&args->columns, column);
        EACH_LINE(index) {
            const NUMBER *line = lines + index * args->line_pitch + columns.first - strip->origin;
            partial fold = partial_of(fold_window(line, columns.end - columns.first), 0);
            real terms = counted_rows(strip, index) * columns.counted;
            store_one(output, output_row(strip, index) + plane + column * args->views[0].stride[W],
                      conclude(fold, terms, &args->numbers).s0);
        }
    }
}
