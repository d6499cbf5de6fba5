/* Depthwise conv2d on a GPU, the `slices` variant. Each input channel is a group of its own, and
 * makes `multiplier` output channels. For output channel n at the pixel (h, w):
 *
 *     output[n, h, w] = bias[n] + the sum over taps (i, j) of
 *         weights[n, i, j] * input[n / multiplier, h * stride + i * dilation - padding,
 *                                                  w * stride + j * dilation - padding]
 *
 * The host describes all the groups as a single GEMM (gemm/args.h), whose rows (M) are the output
 * pixels, whose columns (N) are all the output channels, and whose terms (K) are the taps. The code
 * calls the input `x`. A work-item computes a slice of four channels, which is one vec4, for ROWS
 * pixels.
 *
 * Options, besides those of gemm/gpu_tile.cl, of which IS_DEPTHWISE, VEC4S and LAYERS are always 1:
 * ROWS         the pixels that a work-item computes
 * ITEMS_DOWN   the work-items of a work-group along M, and so the distance between those pixels
 * REQUANTIZES  the operands are quantized, and the sums are integers */
#include "cl_kernels/gemm/gpu_direct.cl"

/* sum + x * weights, lane by lane. */
#if REQUANTIZES
INLINE summed4 add_by_lane(summed4 sum, vec4 x, vec4 weights) {
    return as_uint4(mad24(x, weights, as_int4(sum)));
}
#else
INLINE float4 add_by_lane(float4 sum, vec4 x, vec4 weights) {
    return sum + convert_float4(x * weights);
}
#endif

/* Adds one tap to the sums of each of this work-item's pixels. */
INLINE void add_tap(INPUT(OPERAND_X) x, DECLARE_WEIGHTS, const gpu_tile *tile, const pixel *pixels,
                    uint tap, accumulators *sums) {
    int column = column_of(tile, ITEM_ACROSS);
    vec4 factors = load_weights(weights, tile, tap, 0, column);
    k_position position = k_position_of(&tile->args->terms, &tile->sub, tap);
    EACH_ROW(row) {
        vec4 inputs = load_x(x, tile, pixels[row], position, column, tile->args->product.columns);
        sums->running[row][0] = add_by_lane(sums->running[row][0], inputs, factors);
    }
}

#define ADD_TAP(tap) add_tap(input1, WEIGHTS, &tile, pixels, tap, &sums)

KERNEL gemm_gpu_depthwise(DECLARE_BUFFERS gpu_product_args args DECLARE_STATUS) {
    gpu_tile tile = tile_of(&args);
    /* A tile may overhang M or N, and a work-item that has no output is spare. */
    if (IS_SPARE(tile, args))
        return;
    pixel pixels[ROWS];
    accumulators sums;
    EACH_ROW(row) {
        pixels[row] = pixel_of(&tile, OPERAND_X, ITEM_DOWN + row * ITEMS_DOWN);
    }
    start_sums(&sums);
    SUM_OVER_K(tile, sums, ADD_TAP);
    peaks seen = NO_PEAKS;
    store_sums(TARGET, EACH_INPUT(PASS_INPUT)(&tile), &sums, &seen);
    REPORT_PEAKS(seen);
}
