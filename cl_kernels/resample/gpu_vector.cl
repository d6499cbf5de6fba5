/* concat, pad, resize and the gradient of an adaptive average pool on a GPU: the `vector` variant,
 * for the problems that elementwise/gpu_vector.cl can't run as a plain copy over a loop nest. Each
 * element of the output is a copy of its source (an element of an input), or the weighted sum of
 * its sources. resample/taps.cl says where each op finds those.
 *
 * A work-item writes one vector of neighbours in the output's memory, whose sources differ only
 * along that vector's axis. Where their sources turn out to be an aligned run too, it reads them
 * with one load, and otherwise one by one.
 *
 * Options: those of resample/taps.cl and common/element.cl, and
 * LANES      the elements of a vector: 2 or 4
 * LANE_AXIS  the axis that a vector lies along */
#include "cl_kernels/gpu/vectors.cl"
#include "cl_kernels/resample/blend.cl"

/* The work-item's elements. Each mask has a bit for each lane: `is_element` is clear for a padding
 * lane, and `is_written` for a lane that an earlier launch of a concat wrote. */
typedef struct {
    int index[LANES][RANK];
    uint is_element, is_written;
} neighbours;

INLINE void find_neighbours(const resample_args *args, uint number, neighbours *outputs) {
    const order_args *order = &args->general.order;
    index_of_number(order, number, outputs->index[0]);
    outputs->is_element = outputs->is_written = 0;
    EACH_LANE(lane, LANES) {
        int *index = outputs->index[lane];
        EACH_AXIS(axis) {
            index[axis] = outputs->index[0][axis] + (axis == LANE_AXIS ? lane : 0);
        }
        outputs->is_element |=
            (uint)(order->block_axis < 0 || index[LANE_AXIS] < order->blocked_size) << lane;
        outputs->is_written |= (uint)is_written(args, index) << lane;
    }
}

/* Fills `from` with each lane's source at one pair of taps, `down` along the height and `right`
 * along the width. Returns whether they all exist and are consecutive from a multiple of LANES. */
INLINE bool find_sources(const resample_args *args, int operand, const neighbours *outputs,
                         int down, int right, source *from) {
    bool is_run = true;
    EACH_INDEX(lane, LANES) {
        from[lane] = source_at(args, operand, outputs->index[lane], down, right);
        from[lane].exists = from[lane].exists && outputs->is_element >> lane & 1;
        is_run &= from[lane].exists && from[lane].offset == (from[0].offset & -LANES) + (int)lane;
    }
    return is_run;
}

/* Adds one input's sources to the elements. */
#define TAKE_IN(operand)                                                                           \
    EACH_TAP(&args, down, right) {                                                                 \
        source from[LANES];                                                                        \
        vector_bits loaded = 0;                                                                    \
        if (find_sources(&args, operand, &outputs, down, right, from) &&                           \
            (!IS_IMAGE(operand) || LANES == TEXEL_LANES))                                          \
            loaded = LOAD_RUN(operand, input##operand, from[0].offset, LANES);                     \
        else                                                                                       \
            EACH_LANE(lane, LANES) {                                                               \
                loaded = with_lane(                                                                \
                    operand, loaded, lane,                                                         \
                    from[lane].exists ? LOAD_ONE(operand, input##operand, from[lane].offset) : 0); \
            }                                                                                      \
        EACH_LANE(lane, LANES) {                                                                   \
            if (from[lane].exists)                                                                 \
                blend_in(&elements[lane], from[lane].weight,                                       \
                         decode(operand, lane_of(operand, loaded, lane), numbers));                \
        }                                                                                          \
    }

INLINE void store_neighbours(OUTPUT output, const resample_args *args, const neighbours *outputs,
                             const blend *elements) {
    result_bits values[LANES];
    EACH_LANE(lane, LANES) {
        values[lane] = outputs->is_element >> lane & 1
                           ? finish(elements[lane].value, &args->general.numbers)
                           : 0;
    }
    int address = address_of(&args->general.views[0], outputs->index[0]);
    if (outputs->is_written == ALL_OF(LANES)) {
        STORE_RUN(output, address, LANES, values);
        return;
    }
#if !IS_IMAGE(0)
    EACH_LANE(lane, LANES) {
        if (outputs->is_written >> lane & 1)
            store_one(output, address + lane, values[lane]);
    }
#endif
}

KERNEL resample_gpu_vector(OUTPUT output, EACH_INPUT(DECLARE_INPUT) resample_args args) {
    const numbers_args *numbers = &args.general.numbers;
    uint first = (uint)get_global_id(0) * LANES;
    if (first >= args.general.order.count)
        return;
    neighbours outputs;
    blend elements[LANES], none = {background(numbers)};
    find_neighbours(&args, first, &outputs);
    EACH_LANE(lane, LANES) {
        elements[lane] = none;
    }
    EACH_INPUT(TAKE_IN);
    store_neighbours(output, &args, &outputs, elements);
}
