/* Products, the `registers` variant, and if IS_DEPTHWISE the `slices` variant. Each work-item reads
 * its own terms, and leaves it to the caches to share them. That suits phones, and few rows
 * anywhere.
 */
#include "cl_kernels/gemm/gpu_store.cl"

#define SUMS_BYTES (REQUANTIZES && !IS_DEPTHWISE)
#if SUMS_BYTES
#include "cl_kernels/gemm/quantized/gpu_dot.cl"
#define ADD_TERMS(number) add_bytes(input1, packed, &here, pixels, number, &all, &totals)
#else
#define ADD_TERMS(number) add_terms(input1, WEIGHTS, &here, pixels, number, &all)

INLINE void add_terms(INPUT(OPERAND_X) x, DECLARE_WEIGHTS, const tile *here, const pixel *pixels,
                      uint number, sums *all) {
    quartet factors[VEC4S][TERMS_PER_VEC4];
    EACH_VEC4(across) {
        EACH_LANE(lane, TERMS_PER_VEC4) {
            factors[across][lane] = load_weights(
                weights, here, number, lane, column_of(here, ITEM_ACROSS + across * ITEMS_ACROSS));
        }
    }
    EACH_ROW(row) {
#if IS_DEPTHWISE
        term tap = term_numbered(&here->args->terms, &here->own, number);
        quartet channels = load_x(x, here, pixels[row], tap, column_of(here, ITEM_ACROSS),
                                  here->args->product.columns);
        all->running[row][0] = add_by_lane(all->running[row][0], channels, factors[0][0]);
#else
        if (!has_terms(here, pixels[row], number))
            continue;
        quartet terms = load_terms(x, here, pixels[row], number);
        EACH_VEC4(across) {
            all->running[row][across] =
                add_products(all->running[row][across], terms, factors[across]);
        }
#endif
    }
}
#endif

enum { SHARING_ITEMS = GROUP_SIZE - LAYER_ITEMS };

/* Gives the first layer the sums of all the others. */
INLINE void merge_layers(sums *all, local summed4 *shares) {
#define SHARE(layer)                                                                               \
    shares[(row * VEC4S + across) * SHARING_ITEMS + ((layer)-1) * LAYER_ITEMS + ITEM_IN_LAYER]
    EACH_SUM(row, across) {
        if (ITEM_LAYER > 0)
            SHARE(ITEM_LAYER) = total_of(all, row, across);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ITEM_LAYER > 0)
        return;
    _Pragma("unroll 4") for (int layer = 1; layer < LAYERS; layer++) {
        EACH_SUM(row, across) {
            all->running[row][across] += SHARE(layer);
        }
    }
}

KERNEL gemm_gpu_registers(DECLARE_BUFFERS gpu_product_args args DECLARE_STATUS) {
    tile here = tile_of(&args);
    bool is_spare = here.first_row + ITEM_DOWN >= args.rows ||
                    (here.first_vec4 + ITEM_ACROSS) * VEC4 >= here.stored_columns;
    if (is_spare && LAYERS == 1)
        return;
    here.end_term = is_spare ? here.first_term : here.end_term;
    pixel pixels[ROWS];
    sums all;
    EACH_ROW(row) {
        pixels[row] = pixel_of(&here, OPERAND_X, ITEM_DOWN + row * ITEMS_DOWN);
    }
    start_sums(&all);
#if SUMS_BYTES
    byte_totals totals = {{0}};
#endif
    /* Few sums can't hide the wait for their terms, so several terms are asked for at once. */
    enum { TURNS = ROWS * VEC4S > 2 ? 1 : 4 };
    int number = here.first_term;
    ROLLED(; number + TURNS <= here.end_term; number += TURNS) {
        settle_if_due(&all, number - here.first_term);
        UNROLLED(int turn = 0; turn < TURNS; turn++) {
            ADD_TERMS(number + turn);
        }
    }
    ROLLED(; TURNS > 1 && number < here.end_term; number++) {
        ADD_TERMS(number);
    }
#if SUMS_BYTES
    take_off_zero_points(&here, &totals, &all);
#endif
#if LAYERS > 1
    local summed4 shares[ROWS * VEC4S * SHARING_ITEMS];
    merge_layers(&all, shares);
#endif
    peaks seen = NO_PEAKS;
    if (ITEM_LAYER == 0)
        store_sums(TARGET, EACH_INPUT(PASS_INPUT) & here, &all, &seen);
    REPORT_PEAKS(seen);
}
