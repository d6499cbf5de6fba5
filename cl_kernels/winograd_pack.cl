/* Transforms 3x3 weights for `winograd`. A work-item takes 16 input by 16 output channels. The
 * last few find what decides where the method may be used. */
#include "cl_kernels/winograd_transforms.cl"

INLINE void transform_window(const real *taps, real *points) {
    real columns[TAPS][POINTS];
    UNROLLED(int j = 0; j < TAPS; j++) {
        transform_taps(taps + j, TAPS, columns[j]);
    }
    UNROLLED(int i = 0; i < POINTS; i++) {
        transform_taps(&columns[0][i], POINTS, points + i * POINTS);
    }
}

OUT_OF_LINE void pack_square(int item, global real *packed, global const void *weights,
                             const product_plan *restrict plan) {
    int first = next_digit(&item, divide_up(plan->channels, LANES)) * LANES;
    real taps[LANES * WINDOW], points[LANES][SQUARE];
    int count = load_taps(plan, weights, item, first, taps);
    ROLLED(int channel = 0; channel < count; channel++) {
        transform_window(taps + channel * WINDOW, points[channel]);
    }
    ROLLED(int point = 0; point < SQUARE; point++) {
        ROLLED(int channel = 0; channel < count; channel++) {
            packed[transformed_address(plan, item, point) + first + channel] =
                points[channel][point];
        }
    }
}

/* A channel's gain is the sum of its weights' magnitudes. The lanes past the last channel get 0. */
OUT_OF_LINE real find_gains(int inputs, global const void *weights,
                            const product_plan *restrict plan) {
    real taps[LANES * WINDOW], sums[LANES] = {0};
    ROLLED(int vector = 0; vector * LANES < plan->columns; vector++) {
        int count = load_taps(plan, weights, vector, inputs * LANES, taps);
        int16 is_filter = vector * LANES + LANE_NUMBERS < plan->columns;
        ROLLED(int index = 0; index < count * WINDOW; index++) {
            sums[index / WINDOW] += is_filter ? fabs(taps[index]) : 0;
        }
    }
    return sum_each(sums);
}

/* The share of a tile that each filter needs in every window (winograd_range.cl). A filter's terms
 * may miss the few values that a window holds if some of its weights are zero, and any number of
 * values if most are next to nothing. A filter of whole numbers counts, and must do so exactly. */
OUT_OF_LINE real find_least_shares(int vector, global const void *weights,
                                   const product_plan *restrict plan) {
    const float negligible = 1.0f / 64; /* of the mean magnitude */
    real taps[LANES * WINDOW], total = 0, small = 0, zeros = 0;
    int16 is_whole = -1;
    float terms = (float)plan->channels * WINDOW;
    ROLLED(int first = 0; first < plan->channels; first += LANES) {
        ROLLED(int index = load_taps(plan, weights, vector, first, taps) * WINDOW; index-- > 0;) {
            total += fabs(taps[index]);
            is_whole &= taps[index] == rint(taps[index]);
        }
    }
    ROLLED(int first = 0; first < plan->channels; first += LANES) {
        ROLLED(int index = load_taps(plan, weights, vector, first, taps) * WINDOW; index-- > 0;) {
            small += fabs(taps[index]) < total * (negligible / terms) ? (real)1 : 0;
            zeros += taps[index] == 0 ? (real)1 : 0;
        }
    }
    return small > terms / 2 || (is_whole && total > 0) ? INFINITY
           : zeros > terms / 16 && total > 0            ? (real)3
                                                        : 1;
}

KERNEL winograd_pack(global real *packed, global const void *weights, product_plan plan) {
    int inputs = divide_up(plan.channels, LANES), item = get_global_id(0);
    int extra = item - inputs * divide_up(plan.columns, LANES);
    if (extra < 0)
        pack_square(item, packed, weights, &plan);
    else if (extra < inputs)
        packed[gains_address(&plan, extra)] = find_gains(extra, weights, &plan);
    else
        packed[shares_address(&plan, extra - inputs)] =
            find_least_shares(extra - inputs, weights, &plan);
}
