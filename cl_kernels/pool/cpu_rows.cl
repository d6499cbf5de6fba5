/* Pools on a processor: the `rows` variant. y[n, c, i, j] is the average or the largest value of
 * x[n, c, rows, columns], over the rows of window i and the columns of window j.
 *
 * A work-item takes some consecutive bands of output rows, and computes them a strip at a time in
 * private memory (cpu_strip.cl). To fold is to take the sum or the largest. First it folds down:
 * the input rows of each output row become one line (cpu_down.cl). That reads the input in long
 * runs. Then it folds across: the columns of each window in a line become one result
 * (cpu_across.cl).
 *
 * To fold across, a vector's lanes must have the same window. They are channels if 16 or more lie
 * side by side. Otherwise the lines of 16 bands are transposed, so that each lane is a band, and
 * the results are transposed back. Every lane is then in use, whatever the shape of the windows.
 *
 * Options: those of the included files, of cpu/vectors.cl and of common/pool_window.cl, REDUCE_mean
 * or REDUCE_amax, and
 *   TRANSPOSES    1 if a vector's lanes are bands, and 0 if they are channels
 *   WHOLE_PLANES  1 if those bands are small planes, which are transposed first (cpu_planes.cl) */
#include "cl_kernels/pool/cpu_across.cl"
#include "cl_kernels/pool/cpu_down.cl"
#include "cl_kernels/pool/cpu_planes.cl"

/* Transposes between 16 bands of `length` numbers each, and `length` vectors with a lane for each
 * band. A band's last square may spill into the next band, and so comes first. */
INLINE void transpose_bands(const NUMBER *from, NUMBER *to, int length, bool makes_lanes) {
    ROLLED(int first = (length - 1) / LANES * LANES; first >= 0; first -= LANES) {
#define IN_BANDS(index) ((index)*length + first)
#define IN_LANES(index) ((first + (index)) * LANES)
        words square[LANES], transposed[LANES];
        UNROLLED(int index = 0; index < LANES; index++) {
            square[index] = BITS_AT(from + (makes_lanes ? IN_BANDS(index) : IN_LANES(index)));
        }
        transpose_square(square, transposed);
        UNROLLED(int index = 0; index < LANES; index++) {
            BITS_AT(to + (makes_lanes ? IN_LANES(index) : IN_BANDS(index))) = transposed[index];
        }
    }
}

/* Each step reads one of the two arrays, and writes the other. */
INLINE void pool_strip(const output_strip *strip, const window *rows, const window *columns,
                       global void *output, global const void *input, NUMBER *spare, NUMBER *lines,
                       sweep *swept) {
    const pool_rows_args *args = strip->args;
    if (WHOLE_PLANES) {
        load_planes(strip, input, spare, swept);
        fold_planes_down(args, rows, spare, lines);
    } else if (TRANSPOSES) {
        fold_down(strip, input, spare, lines, swept);
        transpose_bands(spare, lines, args->band_rows * args->line_pitch, true);
    } else {
        fold_down(strip, input, lines, spare, swept);
    }
    fold_across(strip, columns, lines, spare, output);
    if (STORES_RUNS) {
        transpose_bands(spare, lines, args->band_rows * strip->outputs * args->band_channels,
                        false);
        store_runs(strip, lines, output);
    } else {
        EACH_BAND(band) {
            store_padding(strip, band, output);
        }
    }
}

OUT_OF_LINE void pool_item(int item, global void *output, global const void *input,
                           const pool_rows_args *restrict args) {
    /* The extra room is for the whole vectors and squares that spill over the end. */
    NUMBER arrays[2][POOL_ARRAY_LENGTH + LANES * LANES] __attribute__((aligned(CACHE_LINE_BYTES)));
    window rows[POOL_MOST_WINDOWS], columns[POOL_MOST_WINDOWS];
    ROLLED(int row = 0; WHOLE_PLANES && row < args->band_rows; row++) {
        rows[row] = window_at(&args->rows, row);
    }
    output_strip strip;
    strip.args = args;
    strip.first_output = -1;
    sweep swept = 0;
    int first = item * args->bands_per_item;
    ROLLED(int band = 0; band < min(args->bands_per_item, args->band_count - first);
           band += BANDS) {
        enter_bands(&strip, first + band);
        ROLLED(int column = 0; column < args->columns.output_size; column += strip.outputs) {
            if (column != strip.first_output)
                enter_columns(&strip, column, columns);
            pool_strip(&strip, rows, columns, output, input, arrays[0], arrays[1], &swept);
        }
    }
}

KERNEL pool_cpu_rows(global void *output, global const void *input, pool_rows_args args) {
    pool_item(get_global_id(0), output, input, &args);
}
