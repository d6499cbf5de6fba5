/* Vectors whose lanes are 16 channels of one place, to and from any layout.
 *
 * CHANNEL_SPANS says for each operand how many channels lie side by side: 16, 8, 4 or 1. Where it
 * is 1, neighbouring places may lie side by side instead, and are then transposed in registers. */
#include "cl_kernels/cpu/transpose.cl"

#include "cl_kernels/gemm/axes.cl"
#include "cl_kernels/gemm/epilogue.cl"

constant int channel_spans[PRODUCT_OPERANDS] = {CHANNEL_SPANS};

/* In a list of places, one that reads as zero and is not written. */
#define OUTSIDE INT_MIN
enum { SHORTEST_RUN = 5 }; /* of places that repays a transpose */

/* Where 16 channels lie, from their place on. Lanes past `count` repeat the last channel. */
typedef struct {
    union {
        int16 vector;
        int lanes[LANES];
    } offsets;
    int count;
    int end, zero_point; /* of the operand */
} channels;

/* From `first` on, and before `end`. Each of the operand's channels serves `repeats` of them. */
INLINE channels channels_of(const operand_args *operand, axis_args axis, int first, int end,
                            int repeats) {
    int16 indices = first + LANE_NUMBERS < end ? first + LANE_NUMBERS : end - 1;
    indices = repeats == 1 ? indices : indices / repeats;
    channels some = {
        {OFFSET_ALONG(axis, indices)}, min(end - first, LANES), operand->end, operand->zero_point};
    return some;
}

/* The first `count` lanes; the others may be anything. */
INLINE words load_up_to(int operand, global const void *data, int address, int count, int end) {
    return address <= end - LANES ? load_vector(operand, data, address)
                                  : load_some(operand, data, address, LANE_NUMBERS < count);
}

INLINE void store_up_to(global void *data, int address, int count, words value) {
    if (count == LANES)
        store_vector(data, address, false, value);
    else
        store_some(data, address, LANE_NUMBERS < count, value);
}

/* A quantized term is its steps from the zero point. */
INLINE int16 steps_of(int operand, words stored, int zero_point) {
    return decode_whole(types[operand], stored) - zero_point;
}

INLINE real decode_term(int operand, words stored, int zero_point) {
    if (REQUANTIZES && bytes_of(operand) == 1)
        return convert_float16(steps_of(operand, stored, zero_point));
    return decode(operand, stored, NULL);
}

INLINE words load_channels(int operand, global const void *data, int place, const channels *some) {
    int span = channel_spans[operand];
    const int *offsets = some->offsets.lanes;
#define SPAN(count, lane)                                                                          \
    load_spans##count(operand, data, place + (offsets[lane] - (count > 1 ? REPEATED(lane) : 0)),   \
                      count, 0)
#define REPEATED(lane) (lane < some->count ? 0 : (some->count - 1) % span)
#define FOUR(lane) SPAN(1, lane), SPAN(1, lane + 1), SPAN(1, lane + 2), SPAN(1, lane + 3)
    return span == 16  ? load_up_to(operand, data, place + offsets[0], some->count, some->end)
           : span == 8 ? (words)(SPAN(8, 0), SPAN(8, 8))
           : span == 4 ? (words)(SPAN(4, 0), SPAN(4, 4), SPAN(4, 8), SPAN(4, 12))
                       : (words)(FOUR(0), FOUR(4), FOUR(8), FOUR(12));
}

/* How many of the places, up to 16, lie side by side from the first on. */
INLINE int run_of(const int *places, int count) {
    int run = 1;
    ROLLED(; run < min(count, LANES) && places[run] == places[0] + run; run++) {}
    return run;
}

INLINE void load_run(int operand, global const void *data, int place, int run, const channels *some,
                     real *vectors) {
    words square[LANES], turned[LANES];
    ROLLED(int lane = 0; lane < LANES; lane++) {
        square[lane] = load_up_to(operand, data, place + some->offsets.lanes[lane], run, some->end);
    }
    transpose_square(square, turned);
    ROLLED(int index = 0; index < run; index++) {
        vectors[index] = decode_term(operand, turned[index], some->zero_point);
    }
}

