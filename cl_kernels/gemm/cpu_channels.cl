/* Loads and stores vectors of 16 channels of one pixel, in any layout, for the CPU kernels.
 *
 * An element's address is a base plus its channel's offset. The base is what all the other axes
 * add: it stands for a pixel, or for a term of the weights. Callers pass lists of bases.
 *
 * Options, besides those of gemm/epilogue.cl and cpu/vectors.cl:
 * CHANNEL_SPANS  for each operand, its span: how many channels are contiguous in memory, which is
 *                16, 8, 4 or 1. Where it is 1, as in nchw, consecutive bases may be contiguous
 *                instead. Such a run of bases is moved a channel at a time, and transposed in
 *                registers
 * REQUANTIZES    the operands are quantized, and the sums are integers */
#include "cl_kernels/cpu/transpose.cl"

#include "cl_kernels/gemm/axes.cl"
#include "cl_kernels/gemm/epilogue.cl"

constant int channel_spans[PRODUCT_OPERANDS] = {CHANNEL_SPANS};

/* The base of a pixel outside the image, which reads as zero and is not written. */
#define OUTSIDE INT_MIN
/* Runs a block once, with `choice` equal to `chosen`, which is below `count`. The block is compiled
 * for each value, so a loop in it does not branch on the choice. */
#define FOR_CHOSEN(choice, count, chosen)                                                          \
    UNROLLED(int choice = 0; choice < (count); choice++) if (choice == (chosen))
/* The fewest contiguous bases that repay a transpose. */
enum { SHORTEST_RUN = 5 };

/* The offsets of 16 channels from a base. Lanes past `count` repeat the last channel. */
typedef struct {
    union {
        int16 vector;
        int lanes[LANES];
    } offsets;
    int count;
    int end, zero_point; /* copied from the operand's arguments */
} channel_vector;

/* Describes up to 16 channels, from `first` on and before `end`. */
INLINE channel_vector channels_of(const operand_args *operand, axis_args axis, int first, int end) {
    int16 indices = first + LANE_NUMBERS < end ? first + LANE_NUMBERS : end - 1;
    channel_vector channels = {
        {OFFSET_ALONG(axis, indices)}, min(end - first, LANES), operand->end, operand->zero_point};
    return channels;
}

/* Loads `count` contiguous elements without reading at or past the address `end`. The other lanes
 * may hold anything. */
INLINE words load_up_to(int operand, global const void *data, int address, int count, int end) {
    return address <= end - LANES
               ? load_vector(operand, data, address)
               : load_masked_vector(operand, data, address, LANE_NUMBERS < count);
}

INLINE void store_up_to(global void *data, int address, int count, words value) {
    if (count == LANES)
        store_vector(data, address, false, value);
    else
        store_masked_vector(data, address, LANE_NUMBERS < count, value);
}

/* A quantized element minus its zero point. */
INLINE int16 steps_of(int operand, words stored, int zero_point) {
    return decode_whole(types[operand], stored) - zero_point;
}

/* Stored elements as the floats that are multiplied. Quantized ones are not scaled. */
INLINE real decode_term(int operand, words stored, int zero_point) {
    if (REQUANTIZES && bytes_of(operand) == 1)
        return convert_float16(steps_of(operand, stored, zero_point));
    return decode(operand, stored, NULL);
}

/* Loads the channels at one base, with one load for each span. A span that lies wholly past the
 * last channel reloads the last span: REPEATED steps back from the last channel to that span's
 * start. */
INLINE words load_channels(int operand, global const void *data, int base,
                           const channel_vector *channels) {
    int span = channel_spans[operand];
    const int *offsets = channels->offsets.lanes;
#define SPAN(count, lane)                                                                          \
    load_spans##count(operand, data, base + (offsets[lane] - (count > 1 ? REPEATED(lane) : 0)),    \
                      count, 0)
#define REPEATED(lane) (lane < channels->count ? 0 : (channels->count - 1) % span)
#define FOUR(lane) SPAN(1, lane), SPAN(1, lane + 1), SPAN(1, lane + 2), SPAN(1, lane + 3)
    return span == 16 ? load_up_to(operand, data, base + offsets[0], channels->count, channels->end)
           : span == 8 ? (words)(SPAN(8, 0), SPAN(8, 8))
           : span == 4 ? (words)(SPAN(4, 0), SPAN(4, 4), SPAN(4, 8), SPAN(4, 12))
                       : (words)(FOUR(0), FOUR(4), FOUR(8), FOUR(12));
}

/* How many bases at the start of the list are consecutive addresses, up to 16. */
INLINE int run_of(const int *bases, int count) {
    int run = 1;
    ROLLED(; run < min(count, LANES) && bases[run] == bases[0] + run; run++) {}
    return run;
}

