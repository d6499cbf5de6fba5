/* Winograd's F(4, 3) along one axis: 4 outputs of 3 taps from 6 products, in place of 12.
 *
 * The taps and the outputs are polynomials, evaluated at 0, +-NEAR, +-FAR and infinity. These
 * points are exact in a float, and round several times less than the customary 1 and 2. */
#include "cl_kernels/channels.cl"

enum { TAPS = 3, TILE = 4, POINTS = 6, SQUARE = POINTS * POINTS };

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

/* Transformed weights are floats: for each vector of output channels, each point's channels. */
INLINE int transformed_address(const product_plan *plan, int vector, int point) {
    return (vector * SQUARE + point) * plan->channels;
}
