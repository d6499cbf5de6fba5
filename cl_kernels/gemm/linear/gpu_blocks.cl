/* Lets gemm/gpu_shared.cl read weights by blocks from their panels (gemm/linear/pack_panels.cl). A
 * work-item fetches the words of a vec4 of weights, and unpacks them only as it writes them to
 * local memory, so that the loads are in flight while the group multiplies.
 *
 * The options are those of the included files. */
#include "cl_kernels/common/blocks.cl"
#include "cl_kernels/gemm/gpu_tile.cl"
#include "cl_kernels/gemm/linear/args.h"

#if BLOCK_BITS
/* Four columns of one term. `first` and `last` are the words of their headers. */
typedef struct {
    uint4 fields, first, last;
    uint field;
} stored_vec4;

/* A term from `end` on gets a scale of 0. */
INLINE void fetch_blocks(global const void *weights, const product_args *product, int column,
                         uint term, uint end, stored_vec4 *stored) {
    enum { LINE = PANEL_ROWS / VEC4 };
    const operand_args *axes = &product->operands[OPERAND_WEIGHTS];
    global const uint4 *panels = weights;
    uint start = (uint)(axes->offset + along(axes->image, column)) / VEC4;
    stored->fields = stored->first = stored->last = 0;
    stored->field = field_of_term(term);
    if (term < end) {
        stored->fields = panels[start + word_of_term(term) * LINE];
        stored->first = panels[start + header_of_term(term) * LINE];
        stored->last = panels[start + (header_of_term(term) + HEADER_WORDS - 1) * LINE];
    }
}

#define WEIGHT_IN_LANE(stored, lane)                                                               \
    weight_in((stored).fields.lane, (stored).field, (stored).first.lane, (stored).last.lane)
#define unpacked(stored)                                                                           \
    (float4)(WEIGHT_IN_LANE(stored, x), WEIGHT_IN_LANE(stored, y), WEIGHT_IN_LANE(stored, z),      \
             WEIGHT_IN_LANE(stored, w))
#else
typedef vec4 stored_vec4;
#define unpacked(stored) (stored)
#endif
