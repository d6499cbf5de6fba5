/* attention on a GPU, for few queries, as in a decoder's step: the `tree` variant.
 *
 * A work-group takes a share of ROWS rows (attention/shares.cl), and goes through its keys in
 * blocks of GROUP_SIZE. It reads each element of k and v once, straight from global memory. In a
 * block,
 *
 *     multiply_keys  four neighbouring work-items read 16 features of a key at a time
 *     weigh_keys     each work-item adds up one key's four parts, and finds its weight
 *     add_values     ACROSS neighbouring work-items, a team, read the features of a value
 *
 * A team adds up the values of the keys that its own work-items have weighed, so it keeps its own
 * online softmax. The teams are merged once, at the end.
 *
 * Options: those of attention/gpu_vec4s.cl */
#include "cl_kernels/attention/gpu_vec4s.cl"

enum { TEAMS = GROUP_SIZE / ACROSS, KEYS_AT_ONCE = GROUP_SIZE / VEC4 };

/* Where the vec4s of the team's scores or weights for a row start. */
#define TEAM_AT(slot) (((int)(slot)*GROUP_SIZE + ITEM / ACROSS * ACROSS) / VEC4)
/* The work-item's own float for a row, in such an array. */
#define OWN(array, slot) ((local float *)(array))[(int)(slot)*GROUP_SIZE + ITEM]

/* Slots past the share's last row repeat that row. */
INLINE int row_in(share part, int slot) {
    return min(part.first_row + slot, part.end_row - 1);
}

/* Leaves in parts[slot * GROUP_SIZE + key] the four parts of the product with the block's key. */
INLINE void multiply_keys(EACH_INPUT(DECLARE_INPUT) const attention_args *args, share part,
                          int block, local float4 *parts) {
    float4 products[ROWS];
    EACH_ROW(slot) {
        products[slot] = 0;
    }
    ROLLED(int feature = ITEM % VEC4 * VEC4; feature < args->depth; feature += VEC4 * VEC4) {
        /* A key past the end reads the last one, which spares a branch. */
#define KEY(lane)                                                                                  \
    load_k(input2, args,                                                                           \
           key_address(args, K, part.k,                                                            \
                       min(block + (int)(ITEM / VEC4) + lane * KEYS_AT_ONCE, part.end_key - 1)),   \
           feature, args->depth, true)
        float4 key0 = KEY(0), key1 = KEY(1), key2 = KEY(2), key3 = KEY(3);
        EACH_ROW(slot) {
            int address = row_address(args, part, Q, part.q, row_in(part, slot));
            float4 query = load_q(input1, args, address, feature, args->depth, true);
            products[slot] = add_dots(products[slot], query, key0, key1, key2, key3);
        }
    }
    EACH_ROW(slot) {
        local float *own = (local float *)(parts + (int)slot * GROUP_SIZE) + ITEM;
        own[0] = products[slot].x;
        own[GROUP_SIZE] = products[slot].y;
        own[2 * GROUP_SIZE] = products[slot].z;
        own[3 * GROUP_SIZE] = products[slot].w;
    }
    WAIT_FOR_GROUP();
}

/* What a work-item keeps from block to block, for each row. Its total is that of its own keys. */
#define DECLARE_STATE float *largest, float *totals, float4 *sums

INLINE void weigh_keys(EACH_INPUT(DECLARE_INPUT) const attention_args *args, share part, int block,
                       local const float4 *parts, local float4 *scores, local float4 *weights,
                       DECLARE_STATE) {
    EACH_ROW(slot) {
        OWN(scores, slot) =
            score_of(EACH_INPUT(PASS_INPUT)(args), part, row_in(part, slot), block + ITEM,
                     sum_of_all(parts[(int)slot * GROUP_SIZE + ITEM]));
    }
    WAIT_FOR_GROUP();
    float earlier[ROWS];
    EACH_ROW(slot) {
        earlier[slot] = largest[slot];
    }
    ROLLED(int vec4 = 0; vec4 < ACROSS / VEC4; vec4++) {
        EACH_ROW(slot) {
            largest[slot] = raised_by_all(largest[slot], scores[TEAM_AT(slot) + vec4]);
        }
    }
    EACH_ROW(slot) {
        float decay = weight_of(earlier[slot] - largest[slot]);
        float weight = weight_of(OWN(scores, slot) - largest[slot]);
        OWN(weights, slot) = weight;
        totals[slot] = totals[slot] * decay + weight;
        sums[slot] *= decay;
    }
    WAIT_FOR_GROUP();
}