/* Loads a vector for each of `run` consecutive bases, by a 16x16 transpose. */
INLINE void load_run(int operand, global const void *data, int base, int run,
                     const channel_vector *channels, real *vectors) {
    words square[LANES], transposed[LANES];
    ROLLED(int lane = 0; lane < LANES; lane++) {
        square[lane] =
            load_up_to(operand, data, base + channels->offsets.lanes[lane], run, channels->end);
    }
    transpose_square(square, transposed);
    ROLLED(int index = 0; index < run; index++) {
        vectors[index] = decode_term(operand, transposed[index], channels->zero_point);
    }
}

/* Loads a vector for the first base, or for a run of bases that starts there, and returns how many
 * vectors it loaded. */
INLINE int load_next(int operand, global const void *data, const int *bases, int count,
                     const channel_vector *channels, real *vectors) {
    int base = bases[0];
    int run = channel_spans[operand] == 1 && base != OUTSIDE ? run_of(bases, count) : 1;
    if (run >= SHORTEST_RUN) {
        load_run(operand, data, base, run, channels, vectors);
        return run;
    }
    vectors[0] = base == OUTSIDE
                     ? 0
                     : decode_term(operand, load_channels(operand, data, base, channels),
                                   channels->zero_point);
    return 1;
}

/* Loads and decodes a vector of channels for each of `count` bases. */
INLINE void load_at_bases(int operand, global const void *data, const int *bases, int count,
                          const channel_vector *given, real *vectors) {
    const channel_vector channels = *given;
    ROLLED(int index = 0; index < count;) {
        index += load_next(operand, data, bases + index, count - index, &channels, vectors + index);
    }
}

/* Stores a vector at one base. `count` includes the padding lanes after the channels. */
INLINE void store_channels(global void *data, int base, const channel_vector *channels, int count,
                           words value) {
    const int *offsets = channels->offsets.lanes;
#define STORE_SPAN(span, lane, swizzle)                                                            \
    if (lane < count)                                                                              \
    store_spans##span(data, base + offsets[lane], span, 0, value.swizzle)
    if (channel_spans[0] == 16) {
        store_up_to(data, base + offsets[0], count, value);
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
            store_one(data, base + offsets[lane], stored.lanes[lane]);
        }
    }
}

/* Stores a vector at each of `run` consecutive bases, by a 16x16 transpose. */
INLINE void store_run(global void *data, int base, int run, const channel_vector *channels,
                      const words *vectors) {
    words square[LANES], transposed[LANES];
    if (run < LANES)
        ROLLED(int index = 0; index < LANES; index++) {
            square[index] = vectors[min(index, run - 1)];
        }
    transpose_square(run < LANES ? square : vectors, transposed);
    ROLLED(int lane = 0; lane < channels->count; lane++) {
        store_up_to(data, base + channels->offsets.lanes[lane], run, transposed[lane]);
    }
}

/* Merges the peaks `found` in a vector into the work-item's, ignoring lanes past the last
 * channel. */
INLINE void merge_peaks(peaks *seen, const peaks *found, const channel_vector *channels) {
    raise_level(&seen->peak, found->peak, LANE_NUMBERS < channels->count);
}

/* The last step of every CPU kernel: applies the activation and the epilogue to each vector of
 * sums, converts it to the output's type, and stores it at its base. If there is an extra input, or
 * the product is quantized, finish_sums() has already done all but the store.
 *
 * `padding` lanes after the channels are zeroed, but only if the output's span is above 1. `sums`
 * is overwritten. */
INLINE void finish_and_store(global void *data, const int *bases, int count,
                             const channel_vector *given, int padding, const numbers_args *numbers,
                             summed *sums, peaks *seen) {
    const channel_vector channels = *given;
    const numbers_args private_numbers = *numbers; /* a copy that no store can alias */
    words *results = (words *)sums, kept = as_uint16(LANE_NUMBERS < channels.count);
    peaks found = NO_PEAKS;
    ROLLED(int index = 0; index < count; index++) {
        if (bases[index] == OUTSIDE)
            continue;
        words result = HAS_EXTRA || REQUANTIZES ? as_uint16(sums[index])
                                                : finish_with(as_float16(sums[index]), 0,
                                                              &private_numbers, ALL_LANES, &found);
        if (channel_spans[0] == 1)
            results[index] = result;
        else
            store_channels(data, bases[index], &channels, channels.count + padding, result & kept);
    }
    merge_peaks(seen, &found, &channels);
    /* With a span of 1 nothing has been stored yet, so that runs of bases can go together. */
    ROLLED(int index = 0, run; channel_spans[0] == 1 && index < count; index += run) {
        int base = bases[index];
        run = base == OUTSIDE ? 1 : run_of(bases + index, count - index);
        if (run >= SHORTEST_RUN) {
            store_run(data, base, run, &channels, results + index);
        } else {
            run = 1;
            if (base != OUTSIDE)
                store_channels(data, base, &channels, channels.count, results[index]);
        }
    }
}
