/* Packs 3x3 weights for winograd/cpu.cl: transforms each filter's 9 taps into 36 points. The packed
 * layout is described in winograd/cpu_transforms.cl, and the options in gemm/cpu_terms.cl.
 *
 * There are three kinds of work-item, in this order. Most transform 16 input by 16 output channels.
 * Then one for each 16 input channels finds their gains, and one for each 16 output channels finds
 * the shares that their filters need. Both serve the test of whether the transforms are accurate
 * enough for a tile (winograd/cpu_range.cl). A gain is the size of an input channel's weights, and
 * a share is how much of a tile's magnitude a 3x3 window holds. */
#include "cl_kernels/gemm/winograd/cpu_transforms.cl"

INLINE void transform_window(const real *taps, real *points) {
    real columns[TAPS][POINTS];
    UNROLLED(int j = 0; j < TAPS; j++) {
        transform_taps(taps + j, TAPS, columns[j]);
    }
    UNROLLED(int i = 0; i < POINTS; i++) {
        transform_taps(&columns[0][i], POINTS, points + i * POINTS);
    }
}

/* Transforms the filters of 16 input by 16 output channels. Once the input channels are taken off
 * `item`, it is the vector of output channels. */
OUT_OF_LINE void pack_filters(int item, global real *packed, global const void *weights,
                              const product_args *restrict args) {
    int inputs = take_coordinate(&item, input_vectors(args));
    input_vector from = input_vector_numbered(args, inputs);
    int first = from.tap_z * args->channels + from.channel;
    real taps[LANES * WINDOW], points[LANES][SQUARE];
    int count = load_taps(args, weights, item, inputs, taps);
    ROLLED(int channel = 0; channel < count; channel++) {
        transform_window(taps + channel * WINDOW, points[channel]);
    }
    ROLLED(int point = 0; point < SQUARE; point++) {
        ROLLED(int channel = 0; channel < count; channel++) {
            packed[transformed_address(args, item, point) + first + channel] =
                points[channel][point];
        }
    }
}

/* The most that one of each filter's `count` weights may add to a gain. A huge weight would make
 * its channel hide the outliers of all others, and from every filter. The limit is a multiple of
 * the magnitudes' power mean of order 1/8, which a few huge ones barely move. */
INLINE real limit_of_weights(const real *taps, int count) {
    const float most_over_usual = 256;
    real roots = 0;
    ROLLED(int index = 0; index < count; index++) {
        roots += sqrt(sqrt(sqrt(fabs(taps[index]))));
    }
    real usual = roots / (float)count;
    UNROLLED(int squaring = 0; squaring < 3; squaring++) {
        usual *= usual;
    }
    return most_over_usual * usual;
}

/* The gains of a vector of input channels. A channel's gain is the sum of the magnitudes of all its
 * weights. The lanes past the last channel get 0. */
OUT_OF_LINE real find_gains(int inputs, global const void *weights,
                            const product_args *restrict args) {
    real taps[LANES * WINDOW], sums[LANES] = {0};
    ROLLED(int vector = 0; vector * LANES < args->columns; vector++) {
        int count = load_taps(args, weights, vector, inputs, taps);
        int16 is_filter = vector * LANES + LANE_NUMBERS < args->columns;
        real limit = limit_of_weights(taps, count * WINDOW);
        ROLLED(int index = 0; index < count * WINDOW; index++) {
            sums[index / WINDOW] += is_filter ? fmin(fabs(taps[index]), limit) : 0;
        }
    }
    return sums_of_lanes(sums);
}

/* The least share of a tile that each of 16 filters needs in every window. An ordinary filter needs
 * 1. One with over 1/16 zeros needs 3, since its terms may miss a few of a window's values. Two
 * kinds never take Winograd's method: a filter whose weights are mostly negligible, which may miss
 * any number of values, and a filter of whole numbers, which may be counting and must then be
 * exact. */
OUT_OF_LINE real find_least_shares(int vector, global const void *weights,
                                   const product_args *restrict args) {
    const float negligible = 1.0f / 64; /* of the mean magnitude */
    real taps[LANES * WINDOW], total = 0, small = 0, zeros = 0;
    int16 is_whole = -1;
    float terms = (float)args->channels * planes_of_taps(args) * WINDOW;
    ROLLED(int inputs = 0; inputs < input_vectors(args); inputs++) {
        ROLLED(int index = load_taps(args, weights, vector, inputs, taps) * WINDOW; index-- > 0;) {
            total += fabs(taps[index]);
            is_whole &= taps[index] == rint(taps[index]);
        }
    }
    ROLLED(int inputs = 0; inputs < input_vectors(args); inputs++) {
        ROLLED(int index = load_taps(args, weights, vector, inputs, taps) * WINDOW; index-- > 0;) {
            small += fabs(taps[index]) < total * (negligible / terms) ? (real)1 : 0;
            zeros += taps[index] == 0 ? (real)1 : 0;
        }
    }
    return small > terms / 2 || (is_whole && total > 0) ? INFINITY
           : zeros > terms / 16 && total > 0            ? (real)3
                                                        : 1;
}

KERNEL gemm_winograd_cpu_pack_weights(global real *packed, global const void *weights,
                                      product_args args) {
    int inputs = input_vectors(&args), item = get_global_id(0);
    int extra = item - inputs * divide_up(args.columns, LANES);
    if (extra < 0)
        pack_filters(item, packed, weights, &args);
    else if (extra < inputs)
        packed[gains_address(&args, extra)] = find_gains(extra, weights, &args);
    else
        packed[shares_address(&args, extra - inputs)] =
            find_least_shares(extra - inputs, weights, &args);
}