INLINE void add_values(EACH_INPUT(DECLARE_INPUT) const attention_args *args, share part, int block,
                       local const float4 *weights, float4 *sums) {
    int feature = (part.column_block * ACROSS + ITEM % ACROSS) * VEC4;
    int first = block + ITEM / ACROSS * ACROSS;
    int count = feature < args->value_depth ? min(part.end_key - first, ACROSS) : 0;
    ROLLED(int key = 0; key < count; key += VEC4) {
#define VALUE(lane)                                                                                \
    load_v(input3, args, key_address(args, V, part.v, first + key + lane), feature,                \
           args->value_depth, key + lane < count)
        float4 value0 = VALUE(0), value1 = VALUE(1), value2 = VALUE(2), value3 = VALUE(3);
        EACH_ROW(slot) {
            sums[slot] = add_weighted(sums[slot], weights[TEAM_AT(slot) + (uint)key / VEC4], value0,
                                      value1, value2, value3);
        }
    }
}

/* Brings every team's totals and sums to the largest score of all, and leaves them in `weights` and
 * `parts`. That score stays in `largest`. */
INLINE void rescale_teams(local float4 *parts, local float4 *scores, local float4 *weights,
                          DECLARE_STATE) {
    EACH_ROW(slot) {
        OWN(scores, slot) = largest[slot];
    }
    WAIT_FOR_GROUP();
    ROLLED(int team = 0; team < TEAMS; team++) {
        EACH_ROW(slot) {
            largest[slot] =
                raised(largest[slot], scores[((int)slot * GROUP_SIZE + team * ACROSS) / VEC4].x);
        }
    }
    EACH_ROW(slot) {
        float decay = weight_of(OWN(scores, slot) - largest[slot]);
        OWN(weights, slot) = totals[slot] * decay;
        parts[(int)slot * GROUP_SIZE + ITEM] = sums[slot] * decay;
    }
    WAIT_FOR_GROUP();
}

/* Adds up the teams for one row, and stores the work-item's vec4 of it. */
INLINE void store_row(OUTPUT output, DECLARE_PARTIALS const attention_args *args, share part,
                      int slot, local const float4 *parts, local const float4 *weights,
                      float largest, peaks *seen) {
    int row = part.first_row + slot, feature = (part.column_block * ACROSS + ITEM % ACROSS) * VEC4;
    float4 totals = 0, sums = 0;
    ROLLED(int vec4 = 0; vec4 < GROUP_SIZE / VEC4; vec4++) {
        totals += weights[slot * (GROUP_SIZE / VEC4) + vec4];
    }
    ROLLED(int team = 0; team < TEAMS; team++) {
        sums += parts[slot * GROUP_SIZE + team * ACROSS + ITEM % ACROSS];
    }
#if HAS_PARTIALS
    partials += partial_address(args, part, row);
    if (feature == 0) {
        partials[PARTIAL_LARGEST] = largest;
        partials[PARTIAL_TOTAL] = sum_of_all(totals);
    }
    float terms[VEC4] = {sums.x, sums.y, sums.z, sums.w};
    EACH_INDEX(lane, VEC4) {
        if (feature + lane < args->value_depth)
            partials[PARTIAL_SUMS + feature + lane] = terms[lane];
    }
#else
    note_largest_scores(seen, largest, ALL_LANES);
    store_vec4(output, args, part, row, feature, sums, sum_of_all(totals), seen);
#endif
}

KERNEL attention_gpu_tree(OUTPUT output, EACH_INPUT(DECLARE_INPUT)
                                             DECLARE_PARTIALS attention_args args DECLARE_STATUS) {
    local float4 parts[ROWS * GROUP_SIZE];
    local float4 scores[ROWS * GROUP_SIZE / VEC4], weights[ROWS * GROUP_SIZE / VEC4];
    share part = share_numbered(EACH_INPUT(PASS_INPUT)(&args), SHARE_NUMBER);
    float largest[ROWS], totals[ROWS];
    float4 sums[ROWS];
    EACH_ROW(slot) {
        largest[slot] = NO_SCORE;
        totals[slot] = 0;
        sums[slot] = 0;
    }
    ROLLED(int block = part.first_key; block < part.end_key; block += GROUP_SIZE) {
        multiply_keys(EACH_INPUT(PASS_INPUT)(&args), part, block, parts);
        weigh_keys(EACH_INPUT(PASS_INPUT)(&args), part, block, parts, scores, weights, largest,
                   totals, sums);
        add_values(EACH_INPUT(PASS_INPUT)(&args), part, block, weights, sums);
    }
    rescale_teams(parts, scores, weights, largest, totals, sums);
    /* The teams take the rows in turn. */
    peaks seen = NO_PEAKS;
    ROLLED(int slot = ITEM / ACROSS; slot < part.end_row - part.first_row; slot += TEAMS) {
        float row_largest = 0;
        EACH_ROW(other) {
            row_largest = other == slot ? largest[other] : row_largest;
        }
        store_row(output, PASS_PARTIALS(&args), part, slot, parts, weights, row_largest, &seen);
    }
    REPORT_PEAKS(seen);
}
