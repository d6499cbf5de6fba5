/* The transforms of Winograd's F(2, 3) and the addresses in its packed weights, for
 * winograd/gpu.cl and winograd/gpu_pack_weights.cl.
 *
 * Along one axis, F(2, 3) computes 2 outputs of the taps g from the inputs d with 4
 * multiplications in place of 6. Each is called a point:
 *
 *     m0 = (d0 - d2) * g0
 *     m1 = (d1 + d2) * (g0 + g1 + g2) / 2        first output  = m0 + m1 + m2
 *     m2 = (d2 - d1) * (g0 - g1 + g2) / 2        second output = m1 - m2 - m3
 *     m3 = (d1 - d3) * g2
 *
 * The first output takes nothing from d3, and the second nothing from d0. So, unlike in a larger
 * tile, no input reaches an output whose window does not hold it, not even as a rounding error. */
#include "cl_kernels/gemm/gpu_terms.cl"
#include "cl_kernels/gemm/winograd/gpu_args.h"

/* For four filters at once. */
INLINE void transform_taps(float4 first, float4 middle, float4 last, float4 *points) {
    float4 even = 0.5f * first + 0.5f * last;
    points[0] = first;
    points[1] = even + 0.5f * middle;
    points[2] = even - 0.5f * middle;
    points[3] = last;
}

/* Transforms 4x4 inputs in place. Each float4 is a row. */
INLINE void transform_inputs(float4 *rows) {
    float4 d0 = rows[0], d1 = rows[1], d2 = rows[2], d3 = rows[3];
    rows[0] = d0 - d2;
    rows[1] = d1 + d2;
    rows[2] = d2 - d1;
    rows[3] = d1 - d3;
    EACH_INDEX(i, POINTS) {
        float4 d = rows[i];
        rows[i] = (float4)(d.s0 - d.s2, d.s1 + d.s2, d.s2 - d.s1, d.s1 - d.s3);
    }
}

/* Transforms row `i` of a tile's 4x4 sums back, and adds it to the 2x2 outputs that take it. */
INLINE void add_row_of_sums(int i, float4 m0, float4 m1, float4 m2, float4 m3, float4 *outputs) {
    float4 left = m0 + m1 + m2, right = m1 - m2 - m3;
    if (i < POINTS - 1) {
        outputs[0] += left;
        outputs[1] += right;
    }
    if (i > 0) {
        float sign = i == 1 ? 1 : -1;
        outputs[2] += sign * left;
        outputs[3] += sign * right;
    }
}

/* How many channels a point's sum runs over, in all the planes of the window. */
INLINE int summed_channels(const product_args *product) {
    return planes_of_taps(product) * product->channels;
}

/* The terms of that sum. In 3-D they include those that pad each z's channels to whole vec4s. */
INLINE int count_terms(const gpu_product_args *args) {
    return IS_3D ? args->terms.vec4s * VEC4 : args->product.channels;
}

/* A term's z and channel, either of which may be past the end. The channels run fastest. */
INLINE k_position term_numbered(const terms_args *terms, int term) {
    uint k4 = (uint)term / VEC4;
    k_position position;
    position.channel =
        IS_3D ? take_index(&k4, terms->channel_vec4s) * VEC4 + (uint)term % VEC4 : term;
    position.z = IS_3D ? k4 : 0;
    position.y = position.x = 0;
    return position;
}

INLINE bool is_term(const product_args *product, k_position term) {
    return term.channel < product->channels && term.z < planes_of_taps(product);
}

/* These two give addresses in vec4s. `vec4_number` counts the vec4s of filters. */
INLINE uint plane_address(const terms_args *terms, uint vec4_number, uint plane) {
    return (vec4_number / PANEL_VEC4S * PLANES + plane) * terms->packed_terms * PANEL_VEC4S +
           vec4_number % PANEL_VEC4S;
}

INLINE uint measures_address(const terms_args *terms, uint vec4_number) {
    return terms->column_vec4s * PLANES * terms->packed_terms + vec4_number * FILTER_MEASURES;
}
