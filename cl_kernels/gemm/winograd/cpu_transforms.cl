/* Winograd's F(4, 3) along one axis: 4 outputs of 3 taps from 6 products, in place of 12.
 *
 * The taps and the outputs are polynomials, evaluated at 0, +-NEAR, +-FAR and infinity. These
 * points are exact in a float, and round several times less than the customary 1 and 2. */
#include "cl_kernels/gemm/cpu_terms.cl"

enum { TAPS = 3, TILE = 4, POINTS = 6, WINDOW = TAPS * TAPS, SQUARE = POINTS * POINTS };

#define NEAR 0.625f
#define FAR 1.5f
#define NEAR2 (NEAR * NEAR)
#define FAR2 (FAR * FAR)

/* Each reads values that lie `step` apart, and writes its results side by side. */

INLINE void transform_taps(const real *taps, int step, real *points) {
    real first = taps[0], middle = taps[step], last = taps[2 * step];
    real near = first + NEAR2 * last, far = first + FAR2 * last;
    float near_scale = 1 / (2 * NEAR2 * (NEAR2 - FAR2)),
          far_scale = 1 / (2 * FAR2 * (FAR2 - NEAR2));
    points[0] = first * (1 / (NEAR2 * FAR2));
    points[1] = (near + NEAR * middle) * near_scale;
    points[2] = (near - NEAR * middle) * near_scale;
    points[3] = (far + FAR * middle) * far_scale;
    points[4] = (far - FAR * middle) * far_scale;
    points[5] = last;
}

INLINE void transform_inputs(const real *inputs, int step, real *points) {
#define AT(index) inputs[(index)*step]
    real near_even = AT(4) - FAR2 * AT(2), near_odd = AT(3) - FAR2 * AT(1);
    real far_even = AT(4) - NEAR2 * AT(2), far_odd = AT(3) - NEAR2 * AT(1);
    points[0] = near_even - NEAR2 * (AT(2) - FAR2 * AT(0));
    points[1] = near_even + NEAR * near_odd;
    points[2] = near_even - NEAR * near_odd;
    points[3] = far_even + FAR * far_odd;
    points[4] = far_even - FAR * far_odd;
    points[5] = AT(5) - FAR2 * AT(3) - NEAR2 * near_odd;
}

INLINE void transform_products(const real *points, real *outputs) {
    real near_even = points[1] + points[2], near_odd = points[1] - points[2];
    real far_even = points[3] + points[4], far_odd = points[3] - points[4];
    outputs[0] = points[0] + near_even + far_even;
    outputs[1] = NEAR * near_odd + FAR * far_odd;
    outputs[2] = NEAR2 * near_even + FAR2 * far_even;
    outputs[3] = NEAR2 * NEAR * near_odd + (FAR2 * FAR * far_odd + points[5]);
}

/* Lane k gets the sum of the lanes of vector k. It spoils the vectors. */
INLINE real sum_each(real *vectors) {
    UNROLLED(int count = LANES / 2; count > 0; count /= 2) {
        UNROLLED(int index = 0; index < count; index++) {
            real a = vectors[2 * index], b = vectors[2 * index + 1];
            vectors[index] = (real)(a.even, b.even) + (real)(a.odd, b.odd);
        }
    }
    return vectors[0];
}

/* Transformed weights are floats: for each vector of output channels, each point's channels. */
INLINE int transformed_address(const product_args *args, int vector, int point) {
    return (vector * SQUARE + point) * args->channels;
}

/* After them comes a vector for each 16 input channels, with their gains
 * (gemm/winograd/cpu_range.cl). */
INLINE int gains_address(const product_args *args, int vector) {
    return transformed_address(args, divide_up(args->columns, LANES), 0) + vector;
}

/* And then one for each 16 output channels, with the least shares that their filters need. */
INLINE int shares_address(const product_args *args, int vector) {
    return gains_address(args, divide_up(args->channels, LANES)) + vector;
}

/* Up to 16 input channels' weights for a vector of filters, the taps fastest. Returns how many. */
OUT_OF_LINE int load_taps(const product_args *restrict args, global const void *weights, int vector,
                          int first, real *restrict taps) {
    const operand_args *axes = &args->operands[OPERAND_WEIGHTS];
    int count = min(args->channels - first, LANES), places[LANES * WINDOW];
    ROLLED(int channel = 0; channel < count; channel++) {
        UNROLLED(int tap = 0; tap < WINDOW; tap++) {
            places[channel * WINDOW + tap] = axes->offset + along(axes->channel, first + channel) +
                                             along(axes->y, tap / TAPS) +
                                             along(axes->x, tap % TAPS);
        }
    }
    channels columns = weight_columns(args, 0, vector);
    load_places(OPERAND_WEIGHTS, weights, places, count * WINDOW, &columns, taps);
    return count;
}
