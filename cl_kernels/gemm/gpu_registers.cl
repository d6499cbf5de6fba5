/* Convolutions and matrix products on a GPU, the `registers` variant: an implicit GEMM
 * (gemm/args.h) that stages no operands in local memory. That suits phones, and a small M on any
 * GPU.
 *
 * A work-item sums ROWS rows by VEC4S vec4s (vectors of four) of columns in registers, over its
 * range of K. `k4` is an index along K in vec4s. A layer is a set of work-items that covers the
 * work-group's tile once. If there are several, they sum different ranges of K, and merge their
 * sums through local memory.
 *
 * Options, besides those of gemm/gpu_tile.cl:
 * LAYERS       the layers in a work-group
 * REQUANTIZES  the operands are quantized, and the inner loop is gemm/quantized/gpu_dot.cl */
#include "cl_kernels/gemm/gpu_direct.cl"

#if REQUANTIZES
#include "cl_kernels/gemm/quantized/gpu_dot.cl"
#define ADD_TERMS(k4) add_bytes(input1, packed, &tile, pixels, k4, &sums, &totals)
#else
#define ADD_TERMS(k4) add_terms(input1, WEIGHTS, &tile, pixels, k4, &sums)

/* Adds one vec4 of K to all of this work-item's sums. */
INLINE void add_terms(INPUT(OPERAND_X) x, DECLARE_WEIGHTS, const gpu_tile *tile,
                      const pixel *pixels, uint k4, accumulators *sums) {
    vec4 factors[VEC4S][VEC4];
    EACH_VEC4(across) {
        EACH_LANE(lane, VEC4) {
            factors[across][lane] = load_weights(
                weights, tile, k4, lane, column_of(tile, ITEM_ACROSS + across * ITEMS_ACROSS));
        }
    }
    EACH_ROW(row) {
        /* A transposed convolution skips the taps that lie outside its input. */
        if (!has_terms(tile, pixels[row], k4))
            continue;
        vec4 terms = load_terms(x, tile, pixels[row], k4);
        EACH_VEC4(across) {
            sums->running[row][across] =
                add_products(sums->running[row][across], terms, factors[across]);
        }
    }
}
#endif

/* The work-items of all layers but the first. */
enum { OTHER_ITEMS = GROUP_SIZE - LAYER_ITEMS };

/* Adds the sums of all other layers to the first layer's. Every work-item must call it. */
INLINE void merge_layers(accumulators *sums, local summed4 *layer_sums) {
#define LAYER_SUM(layer)                                                                           \
    layer_sums[(row * VEC4S + across) * OTHER_ITEMS + ((layer)-1) * LAYER_ITEMS + ITEM_IN_LAYER]
    EACH_SUM(row, across) {
        if (ITEM_LAYER > 0)
            LAYER_SUM(ITEM_LAYER) = total_of(sums, row, across);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ITEM_LAYER > 0)
        return;
    _Pragma("unroll 4") for (int layer = 1; layer < LAYERS; layer++) {
        EACH_SUM(row, across) {
            sums->running[row][across] += LAYER_SUM(layer);
        }
    }
}

KERNEL gemm_gpu_registers(DECLARE_BUFFERS gpu_product_args args DECLARE_STATUS) {
    gpu_tile tile = tile_of(&args);
    bool is_spare = IS_SPARE(tile, args);
    /* A spare work-item has no output inside M and N. With layers it must still reach the barrier,
     * so it gets an empty range of K. */
    if (is_spare && LAYERS == 1)
        return;
    tile.end_k4 = is_spare ? tile.first_k4 : tile.end_k4;
    pixel pixels[ROWS];
    accumulators sums;
    EACH_ROW(row) {
        pixels[row] = pixel_of(&tile, OPERAND_X, ITEM_DOWN + row * ITEMS_DOWN);
    }
    start_sums(&sums);
#if REQUANTIZES
    byte_totals totals = {{0}};
#endif
    SUM_OVER_K(tile, sums, ADD_TERMS);
#if REQUANTIZES
    take_off_zero_points(&tile, &totals, &sums);
#endif
#if LAYERS > 1
    local summed4 layer_sums[ROWS * VEC4S * OTHER_ITEMS];
    merge_layers(&sums, layer_sums);
#endif
    peaks seen = NO_PEAKS;
    if (ITEM_LAYER == 0)
        store_sums(TARGET, EACH_INPUT(PASS_INPUT)(&tile), &sums, &seen);
    REPORT_PEAKS(seen);
}
