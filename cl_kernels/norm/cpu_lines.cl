/* softmax and the norms on a processor, where each normalization group is a line: a run of
 * neighbours in every operand's memory, as a transformer's token is. It is a kernel of the `rows`
 * variant, and norm/statistics.cl has the formulas.
 *
 * A work-item takes a range of lines, in batches of up to 16. Each pass leaves a vector of partial
 * results for each line, and those are then joined into one vector with a lane for each line. So
 * the divisions and the square root, which take longer than a short line's loads, are done once
 * for a whole batch.
 *
 * Options: those of cpu/vectors.cl and norm/statistics.cl, and
 * IS_RAGGED  1 if a line does not fill whole vectors */
#include "cl_kernels/cpu/scattered_lanes.cl"

#include "cl_kernels/norm/statistics.cl"

typedef union {
    real vector;
    float lanes[LANES];
} real_lanes;

typedef struct {
    const norm_lines_args *args;
    int first, count;
} line_batch;

/* Loops over the caller's `batch`, and over the vectors of one of its lines. */
#define EACH_LINE(line) ROLLED(int line = 0; line < batch.count; line++)
#define EACH_COLUMN(column) ROLLED(int column = 0; column < batch.args->length; column += LANES)

INLINE int16 lanes_at(line_batch batch, int column) {
    return IS_RAGGED ? lanes_below(column, batch.args->length) : ALL_LANES;
}

INLINE int address_at(line_batch batch, int operand, int line, int column) {
    return batch.args->offset[operand] + (batch.first + line) * batch.args->stride[operand] +
           column;
}

INLINE real read_at(int operand, global const void *input, line_batch batch, int line, int column) {
    int address = address_at(batch, operand, line, column);
    words stored = IS_RAGGED ? load_masked_vector(operand, input, address, lanes_at(batch, column))
                             : load_vector(operand, input, address);
    return decode(operand, convert_uint16(stored), &batch.args->numbers);
}

#define READ(operand) x[operand - 1] = read_at(operand, input##operand, batch, line, column);

INLINE real read_element(EACH_ADDEND(DECLARE_INPUT) line_batch batch, int line, int column) {
    real x[ADDENDS];
    EACH_ADDEND(READ);
    return element_of(x);
}

/* The sum if `adds`, and else the larger. That may lose a NaN, which still enters the spread. */
INLINE real joined(real a, real b, bool adds) {
    return adds ? a + b : a > b ? a : b;
}

/* Lane k of the result joins the lanes of parts[k], for each line k of the batch. Each round joins
 * neighbouring lanes, which makes one vector of two. */
INLINE real join_lanes(real *parts, line_batch batch, bool adds) {
    ROLLED(int line = batch.count; line < LANES; line++) {
        parts[line] = parts[0];
    }
    UNROLLED(int count = LANES / 2; count > 0; count /= 2) {
        UNROLLED(int index = 0; index < count; index++) {
            real a = parts[2 * index], b = parts[2 * index + 1];
            parts[index] = joined((real)(a.even, b.even), (real)(a.odd, b.odd), adds);
        }
    }
    return parts[0];
}

/* The first pass. A mean sums the distances from the pivot, the line's first element. */
INLINE real find_centres(EACH_ADDEND(DECLARE_INPUT) line_batch batch) {
    real parts[LANES];
    real_lanes pivots = {(real)0};
    EACH_LINE(line) {
        float pivot = HAS_MEAN ? read_element(EACH_ADDEND(PASS_INPUT) batch, line, 0).s0 : 0;
        real none = HAS_MEAN ? 0 : -INFINITY, part = none;
        EACH_COLUMN(column) {
            real x = read_element(EACH_ADDEND(PASS_INPUT) batch, line, column) - pivot;
            part = joined(lanes_at(batch, column) ? x : none, part, HAS_MEAN);
        }
        parts[line] = part;
        pivots.lanes[line] = pivot;
    }
    real total = join_lanes(parts, batch, HAS_MEAN);
    return HAS_MEAN ? mean_from(pivots.vector, total, &batch.args->numbers) : total;
}

/* The first two passes. The second finds its input in the cache, so it uses the idle memory bus to
 * prefetch the output and the next batch. */
INLINE statistics measure(global const void *output, EACH_ADDEND(DECLARE_INPUT) line_batch batch) {
    real_lanes centres = {HAS_CENTRE ? find_centres(EACH_ADDEND(PASS_INPUT) batch) : (real)0};
    real drifts[LANES], spreads[LANES];
    EACH_LINE(line) {
        real drift = 0, spread = 0;
        EACH_COLUMN(column) {
            prefetch_element(X, input1,
                             (ptrdiff_t)address_at(batch, X, line, column) +
                                 (ptrdiff_t)batch.count * batch.args->stride[X]);
            prefetch_element(0, output, address_at(batch, 0, line, column));
            int16 exists = lanes_at(batch, column);
            real distance = read_element(EACH_ADDEND(PASS_INPUT) batch, line, column) -
                            (HAS_CENTRE ? centres.lanes[line] : 0);
            drift += exists ? distance : 0;
            spread += exists ? spread_term(exists ? distance : 0) : 0;
        }
        drifts[line] = drift;
        spreads[line] = spread;
    }
    return statistics_of(centres.vector, HAS_MEAN ? join_lanes(drifts, batch, true) : 0,
                         join_lanes(spreads, batch, true), &batch.args->numbers);
}

INLINE void normalize_batch(global void *output, EACH_INPUT(DECLARE_INPUT) line_batch batch,
                            peaks *seen) {
    statistics all = measure(output, EACH_ADDEND(PASS_INPUT) batch);
    real_lanes centres = {all.centre}, shifts = {all.shift}, factors = {all.factor};
    EACH_LINE(line) {
        statistics stats = {(real)(HAS_CENTRE ? centres.lanes[line] : 0),
                            (real)(HAS_CENTRE ? shifts.lanes[line] : 0), (real)factors.lanes[line]};
        EACH_COLUMN(column) {
            real x[MOST_INPUTS];
            EACH_INPUT(READ);
            int16 exists = lanes_at(batch, column);
            int address = address_at(batch, 0, line, column);
            words results = CONVERT(WORD, normalized(x, stats, &batch.args->numbers, exists, seen));
            if (IS_RAGGED)
                store_masked_vector(output, address, exists, results);
            else
                store_vector(output, address, false, results);
        }
    }
}

OUT_OF_LINE void normalize_lines(int item, global void *output,
                                 EACH_INPUT(DECLARE_INPUT) const norm_lines_args *restrict args,
                                 peaks *found) {
    peaks seen = NO_PEAKS;
    line_batch batch = {args, item * args->lines_per_item};
    ROLLED(int left = min(args->lines_per_item, args->lines - batch.first); left > 0;
           left -= batch.count) {
        batch.count = min(left, (int)LANES);
        normalize_batch(output, EACH_INPUT(PASS_INPUT) batch, &seen);
        batch.first += batch.count;
    }
    *found = seen;
}

KERNEL norm_cpu_lines(global void *output,
                      EACH_INPUT(DECLARE_INPUT) norm_lines_args args DECLARE_STATUS) {
    peaks seen;
    normalize_lines(get_global_id(0), output, EACH_INPUT(PASS_INPUT)(&args), &seen);
    REPORT_PEAKS(seen);
}
