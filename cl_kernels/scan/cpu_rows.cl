/* cumsum and cumprod on a processor: the `rows` variant, in vectors of 16 neighbours in memory.
 *
 * If those lie along the scanned axis, a work-item takes some lines in turn. It scans each vector
 * in four rounds of shifting and merging, and merges in the total of the vectors before. Otherwise
 * the lanes are 16 lines. A work-item then takes strips of STRIP_LINES lines, so that it reads
 * several cache lines in a row at each step.
 *
 * Options: those of cpu/vectors.cl and scan/lines.cl, and
 *   LANES_ARE_STEPS  1 in the first case, and 0 in the second */
#include "cl_kernels/cpu/vectors.cl"
#include "cl_kernels/scan/lines.cl"

/* The 16 terms from `address` on. All but the first `count` are neutral. */
INLINE partial load_terms(const scan_args *args, global const void *input, int address, int count) {
    const numbers_args *numbers = &args->general.numbers;
    if (count >= LANES)
        return partial_of(decode(1, CONVERT(INPUT_BITS, load_vector(1, input, address)), numbers),
                          0);
    int16 wanted = lanes_below(0, count);
    words loaded = load_masked_vector(1, input, address, wanted);
    number terms = decode(1, CONVERT(INPUT_BITS, loaded), numbers);
    return partial_of(number_mask_of(wanted) ? terms : neutral(), 0);
}

INLINE void store_results(global void *output, int address, int count, result_bits values) {
    if (count >= LANES)
        store_vector(output, address, false, CONVERT(WORD, values));
    else
        store_masked_vector(output, address, lanes_below(0, count), CONVERT(WORD, values));
}

#if LANES_ARE_STEPS
/* Defines a function that moves each lane some steps on. `moved` is the swizzle that does so, and
 * the lanes `vacated` become neutral. */
#define DEFINE_SHIFT(name, moved, vacated)                                                         \
    INLINE partial name(partial lanes) {                                                           \
        partial nothing = partial_of_nothing(), shifted = {lanes.value.moved, lanes.aside.moved};  \
        shifted.value.vacated = nothing.value.vacated;                                             \
        shifted.aside.vacated = nothing.aside.vacated;                                             \
        return shifted;                                                                            \
    }

#if IS_REVERSED
#define LAST_STEP s0000000000000000
DEFINE_SHIFT(shifted_by_1, s123456789abcdeff, sf)
DEFINE_SHIFT(shifted_by_2, s23456789abcdefef, sef)
DEFINE_SHIFT(shifted_by_4, s456789abcdefcdef, scdef)
DEFINE_SHIFT(shifted_by_8, s89abcdef89abcdef, hi)
#else
#define LAST_STEP sffffffffffffffff
DEFINE_SHIFT(shifted_by_1, s00123456789abcde, s0)
DEFINE_SHIFT(shifted_by_2, s010123456789abcd, s01)
DEFINE_SHIFT(shifted_by_4, s01230123456789ab, s0123)
DEFINE_SHIFT(shifted_by_8, s0123456701234567, lo)
#endif

INLINE void scan_from(const scan_rows_args *args, global void *output, global const void *input,
                      line along) {
    const scan_args *scan = &args->scan;
    partial carry = partial_of_nothing();
    int vectors = (scan->length - 1) / LANES + 1;
    ROLLED(int turn = 0; turn < vectors; turn++) {
        int first = (IS_REVERSED ? vectors - 1 - turn : turn) * LANES, count = scan->length - first;
        partial totals = load_terms(scan, input, along.input + first, count);
        totals = merge(shifted_by_1(totals), totals);
        totals = merge(shifted_by_2(totals), totals);
        totals = merge(shifted_by_4(totals), totals);
        totals = merge(shifted_by_8(totals), totals);
        store_results(output, along.output + first, count,
                      scanned(scan, merge(carry, shifted_by_1(totals)), merge(carry, totals)));
        partial last = {totals.value.LAST_STEP, totals.aside.LAST_STEP};
        carry = merge(carry, last);
    }
}
#else
INLINE void scan_from(const scan_rows_args *args, global void *output, global const void *input,
                      line strip) {
    const scan_args *scan = &args->scan;
    int width = min(args->width - strip.last_index * STRIP_LINES, (int)STRIP_LINES);
    partial totals[STRIP_LINES / LANES];
    ROLLED(int first = 0; first < width; first += LANES) {
        totals[first / LANES] = partial_of_nothing();
    }
    ROLLED(int step = 0; step < scan->length; step++) {
        int position = position_of(scan, step, 1);
        int from = strip.input + position * scan->input.stride;
        int to = strip.output + position * scan->output.stride;
        ROLLED(int first = 0; first < width; first += LANES) {
            partial before = totals[first / LANES];
            partial total = merge(before, load_terms(scan, input, from + first, width - first));
            store_results(output, to + first, width - first, scanned(scan, before, total));
            totals[first / LANES] = total;
        }
    }
}
#endif

OUT_OF_LINE void scan_share(const scan_rows_args *args, global void *output,
                            global const void *input, uint first) {
    uint end = min(first + args->share, args->scan.general.order.count);
    ROLLED(uint number = first; number < end; number++) {
        scan_from(args, output, input, line_numbered(&args->scan, number));
    }
}

KERNEL scan_cpu_rows(global void *output, global const void *input, scan_rows_args args) {
    scan_share(&args, output, input, (uint)get_global_id(0) * args.share);
}
