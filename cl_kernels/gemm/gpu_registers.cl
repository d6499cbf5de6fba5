/* Products, the `registers` variant, and if IS_DEPTHWISE the `slices` variant. Each work-item reads
 * its own terms, and leaves it to the caches to share them. That suits phones, and few rows
 * anywhere.
 */
#include "cl_kernels/gemm/gpu_store.cl"

#define SUMS_BYTES (REQUANTIZES && !IS_DEPTHWISE)
#if SUMS_BYTES
#include "cl_kernels/gemm/quantized/gpu_dot.cl"
#define ADD_TERMS(k4) add_bytes(input1, packed, &tile, pixels, k4, &sums, &totals)
#else
#define ADD_TERMS(k4) add_terms(input1, WEIGHTS, &tile, pixels, k4, &sums)

INLINE void add_terms(INPUT(OPERAND_X) x, DECLARE_WEIGHTS, const gpu_tile *tile,
                      const pixel *pixels, uint k4, accumulators *sums) {
    vec4 factors[VEC4S][TERMS_PER_VEC4];
    EACH_VEC4(across) {
        EACH_LANE(lane, TERMS_PER_VEC4) {
            factors[across][lane] = load_weights(
                weights, tile, k4, lane, column_of(tile, ITEM_ACROSS + across * ITEMS_ACROSS));
        }
    }
    EACH_ROW(row) {
#if IS_DEPTHWISE
        k_position tap = k_position_of(&tile->args->terms, &tile->sub, k4);
        vec4 channels = load_x(x, tile, pixels[row], tap, column_of(tile, ITEM_ACROSS),
                               tile->args->product.columns);
        sums->running[row][0] = add_by_lane(sums->running[row][0], channels, factors[0][0]);
#else
        if (!has_terms(tile, pixels[row], k4))
            continue;
        vec4 terms = load_terms(x, tile, pixels[row], k4);
        EACH_VEC4(across) {
            sums->running[row][across] =
                add_products(sums->running[row][across], terms, factors[across]);
        }
#endif
    }
}
#endif

enum { SHARING_ITEMS = GROUP_SIZE - LAYER_ITEMS };

/* Gives the first layer the sums of all the others. */
INLINE void merge_layers(accumulators *sums, local summed4 *shares) {
#define SHARE(layer)                                                                               \
    shares[(row * VEC4S + across) * SHARING_ITEMS + ((layer)-1) * LAYER_ITEMS + ITEM_IN_LAYER]
    EACH_SUM(row, across) {
        if (ITEM_LAYER > 0)
            SHARE(ITEM_LAYER) = total_of(sums, row, across);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ITEM_LAYER > 0)
        return;
    _Pragma("unroll 4") for (int layer = 1; layer < LAYERS; layer++) {
        EACH_SUM(row, across) {
            sums->running[row][across] += SHARE(layer);
        }
    }
}

KERNEL gemm_gpu_registers(DECLARE_BUFFERS gpu_product_args args DECLARE_STATUS) {
    gpu_tile tile = tile_of(&args);
    bool is_spare = tile.first_row + ITEM_DOWN >= args.rows ||
                    (tile.first_vec4 + ITEM_ACROSS) * VEC4 >= tile.stored_columns;
    if (is_spare && LAYERS == 1)
        return;
    tile.end_k4 = is_spare ? tile.first_k4 : tile.end_k4;
    pixel pixels[ROWS];
    accumulators sums;
    EACH_ROW(row) {
        pixels[row] = pixel_of(&tile, OPERAND_X, ITEM_DOWN + row * ITEMS_DOWN);
    }
    start_sums(&sums);
#if SUMS_BYTES
    byte_totals totals = {{0}};
#endif
    /* Few sums can't hide the wait for their terms, so several terms are asked for at once. */
    enum { TURNS = ROWS * VEC4S > 2 ? 1 : 4 };
    int k4 = tile.first_k4;
    ROLLED(; k4 + TURNS <= tile.end_k4; k4 += TURNS) {
        settle_if_due(&sums, k4 - tile.first_k4);
        UNROLLED(int turn = 0; turn < TURNS; turn++) {
            ADD_TERMS(k4 + turn);
        }
    }
    ROLLED(; TURNS > 1 && k4 < tile.end_k4; k4++) {
        ADD_TERMS(k4);
    }
#if SUMS_BYTES
    take_off_zero_points(&tile, &totals, &sums);
#endif
#if LAYERS > 1
    local summed4 shares[ROWS * VEC4S * SHARING_ITEMS];
    merge_layers(&sums, shares);
#endif
    peaks seen = NO_PEAKS;
    if (ITEM_LAYER == 0)
        store_sums(TARGET, EACH_INPUT(PASS_INPUT) & tile, &sums, &seen);
    REPORT_PEAKS(seen);
}
