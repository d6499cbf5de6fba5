/* Multiplies staged rows of floats by one or two columns, as the last layer of a network that gives
 * a mask or a depth does. A vector of columns would be nearly empty there. So each result is a dot
 * product along K, and the results of 16 rows are finished together.
 *
 * The options are those of the included file. There is no extra input, and the output has no
 * padding lanes. */
#include "cl_kernels/gemm/direct/cpu_multiply.cl"

/* The work-item's weights, with each column's side by side and zeros after them. */
typedef struct {
    staged_row columns[MOST_NARROW_COLUMNS];
} narrow_weights;

INLINE void gather_narrow_weights(const product_args *args, const item_weights *weights,
                                  narrow_weights *narrow) {
    ROLLED(int term = 0; term < divide_up(weights->depth, LANES) * LANES; term++) {
        real factors = term < weights->depth ? weights_at(args, weights, 0, term) : 0;
        narrow->columns[0].terms[term] = factors.s0;
        narrow->columns[1].terms[term] = factors.s1;
    }
}

OUT_OF_LINE void multiply_narrow(const product_args *restrict args, const buffers *restrict data,
                                 int depth, const narrow_weights *restrict narrow,
                                 const column_vector *restrict columns,
                                 const row_block *restrict block,
                                 const staged_row *restrict stage) {
    ROLLED(int first = 0; first < block->count; first += LANES) {
        ROLLED(int column = 0; column < columns->output.count; column++) {
            real sums[LANES];
            EACH_OF(row, LANES) {
                sums[row] = 0;
            }
            ROLLED(int vector = 0; vector * LANES < depth; vector++) {
                /* The stage may hold anything after a row's terms. */
                int16 is_term = lanes_below(vector * LANES, depth);
                EACH_OF(row, LANES) {
                    sums[row] += (is_term ? stage[first + row].vectors[vector] : 0) *
                                 narrow->columns[column].vectors[vector];
                }
            }
            real totals = sum_each_vector(sums) + (column ? columns->start.s1 : columns->start.s0);
            word_lanes results = {finish_sum(totals, 0, &args->numbers,
                                             lanes_below(first, block->count), data->seen)};
            int offset = columns->output.offsets.lanes[column];
            ROLLED(int row = 0; row < min(block->count - first, (int)LANES); row++) {
                store_one(data->output, block->outputs[first + row] + offset, results.lanes[row]);
            }
        }
    }
}
