/* The first step of the `rows` variant: the rows of each window are folded into one line, which
 * holds each column's channels side by side. */
#include "cl_kernels/cpu/vectors.cl"

#include "cl_kernels/common/pool_window.cl"
#include "cl_kernels/common/reducers.cl"

#define RANK 4
#include "cl_kernels/pool/args.h"
#include "layouts/accessors.cl"

enum { N, C, H, W };

/* The outputs whose lines are in the cache together. */
typedef struct {
    const pool_rows_args *args;
    int input, output; /* the addresses of its image */
    int first_channel, channels;
    int first_row, rows;          /* of the output */
    int first_output, end_output; /* columns */
    int origin;                   /* the input's column at a line's start; it may be padding */
    int first_column, end_column; /* that the input has */
} strip;

#define LINE_AT(index) UNALIGNED(private, VECTOR(NUMBER), line + (index))
#define EACH_LINE(index) ROLLED(int index = 0; index < part->rows; index++)

INLINE int output_row(const strip *part, int index) {
    return part->output + (part->first_row + index) * part->args->views[0].stride[H];
}

INLINE float counted_rows(const strip *part, int index) {
    return window_at(&part->args->rows, part->first_row + index).counted;
}

/* Some rows of a run of the input. The first batch of a window's rows starts the line afresh. */
typedef struct {
    int address, row_step, rows;
    bool is_first;
} batch;

INLINE void fold_vector(const pool_rows_args *args, global const void *input, batch some, int index,
                        int16 wanted, bool is_whole, NUMBER *line) {
    number all = LINE_AT(index);
    UNROLLED(int row = 0; row < some.rows; row++) {
        int address = some.address + row * some.row_step + index;
#ifdef HAS_AVX512 /* with narrower vectors, the processor's own prefetcher does better alone */
        PREFETCH((global const uchar *)input + ((long)address + args->ahead) * bytes_of(1));
#endif
        words loaded =
            is_whole ? load_vector(1, input, address) : load_some(1, input, address, wanted);
        number values = decode(1, CONVERT(uint, loaded), &args->numbers);
        all = some.is_first && row == 0 ? values : combine(all, values);
    }
    LINE_AT(index) = all;
}

/* It may write a vector past the run. */
INLINE void fold_batch(const pool_rows_args *args, global const void *input, batch some, int length,
                       NUMBER *line) {
    int index = 0;
    ROLLED(; index + 4 * LANES <= length; index += 4 * LANES) {
        UNROLLED(int offset = 0; offset < 4 * LANES; offset += LANES) {
            fold_vector(args, input, some, index + offset, -1, true, line);
        }
    }
    ROLLED(; index + LANES <= length; index += LANES) {
        fold_vector(args, input, some, index, -1, true, line);
    }
    if (index < length)
        fold_vector(args, input, some, index, lanes_below(index, length), false, line);
}

/* A low window's rows are folded in registers. A tall one is read a row at a time, in the order
 * of memory, which a processor fetches fastest. */
INLINE void fold_run(const pool_rows_args *args, global const void *input, int address, int rows,
                     int length, NUMBER *line) {
    int step = args->views[1].stride[H] * dilation_of(&args->rows);
    if (rows == 2) {
        fold_batch(args, input, (batch){address, step, 2, true}, length, line);
    } else if (rows == 3) {
        fold_batch(args, input, (batch){address, step, 3, true}, length, line);
    } else {
        fold_batch(args, input, (batch){address, step, 1, true}, length, line);
        ROLLED(int row = 1; row < rows; row++) {
            fold_batch(args, input, (batch){address + row * step, step, 1, false}, length, line);
        }
    }
}

INLINE void fold_rows(const strip *part, global const void *input, window rows, NUMBER *line) {
    const pool_rows_args *args = part->args;
    const view_args *view = &args->views[1];
    int depth = args->strip_channels,
        count = (rows.end - rows.first - 1) / dilation_of(&args->rows) + 1;
    int columns =
        view->stride[W] == depth ? part->end_column - part->first_column : 1; /* a run's */
    int start =
        part->input + offset_along(view, C, part->first_channel) + rows.first * view->stride[H];
    ROLLED(int column = part->first_column; column < part->end_column; column += columns) {
        fold_run(args, input, start + column * view->stride[W], count,
                 (columns - 1) * depth + part->channels, line + (column - part->origin) * depth);
    }
}
