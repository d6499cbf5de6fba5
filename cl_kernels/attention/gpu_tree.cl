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
 * online softmax. The teams are merged once, at the end. Steps are shorter for an operand whose
 * vec4s are not aligned, since each of its loads holds an address in registers.
 *
 * Options, besides those of attention/gpu_vec4s.cl:
 *   DEPTH_VEC4S  the vec4s of a query, rounded up to a multiple of 4
 *   READS        how many vec4s of each key a work-item may read in one step, up to 4 */
#include "cl_kernels/attention/gpu_vec4s.cl"

enum { TEAMS = GROUP_SIZE / ACROSS, KEYS_AT_ONCE = GROUP_SIZE / VEC4 };

/* Where the vec4s of the team's scores or weights for a row start. */
#define TEAM_AT(slot) (((int)(slot)*GROUP_SIZE + ITEM / ACROSS * ACROSS) / VEC4)
/* The work-item's own float for a row, in such an array. */
#define OWN(array, slot) ((local float *)(array))[(int)(slot)*GROUP_SIZE + ITEM]

INLINE void copy_queries(INPUT(Q) q, const attention_args *args, local const row_facts *rows,
                         local float4 *queries) {
    ROLLED(uint at = ITEM; at < ROWS * DEPTH_VEC4S; at += GROUP_SIZE) {
        queries[at] =
            load_q(q, args, rows[at / DEPTH_VEC4S].QUERY_ADDRESS, at % DEPTH_VEC4S * VEC4, 0);
    }
    WAIT_FOR_GROUP();
}

/* Adds the vec4 number vec4 + further of the keys at four addresses. */
INLINE void multiply_vec4(INPUT(K) k, const attention_args *args, local const float4 *queries,
                          int4 keys, int vec4, int further, float4 *products) {
#define KEY(address) load_k(k, args, address, vec4 *VEC4, further *VEC4)
    float4 key0 = KEY(keys.x), key1 = KEY(keys.y), key2 = KEY(keys.z), key3 = KEY(keys.w);
    EACH_ROW(slot) {
        float4 query = (queries + vec4)[slot * DEPTH_VEC4S + further];
        products[slot] = add_dots(products[slot], query, key0, key1, key2, key3);
    }
}

