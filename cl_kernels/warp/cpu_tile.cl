/* The warp family on a processor: the `tile` variant. Each result combines the elements of x that
 * its taps point to, and warp/taps.cl says where each op finds those.
 *
 * A tile is 16 consecutive pixels in a range of channels, and a work-item makes a run of tiles. The
 * footprints of the 16 pixels are computed together, and serve all those channels. The tile's
 * results are kept as squares of 16 pixels by 16 channels, each of 16 vectors. Their lanes are
 * channels if x has those side by side, and otherwise pixels, whose taps are then gathered. A
 * square is transposed if the output lies the other way.
 *
 * Options, besides those of warp/taps.cl and cpu/vectors.cl:
 *   LOADS_CHANNELS   1 if the lanes of a load are channels, and 0 if they are pixels
 *   STORES_CHANNELS  the same for a store */
#include "cl_kernels/cpu/scattered_lanes.cl"
#include "cl_kernels/cpu/transpose.cl"
#include "cl_kernels/warp/taps.cl"

typedef struct {
    pixel at;        /* lanes past the last pixel repeat it */
    int pixels;      /* how many lanes do not */
    int first, end;  /* the channels, with any padding lanes */
    int loading_end; /* and without */
} tile;

INLINE tile tile_at(const warp_tile_args *args, uint number) {
    const warp_args *warp = &args->warp;
    tile found;
    int first_pixel = take_index(&number, args->plane_tiles) * LANES;
    int range = take_index(&number, args->group_ranges);
    found.at.group = take_index(&number, args->groups);
    found.at.batch = number;
    found.pixels = min(args->pixels - first_pixel, LANES);
    place outer = first_pixel + min(LANE_NUMBERS, (place)(found.pixels - 1));
    UNROLLED(int axis = COLUMN; axis >= 0; axis--) {
        divisor_args size = warp->general.order.steps[2 + axis];
        place rest = quotients_of(outer, size);
        found.at.index[axis] = outer - rest * (int)size.size;
        outer = rest;
    }
    found.first = found.at.group * warp->group_channels.size + range * args->tile_channels;
    found.end = min(found.first + args->tile_channels, end_of_group(warp, found.at.group));
    found.loading_end = min(found.end, warp->channels);
    return found;
}

/* A lane of a vector that lies in memory. */
#define LANE_OF(type, vector, lane) (((const type *)&(vector))[lane])

/* Takes the footprints into a tile whose vectors are 16 channels of one pixel. A tap that does not
 * exist is loaded too, since a branch on it would often be mispredicted. */
INLINE void blend_channels(global const void *x, const warp_args *args, const tile *current,
                           const footprint *from, blend *results) {
    int start = current->first, end = current->loading_end, pixels = current->pixels;
    ROLLED(int first = start; first < end; first += LANES) {
        int channel = offset_along(&args->general.views[1], 1, first);
        mask wanted = LANE_NUMBERS < end - first;
        ROLLED(int lane = 0; lane < pixels; lane++) {
            blend result = results[first - start + lane];
            UNROLLED(int number = 0; number < TAPS; number++) {
                const tap *each = &from->taps[number];
                words stored =
                    load_masked_vector(1, x, LANE_OF(int, each->offset, lane) + channel, wanted);
                blend_in(&result, decode(1, stored, &args->general.numbers),
                         LANE_OF(float, each->weight, lane), LANE_OF(int, each->exists, lane),
                         LANE_OF(int, from->label, lane));
            }
            results[first - start + lane] = result;
        }
    }
}

/* Takes the footprints into a tile whose vectors are 16 pixels of one channel. */
INLINE void blend_pixels(global const void *x, const warp_args *args, const tile *current,
                         const footprint *from, blend *results) {
    ROLLED(int channel = current->first; channel < current->loading_end; channel++) {
        place offset = channel_offset(args, from, channel);
        blend result = results[channel - current->first];
        UNROLLED(int number = 0; number < TAPS; number++) {
            const tap *each = &from->taps[number];
            words stored = load_apart(1, x, each->offset + offset, ALWAYS);
            blend_in(&result, decode(1, stored, &args->general.numbers), each->weight, each->exists,
                     from->label);
        }
        results[channel - current->first] = result;
    }
}

