/* Packs 3x3 weights for winograd/gpu.cl: transforms the 9 taps of each pair of channels into 16
 * points, and measures each filter for the range test (winograd/gpu_range.cl). The packed
 * layout is described in winograd/gpu_args.h.
 *
 * A work-group packs four filters, and a work-item takes every GROUP_SIZE-th term. The
 * options are listed in gemm/gpu_terms.cl. */
#include "cl_kernels/gemm/winograd/gpu_range.cl"

/* Loads one of the nine taps of a term from the caller's weights, for four filters. */
INLINE float4 load_tap(INPUT(OPERAND_WEIGHTS) weights, const product_args *product,
                       const subproblem *sub, k_position term, int tap, int4 columns) {
    term.z = min(term.z, planes_of_taps(product) - 1);
    term.y = tap / TAPS;
    term.x = tap % TAPS;
    int address =
        address_of_tap(product, sub, term) + offset_of_channel(product, sub, term.channel);
    return load_unpacked(weights, product, address, columns);
}

/* Stores one term's planes, which lie `pitch` apart. */
INLINE void store_planes(const float4 *taps, global float4 *packed, uint pitch) {
    float4 columns[POINTS * TAPS], points[POINTS];
    EACH_INDEX(j, TAPS) {
        transform_taps(taps[j], taps[TAPS + j], taps[2 * TAPS + j], points);
        EACH_INDEX(i, POINTS) {
            columns[i * TAPS + j] = points[i];
        }
    }
    EACH_INDEX(i, POINTS) {
        transform_taps(columns[i * TAPS], columns[i * TAPS + 1], columns[i * TAPS + 2], points);
        EACH_INDEX(j, POINTS) {
            packed[(uint)(i * POINTS + j) * pitch] = points[j];
        }
    }
    EACH_INDEX(tap, WINDOW) {
        packed[(uint)(SQUARE + tap) * pitch] = taps[tap];
    }
}

KERNEL gemm_winograd_gpu_pack_weights(global float4 *packed, INPUT(OPERAND_WEIGHTS) weights,
                                      gpu_product_args args) {
    local float4 shared_squares[GROUP_SIZE], shared_largest[GROUP_SIZE];
    local int4 shared_kinds[GROUP_SIZE];
    const product_args *product = &args.product;
    int item = get_local_id(0), vec4_number = get_global_id(0) / GROUP_SIZE;
    subproblem sub = subproblem_numbered(product, 0);
    int4 columns = offsets_of_columns(product, &sub, vec4_number * VEC4);
    int4 is_filter = vec4_number * VEC4 + (int4)(0, 1, 2, 3) < product->columns;
    float4 squares = 0, largest = 0;
    int4 kinds = 0;
    ROLLED(int number = item; number < args.terms.packed_terms; number += GROUP_SIZE) {
        k_position term = term_numbered(&args.terms, number);
        int4 is_weight = is_term(product, term) ? is_filter : 0;
        float4 taps[WINDOW];
        EACH_INDEX(tap, WINDOW) {
            float4 loaded = load_tap(weights, product, &sub, term, tap, columns);
            taps[tap] = is_weight ? loaded : 0;
        }
        measure_taps(taps, &squares, &largest, &kinds);
        store_planes(taps,
                     packed + plane_address(&args.terms, vec4_number, 0) + number * PANEL_VEC4S,
                     args.terms.packed_terms * PANEL_VEC4S);
    }
    ROLLED(int others = GROUP_SIZE / 2; others > 0; others /= 2) {
        if (item >= others && item < 2 * others) {
            shared_squares[item] = squares;
            shared_largest[item] = largest;
            shared_kinds[item] = kinds;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < others) {
            squares += shared_squares[item + others];
            largest = fmax(largest, shared_largest[item + others]);
            kinds |= shared_kinds[item + others];
        }
    }
    if (item == 0)
        store_measures(squares, largest, kinds, summed_channels(product),
                       packed + measures_address(&args.terms, vec4_number));
}
