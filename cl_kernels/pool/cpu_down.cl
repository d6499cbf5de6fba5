/* The first step of pool/cpu_rows.cl: fold_down() makes a strip's lines from the input. In a 3-D
 * pool, a line folds the rows of all its window's planes.
 *
 * Lines are made in the order in which they lie, so the last vector of each may spill over its end.
 *
 * Options:
 *   SHARES_ROWS  1 if neighbouring windows have most of their rows in common
 *   SWEEPS       1 if the input is prefetched by a sweep (cpu/sweep.cl) */
#include "cl_kernels/pool/cpu_strip.cl"

/* Several vectors of each row are folded together, to hide an addition's latency. */
enum { VECTORS = 4 };

/* A run of `length` elements from each of some rows of the input. */
typedef struct {
    global const void *input;
    int address, length, rows, row_step;
} row_batch;

/* Folds `vectors` vectors of each of the batch's rows, from `index` on, into the line. Unless they
 * are whole, only the lanes within the run are read. */
INLINE void fold_vectors(const pool_rows_args *args, row_batch batch, int index, int vectors,
                         bool are_whole, const NUMBER *start, NUMBER *line, sweep *swept) {
    int address = batch.address + index;
    if (SWEEPS)
        sweep_on(swept, 1, batch.input, address, vectors * LANES * batch.rows, args->sweep_reach);
    int16 wanted = are_whole ? -1 : lanes_below(index, batch.length);
    number folds[VECTORS];
    UNROLLED(int vector = 0; vector < vectors; vector++) {
        folds[vector] = neutral();
    }
    ROLLED(int row = 0; row < batch.rows; row++) {
        UNROLLED(int vector = 0; vector < vectors; vector++) {
            int first = address + row * batch.row_step + vector * LANES;
            words loaded = are_whole ? load_vector(1, batch.input, first)
                                     : load_masked_vector(1, batch.input, first, wanted);
            folds[vector] = fold_in(folds[vector], decode(1, loaded, &args->numbers));
        }
    }
    UNROLLED(int vector = 0; vector < vectors; vector++) {
        /* A batch is summed by itself first, so that a tall window's rounding errors stay few. */
        if (start)
            folds[vector] = fold_in(folds[vector], NUMBERS_AT(start + index + vector * LANES));
        /* A line that adds to itself must keep what lies past the run. */
        if (SHARES_ROWS && start == line)
            folds[vector] = wanted ? folds[vector] : NUMBERS_AT(line + index + vector * LANES);
        NUMBERS_AT(line + index + vector * LANES) = folds[vector];
    }
}

/* Sets the line to the fold of the batch's rows, and of the line `start` unless that is null. */
INLINE void fold_batch(const pool_rows_args *args, row_batch batch, const NUMBER *start,
                       NUMBER *line, sweep *swept) {
    int index = 0;
    ROLLED(; index + VECTORS * LANES <= batch.length; index += VECTORS * LANES) {
        fold_vectors(args, batch, index, VECTORS, true, start, line, swept);
    }
    ROLLED(; index < batch.length; index += LANES) {
        fold_vectors(args, batch, index, 1, false, start, line, swept);
    }
}

/* The same for the input's rows from `first` to before `end`, in all of a band's planes. */
INLINE void fold_rows(const output_strip *strip, int band, global const void *input, int first,
                      int end, const NUMBER *start, NUMBER *line, sweep *swept) {
    const pool_rows_args *args = strip->args;
    const view_args *view = &args->views[1];
    window planes = planes_at(&args->planes, strip->plane.lanes[band]);
    int depth = args->band_channels, step = dilation_of(&args->rows);
    int rows = (end - first + step - 1) / step;
    /* If the input's row lies as a line does, all its columns are one run. Else each is a run. */
    int columns = view->stride[W] == depth ? strip->columns : 1;
    row_batch batch = {input, 0, (columns - 1) * depth + strip->channels.lanes[band], 0,
                       view->stride[H] * step};
    ROLLED(int column = 0; column < strip->columns; column += columns) {
        const NUMBER *so_far = start ? start + column * depth : 0;
        ROLLED(int plane = planes.first; plane < planes.end; plane += dilation_of(&args->planes)) {
            int row = 0;
            do {
                batch.address = strip->input.lanes[band] + plane * view->stride[D] +
                                (first + row * step) * view->stride[H] +
                                (strip->first_column + column) * view->stride[W];
                batch.rows = min(rows - row, (int)POOL_BATCH_ROWS);
                fold_batch(args, batch, so_far, line + column * depth, swept);
                so_far = line + column * depth;
                row += POOL_BATCH_ROWS;
            } while (row < rows);
        }
    }
}

/* Makes all the lines of the strip, band after band. `spare` has room for one more line. */
INLINE void fold_down(const output_strip *strip, global const void *input, NUMBER *lines,
                      NUMBER *spare, sweep *swept) {
    const pool_rows_args *args = strip->args;
    EACH_BAND(band) {
        int first_row = strip->first_row.lanes[band], count = strip->rows.lanes[band];
        int shared_first = 0, shared_end = 0;
        ROLLED(int index = 0; index < count; index++) {
            window rows = window_at(&args->rows, first_row + index);
            NUMBER *line = lines + (band * args->band_rows + index) * args->line_pitch;
            if (!SHARES_ROWS) {
                fold_rows(strip, band, input, rows.first, rows.end, 0, line, swept);
                continue;
            }
            /* The rows that the next few windows all have are folded once, and each line adds its
             * own above and below those. */
            if (index % args->sharing_rows == 0) {
                int last = min(index + args->sharing_rows, count) - 1;
                shared_first = window_at(&args->rows, first_row + last).first;
                shared_end = rows.end;
                fold_rows(strip, band, input, shared_first, shared_end, 0, spare, swept);
            }
            fold_rows(strip, band, input, rows.first, shared_first, spare, line, swept);
            fold_rows(strip, band, input, shared_end, rows.end, line, line, swept);
        }
    }
}
