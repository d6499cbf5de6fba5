/* The second step of pool/cpu_rows.cl: fold_across() folds each window of a strip's lines into a
 * result. Results that wait in private memory lie as the lines do, with outputs for columns.
 *
 * Options:
 *   SHARES_COLUMNS  1 if neighbouring windows have most of their columns in common */
#include "cl_kernels/pool/cpu_windows.cl"

/* For each lane's band, the depth times the height that an average divides by in line `index`. */
INLINE real counted_rows(const output_strip *strip, int index) {
    const pool_rows_args *args = strip->args;
    if (WHOLE_PLANES)
        return window_at(&args->rows, index).counted;
    int_lanes counted;
    EACH_BAND(band) {
        int row = min(strip->first_row.lanes[band] + index, args->rows.output_size - 1);
        counted.lanes[band] = window_at(&args->rows, row).counted *
                              planes_at(&args->planes, strip->plane.lanes[band]).counted;
    }
    return convert_float16(OF_BANDS(counted));
}

INLINE void fold_across(const output_strip *strip, const window *windows, const NUMBER *lines,
                        NUMBER *results, global void *output) {
    const pool_rows_args *args = strip->args;
    int pitch = args->band_channels * BANDS, step = dilation_of(&args->columns);
    ROLLED(int row = 0; row < (TRANSPOSES ? args->band_rows : strip->rows.lanes[0]); row++) {
        destination to = {strip, output, row, 0, counted_rows(strip, row)};
#define SEQUENCE                                                                                   \
    (sequence) {                                                                                   \
        lines + row * args->line_pitch *BANDS + to.index,                                          \
            results + row * strip->outputs *pitch + to.index, pitch, &to                           \
    }
        if (TRANSPOSES || SHARES_COLUMNS) {
            ROLLED(; to.index < (TRANSPOSES ? pitch : strip->channels.lanes[0]);
                   to.index += LANES) {
                fold_windows(SEQUENCE, windows, strip->outputs, step, SHARES_COLUMNS);
            }
            continue;
        }
        /* Channels go pixel by pixel, which is the order of their stores. */
        ROLLED(int column = 0; column < strip->outputs; column++) {
            ROLLED(to.index = 0; to.index < strip->channels.lanes[0]; to.index += LANES) {
                fold_window(SEQUENCE, column, windows[column], step);
            }
        }
    }
}
