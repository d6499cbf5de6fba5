/* How pool/cpu_rows.cl finishes and stores its results. Each vector of them goes to put_result(),
 * which stores it at once. Under STORES_RUNS it leaves the vector in private memory instead, and
 * store_runs() copies the strip's results after they have been transposed.
 *
 * Options:
 *   STORES_RUNS     1 if a vector's lanes are bands, and the output's rows lie as the lines do
 *   ADJACENT_LANES  1 if a vector's lanes are channels that lie side by side in the output
 *   STREAMS         1 if those runs or vectors are stored past the cache */
#include "cl_kernels/cpu/runs.cl"
#include "cl_kernels/pool/cpu_strip.cl"

/* Where a line's results go, for one vector of each column. */
typedef struct {
    const output_strip *strip;
    global void *output;
    int row, index; /* the line within its band, and the vector's start within a column */
    real terms;     /* the depth times the height that an average divides by */
} destination;

INLINE void put_result(const destination *to, int output, window columns, number fold,
                       NUMBER *waiting) {
    const output_strip *strip = to->strip;
    const view_args *view = &strip->args->views[0];
    uint16 results =
        conclude(partial_of(fold, 0), to->terms * columns.counted, &strip->args->numbers);
    int16 channels = TRANSPOSES ? (int16)(to->index / LANES) : to->index + LANE_NUMBERS;
    int16 is_channel = channels < OF_BANDS(strip->channels);
    int pixel = to->row * view->stride[H] + (strip->first_output + output) * view->stride[W];
    int first = strip->output.lanes[0] + pixel +
                offset_along(view, C, strip->first_channel.lanes[0] + to->index);
    if (STORES_RUNS)
        BITS_AT(waiting) = is_channel ? results : 0; /* the rest are padding lanes */
    else if (ADJACENT_LANES && to->index + LANES <= strip->channels.lanes[0])
        store_vector(to->output, first, STREAMS, results);
    else if (ADJACENT_LANES)
        store_masked_vector(to->output, first, is_channel, results);
    else
        store_lanes(to->output,
                    OF_BANDS(strip->output) + pixel +
                        offsets_along(view, C, OF_BANDS(strip->first_channel) + channels),
                    is_channel & (to->row < OF_BANDS(strip->rows)), results);
}

/* The results lie band after band. Rows that follow each other there and in the output are stored
 * as one run. */
INLINE void store_runs(const output_strip *strip, const NUMBER *results, global void *output) {
    const pool_rows_args *args = strip->args;
    const view_args *view = &args->views[0];
    int length = strip->outputs * args->band_channels;
    int run_address = 0, run_first = 0, run_length = 0;
    EACH_BAND(band) {
        int corner = strip->output.lanes[band] + strip->first_output * view->stride[W] +
                     offset_along(view, C, strip->first_channel.lanes[band]);
        ROLLED(int row = 0; row < strip->rows.lanes[band]; row++) {
            int address = corner + row * view->stride[H],
                first = (band * args->band_rows + row) * length;
            if (address != run_address + run_length || first != run_first + run_length) {
                store_run(output, run_address, (const uint *)results + run_first, run_length,
                          STREAMS);
                run_address = address;
                run_first = first;
                run_length = 0;
            }
            run_length += length;
        }
    }
    store_run(output, run_address, (const uint *)results + run_first, run_length, STREAMS);
}

/* The band that has the last channel also zeroes the padding lanes of its block. */
INLINE void store_padding(const output_strip *strip, int band, global void *output) {
    const pool_rows_args *args = strip->args;
    const view_args *view = &args->views[0];
    if (strip->first_channel.lanes[band] + strip->channels.lanes[band] < args->channels)
        return;
    ROLLED(int channel = args->channels; channel < args->padded_channels; channel++) {
        ROLLED(int row = 0; row < strip->rows.lanes[band]; row++) {
            int address =
                strip->output.lanes[band] + row * view->stride[H] + offset_along(view, C, channel);
            ROLLED(int column = 0; column < strip->outputs; column++) {
                store_one(output, address + (strip->first_output + column) * view->stride[W], 0);
            }
        }
    }
}
