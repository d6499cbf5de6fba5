/* concat, pad, resize and the gradient of an adaptive average pool on a processor: the `rows`
 * variant. Each element of the output is a copy of its source (an element of an input), or the
 * weighted sum of its sources. resample/taps.cl says where each op finds those, and defines BLENDS
 * if the op sums. A tap is one of the indices along an axis that are summed over.
 *
 * A row is a run of the output's memory along one or two axes, and a vector is 16 neighbours in it.
 * A row is cut into pieces of at most MAX_PIECE_VECTORS vectors. Along its own axes, every row
 * finds its sources at the same offsets, so those are worked out once for a piece, into a table.
 * The other axes only add a base address and a weight to each row. A patch is the same piece of up
 * to 16 rows, whose bases are worked out together, one in each lane. A work-item takes a range of
 * patches, and rebuilds its table when the piece changes.
 *
 * Options: those of resample/taps.cl and cpu/vectors.cl, and
 * INNER_AXIS  the axis that a row runs along first
 * OUTER_AXIS  the axis that it continues along, or -1. If the op blends, neither of the two is
 *             the height or the depth
 * PATCH_AXIS  the axis along which a patch's rows follow each other
 * KEEPS_LINES 1 if a row is blended from lines: see cpu_lines.cl
 * STREAMS     1 if whole cache lines are stored past the cache */
#include "cl_kernels/resample/cpu_lines.cl"

/* Returns the vector `so_far` with one input's sources blended or copied in. */
INLINE number with_input(int operand, global const void *input, const numbers_args *numbers,
                         const table *piece, int vector, const row_sources *row, number so_far) {
    EACH_TAP(right) {
        const pattern *lanes = &piece->patterns[vector][operand - 1][right];
        const int16 *distances = &piece->distances[vector][operand - 1][right];
        if (lanes->kind == NO_LANES)
            continue;
        if (right == 0)
            prefetch_element(operand, input, row->ahead[operand] + lanes->first);
        number value = so_far;
        EACH_ROW_OF_TAPS(down) {
            if (!row->exists[operand - 1][down])
                continue;
            bits stored =
                load_pattern(operand, input, row->base[operand - 1][down], lanes, distances);
#ifdef BLENDS
            value += row->weight[down] * piece->weights[vector][right] *
                     decode(operand, stored, numbers);
#else
            value = decode(operand, stored, numbers);
#endif
        }
        so_far = lanes->kind == WHOLE_RUN ? value : *distances >= 0 ? value : so_far;
    }
    return so_far;
}

#define TAKE_IN(operand)                                                                           \
    value = with_input(operand, input##operand, numbers, piece, vector, row, value);

/* Computes and stores one row's piece, which starts at `address` in the output. */
INLINE void resample_row(global void *output, EACH_INPUT(DECLARE_INPUT) const numbers_args *numbers,
                         const table *piece, int length, const row_sources *row, int address) {
    ROLLED(int vector = 0; vector * LANES < length; vector++, address += LANES) {
        if (!STREAMS)
            prefetch_element(0, output, row->ahead[0] + vector * LANES);
        number value = background(numbers);
        EACH_INPUT(TAKE_IN);
        result_bits result = finish(value, numbers);
        if (piece->is_whole[vector])
            store_vector(output, address, STREAMS, CONVERT(WORD, result));
        else
            store_masked_vector(output, address, piece->is_stored[vector],
                                CONVERT(WORD, piece->is_element[vector] ? result : 0));
    }
}

/* What the other axes contribute to a patch's rows, with one row in each lane. The weights are
 * floats' bits. */
typedef struct {
    int_lanes offset, exists, weight;
} patch_sources;

/* Fills `sources` for the patch whose first row starts at the output's index `corner`. */
INLINE void find_sources(const resample_args *args, const int *corner,
                         patch_sources sources[INPUT_COUNT][TAP_ROWS]) {
    place index[RANK];
    EACH_AXIS(axis) {
        index[axis] = corner[axis] + (axis == PATCH_AXIS ? LANE_NUMBERS : 0);
    }
    EACH_OPERAND(operand) {
        EACH_ROW_OF_TAPS(down) {
            source from =
                source_of(args, operand, ~LANE_AXES, index, down / OWN_TAPS, down % OWN_TAPS);
            sources[operand - 1][down] =
                (patch_sources){{args->general.views[operand].offset + from.offset},
                                {from.exists},
                                {AS(int, from.weight)}};
        }
    }
}

INLINE void resample_patch(global void *output, EACH_INPUT(DECLARE_INPUT) const resample_args *args,
                           const table *piece, int length, const int *corner, kept_lines *kept) {
    patch_sources sources[INPUT_COUNT][TAP_ROWS];
    find_sources(args, corner, sources);
    const view_args *view = &args->general.views[0];
    int address = address_of(view, corner) + piece->first;
    int rows = min((int)LANES, args->rows.size[PATCH_AXIS] - corner[PATCH_AXIS]);
    ROLLED(int lane = 0; lane < rows; lane++) {
        row_sources row;
        row.ahead[0] = (ptrdiff_t)address + args->rows.ahead[0];
        EACH_OPERAND(operand) {
            row.ahead[operand] =
                (ptrdiff_t)sources[operand - 1][0].offset.lanes[lane] + args->rows.ahead[operand];
            EACH_ROW_OF_TAPS(down) {
                row.base[operand - 1][down] = sources[operand - 1][down].offset.lanes[lane];
                row.exists[operand - 1][down] = sources[operand - 1][down].exists.lanes[lane];
                row.weight[down] = as_float(sources[operand - 1][down].weight.lanes[lane]);
            }
        }
#if KEEPS_LINES
        blend_lines(output, input1, &args->general.numbers, piece, length, &row, address, kept);
#else
        resample_row(output, EACH_INPUT(PASS_INPUT)(&args->general.numbers), piece, length, &row,
                     address);
#endif
        /* There is no step past the last row, where the address could overflow. */
        address += lane + 1 < rows ? view->stride[PATCH_AXIS] : 0;
    }
}

OUT_OF_LINE void resample_item(int item, global void *output,
                               EACH_INPUT(DECLARE_INPUT) const resample_args *restrict args) {
    const resample_rows_args *rows = &args->rows;
    table piece;
    kept_lines kept;
    piece.first = piece.corner = -1; /* no piece yet, so the first patch builds the table */
    int patch = item * rows->patches_per_item;
    ROLLED(int left = min(rows->patches_per_item, rows->patch_count - patch); left > 0;
           left--, patch++) {
        int corner[RANK], first = patch / rows->patches_per_piece * rows->piece_length;
        int length = min(rows->piece_length, rows->length - first);
        /* The order also numbers a block's lanes, so the shift finds the block's first. Along
         * PATCH_AXIS it counts patches. */
        index_of_number(&args->general.order,
                        patch % rows->patches_per_piece << args->general.order.block_shift, corner);
        corner[PATCH_AXIS] *= LANES;
        if (piece.first != first || piece.corner != corner[INNER_AXIS]) {
            piece.first = first;
            piece.corner = corner[INNER_AXIS];
            tabulate(args, length, &piece);
            EACH_ROW_OF_TAPS(place) {
                kept.base[place] = -1;
            }
        }
        resample_patch(output, EACH_INPUT(PASS_INPUT) args, &piece, length, corner, &kept);
    }
}

KERNEL resample_cpu_rows(global void *output, EACH_INPUT(DECLARE_INPUT) resample_args args) {
    resample_item(get_global_id(0), output, EACH_INPUT(PASS_INPUT)(&args));
}
