/* The fragments of NVIDIA's mma.sync, as a part of gemm/matrix/gpu_step.cl.
 *
 * A is 16 columns of the weights, and B is 8 rows of x. Write a lane as 4 * g + t. It passes four
 * terms of A's rows g and g + 8, and the same four terms of B's column g. Its results are those two
 * rows of A by B's columns 2 * t and 2 * t + 1.
 *
 * It does not matter to a product in which order its terms and columns come, so they are chosen to
 * make each fragment a single load. Lane t takes the step's vec4s 2 * t and 2 * t + 1 of K, which
 * are one vector of x. The rows g and g + 8 of two instructions' A are the four columns of vec4 g,
 * so that a lane's results are whole vec4s. */
#ifdef MMA_TERMS
enum { SUBGROUP_SIZE = 32, SUBGROUP_VEC4S = 8, FRAGMENT_ROWS = 8, FRAGMENT_SUMS = 2 };

#define LANE_G (SUBGROUP_LANE / 4)
#define LANE_T (SUBGROUP_LANE % 4)

/* The row of the fragment and the subgroup's vec4 that a lane's sum of that number belongs to. */
#define ROW_OF_SUM(sum) (2 * LANE_T + (sum))
#define VEC4_OF_SUM(sum) LANE_G

/* Two rows of x span all the banks, and each two have their vectors in another order. Eight lanes
 * then share no bank, whether they take all the vectors of two rows, or the same one of eight. */
enum { X_PITCH = STEP_VEC4S };

INLINE uint offset_in_x(uint row, uint place) {
    return row * X_PITCH + (place ^ row / 2 % STEP_VEC4S);
}

/* A block of weights makes two fragments of A. That of its columns 0 and 1 goes to row k4, and that
 * of 2 and 3 lies SECOND_PAIR further on. Eight lanes load together, with 4 values of t and 2 of g,
 * and the odd pitch gives each of them banks of its own. */
enum { SECOND_PAIR = MATRIX_STEP_VEC4S * TILE_PITCH };

INLINE void put_pairs(local uint4 *memory, uint k4, uint across, uint4 first, uint4 second) {
    local uint4 *block = WEIGHT_ROWS(memory) + (k4 * TILE_PITCH + across);
    block[0] = (uint4)(first.lo, second.lo);
    block[SECOND_PAIR] = (uint4)(first.hi, second.hi);
}

typedef struct {
    uint4 fragments[2][2]; /* by the pair of columns, and then the vec4 of K */
} weight_fragments;

INLINE void load_weight_fragments(local const uint4 *memory, uint first_vec4,
                                  weight_fragments *weights) {
    local const uint4 *own = WEIGHT_ROWS(memory) + (2 * LANE_T * TILE_PITCH + first_vec4 + LANE_G);
    EACH_INDEX(which, 2) {
        EACH_INDEX(k4, 2) {
            weights->fragments[which][k4] = own[which * SECOND_PAIR + k4 * TILE_PITCH];
        }
    }
}

/* Adds the product of 16 terms, four from each t. */
INLINE float4 add_terms(local uint4 *memory, uint4 weights, uint2 x, float4 sums) {
#if MMA_TERMS == 16
    return mma_m16n8k16(weights, x, sums);
#else
    sums = mma_m16n8k8(weights.lo, x.lo, sums);
    return mma_m16n8k8(weights.hi, x.hi, sums);
#endif
}

/* Adds the step's products for FRAGMENT_ROWS rows of x to a lane's FRAGMENT_SUMS sums. */
INLINE void multiply_fragment(local uint4 *memory, const weight_fragments *weights,
                              local const uint4 *rows, float4 *sums) {
    uint4 x = rows[offset_in_x(LANE_G, LANE_T)];
    float4 products[2];
    EACH_INDEX(which, 2) {
        products[which] = add_terms(memory, weights->fragments[which][0], x.lo, 0);
        products[which] = add_terms(memory, weights->fragments[which][1], x.hi, products[which]);
    }
    sums[0] += (float4)(products[0].even, products[1].even);
    sums[1] += (float4)(products[0].odd, products[1].odd);
}
#endif
