/* pad. The host sets one of PAD_constant, PAD_reflect and PAD_replicate. */
#include "cl_kernels/sources.cl"

#ifdef GATHER_pad
INLINE place brought_inside(place index, int last) {
#if defined(PAD_reflect)
    return index < 0 ? -index : index > last ? last - (index - last) : index;
#elif defined(PAD_replicate)
    return index < 0 ? 0 : index > last ? last : index;
#else
    return index;
#endif
}

GATHERED {
    place source[RANK];
    EACH_AXIS(axis) {
        source[axis] = brought_inside(index[axis] - plan->before[axis], plan->input_size[axis] - 1);
        wanted &= is_within(source[axis], plan->input_size[axis]);
    }
    bits stored = fetch(1, input1, plan, addresses_of(&plan->map.views[1], source, RANK), wanted);
    /* The fill repeats a narrow element, and a number is made from one. */
    INPUT_BITS fill = fill_of(&plan->map.numbers) >> 8 * (sizeof(INPUT_BITS) - bytes_of(1));
    return decode(1, wanted ? stored : (bits)fill, &plan->map.numbers);
}
#endif
