/* The loads and stores of attention's kernels for processors. They move 16 elements of a line: a
 * row of the result, of q or of the mask, or a row or a column of k or v, whichever is contiguous.
 *
 * Options, besides those of attention/shares.cl and cpu/vectors.cl:
 *   TRANSPOSED  bit n: the lines of operand n run along its positions, and not its features
 *   CONTIGUOUS  bit n: the elements of operand n's lines are neighbours in memory
 *   DEPTH_ROOM, VALUE_ROOM  the features of a key and of a value, rounded up to whole vectors */
#include "cl_kernels/cpu/scattered_lanes.cl"

#include "cl_kernels/attention/shares.cl"
#include "cl_kernels/common/indices.cl"

#define IS_TRANSPOSED(operand) (TRANSPOSED >> (operand)&1)
#define IS_CONTIGUOUS(operand) (CONTIGUOUS >> (operand)&1)
/* The axis that an operand's lines run along, and the one that leads from a line to the next. */
#define ALONG(operand) (IS_TRANSPOSED(operand) ? POSITION_AXIS : FEATURE_AXIS)
#define BETWEEN(operand) (IS_TRANSPOSED(operand) ? FEATURE_AXIS : POSITION_AXIS)

/* The elements from `first` on of the line at `address`. Those from `end` on are not read, and
 * are 0. */
INLINE word load_line(const attention_args *args, int operand, global const void *data, int address,
                      int first, int end) {
    mask is_wanted = first + LANE_NUMBERS < end;
    if (IS_CONTIGUOUS(operand))
        return load_masked_vector(operand, data, address + first, is_wanted);
    place offsets =
        offsets_along(&args->general.views[operand], ALONG(operand), first + LANE_NUMBERS);
    return is_wanted ? load_apart(operand, data, address + offsets, is_wanted) : 0;
}

INLINE real load_numbers(const attention_args *args, int operand, global const void *data,
                         int address, int first, int end) {
    return decode_real(operand, load_line(args, operand, data, address, first, end),
                       &args->general.numbers);
}

/* Stores the features from `first` on of the result's row at `address`. */
INLINE void store_line(const attention_args *args, global void *output, int address, int first,
                       real means, peaks *seen) {
    mask is_result = first + LANE_NUMBERS < args->value_depth;
    result_bits results = finish_with(means, 0, &args->general.numbers, is_result, seen);
#ifndef WIDE_RESULT
    if (IS_CONTIGUOUS(0)) {
        store_masked_vector(output, address + first, is_result, results);
        return;
    }
#endif
    result_lanes stored = {results};
    ROLLED(int lane = 0; lane < min(args->value_depth - first, LANES); lane++) {
        store_one(output, address + OFFSET(0, FEATURE_AXIS, first + lane), stored.lanes[lane]);
    }
}
