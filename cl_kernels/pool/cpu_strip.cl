/* What the steps of pool/cpu_rows.cl work on.
 *
 * A line is the input rows of one output row, folded into one: the sum or the largest down each
 * column. It lies in private memory, and holds each column's channels side by side:
 *
 *   line[(column - first_column) * band_channels + channel]
 *
 * A band is a few consecutive output rows, in the channels that lie side by side in the input. A
 * strip is the outputs that are computed together: a range of columns, in one band or under
 * TRANSPOSES in 16. NUMBER is the scalar type that the op computes in, and `number` a vector of 16
 * of them. */
#include "cl_kernels/cpu/scattered_lanes.cl"
#include "cl_kernels/cpu/sweep.cl"

#define RANK 5
#include "cl_kernels/common/indices.cl"
#include "cl_kernels/common/pool_window.cl"
#include "cl_kernels/common/reducers.cl"
#include "cl_kernels/pool/args.h"

enum { N, C, D, H, W };
enum { BANDS = TRANSPOSES ? LANES : 1 };

/* The arrays have a lane for each band. A band past the last has no rows. */
typedef struct {
    const pool_rows_args *args;
    int_lanes input;  /* the address of the band's batch item and first channel */
    int_lanes output; /* the address of its first row, without the channel */
    int_lanes plane;  /* its index along the output's depth */
    int_lanes first_channel, channels, first_row, rows;
    int first_output, outputs; /* the output's columns */
    int first_column, columns; /* the input's columns that those cover */
} output_strip;

/* The vector that starts at any number of a private array, and its bits. */
#define NUMBERS_AT(place) UNALIGNED(private, number, place)
#define BITS_AT(place) UNALIGNED(private, uint16, place)
#define EACH_BAND(band) ROLLED(int band = 0; band < BANDS; band++)

/* A member of the strip, with the value of each lane's band. */
#define OF_BANDS(member) (TRANSPOSES ? (member).vector : (int16)((member).lanes[0]))

/* combine(), for a `fold` that goes on to further terms. OPAQUE keeps the maximum one instruction,
 * where LLVM would merge it with the test for NaN into a chain of four. */
INLINE number fold_in(number fold, number term) {
#if defined(REDUCE_amax) && defined(DOMAIN_FLOATING) && defined(HAS_AVX512)
    number largest = term > fold ? term : fold;
    OPAQUE(largest);
    return term != term ? term : largest;
#else
    return combine(term, fold);
#endif
}

/* Gives the strip the bands from number `first` on. */
INLINE void enter_bands(output_strip *strip, int first) {
    const pool_rows_args *args = strip->args;
    const view_args *y = &args->views[0], *x = &args->views[1];
    EACH_BAND(band) {
        uint rest = min(first + band, args->band_count - 1);
        int row = take_index(&rest, args->bands_along_height) * args->band_rows;
        int plane = IS_3D ? take_index(&rest, args->bands_along_depth) : 0;
        int channel = take_index(&rest, args->bands_along_channels) * args->band_channels;
        strip->input.lanes[band] = x->offset + rest * x->stride[N] + offset_along(x, C, channel);
        strip->output.lanes[band] =
            y->offset + rest * y->stride[N] + plane * y->stride[D] + row * y->stride[H];
        strip->plane.lanes[band] = plane;
        strip->first_channel.lanes[band] = channel;
        strip->channels.lanes[band] = min(args->band_channels, args->channels - channel);
        strip->first_row.lanes[band] = row;
        strip->rows.lanes[band] = first + band < args->band_count
                                      ? min(args->band_rows, args->rows.output_size - row)
                                      : 0;
    }
}

/* Gives the strip the output's columns from `first` on, and sets their `windows`, which count from
 * the start of a line. */
INLINE void enter_columns(output_strip *strip, int first, window *windows) {
    const window_args *axis = &strip->args->columns;
    strip->first_output = first;
    strip->outputs = min(strip->args->strip_columns, axis->output_size - first);
    strip->first_column = max(window_start(axis, first), 0);
    ROLLED(int output = 0; output < strip->outputs; output++) {
        windows[output] = window_at(axis, first + output);
        windows[output].first -= strip->first_column;
        windows[output].end -= strip->first_column;
    }
    strip->columns = windows[strip->outputs - 1].end;
}
