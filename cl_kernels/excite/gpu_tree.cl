/* squeeze_excite on a GPU, the `tree` variant. A work-group takes one box (excite/args.h).
 *
 * ACROSS neighbouring work-items take the slice's channels, four each. The group has several layers
 * of those, which share out the pixels, and in pass 1 also the hidden units. Both passes add up the
 * layers' sums through local memory.
 *
 * Options, besides those of the included files. In x and the output, each four channels are one
 * aligned run:
 * ACROSS      a power of two
 * MOST_UNITS  the room for hidden units */
#include "cl_kernels/excite/layers.cl"
#include "cl_kernels/gpu/vectors.cl"

enum { LAYERS = GROUP_SIZE / ACROSS };

#define FOUR_OF(lane) (float4)(lane(0), lane(1), lane(2), lane(3))
#define EACH_UNIT(unit) ROLLED(int unit = item; unit < args.units; unit += GROUP_SIZE)
#define EACH_PIXEL(pixel)                                                                          \
    ROLLED(int pixel = own.first_pixel + layer; pixel < own.end_pixel; pixel += LAYERS)

INLINE float4 load_four(INPUT(EXCITED) x, const excite_args *args, int address) {
    vector_bits stored = LOAD_RUN(EXCITED, x, address, TEXEL_LANES);
#define DECODED(lane) decode(EXCITED, lane_of(EXCITED, stored, lane), &args->general.numbers)
    return FOUR_OF(DECODED);
}

KERNEL excite_gpu_tree(OUTPUT output, EACH_INPUT(DECLARE_INPUT) global float *scratch,
                       excite_args args DECLARE_STATUS) {
    local float4 sums[GROUP_SIZE];
    local float hidden[MOST_UNITS];
    uint number = (uint)get_group_id(0) + (uint)get_global_offset(0) / GROUP_SIZE;
    box own = box_numbered(&args, number);
    int item = get_local_id(0), across = item % ACROSS, layer = item / ACROSS;
    int channel = own.first_channel + across * TEXEL_LANES;
    bool has_channels = channel < args.channels;
#define PIXEL_IN(operand)                                                                          \
    address_of_pixel(&args, &args.general.views[operand], own.image, channel, pixel)
#define CHANNEL(lane) min(channel + lane, args.channels - 1)

    if (args.pass == 1)
        EACH_UNIT(unit) {
            float sum = ELEMENT(FIRST_BIAS, 0, unit);
            ROLLED(int share = 0; share < own.shares; share++) {
                sum += scratch[(own.first_share + share) * args.units + unit];
            }
            hidden[unit] = activated_unit(&args, sum);
        }
    barrier(CLK_LOCAL_MEM_FENCE);

    float4 sum = 0;
    if (args.pass == 0 && has_channels)
        EACH_PIXEL(pixel) {
            sum += load_four(input1, &args, PIXEL_IN(EXCITED));
        }
    ROLLED(int unit = layer; args.pass == 1 && unit < args.units; unit += LAYERS) {
#define WEIGHT(lane) ELEMENT(SECOND_WEIGHTS, unit, CHANNEL(lane))
        sum += hidden[unit] * FOUR_OF(WEIGHT);
    }
    sums[item] = sum;
    ROLLED(int distance = GROUP_SIZE / 2; distance >= ACROSS; distance /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < distance)
            sums[item] += sums[item + distance];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (args.pass == 0) {
        float share_of_pixel = 1.0f / args.pixels;
        EACH_UNIT(unit) {
            float share = 0;
            ROLLED(int index = 0; index < own.channels; index++) {
                share += ((local const float *)sums)[index] * share_of_pixel *
                         ELEMENT(FIRST_WEIGHTS, own.first_channel + index, unit);
            }
            scratch[number * args.units + unit] = share;
        }
    } else if (has_channels) {
        sum = sums[across];
#define GATE_OF(lane) gate_of(&args, sum.s##lane + ELEMENT(SECOND_BIAS, 0, CHANNEL(lane)))
        float4 gates = FOUR_OF(GATE_OF);
        peaks seen = NO_PEAKS;
        EACH_PIXEL(pixel) {
            float4 scaled = load_four(input1, &args, PIXEL_IN(EXCITED)) * gates;
#define IS_CHANNEL(lane) (channel + lane < args.channels)
#define STORED(lane)                                                                               \
    IS_CHANNEL(lane) ? finish_with(scaled.s##lane, 0, &args.general.numbers, 1, &seen) : 0
            uint stored[TEXEL_LANES];
            stored[0] = STORED(0), stored[1] = STORED(1), stored[2] = STORED(2),
            stored[3] = STORED(3);
            STORE_RUN(output, PIXEL_IN(0), TEXEL_LANES, stored);
        }
        REPORT_PEAKS(seen);
    }
}
