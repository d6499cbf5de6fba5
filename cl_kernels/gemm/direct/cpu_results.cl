/* What the kernels of the `direct` variant share: a work-item's part of M and N, and the way from a
 * register tile's sums to the output. All that a vector of output channels needs on that way is
 * prepared once in a work-item, since a layer of few terms would otherwise spend most of its time
 * there.
 *
 * The options are those of gemm/cpu_rows.cl. Sums have 32 bits, and the output has no padding lanes
 * but those that follow its channels. */
#include "cl_kernels/gemm/cpu_rows.cl"
#include "cl_kernels/gemm/direct/args.h"

/* Hides a pointer's or an integer's value from LLVM, so that a loop uses it as written. LLVM would
 * add an index register to each address, which costs an x86 an extra micro-operation, or keep on
 * the stack many values that it has derived before the loop. */
#if defined(HAS_AVX512) || defined(HAS_AVX2)
#define IN_ONE_REGISTER(variable) __asm__ volatile("" : "+r"(variable))
#else
#define IN_ONE_REGISTER(variable)
#endif

/* The rows from `first_row` to `end_row` of a subproblem, by some vectors of N. */
typedef struct {
    subproblem sub;
    int first_row, end_row;
    int first_vector, vectors;
} item_part;

/* Work-items are numbered by their vectors (the fastest), their rows, and their subproblem. */
INLINE item_part part_of_item(const product_args *args, const item_args *items, int item) {
    item_part part;
    part.first_vector = take_coordinate(&item, items->items_across) * items->item_vectors;
    part.vectors = min(items->item_vectors, divide_up(args->columns, LANES) - part.first_vector);
    part.first_row = take_coordinate(&item, items->items_down) * items->item_rows;
    part.sub = subproblem_numbered(args, item);
    int rows = args->images * part.sub.y.outputs * part.sub.x.outputs;
    part.end_row = part.first_row + min(items->item_rows, rows - part.first_row);
    return part;
}

/* A vector of output channels. */
typedef struct {
    summed start; /* what its sums start as */
    channel_vector output;
    int stored_lanes; /* its channels, and the padding lanes after them */
#if REQUANTIZES
    vector_rescaler rescaling;
#elif HAS_EXTRA
    channel_vector extra;
#endif
} column_vector;

OUT_OF_LINE void prepare_columns(const product_args *restrict args, const buffers *restrict data,
                                 const item_part *restrict part, column_vector *restrict columns) {
    int group = part->sub.group;
    ROLLED(int slot = 0; slot < part->vectors; slot++) {
        int vector = part->first_vector + slot;
        column_vector *column = columns + slot;
        summed bias = load_bias(args, data->bias, group, vector);
        column->start = SUMMAND_OF(bias);
        column->output = output_columns(args, OPERAND_OUTPUT, group, vector);
        column->stored_lanes = column->output.count + padding_after(args, group, vector);
#if REQUANTIZES
        column->rescaling =
            vector_rescaler_for(scales_of(args, data, group, vector), bias, &args->numbers);
#elif HAS_EXTRA
        column->extra = output_columns(args, OPERAND_EXTRA, group, vector);
#endif
    }
}

/* A method is how a sum is requantized, or which of the usual activations it goes through. */
#if REQUANTIZES
#define METHODS REQUANTIZING_METHODS
#define METHOD_OF(column, numbers) (column)->rescaling.method
#elif defined(HAS_USUAL_THEN)
#define METHODS USUAL_COUNT
#define METHOD_OF(column, numbers) usual_activation(numbers)
#else
#define METHODS 1
#define METHOD_OF(column, numbers) 0
#endif

/* Rows of a block that are `step` apart. */
typedef struct {
    int first, step, count;
} row_range;

/* With AVX-512, a mask costs less than a branch on whether one is needed. */
INLINE void store_result(global void *output, int base, const column_vector *column, words result) {
    result = LANE_NUMBERS < column->output.count ? result : 0;
#ifdef HAS_AVX512
    if (channel_spans[OPERAND_OUTPUT] == LANES) {
        long offset = column->output.offsets.lanes[0];
        store_masked_vector((global uchar *)output + offset * bytes_of(OPERAND_OUTPUT), base,
                            LANE_NUMBERS < column->stored_lanes, result);
        return;
    }
#endif
    store_channels(output, base, &column->output, column->stored_lanes, result);
}

/* Finishes and stores the sums of one vector of channels, one for each of the rows. */
INLINE void store_sums(const product_args *restrict args, const buffers *restrict data,
                       const row_block *restrict block, row_range rows,
                       const column_vector *restrict column, const summed *restrict sums) {
    global void *output = data->output;
    peaks found = NO_PEAKS;
#if HAS_TABLE
    byte_table table;
    load_table(data->fifth, &args->numbers, &table);
#endif
    FOR_CHOSEN(method, METHODS, METHOD_OF(column, &args->numbers)) {
        ROLLED(long index = 0, row = rows.first; index < rows.count; index++, row += rows.step) {
#if REQUANTIZES
            words result = requantize_by(method, sums[index], &column->rescaling, &args->numbers);
#else
            real extra = 0;
#if HAS_EXTRA
            extra = decode(
                OPERAND_EXTRA,
                load_channels(OPERAND_EXTRA, data->extra, block->extras[row], &column->extra),
                NULL);
#endif
            words result = finish_activated_sum(activated_as(method, sums[index], &args->numbers),
                                                extra, &args->numbers, ALL_LANES, &found);
#endif
#if HAS_TABLE
            result = look_up(&table, result);
#endif
            store_result(output, block->outputs[row], column, result);
        }
    }
    merge_peaks(data->seen, &found, &column->output);
}
