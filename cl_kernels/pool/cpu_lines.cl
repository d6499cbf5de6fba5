/* The first step of pool/cpu_rows.cl: fold_rows() folds the input rows of one output row into a
 * line, by taking the sum or the largest down each column. In a 3-D pool, those are the rows of all
 * the window's planes. A line lies in private memory, and holds each column's channels side by
 * side:
 *
 *   line[(column - origin) * strip_channels + channel]
 *
 * This file also defines the strip, which the three cpu_by_*.cl files work on. NUMBER is the scalar
 * type that the op computes in, and `number` a vector of 16 of them. */
#include "cl_kernels/cpu/vectors.cl"

#include "cl_kernels/common/pool_window.cl"
#include "cl_kernels/common/reducers.cl"

#define RANK 5
#include "cl_kernels/pool/args.h"
#include "layouts/accessors.cl"

enum { N, C, D, H, W };

/* A strip: the block of outputs whose lines are in private memory together. */
typedef struct {
    const pool_rows_args *args;
    int input, output; /* the address of the strip's batch item in x, and of its plane in y */
    window planes;     /* the input's planes that the windows cover */
    int first_channel, channels;
    int first_row, rows;          /* the output's rows */
    int first_output, end_output; /* the output's columns */
    int origin; /* the input's column at a line's start; negative in the padding */
    int first_column, end_column; /* the columns that are read, which lie inside the input */
} output_strip;

/* The vector at any index of `line`, and a loop over the lines of `strip`. Both macros use the
 * caller's variable of that name. */
#define LINE_AT(index) UNALIGNED(private, VECTOR(NUMBER), line + (index))
#define EACH_LINE(index) ROLLED(int index = 0; index < strip->rows; index++)

/* The output's address for line `index`, without the channel and the column. */
INLINE int output_row(const output_strip *strip, int index) {
    return strip->output + (strip->first_row + index) * strip->args->views[0].stride[H];
}

/* The depth times the height that an average divides by, for line `index`. */
INLINE float counted_rows(const output_strip *strip, int index) {
    float rows = window_at(&strip->args->rows, strip->first_row + index).counted;
    return IS_3D ? rows * strip->planes.counted : rows;
}

/* Rows of the input that are folded together in registers. The first batch of a window overwrites
 * the line, and the later ones are combined with it. */
typedef struct {
    int address, row_step, rows;
    bool is_first;
} row_batch;

/* Folds one vector of each of the batch's rows into the line. Unless `is_whole`, only the lanes in
 * `wanted` are read. */
INLINE void fold_vector(const pool_rows_args *args, global const void *input, row_batch batch,
                        int index, int16 wanted, bool is_whole, NUMBER *line) {
    number fold = LINE_AT(index);
    UNROLLED(int row = 0; row < batch.rows; row++) {
        int address = batch.address + row * batch.row_step + index;
#ifdef HAS_AVX512 /* with narrower vectors, the processor's own prefetcher does better alone */
        PREFETCH((global const uchar *)input + ((long)address + args->ahead) * bytes_of(1));
#endif
        words loaded = is_whole ? load_vector(1, input, address)
                                : load_masked_vector(1, input, address, wanted);
        number values = decode(1, CONVERT(uint, loaded), &args->numbers);
        fold = batch.is_first && row == 0 ? values : combine(fold, values);
    }
    LINE_AT(index) = fold;
}

/* Folds `length` elements of each of the batch's rows into the line. The last vector may be written
 * past the run's end. */
INLINE void fold_batch(const pool_rows_args *args, global const void *input, row_batch batch,
                       int length, NUMBER *line) {
    int index = 0;
    ROLLED(; index + 4 * LANES <= length; index += 4 * LANES) {
        UNROLLED(int offset = 0; offset < 4 * LANES; offset += LANES) {
            fold_vector(args, input, batch, index + offset, -1, true, line);
        }
    }
    ROLLED(; index + LANES <= length; index += LANES) {
        fold_vector(args, input, batch, index, -1, true, line);
    }
    if (index < length)
        fold_vector(args, input, batch, index, lanes_below(index, length), false, line);
}

/* Folds a run of `length` elements from each of `rows` input rows into the line. A window of 2 or 3
 * rows is folded in registers. A taller one is read a row at a time, in memory order, which a
 * processor fetches fastest. `is_first` marks the first plane of the window. */
INLINE void fold_run(const pool_rows_args *args, global const void *input, int address, int rows,
                     bool is_first, int length, NUMBER *line) {
    int step = args->views[1].stride[H] * dilation_of(&args->rows);
    if (rows == 2) {
        fold_batch(args, input, (row_batch){address, step, 2, is_first}, length, line);
    } else if (rows == 3) {
        fold_batch(args, input, (row_batch){address, step, 3, is_first}, length, line);
    } else {
        fold_batch(args, input, (row_batch){address, step, 1, is_first}, length, line);
        ROLLED(int row = 1; row < rows; row++) {
            fold_batch(args, input, (row_batch){address + row * step, step, 1, false}, length,
                       line);
        }
    }
}

/* Folds the `rows` of one of the input's planes into the line. */
INLINE void fold_plane(const output_strip *strip, global const void *input, int plane, window rows,
                       NUMBER *line) {
    const pool_rows_args *args = strip->args;
    const view_args *view = &args->views[1];
    int depth = args->strip_channels,
        count = (rows.end - rows.first - 1) / dilation_of(&args->rows) + 1;
    /* If the input's row lies as a line does, all its columns are one run. Else each is a run. */
    int columns = view->stride[W] == depth ? strip->end_column - strip->first_column : 1;
    int start = strip->input + offset_along(view, C, strip->first_channel) +
                plane * view->stride[D] + rows.first * view->stride[H];
    ROLLED(int column = strip->first_column; column < strip->end_column; column += columns) {
        fold_run(args, input, start + column * view->stride[W], count,
                 !IS_3D || plane == strip->planes.first, (columns - 1) * depth + strip->channels,
                 line + (column - strip->origin) * depth);
    }
}

/* Makes the line of one output row, whose window covers the input's `rows`. */
INLINE void fold_rows(const output_strip *strip, global const void *input, window rows,
                      NUMBER *line) {
#if IS_3D
    int step = dilation_of(&strip->args->planes);
    ROLLED(int plane = strip->planes.first; plane < strip->planes.end; plane += step) {
        fold_plane(strip, input, plane, rows, line);
    }
#else
    fold_plane(strip, input, 0, rows, line);
#endif
}
