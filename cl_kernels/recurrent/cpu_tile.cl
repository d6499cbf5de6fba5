/* The `tile` variant of a recurrence, for processors. A work-item takes a share (steps.cl) through
 * all the ticks of a pass. Its vectors lie along the units, and it keeps the sums of all gates of
 * ROWS rows in registers, while it streams through the weights of 16 units:
 *
 *     packed[gate][unit / 16][term][unit % 16]
 *
 * Options, besides those of steps.cl:
 *   ROWS  the rows of a tile */
#include "cl_kernels/cpu/vectors.cl"
#include "cl_kernels/recurrent/steps.cl"

/* With few sums, each is split over the terms, so that no addition waits for the one before. */
enum { PARTS = ROWS * GATES <= 2 ? 4 : ROWS * GATES <= 4 ? 2 : 1 };

/* The sums of the tile whose first row is at `at`. A tile with fewer `rows` repeats its last. */
INLINE void multiply(const recurrence_args *args, global const void *packed, place at, int rows,
                     tick now, product terms, number results[ROWS][GATES]) {
    matrix_args matrix = matrix_of(args, terms, at.direction);
    if (at.unit >= matrix.units)
        return;
    number sums[PARTS][ROWS][GATES] = {0};
    global const NUMBER *factors[ROWS];
    EACH_INDEX(row, ROWS) {
        factors[row] =
            at.state + min((int)row, rows - 1) * state_size(args) + factors_of(args, terms, now);
    }
    global const char *weights =
        (global const char *)packed +
        (size_t)(matrix.first + at.unit * matrix.depth) * bytes_of(WEIGHTS);
    size_t gate_bytes = (size_t)matrix.units * matrix.depth * bytes_of(WEIGHTS);
    ROLLED(size_t term = 0; term < matrix.depth;
           term += PARTS, weights += PARTS * LANES * bytes_of(WEIGHTS)) {
        EACH_INDEX(part, PARTS) EACH_INDEX(gate, terms.gates) {
            number weight =
                decode(WEIGHTS, load_vector(WEIGHTS, weights + gate * gate_bytes, part * LANES),
                       &args->numbers);
            EACH_INDEX(row, ROWS) {
                sums[part][row][gate] += weight * factors[row][term + part];
            }
        }
    }
    EACH_INDEX(part, PARTS) EACH_INDEX(row, ROWS) EACH_INDEX(gate, terms.gates) {
        results[row][gate] += sums[part][row][gate];
    }
}

INLINE void run_tile(const recurrence_args *args, DECLARE_OPERANDS, global const void *packed,
                     place at, int rows, tick now) {
    number sums[ROWS][GATES] = {0};
    WITH_PRODUCT(terms, now, multiply(args, packed, at, rows, now, terms, sums));
    ROLLED(int row = 0; row < rows; row++, at.row++, at.state += state_size(args)) {
        advance(args, OPERANDS, at, now, sums[row]);
    }
}

OUT_OF_LINE void run_share(int item, DECLARE_OPERANDS, global const void *packed,
                           const recurrence_args *restrict args) {
    share mine = share_numbered(args, scratch, item);
    int rows = min(args->schedule.share_rows, args->batch - mine.row);
    int units = min(args->schedule.share_units, args->plane_size - mine.unit);
    EACH_TICK(number, args) {
        tick now = tick_numbered(number);
        ROLLED(int done = 0; done < units; done += LANES) {
            /* Every other step goes backward, to start with the weights that are still cached. */
            int unit = mine.unit + (now.step & 1 ? units - LANES - done : done);
            ROLLED(int row = 0; row < rows; row += ROWS) {
                place at = {mine.state + row * state_size(args), mine.direction, mine.row + row,
                            unit};
                run_tile(args, OPERANDS, packed, at, min(rows - row, ROWS), now);
            }
        }
    }
}

KERNEL recurrent_cpu_tile(OUTPUT output, EACH_INPUT(DECLARE_INPUT) global const void *packed,
                          global NUMBER *scratch, recurrence_args args) {
    run_share(get_global_id(0), OPERANDS, packed, &args);
}
