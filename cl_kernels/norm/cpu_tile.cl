/* softmax on a processor, across an axis that is short or blocked: the `tile` variant.
 * norm/statistics.cl has the formulas.
 *
 * A pixel is one normalization group, and its elements are its channels. They lie in spans of SPAN:
 * a single span if the axis is the innermost, and else one for each block. The spans of
 * neighbouring pixels follow each other, in the input and in the output. A tile is 16 pixels,
 * transposed so that each channel is a vector in private memory, and no lanes have to be merged. A
 * work-item takes a range of tiles.
 *
 * Options: RANK, those of norm/statistics.cl and cpu/vectors.cl, and
 * SPAN     the channels that lie side by side
 * SWEEPS   1 if the input is prefetched by a sweep (cpu/sweep.cl)
 * STREAMS  1 if whole tiles are stored past the cache */
#include "cl_kernels/cpu/sweep.cl"
#include "cl_kernels/cpu/transpose.cl"

#include "cl_kernels/norm/statistics.cl"
#include "layouts/accessors.cl"

enum { PIXEL_AXIS = RANK - 2, CHANNEL_AXIS };
/* How far ahead each of a blocked tensor's runs is prefetched, if there is no sweep. */
enum { BYTES_AHEAD = 512 };

#define EACH_SPAN(first) ROLLED(int first = 0; first < args->channels; first += SPAN)
#define EACH_PLACE(place) UNROLLED(int place = 0; place < SPAN; place++)

/* A tile's address in the output and in the input, and how many of its pixels exist. */
typedef struct {
    int output, input, pixels;
} tile;

/* The lanes of vector `index`, in memory's order, that belong to pixels which exist. */
INLINE int16 lanes_of_tile(tile current, int index) {
    return lanes_below(index * LANES, current.pixels * SPAN);
}

/* Fills `channels`, and returns each pixel's largest element. */
INLINE real load_tile(const norm_tile_args *args, tile current, global const void *input,
                      real *channels, sweep *swept) {
    real largest = -INFINITY;
    EACH_SPAN(first) {
        int address = current.input + offset_along(&args->general.views[X], CHANNEL_AXIS, first);
        if (SWEEPS)
            sweep_on(swept, X, input, address, LANES * SPAN, 0);
        words vectors[LONGEST_SPAN];
        EACH_PLACE(index) {
            if (!SWEEPS)
                PREFETCH((global const uchar *)input +
                         ((ptrdiff_t)address + index * LANES) * bytes_of(X) + BYTES_AHEAD);
            vectors[index] = load_masked_vector(X, input, address + index * LANES,
                                                lanes_of_tile(current, index));
        }
        transpose(vectors, SPAN, true);
        EACH_PLACE(place) {
            real x = decode(X, convert_uint16(vectors[place]), &args->general.numbers);
            channels[first + place] = x;
            if (first + place < args->channels)
                largest = x > largest ? x : largest;
        }
    }
    return largest;
}

INLINE statistics measure(const norm_tile_args *args, const real *channels, real centre) {
    partial spread = partial_of_nothing();
    EACH_SPAN(first) {
        real sum = 0;
        ROLLED(int channel = first; channel < min(first + SPAN, args->channels); channel++) {
            sum += spread_term(channels[channel] - centre);
        }
        spread = merge(spread, partial_of(sum, 0));
    }
    return statistics_of(centre, 0, spread.value, &args->general.numbers);
}

/* Finishes the results, with zeros for the padding lanes, and stores them. */
INLINE void store_tile(const norm_tile_args *args, tile current, global void *output,
                       const real *channels, statistics stats, peaks *seen) {
    EACH_SPAN(first) {
        words results[SPAN], vectors[LONGEST_SPAN];
        ROLLED(int place = 0; place < SPAN; place++) {
            int16 exists = lanes_below(0, first + place < args->channels ? current.pixels : 0);
            real x[MOST_INPUTS] = {channels[first + place]};
            results[place] = CONVERT(
                WORD, exists ? normalized(x, stats, &args->general.numbers, exists, seen) : 0);
        }
        EACH_PLACE(place) {
            vectors[place] = results[place];
        }
        transpose(vectors, SPAN, false);
        int address = current.output + offset_along(&args->general.views[0], CHANNEL_AXIS, first);
        EACH_PLACE(index) {
            if (current.pixels == LANES)
                store_vector(output, address + index * LANES, STREAMS, vectors[index]);
            else
                store_masked_vector(output, address + index * LANES, lanes_of_tile(current, index),
                                    vectors[index]);
        }
    }
}

OUT_OF_LINE void normalize_tiles(int item, global void *output, global const void *input,
                                 const norm_tile_args *restrict args, peaks *found) {
    peaks seen = NO_PEAKS;
    sweep swept = 0;
    real channels[NORM_TILE_CHANNELS + SPAN];
    tile current = {0, 0, 0};
    int first = item * args->tiles_per_item, index[RANK];
    index[PIXEL_AXIS] = args->pixels;
    ROLLED(int done = 0; done < min(args->tiles_per_item, (int)args->general.order.count - first);
           done++) {
        /* Only the first tile of an item, and of a row of pixels, is found by division. */
        if (index[PIXEL_AXIS] >= args->pixels) {
            index_of_number(&args->general.order, first + done, index);
            index[PIXEL_AXIS] *= LANES;
            current.output = address_of(&args->general.views[0], index);
            current.input = address_of(&args->general.views[X], index);
        }
        current.pixels = min(args->pixels - index[PIXEL_AXIS], (int)LANES);
        real centre = load_tile(args, current, input, channels, &swept);
        store_tile(args, current, output, channels, measure(args, channels, centre), &seen);
        index[PIXEL_AXIS] += current.pixels;
        current.output += current.pixels * SPAN;
        current.input += current.pixels * SPAN;
    }
    *found = seen;
}

KERNEL norm_cpu_tile(global void *output, global const void *input,
                     norm_tile_args args DECLARE_STATUS) {
    peaks seen;
    normalize_tiles(get_global_id(0), output, input, &args, &seen);
    REPORT_PEAKS(seen);
}
