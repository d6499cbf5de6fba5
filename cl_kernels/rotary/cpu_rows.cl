/* rotary_embedding on a processor: the `rows` variant. A work-item takes a range of rows, in the
 * output's memory order, and each row 16 columns at a time. Every lane has an address of its own,
 * and load_lanes() makes one load of those that turn out to be neighbours.
 *
 * Options: those of cpu/vectors.cl and rotary/rotation.cl. */
#include "cl_kernels/cpu/scattered_lanes.cl"

#include "cl_kernels/rotary/rotation.cl"

INLINE real read_lanes(int operand, global const void *input, const rotary_args *args,
                       const row *at, place columns, mask wanted) {
    bits stored = load_lanes(operand, input, address_in(args, at, operand, columns), wanted,
                             args->end[operand]);
    return decode(operand, stored, &args->general.numbers);
}

INLINE void rotate_row(global void *output, EACH_INPUT(DECLARE_INPUT) const rotary_args *args,
                       const row *at, peaks *seen) {
    ROLLED(int first = 0; first < args->row_length; first += LANES) {
        place columns = first + LANE_NUMBERS;
        mask exists = columns < args->row_length, turns = columns < args->width;
        real x = read_lanes(ROTARY_X, input1, args, at, columns, exists);
        if (first < args->width) {
            place angles = angle_of(args, columns);
            real partners =
                read_lanes(ROTARY_X, input1, args, at, partner_of(args, columns), turns);
            real cosines = read_lanes(ROTARY_COS, input2, args, at, angles, turns);
            real sines = read_lanes(ROTARY_SIN, input3, args, at, angles, turns);
            x = turns ? rotated(x, partners, cosines, sines, is_second_of_pair(args, columns)) : x;
        }
        store_lanes(output, address_in(args, at, ROTARY_OUTPUT, columns), exists,
                    finish_with(x, 0, &args->general.numbers, exists, seen));
    }
}

OUT_OF_LINE void rotate_rows(int item, global void *output,
                             EACH_INPUT(DECLARE_INPUT) const rotary_args *restrict args,
                             global fault_report *report, peaks *found) {
    peaks seen = NO_PEAKS;
    uint first = item * args->rows_per_item;
    uint end = min(first + args->rows_per_item, args->general.order.count);
    ROLLED(uint number = first; number < end; number++) {
        int index[RANK];
        row at;
        index_of_number(&args->general.order, number, index);
        find_row(EACH_INPUT(PASS_INPUT) args, index, report, &at);
        rotate_row(output, EACH_INPUT(PASS_INPUT) args, &at, &seen);
    }
    *found = seen;
}

KERNEL rotary_cpu_rows(global void *output,
                       EACH_INPUT(DECLARE_INPUT) rotary_args args DECLARE_STATUS) {
    peaks seen;
    rotate_rows(get_global_id(0), output, EACH_INPUT(PASS_INPUT)(&args), OWN_REPORT, &seen);
    REPORT_PEAKS(seen);
}
