/* Reads weights by blocks from their panels (gemm/linear/pack_panels.cl), for the CPU kernels. A
 * line of a panel is one vector.
 *
 * Options, besides those of the included files:
 * TAKES_PANELS  the panels are the kernel's packed copy. Otherwise the weights themselves lie so */
#include "cl_kernels/gemm/cpu_terms.cl"

#include "cl_kernels/common/blocks.cl"

#if BLOCK_BITS
/* The first line of a vector's panel. */
INLINE global const word *panel_of(const product_args *args, const buffers *data, int vector) {
    const operand_args *axes = &args->operands[OPERAND_WEIGHTS];
    global const uint *panels = TAKES_PANELS ? data->packed : data->weights;
    return (global const word *)(panels + axes->offset + along(axes->image, vector * LANES));
}

/* Unpacks a vector of weights for each of up to CHUNK terms from k = `first` on, which is a
 * multiple of CHUNK. It finishes the last word, and prefetches the next chunk. */
OUT_OF_LINE void unpack_weights(global const word *panel, int first, int count,
                                real *restrict vectors) {
    int ahead = word_of_term(first + CHUNK) - word_of_term(first);
    ROLLED(int term = 0; term < count; term += FIELDS) {
        global const word *header = panel + header_of_term(first + term);
        global const word *line = panel + word_of_term(first + term);
        real scale = scale_in(header[0]), zero_point = zero_point_in(header[HEADER_WORDS - 1]);
        word fields = *line;
        PREFETCH(header + ahead);
        PREFETCH(line + ahead);
        UNROLLED(int field = 0; field < FIELDS; field++) {
            vectors[term + field] = steps_in(fields, field, zero_point) * scale;
        }
    }
}
#endif
