/* Packs weights by blocks for the fast kernels, on any device:
 *
 *     panels[n / 16][word][n % 16] = weights[n, word]
 *
 * A work-item writes one line of 16 words. Rows past the last are zeros. */
#include "cl_kernels/gemm/axes.cl"
#include "cl_kernels/gemm/linear/args.h"

KERNEL gemm_linear_pack_panels(global uint4 *panels, global const uint *weights, panels_args args) {
    uint line = get_global_id(0), panel = line;
    if (line >= args.lines)
        return;
    int start =
        args.weights.offset + along(args.weights.channel, take_index(&panel, args.row_words));
#define WORD_OF(row) ((row) < args.rows ? weights[start + along(args.weights.image, row)] : 0)
    UNROLLED(int part = 0; part < PANEL_ROWS / VEC4; part++) {
        int row = panel * PANEL_ROWS + part * VEC4;
        panels[line * (PANEL_ROWS / VEC4) + part] =
            (uint4)(WORD_OF(row), WORD_OF(row + 1), WORD_OF(row + 2), WORD_OF(row + 3));
    }
}
