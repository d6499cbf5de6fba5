/* Gathers and scatters for CPU kernels: load_lanes() and store_lanes() take a separate address for
 * each lane. The addresses are usually close together, and then one or two masked loads, or one
 * masked store, do the work. The resample, warp, norm and Winograd kernels use this file. Its
 * options are those of cpu/vectors.cl. */
#include "cl_kernels/cpu/vectors.cl"

typedef union {
    int16 vector;
    int lanes[LANES];
} int_lanes;

/* Whether a mask is true in any lane. PoCL's any() tests one lane at a time. */
INLINE bool any_lane(int16 chosen) {
#ifdef HAS_AVX512
    return __builtin_ia32_cvtd2mask512(chosen) != 0;
#else
    return !all_of(~chosen);
#endif
}

/* Prefetches an element's cache line. The address may lie outside the buffer. */
INLINE void prefetch_element(int operand, global const void *data, ptrdiff_t address) {
    PREFETCH((global const char *)data + address * bytes_of(operand));
}

/* Lane k of the result is lane from[k] of `values`. */
INLINE real permuted(real values, int16 from) {
#ifdef HAS_AVX512
    return __builtin_ia32_permvarsf512(values, from);
#elif defined(HAS_AVX2)
#define EIGHT(part)                                                                                \
    (from.part < 8 ? __builtin_ia32_permvarsf256(values.lo, from.part)                             \
                   : __builtin_ia32_permvarsf256(values.hi, from.part))
    return (real)(EIGHT(lo), EIGHT(hi));
#else
    int_lanes source = {as_int16(values)}, places = {from}, result;
    UNROLLED(int lane = 0; lane < LANES; lane++) {
        result.lanes[lane] = source.lanes[places.lanes[lane]];
    }
    return as_float16(result.vector);
#endif
}

/* Loads lane by lane. Lanes that are not wanted read element 0, which exists because no CPU variant
 * takes an empty tensor. */
INLINE uint16 load_apart(int operand, global const void *data, int16 addresses, int16 wanted) {
    int_lanes from = {wanted ? addresses : 0};
    word_lanes loaded;
    UNROLLED(int lane = 0; lane < LANES; lane++) {
        loaded.lanes[lane] = load_one(operand, data, from.lanes[lane]);
    }
    return convert_uint16(loaded.vector);
}

/* Whether the processor has the masked loads and the permutes that make load_near() fast. */
INLINE bool can_load_near(int operand) {
#if defined(HAS_AVX512)
    return true;
#elif defined(HAS_AVX2)
    return bytes_of(operand) == 4;
#else
    return false;
#endif
}

/* Lane k gets element first + distances[k], where each distance is below 32. Only the `span`
 * elements from `first` on may be read. */
INLINE uint16 load_near(int operand, global const void *data, int first, int16 distances,
                        int span) {
#define LOADED(from)                                                                               \
    convert_uint16(load_masked_vector(operand, data, first + from, LANE_NUMBERS + from < span))
#ifdef HAS_AVX512
    return as_uint16(
        __builtin_ia32_vpermi2vard512(as_int16(LOADED(0)), distances, as_int16(LOADED(LANES))));
#else
    int16 within = distances & (LANES - 1);
    real low = permuted(as_float16(LOADED(0)), within);
    if (span <= LANES)
        return as_uint16(low);
    return as_uint16(distances < LANES ? low : permuted(as_float16(LOADED(LANES)), within));
#endif
}

/* Lane k gets element addresses[k], by the cheapest way that the addresses allow. Lanes that are
 * not wanted may get any value. `end` is one past the operand's last address. */
INLINE uint16 load_lanes(int operand, global const void *data, int16 addresses, int16 wanted,
                         int end) {
    int first = addresses.s0;
    int16 distances = addresses - first;
    if (!any_lane(wanted & (distances != LANE_NUMBERS)))
        return convert_uint16(load_masked_vector(operand, data, first, wanted));
    if (can_load_near(operand) && !any_lane(wanted & (as_uint16(distances) >= 2 * LANES)))
        return load_near(operand, data, first, distances, end - first);
    return load_apart(operand, data, addresses, wanted);
}

#ifndef WIDE_RESULT
/* Stores each wanted lane of `values` at its address in the output. */
INLINE void store_lanes(global void *data, int16 addresses, int16 wanted, uint16 values) {
    if (!any_lane(wanted & (addresses - addresses.s0 != LANE_NUMBERS))) {
        store_masked_vector(data, addresses.s0, wanted, CONVERT(WORD, values));
        return;
    }
    int_lanes to = {wanted ? addresses : -1};
    result_lanes stored = {values};
    ROLLED(int lane = 0; lane < LANES; lane++) {
        if (to.lanes[lane] >= 0)
            store_one(data, to.lanes[lane], stored.lanes[lane]);
    }
}
#endif
