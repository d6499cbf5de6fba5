/* Loads whose share of the sectors they touch is known. Every store is contiguous. */
#define PROBE(name) kernel void name(global float *output, global const float *input)
#define ITEM get_global_id(0)

PROBE(contiguous) {
    output[ITEM] = input[ITEM];
}

PROBE(stride_two) {
    output[ITEM] = input[2 * ITEM];
}

PROBE(broadcast) {
    output[ITEM] = input[0];
}

/* 128 bytes in five sectors. */
PROBE(shifted) {
    output[ITEM] = input[ITEM + 1];
}

/* Every byte is used in the end, but only a quarter of them by each execution. */
PROBE(run_for_each_item) {
    float sum = 0;
    for (size_t step = 0; step < get_local_size(0) / 16; step++)
        sum += input[4 * ITEM + step];
    output[ITEM] = sum;
}

/* Two instructions on a GPU, each of which uses half of every sector. */
PROBE(too_wide) {
    float8 values = ((global const float8 *)input)[ITEM];
    output[ITEM] = dot(values.lo, values.hi);
}

/* The even items skip the first round's load, and must still be in step in the second. */
PROBE(between_barriers) {
    float sum = 0;
    for (size_t round = 0; round < get_local_size(0) / 32; round++) {
        if (round > 0 || ITEM % 2)
            sum += input[round * get_global_size(0) + ITEM];
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    output[ITEM] = sum;
}

constant float table[4] = {2, 3, 5, 7};

PROBE(other_memories) {
    local float shared[128];
    shared[2 * get_local_id(0)] = input[ITEM] * table[get_group_id(0) % 4];
    barrier(CLK_LOCAL_MEM_FENCE);
    output[ITEM] = shared[0];
}

PROBE(stride_eight) {
    output[ITEM] = input[8 * ITEM];
}
