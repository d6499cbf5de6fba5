/* Packs the weights of a recurrence, keeping their type. For each direction there is a matrix for
 * each gate, and then the projection's. A matrix is padded with zeros, and lies as
 *
 *     matrix[unit / BLOCK_UNITS][term / RUN][unit % BLOCK_UNITS][term % RUN]
 *
 * A work-item writes one element. Operand 1 is the weights.
 *
 * Options, besides those of common/memory.cl and layouts/accessors.cl:
 *   BLOCK_UNITS, RUN  powers of two */
#include "cl_kernels/common/memory.cl"
#include "cl_kernels/recurrent/args.h"
#include "layouts/accessors.cl"

KERNEL recurrent_pack_weights(global void *packed, INPUT(1) weights, packing_args args) {
    uint address = get_global_id(0), direction = address;
    if (address >= args.count)
        return;
    uint gate = take_index(&direction, args.direction_size);
    bool is_projection = gate >= args.packed.projection.first;
    uint in_matrix = gate - args.packed.projection.first;
    if (is_projection)
        gate = args.gates;
    else
        in_matrix = take_index(&gate, args.gate_size);

    uint block = in_matrix / (BLOCK_UNITS * RUN);
    uint run = is_projection ? take_index(&block, args.projection_runs)
                             : take_index(&block, args.gate_runs);
    int term = run * RUN + in_matrix % RUN;
    int unit = block * BLOCK_UNITS + in_matrix / RUN % BLOCK_UNITS;
    /* The projection lies transposed in the weights. */
    int row = is_projection ? term : unit, column = is_projection ? unit : term;
    const view_args *view = &args.weights;
    int source = view->offset + offset_along(view, 1, direction) +
                 offset_along(view, 2, gate * args.hidden + row) + offset_along(view, 3, column);
    bool is_weight = row < args.hidden && column < args.outputs;
    store_one(packed, address, is_weight ? LOAD_ONE(1, weights, source) : 0);
}