/* Loads the first of the places, or a run of them, and returns how many. */
INLINE int load_next(int operand, global const void *data, const int *places, int count,
                     const channels *some, real *vectors) {
    int place = places[0];
    int run = channel_spans[operand] == 1 && place != OUTSIDE ? run_of(places, count) : 1;
    if (run >= SHORTEST_RUN) {
        load_run(operand, data, place, run, some, vectors);
        return run;
    }
    vectors[0] = place == OUTSIDE ? 0
                                  : decode_term(operand, load_channels(operand, data, place, some),
                                                some->zero_point);
    return 1;
}

INLINE void load_places(int operand, global const void *data, const int *places, int count,
                        const channels *given, real *vectors) {
    const channels some = *given;
    ROLLED(int index = 0; index < count;) {
        index += load_next(operand, data, places + index, count - index, &some, vectors + index);
    }
}

/* `count` is the channels and the padding lanes after them. */
INLINE void store_channels(global void *data, int place, const channels *some, int count,
                           words value) {
    const int *offsets = some->offsets.lanes;
#define STORE_SPAN(span, lane, part)                                                               \
    if (lane < count)                                                                              \
    store_spans##span(data, place + offsets[lane], span, 0, value.part)
    if (channel_spans[0] == 16) {
        store_up_to(data, place + offsets[0], count, value);
    } else if (channel_spans[0] == 8) {
        STORE_SPAN(8, 0, lo);
        STORE_SPAN(8, 8, hi);
    } else if (channel_spans[0] == 4) {
        STORE_SPAN(4, 0, s0123);
        STORE_SPAN(4, 4, s4567);
        STORE_SPAN(4, 8, s89ab);
        STORE_SPAN(4, 12, scdef);
    } else {
        word_lanes stored = {value};
        ROLLED(int lane = 0; lane < count; lane++) {
            store_one(data, place + offsets[lane], stored.lanes[lane]);
        }
    }
}

INLINE void store_run(global void *data, int place, int run, const channels *some,
                      const words *vectors) {
    words square[LANES], turned[LANES];
    if (run < LANES)
        ROLLED(int index = 0; index < LANES; index++) {
            square[index] = vectors[min(index, run - 1)];
        }
    transpose_square(run < LANES ? square : vectors, turned);
    ROLLED(int lane = 0; lane < some->count; lane++) {
        store_up_to(data, place + some->offsets.lanes[lane], run, turned[lane]);
    }
}

/* Counts what was seen of a vector of channels, without the lanes past the last of them. */
INLINE void merge_peaks(peaks *all, const peaks *own, const channels *some) {
    raise_level(&all->peak, own->peak, LANE_NUMBERS < some->count);
}

/* Every product's last step: the activation, the chain, the result's type, and the store. If there
 * is an extra input, or the sums are whole, finish_sums() has done all but the store. `padding` is
 * how many lanes after the channels are zeroed, which only a span above 1 can do. It spoils `sums`.
 */
INLINE void finish_places(global void *data, const int *places, int count, const channels *given,
                          int padding, const numbers_args *numbers, summed *sums, peaks *seen) {
    const channels some = *given;
    const numbers_args own_numbers = *numbers; /* which no store can change */
    words *results = (words *)sums, kept = as_uint16(LANE_NUMBERS < some.count);
    peaks own = NO_PEAKS;
    ROLLED(int index = 0; index < count; index++) {
        if (places[index] == OUTSIDE)
            continue;
        words result = HAS_EXTRA || REQUANTIZES
                           ? as_uint16(sums[index])
                           : finish_with(as_float16(sums[index]), 0, &own_numbers, ALL_LANES, &own);
        if (channel_spans[0] == 1)
            results[index] = result;
        else
            store_channels(data, places[index], &some, some.count + padding, result & kept);
    }
    merge_peaks(seen, &own, &some);
    ROLLED(int index = 0, run; channel_spans[0] == 1 && index < count; index += run) {
        int place = places[index];
        run = place == OUTSIDE ? 1 : run_of(places + index, count - index);
        if (run >= SHORTEST_RUN) {
            store_run(data, place, run, &some, results + index);
        } else {
            run = 1;
            if (place != OUTSIDE)
                store_channels(data, place, &some, some.count, results[index]);
        }
    }
}
