/* cumsum and cumprod: the `general` variant, which suits every layout. A work-item goes along one
 * line, and keeps its total so far. An image is written in whole texels. Their four lanes are four
 * steps of one line if the channels are scanned, and else one step of four lines.
 *
 * Options: those of scan/lines.cl. */
#include "cl_kernels/scan/lines.cl"

enum { RESULTS = IS_IMAGE(0) ? TEXEL_LANES : 1 };

KERNEL scan_general(OUTPUT output, INPUT(1) input, scan_args args) {
    bool lanes_are_steps = IS_IMAGE(0) && args.output.block_shift > 0;
    uint item = get_global_id(0), stride = lanes_are_steps ? RESULTS : 1;
    line lines[RESULTS];
    partial totals[RESULTS];
    EACH_INDEX(lane, RESULTS) {
        lines[lane] = line_numbered(&args, lanes_are_steps ? item : item * RESULTS + (uint)lane);
        totals[lane] = partial_of_nothing();
    }
    ROLLED(uint first = 0; lines[0].is_in_output && first < args.steps; first += stride) {
        result_bits values[RESULTS];
        EACH_INDEX(lane, RESULTS) {
            uint step = lanes_are_steps ? first + (uint)lane : first;
            if (lanes_are_steps)
                totals[lane] = totals[(lane + RESULTS - 1) % RESULTS];
            partial total =
                merge(totals[lane], partial_of(term_at(&args, input, lines[lane], step), 0));
            values[lane] = is_element_at(&args, lines[lane], step)
                               ? scanned(&args, totals[lane], total)
                               : (result_bits)0;
            totals[lane] = total;
        }
        int address = output_address(&args, lines[0], first, stride);
#if IS_IMAGE(0)
        uint4 texel = (uint4)(values[0], values[1], values[2], values[3]);
        write_texel(output, address, IS_REVERSED && lanes_are_steps ? texel.wzyx : texel);
#else
        store_one(output, address, values[0]);
#endif
    }
}
