/* rotary_embedding on a GPU: the `vector` variant, for rows that lie in aligned runs of four
 * elements. A work-item takes two such vectors, which hold four whole pairs, so that x and the
 * tables are read once. Where the pairs are a row's halves it takes a vector from each half, and
 * otherwise two neighbours. The work-items are numbered in the output's memory order.
 *
 * Options: those of gpu/vectors.cl and rotary/rotation.cl. */
#include "cl_kernels/gpu/vectors.cl"
#include "cl_kernels/rotary/rotation.cl"

enum { LANES = TEXEL_LANES, ELEMENTS = 2 * LANES };

/* Reads the vector that starts at `column` into four elements of `values`, from `first` on. */
#define READ(operand, column, values, first)                                                       \
    do {                                                                                           \
        vector_bits run =                                                                          \
            LOAD_RUN(operand, input##operand, address_in(&args, &at, operand, column), LANES);     \
        EACH_LANE(lane, LANES) {                                                                   \
            values[first + lane] = decode(operand, lane_of(operand, run, lane), numbers);          \
        }                                                                                          \
    } while (0)

KERNEL rotary_gpu_vector(OUTPUT output, EACH_INPUT(DECLARE_INPUT) rotary_args args DECLARE_STATUS) {
    if ((uint)get_global_id(0) >= args.general.order.count)
        return;
    const numbers_args *numbers = &args.general.numbers;
    int index[RANK];
    row at;
    index_of_number(&args.general.order, get_global_id(0), index);
    find_row(EACH_INPUT(PASS_INPUT)(&args), index, OWN_REPORT, &at);

    int pair = index[COLUMN_AXIS] * LANES;
    bool turns = 2 * pair < args.width, takes_halves = turns && !IS_INTERLEAVED;
    int low = takes_halves ? pair : 2 * pair, high = low + (takes_halves ? args.width / 2 : LANES);
    real x[ELEMENTS], y[ELEMENTS];
    READ(1, low, x, 0);
    READ(1, high, x, LANES);
    EACH_INDEX(each, ELEMENTS) {
        y[each] = x[each];
    }
    if (turns) {
        real cosines[ELEMENTS], sines[ELEMENTS];
        READ(2, BY_ELEMENT ? low : pair, cosines, 0);
        READ(3, BY_ELEMENT ? low : pair, sines, 0);
        if (BY_ELEMENT) {
            READ(2, high, cosines, LANES);
            READ(3, high, sines, LANES);
        }
        /* The bit of an element's place in x[] that tells the two elements of a pair apart. */
        const int side = IS_INTERLEAVED ? 1 : LANES;
        EACH_INDEX(each, ELEMENTS) {
            int angle = BY_ELEMENT ? each : IS_INTERLEAVED ? each / 2 : each % LANES;
            y[each] = rotated(x[each], x[each ^ side], cosines[angle], sines[angle], each & side);
        }
    }
    peaks seen = NO_PEAKS;
    result_bits results[ELEMENTS];
    EACH_INDEX(each, ELEMENTS) {
        results[each] = finish_with(y[each], 0, numbers, ALL_LANES, &seen);
    }
    STORE_RUN(output, address_in(&args, &at, ROTARY_OUTPUT, low), LANES, results);
    STORE_RUN(output, address_in(&args, &at, ROTARY_OUTPUT, high), LANES, results + LANES);
    REPORT_PEAKS(seen);
}
