/* The transforms of Winograd's F(4, 3) and the layout of its packed weights, for winograd/cpu.cl
 * and winograd/cpu_pack_weights.cl.
 *
 * Along one axis, F(4, 3) computes 4 outputs of 3 taps with 6 multiplications in place of 12:
 *
 *     outputs = transform_products(transform_taps(taps) * transform_inputs(inputs))
 *
 * The transforms evaluate and interpolate polynomials at six points: 0, +-NEAR, +-FAR and infinity.
 * These points are exact in a float, and round several times less than the customary 1 and 2. */
#include "cl_kernels/cpu/lane_sums.cl"
#include "cl_kernels/gemm/cpu_terms.cl"

/* TAPS, TILE and POINTS are sizes along one axis, and WINDOW and SQUARE are sizes in two. */
enum { TAPS = 3, TILE = 4, POINTS = 6, WINDOW = TAPS * TAPS, SQUARE = POINTS * POINTS };

#define NEAR 0.625f
#define FAR 1.5f
#define NEAR2 (NEAR * NEAR)
#define FAR2 (FAR * FAR)

/* The first two transforms read values that lie `step` apart. All write contiguous results. */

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

/* Up to 16 input channels from `channel` on, in one plane of the window. */
typedef struct {
    int tap_z, channel;
} input_vector;

INLINE int input_vectors(const product_args *args) {
    return planes_of_taps(args) * divide_up(args->channels, LANES);
}

/* They are numbered with the channels fastest. */
INLINE input_vector input_vector_numbered(const product_args *args, int number) {
    int in_plane = IS_3D ? take_coordinate(&number, divide_up(args->channels, LANES)) : number;
    return (input_vector){IS_3D ? number : 0, in_plane * LANES};
}

/* Packed weights are vectors of 16 floats, and these three functions give addresses in vectors.
 * First come the transformed weights, as [vector of output channels][point][tap_z][input channel].
 */
INLINE int transformed_address(const product_args *args, int vector, int point) {
    return (vector * SQUARE + point) * planes_of_taps(args) * args->channels;
}

/* Next comes a vector of gains for each input_vector (gemm/winograd/cpu_range.cl). */
INLINE int gains_address(const product_args *args, int vector) {
    return transformed_address(args, divide_up(args->columns, LANES), 0) + vector;
}

/* Last comes a vector for each 16 output channels, with the least shares that their filters
 * need. */
INLINE int shares_address(const product_args *args, int vector) {
    return gains_address(args, input_vectors(args)) + vector;
}

/* Loads a vector of filters' untransformed weights for the input_vector numbered `inputs`, as
 * taps[channel * WINDOW + tap]. Returns the number of channels. */
OUT_OF_LINE int load_taps(const product_args *restrict args, global const void *weights, int vector,
                          int inputs, real *restrict taps) {
    const operand_args *axes = &args->operands[OPERAND_WEIGHTS];
    input_vector from = input_vector_numbered(args, inputs);
    int count = min(args->channels - from.channel, LANES), bases[LANES * WINDOW];
    int start = axes->offset + offset_of_plane(axes, from.tap_z);
    ROLLED(int channel = 0; channel < count; channel++) {
        UNROLLED(int tap = 0; tap < WINDOW; tap++) {
            bases[channel * WINDOW + tap] = start + along(axes->channel, from.channel + channel) +
                                            along(axes->y, tap / TAPS) + along(axes->x, tap % TAPS);
        }
    }
    channel_vector columns = weight_columns(args, 0, vector);
    load_at_bases(OPERAND_WEIGHTS, weights, bases, count * WINDOW, &columns, taps);
    return count;
}
