/* The gather family on a GPU: the `vector` variant. A work-item writes a pack of LANES neighbours
 * along LANE_AXIS, which share their taps along the other axes. Where their sources turn out to be
 * an aligned run too, it reads those as a pack. */
#include "cl_kernels/gpu/vectors.cl"
#include "cl_kernels/resample/blend.cl"

typedef struct {
    int index[LANES][RANK];
    uint is_element, is_ours; /* a bit for each lane */
} neighbours;

INLINE void find_neighbours(const resample_args *args, uint number, neighbours *own) {
    const order_args *order = &args->general.order;
    advance_to(order, number, own->index[0]);
    own->is_element = own->is_ours = 0;
    EACH_LANE(lane, LANES) {
        int *index = own->index[lane];
        EACH_AXIS(axis) {
            index[axis] = own->index[0][axis] + (axis == LANE_AXIS ? lane : 0);
        }
        own->is_element |= (uint)(order->block_axis < 0 || index[LANE_AXIS] < order->blocked_size)
                           << lane;
        own->is_ours |= (uint)is_ours(args, index) << lane;
    }
}

/* Says whether the sources are a run. */
INLINE bool find_sources(const resample_args *args, int operand, const neighbours *own, int down,
                         int right, source *from) {
    bool is_run = true;
    EACH_LANE(lane, LANES) {
        from[lane] = source_at(args, operand, own->index[lane], down, right);
        from[lane].exists = from[lane].exists && own->is_element >> lane & 1;
        is_run &= from[lane].exists && from[lane].offset == (from[0].offset & -LANES) + lane;
    }
    return is_run;
}

#define TAKE_IN(operand)                                                                           \
    EACH_TAP(&args, down, right) {                                                                 \
        source from[LANES];                                                                        \
        vector_bits loaded = 0;                                                                    \
        if (find_sources(&args, operand, &own, down, right, from) &&                               \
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
                blend_in(&all[lane], from[lane].weight,                                            \
                         decode(operand, lane_of(operand, loaded, lane), numbers));                \
        }                                                                                          \
    }

INLINE void store_neighbours(OUTPUT output, const resample_args *args, const neighbours *own,
                             const blend *all) {
    result_bits values[LANES];
    EACH_LANE(lane, LANES) {
        values[lane] =
            own->is_element >> lane & 1 ? finish(all[lane].value, &args->general.numbers) : 0;
    }
    int address = address_of(&args->general.views[0], own->index[0]);
    if (own->is_ours == ALL_OF(LANES)) {
        STORE_RUN(output, address, LANES, values);
        return;
    }
#if !IS_IMAGE(0)
    EACH_LANE(lane, LANES) {
        if (own->is_ours >> lane & 1)
            store_one(output, address + lane, values[lane]);
    }
#endif
}

KERNEL resample_gpu_vector(OUTPUT output, EACH_INPUT(DECLARE_INPUT) resample_args args) {
    const numbers_args *numbers = &args.general.numbers;
    uint first = (uint)get_global_id(0) * LANES;
    if (first >= args.general.order.count)
        return;
    neighbours own;
    blend all[LANES], none = {background(numbers)};
    find_neighbours(&args, first, &own);
    EACH_LANE(lane, LANES) {
        all[lane] = none;
    }
    EACH_INPUT(TAKE_IN);
    store_neighbours(output, &args, &own, all);
}
