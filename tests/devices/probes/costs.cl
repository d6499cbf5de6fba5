/* Kernels with one known fault each, or none. A definition chooses the one to compile. */
#define PROBE(type)                                                                                \
    kernel __attribute__((reqd_work_group_size(1024, 1, 1))) void probe(                           \
        global type *output, global const type *input, uint count, ulong divisor)
#define ITEM get_global_id(0)
#define UNROLLED _Pragma("unroll") for

#if defined(SOUND)
/* A 64-bit division outside the loop, and a 32-bit one inside it. */
PROBE(uint4) {
    uint4 sum = 0;
    size_t first = ITEM / divisor;
    for (uint step = 1; step < count; step++)
        sum += input[first + count / step];
    output[ITEM] = sum;
}

#elif defined(HALVES)
/* Halves that pass through private memory, as those of common/element.cl do, cost no stack. */
PROBE(ushort8) {
    ushort8 halves = input[ITEM];
    vstorea_half8_rte(vload_half8(0, (const half *)&halves) * count, ITEM, (global half *)output);
}

#elif defined(TIGHT_LOOP)
/* The inner loop has eight multiplications for each load. The outer one adds a load to them. */
kernel void probe(global float4 *output, global const float4 *input, uint count) {
    float4 first = 0, second = 0;
    _Pragma("nounroll") for (uint round = 0; round < count; round++) {
        _Pragma("nounroll") for (uint step = 0; step < count; step++) {
            float4 value = input[ITEM + step + round];
            first += value * value.x;
            second += first * value.y;
        }
        first += output[ITEM + round];
    }
    output[ITEM] = first - second;
}

#elif defined(WARNING)
PROBE(uint4) {
    uchar too_large = 1000;
    output[ITEM] = input[ITEM] + too_large;
}

#elif defined(PRIVATE_ARRAY)
PROBE(uint4) {
    uint4 values[128];
    for (uint step = 0; step < count; step++)
        values[step % 128] = input[ITEM + step];
    output[ITEM] = values[input[ITEM].x % 128];
}

#elif defined(TOO_MANY_SUMS)
PROBE(float4) {
    float4 sums[48] = {0};
    for (uint step = 0; step < count; step++)
        UNROLLED(int row = 0; row < 48; row++) {
            sums[row] = sums[row] * sums[(row + 1) % 48] + input[ITEM + step];
        }
    UNROLLED(int row = 0; row < 48; row++) {
        output[ITEM * 48 + row] = sums[row];
    }
}

#elif defined(SCALAR_LOADS)
PROBE(float4) {
    output[ITEM] = ((global const float *)input)[ITEM];
}

#elif defined(SCALAR_STORES)
PROBE(float4) {
    ((global float *)output)[ITEM] = dot(input[ITEM], input[ITEM]);
}

#elif defined(LONG_DIVISION) || defined(CALLED_DIVISION)
#ifdef CALLED_DIVISION
__attribute__((noinline))
#endif
static ulong
wrap(ulong place, ulong divisor) {
    return place % divisor;
}

PROBE(uint4) {
    uint4 sum = 0;
    for (uint step = 0; step < count; step++)
        sum += input[wrap(ITEM * step, divisor)];
    output[ITEM] = sum;
}

#elif defined(IMAGES)
constant sampler_t clamped = CLK_ADDRESS_CLAMP;

kernel void probe(write_only image2d_t output, read_only image2d_t input) {
    int2 place = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(output, place, read_imagef(input, place) + read_imagef(input, clamped, place - 1));
}

#elif defined(UNKNOWN_BUILT_IN)
uint4 absent(uint4 value);

PROBE(uint4) {
    output[ITEM] = absent(input[ITEM]);
}
#endif
