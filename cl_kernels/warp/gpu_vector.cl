/* The warp family on a GPU: the `vector` variant. Each result combines the elements of x that its
 * taps point to, and warp/taps.cl says where each op finds those.
 *
 * A work-item makes a part of one pixel's channels: VECTORS vectors of four, which share each
 * footprint. Where x has its channels last, neighbouring work-items take neighbouring channels, and
 * otherwise neighbouring pixels. `general.order` numbers them so, with parts in place of channels.
 *
 * Options, besides those of warp/taps.cl:
 *   VECTORS      how many vectors a work-item makes
 *   LOADS_RUNS   1 if a vector's channels are an aligned run in x, else 0
 *   STORES_RUNS  the same for the output */
#include "cl_kernels/gpu/vectors.cl"
#include "cl_kernels/warp/taps.cl"

enum { LANES = TEXEL_LANES, PART_RESULTS = VECTORS * LANES };

/* Takes a footprint into the vector that starts at `channel`. A lane past the last channel reads
 * something that exists, and is never stored. */
INLINE void blend_vector(INPUT(1) x, const warp_args *args, const footprint *from, int channel,
                         blend *results) {
    int last = args->channels - 1;
    EACH_INDEX(number, TAPS) {
        tap each = from->taps[number];
#if LOADS_RUNS
        vector_bits run = LOAD_RUN(
            1, x, each.offset + channel_offset(args, from, min(channel, last & -LANES)), LANES);
#endif
        EACH_LANE(lane, LANES) {
#if LOADS_RUNS
            bits stored = lane_of(1, run, lane);
#else
            bits stored =
                LOAD_ONE(1, x, each.offset + channel_offset(args, from, min(channel + lane, last)));
#endif
            blend_in(&results[lane], decode(1, stored, &args->general.numbers), each.weight,
                     each.exists, from->label);
        }
    }
}

/* Stores the vector that starts at `channel`, up to the channel `end`. */
INLINE void store_channels(OUTPUT output, const warp_args *args, int address, int channel, int end,
                           const blend *results, peaks *seen) {
    const view_args *view = &args->general.views[0];
    result_bits values[LANES];
    EACH_LANE(lane, LANES) {
        bool is_element = channel + lane < min(end, args->channels);
        result_bits value =
            finish_outcome(outcome_of(results[lane]), &args->general.numbers, is_element, seen);
        values[lane] = is_element ? value : 0;
    }
#if STORES_RUNS
    if (channel < end)
        STORE_RUN(output, address + offset_along(view, 1, channel), LANES, values);
#else
    EACH_LANE(lane, LANES) {
        if (channel + lane < end)
            store_one(output, address + offset_along(view, 1, channel + lane), values[lane]);
    }
#endif
}

KERNEL warp_gpu_vector(OUTPUT output,
                       EACH_INPUT(DECLARE_INPUT) warp_vector_args args DECLARE_STATUS) {
    const warp_args *warp = &args.warp;
    if ((uint)get_global_id(0) >= warp->general.order.count)
        return;
    int index[RANK];
    index_of_number(&warp->general.order, get_global_id(0), index);
    uint group = index[1], part = take_index(&group, args.group_parts);
    int first = group * warp->group_channels.size + part * args.part_step;
    pixel at;
    at.batch = index[0];
    at.group = group;
    EACH_SPATIAL_AXIS(axis) {
        at.index[axis] = index[2 + axis];
    }
    CHECK_BATCH_INDEX(warp, at.batch);

    sampling samples;
    locate(EACH_INPUT(PASS_INPUT) warp, &at, &samples);
    blend results[PART_RESULTS];
    EACH_INDEX(result, PART_RESULTS) {
        results[result] = empty_blend();
    }
    EACH_SAMPLE(sample, warp, &samples) {
        footprint from;
        find_footprint(warp, &samples, sample, &from);
        EACH_INDEX(vector, VECTORS) {
            blend_vector(input1, warp, &from, first + (int)vector * args.vector_step,
                         &results[vector * LANES]);
        }
    }

    const view_args *view = &warp->general.views[0];
    int address = item_address(view, at.batch) + pixel_offset(view, 2, &at);
    peaks seen = NO_PEAKS;
    EACH_INDEX(vector, VECTORS) {
        store_channels(output, warp, address, first + (int)vector * args.vector_step,
                       end_of_group(warp, group), &results[vector * LANES], &seen);
    }
    REPORT_PEAKS(seen);
}
