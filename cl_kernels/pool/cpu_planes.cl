/* The first step of pool/cpu_rows.cl under WHOLE_PLANES, in place of cpu_down.cl. The rows of a
 * small plane are too short for vectors. So each band is a whole plane, 16 planes are transposed as
 * they are read, and their rows are folded with a plane in each lane. */
#include "cl_kernels/cpu/transpose.cl"
#include "cl_kernels/pool/cpu_windows.cl"

/* Reads the strip's planes into a vector for each of their elements. */
INLINE void load_planes(const output_strip *strip, global const void *input, NUMBER *planes,
                        sweep *swept) {
    const pool_rows_args *args = strip->args;
    int length = args->rows.input_size * args->line_pitch;
    ROLLED(int first = 0; first < length; first += LANES) {
        if (SWEEPS)
            sweep_on(swept, 1, input, strip->input.lanes[0], LANES * LANES, args->sweep_reach);
        words square[LANES], transposed[LANES];
        UNROLLED(int band = 0; band < LANES; band++) {
            square[band] = load_masked_vector(1, input, strip->input.lanes[band] + first,
                                              lanes_below(first, length));
        }
        transpose_square(square, transposed);
        UNROLLED(int index = 0; index < LANES; index++) {
            NUMBERS_AT(planes + (first + index) * LANES) =
                decode(1, transposed[index], &args->numbers);
        }
    }
}

/* Makes the transposed lines. `windows` are those of the output's rows. */
INLINE void fold_planes_down(const pool_rows_args *args, const window *windows,
                             const NUMBER *planes, NUMBER *lines) {
    int pitch = args->line_pitch * LANES;
    ROLLED(int index = 0; index < pitch; index += LANES) {
        fold_windows((sequence){planes + index, lines + index, pitch, 0}, windows, args->band_rows,
                     dilation_of(&args->rows), SHARES_ROWS);
    }
}
