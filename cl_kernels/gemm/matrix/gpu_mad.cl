/* The fragments of Intel's matrix_mad, as a part of gemm/matrix/gpu_step.cl.
 *
 * A is 8 columns of the weights, and B has a row of x for each lane. Of the instruction's 16 terms,
 * a lane passes all of its own row of x. It passes its share of them for each column: a pair if
 * there are 8 lanes, and one if there are 16. Its results are its row by the 8 columns. */
#ifdef MAD_LANES
enum {
    SUBGROUP_SIZE = MAD_LANES,
    SUBGROUP_VEC4S = 4,
    FRAGMENT_ROWS = MAD_LANES,
    FRAGMENT_SUMS = 4
};

/* The row of the fragment and the subgroup's vec4 that a lane's sum of that number belongs to. */
#define ROW_OF_SUM(sum) SUBGROUP_LANE
#define VEC4_OF_SUM(sum) (sum)

/* The weights have a row for each pair of terms. In them as in x, the lanes load from neighbouring
 * rows, which an odd pitch puts in different banks. */
enum { X_PITCH = STEP_VEC4S + 1 };

INLINE uint offset_in_x(uint row, uint place) {
    return row * X_PITCH + place;
}

INLINE void put_pairs(local uint4 *memory, uint k4, uint across, uint4 first, uint4 second) {
    local uint4 *block = WEIGHT_ROWS(memory) + (2 * k4 * TILE_PITCH + across);
    block[0] = first;
    block[TILE_PITCH] = second;
}

INLINE uint8 load_two(local const uint4 *vectors) {
    return vload8(0, (local const uint *)vectors);
}

#if MAD_LANES == 8
typedef int8 a_fragment;
#define own_terms(pairs) as_int8(pairs)
#else
typedef short8 a_fragment;
#define own_terms(pairs) as_short8(convert_ushort8((pairs) >> SUBGROUP_LANE % 2 * 16))
#endif

typedef struct {
    a_fragment fragments[2][2]; /* by the 8 columns, and then the 16 terms */
} weight_fragments;

INLINE void load_weight_fragments(local const uint4 *memory, uint first_vec4,
                                  weight_fragments *weights) {
    uint pair = SUBGROUP_LANE / (MAD_LANES / 8);
    local const uint4 *own = WEIGHT_ROWS(memory) + (pair * TILE_PITCH + first_vec4);
    EACH_INDEX(which, 2) {
        EACH_INDEX(part, 2) {
            weights->fragments[which][part] =
                own_terms(load_two(own + (8 * part * TILE_PITCH + 2 * which)));
        }
    }
}

/* Adds the step's products for FRAGMENT_ROWS rows of x to a lane's FRAGMENT_SUMS sums. */
INLINE void multiply_fragment(local uint4 *memory, const weight_fragments *weights,
                              local const uint4 *rows, float4 *sums) {
    local const uint4 *own = rows + offset_in_x(SUBGROUP_LANE, 0);
    int8 first = as_int8(load_two(own)), second = as_int8(load_two(own + 2));
    EACH_INDEX(which, 2) {
        float8 products = matrix_mad(weights->fragments[which][0], first, (float8)0);
        products = matrix_mad(weights->fragments[which][1], second, products);
        sums[2 * which] += products.lo;
        sums[2 * which + 1] += products.hi;
    }
}
#endif
