/* The first launch of squeeze_excite's `general` variant. A work-group computes one image's means,
 * hidden units and gates in turn, through scratch memory, where the gates replace the means.
 *
 * The options are those of the included files. */
#include "cl_kernels/common/reducers.cl"
#include "cl_kernels/excite/layers.cl"

#define EACH_OWN(index, count)                                                                     \
    for (int index = get_local_id(0); index < (count); index += GROUP_SIZE)

KERNEL excite_general_gates(OUTPUT output, EACH_INPUT(DECLARE_INPUT) global float *scratch,
                            excite_args args) {
    int image = get_global_id(0) / GROUP_SIZE;
    global float *by_channel = scratch + (size_t)image * (args.channels + args.units);
    global float *hidden = by_channel + args.channels;
    EACH_OWN(channel, args.channels) {
        partial sum = partial_of_nothing();
        for (int pixel = 0; pixel < args.pixels; pixel++) {
            int address =
                address_of_pixel(&args, &args.general.views[EXCITED], image, channel, pixel);
            sum = merge(
                sum, partial_of(LOAD_NUMBER(EXCITED, input1, address, &args.general.numbers), 0));
        }
        by_channel[channel] = sum.value / args.pixels;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    EACH_OWN(unit, args.units) {
        partial sum = partial_of(ELEMENT(FIRST_BIAS, 0, unit), 0);
        for (int channel = 0; channel < args.channels; channel++)
            sum = merge(sum,
                        partial_of(by_channel[channel] * ELEMENT(FIRST_WEIGHTS, channel, unit), 0));
        hidden[unit] = activated_unit(&args, sum.value);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    EACH_OWN(channel, args.channels) {
        partial sum = partial_of(ELEMENT(SECOND_BIAS, 0, channel), 0);
        for (int unit = 0; unit < args.units; unit++)
            sum = merge(sum, partial_of(hidden[unit] * ELEMENT(SECOND_WEIGHTS, unit, channel), 0));
        by_channel[channel] = gate_of(&args, sum.value);
    }
}