/* Finishes and stores the lanes that are `wanted`, as zeros where they are no elements. */
INLINE void store_outcomes(global void *output, const warp_args *args, place addresses, mask wanted,
                           mask is_element, word outcomes, peaks *seen) {
    result_bits values =
        finish_outcome(outcomes, &args->general.numbers, wanted & is_element, seen);
#ifdef WIDE_RESULT
    result_lanes stored = {values};
    ROLLED(int lane = 0; lane < LANES; lane++) {
        if (LANE_OF(int, wanted, lane))
            store_one(output, LANE_OF(int, addresses, lane),
                      LANE_OF(int, is_element, lane) ? stored.lanes[lane] : 0);
    }
#else
    store_lanes(output, addresses, wanted, is_element ? values : 0);
#endif
}

/* Stores the square whose channels start at `first`. */
INLINE void store_square(global void *output, const warp_args *args, const tile *current, int first,
                         const blend *results, peaks *seen) {
    const view_args *view = &args->general.views[0];
    place pixels = item_address(view, current->at.batch) + pixel_offset(view, 2, &current->at);
    place channels = offsets_along(view, 1, first + LANE_NUMBERS);
    words square[LANES];
#if LOADS_CHANNELS != STORES_CHANNELS
    UNROLLED(int index = 0; index < LANES; index++) {
        square[index] = outcome_of(results[index]);
    }
    transpose_square(square, square);
#endif
    int count = STORES_CHANNELS ? current->pixels : min(current->end - first, LANES);
    ROLLED(int index = 0; index < count; index++) {
        word outcomes =
            LOADS_CHANNELS != STORES_CHANNELS ? square[index] : outcome_of(results[index]);
#if STORES_CHANNELS
        store_outcomes(output, args, LANE_OF(int, pixels, index) + channels,
                       first + LANE_NUMBERS < current->end, first + LANE_NUMBERS < args->channels,
                       outcomes, seen);
#else
        store_outcomes(output, args, pixels + LANE_OF(int, channels, index),
                       LANE_NUMBERS < current->pixels, (place)(first + index) < args->channels,
                       outcomes, seen);
#endif
    }
}

OUT_OF_LINE void make_tile(global void *output, EACH_INPUT(DECLARE_INPUT) const warp_args *args,
                           const tile *current, peaks *seen) {
    int channels = current->end - current->first;
    int vectors = LOADS_CHANNELS || STORES_CHANNELS ? (channels + LANES - 1) & -LANES : channels;
    blend results[MOST_TILE_CHANNELS];
    ROLLED(int index = 0; index < vectors; index++) {
        results[index] = empty_blend();
    }
    sampling samples;
    locate(EACH_INPUT(PASS_INPUT) args, &current->at, &samples);
    EACH_SAMPLE(sample, args, &samples) {
        footprint from;
        find_footprint(args, &samples, sample, &from);
        if (LOADS_CHANNELS)
            blend_channels(input1, args, current, &from, results);
        else
            blend_pixels(input1, args, current, &from, results);
    }
    ROLLED(int done = 0; done < channels; done += LANES) {
        store_square(output, args, current, current->first + done, results + done, seen);
    }
}

KERNEL warp_cpu_tile(global void *output,
                     EACH_INPUT(DECLARE_INPUT) warp_tile_args args DECLARE_STATUS) {
    int first = get_global_id(0) * args.item_tiles;
    int count = min(args.item_tiles, args.tiles - first);
    peaks seen = NO_PEAKS;
    ROLLED(int number = 0; number < count; number++) {
        tile current = tile_at(&args, first + number);
        CHECK_BATCH_INDEX(&args.warp, current.at.batch);
        make_tile(output, EACH_INPUT(PASS_INPUT)(&args.warp), &current, &seen);
    }
    REPORT_PEAKS(seen);
}