/* Leaves in parts[slot * GROUP_SIZE + key] the four parts of the product with the block's key. */
INLINE void multiply_keys(INPUT(K) k, const attention_args *args, share part,
                          local const float4 *queries, int block, local float4 *parts) {
#define KEY_ADDRESS(lane) key_address(args, part, block + ITEM / VEC4 + lane * KEYS_AT_ONCE)
    int4 keys = (int4)(KEY_ADDRESS(0), KEY_ADDRESS(1), KEY_ADDRESS(2), KEY_ADDRESS(3));
    enum { STEP_READS = IS_ALIGNED(K) ? READS : 1 };
    float4 products[ROWS];
    EACH_ROW(slot) {
        products[slot] = 0;
    }
    ROLLED(int first = 0; first * VEC4 < args->depth; first += STEP_READS * VEC4) {
        FOUR_TIMES(read, if (read < STEP_READS) multiply_vec4(
                             k, args, queries, keys, first + ITEM % VEC4, read * VEC4, products));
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

INLINE void weigh_keys(EACH_INPUT(DECLARE_INPUT) const attention_args *args, share part,
                       local const row_facts *rows, int block, local const float4 *parts,
                       local float4 *scores, local float4 *weights, DECLARE_STATE) {
    EACH_ROW(slot) {
        OWN(scores, slot) = score_of(EACH_INPUT(PASS_INPUT)(args), part, rows[slot], block + ITEM,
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

/* The work-item's vec4 of the value at key + further. A constant `further` needs no
 * multiplication. */
INLINE float4 value_at(INPUT(V) v, const attention_args *args, share part, int key, int further) {
    int offset = IS_BLOCKED(V) ? OFFSET(V, POSITION_AXIS, key + further)
                               : OFFSET(V, POSITION_AXIS, key) + OFFSET(V, POSITION_AXIS, further);
    return load_v(v, args, part.v + offset, (part.column_block * ACROSS + ITEM % ACROSS) * VEC4, 0);
}

#define VALUE(further) value_at(v, args, part, block + key, further)

INLINE void add_four_values(INPUT(V) v, const attention_args *args, share part, int block, uint key,
                            int further, local const float4 *weights, float4 *sums) {
    float4 value0 = VALUE(further), value1 = VALUE(further + 1);
    float4 value2 = VALUE(further + 2), value3 = VALUE(further + 3);
    EACH_ROW(slot) {
        float4 four = weights[key / VEC4 + ((int)slot * GROUP_SIZE + further) / VEC4];
        sums[slot] = add_weighted(sums[slot], four, value0, value1, value2, value3);
    }
}

/* The team's keys go up to 16 at a time, and those that are left at the share's end one by one. */
INLINE void add_values(INPUT(V) v, const attention_args *args, share part, int block,
                       local const float4 *weights, float4 *sums) {
    enum { KEY_STEP = !IS_ALIGNED(V) ? VEC4 : ACROSS < 4 * VEC4 ? ACROSS : 4 * VEC4 };
    int key = ITEM / ACROSS * ACROSS, end = min(part.end_key - block, key + ACROSS);
    ROLLED(; key + KEY_STEP <= end; key += KEY_STEP) {
        FOUR_TIMES(four, if (four * VEC4 < KEY_STEP) add_four_values(v, args, part, block, key,
                                                                     four * VEC4, weights, sums));
    }
    ROLLED(; key < end; key++) {
        float4 value = VALUE(0);
        EACH_ROW(slot) {
            sums[slot] += ((local const float *)weights)[(int)slot * GROUP_SIZE + key] * value;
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
INLINE void store_row(OUTPUT output, DECLARE_PARTIALS const attention_args *args, int column_block,
                      int slot, int target, local const float4 *parts, local const float4 *weights,
                      float largest, peaks *seen) {
    int feature = (column_block * ACROSS + ITEM % ACROSS) * VEC4;
    float4 totals = 0, sums = 0;
    ROLLED(int vec4 = 0; vec4 < GROUP_SIZE / VEC4; vec4++) {
        totals += weights[slot * (GROUP_SIZE / VEC4) + vec4];
    }
    ROLLED(int team = 0; team < TEAMS; team++) {
        sums += parts[slot * GROUP_SIZE + team * ACROSS + ITEM % ACROSS];
    }
#if HAS_PARTIALS
    partials += target;
    if (feature == 0) {
        partials[PARTIAL_LARGEST] = largest;
        partials[PARTIAL_TOTAL] = sum_of_all(totals);
    }
    EACH_INDEX(lane, VEC4) {
        if (feature + lane < args->value_depth)
            partials[PARTIAL_SUMS + feature + lane] = lane_in(sums, lane);
    }
#else
    note_largest_scores(seen, largest, ALL_LANES);
    store_vec4(output, args, target, feature, sums, sum_of_all(totals), seen);
#endif
}

KERNEL attention_gpu_tree(OUTPUT output, EACH_INPUT(DECLARE_INPUT)
                                             DECLARE_PARTIALS attention_args args DECLARE_STATUS) {
    local float4 parts[ROWS * GROUP_SIZE];
    local float4 scores[ROWS * GROUP_SIZE / VEC4], weights[ROWS * GROUP_SIZE / VEC4];
    local row_facts rows[ROWS];
    local int targets[ROWS];
    local float4 queries[ROWS * DEPTH_VEC4S];
    share part = share_of_group(EACH_INPUT(PASS_INPUT)(&args));
    describe_rows(&args, part, ROWS, rows, targets);
    copy_queries(input1, &args, rows, queries);
    float largest[ROWS], totals[ROWS];
    float4 sums[ROWS];
    EACH_ROW(slot) {
        largest[slot] = NO_SCORE;
        totals[slot] = 0;
        sums[slot] = 0;
    }
    int block = part.first_key;
    do {
        multiply_keys(input2, &args, part, queries, block, parts);
        weigh_keys(EACH_INPUT(PASS_INPUT)(&args), part, rows, block, parts, scores, weights,
                   largest, totals, sums);
        add_values(input3, &args, part, block, weights, sums);
    } while ((block += GROUP_SIZE) < part.end_key);
    rescale_teams(parts, scores, weights, largest, totals, sums);
    /* The teams take the rows in turn. */
    peaks seen = NO_PEAKS;
    ROLLED(int slot = ITEM / ACROSS; slot < ROWS && targets[slot] >= 0; slot += TEAMS) {
        float row_largest = 0;
        EACH_ROW(other) {
            row_largest = other == slot ? largest[other] : row_largest;
        }
        store_row(output, PASS_PARTIALS(&args), part.column_block, slot, targets[slot], parts,
                  weights, row_largest, &seen);
    }
    REPORT_PEAKS(seen);
}
