/* attention on a GPU, for many queries: the `registers` variant.
 *
 * A work-group takes a share (attention/shares.cl), and goes through its keys a block at a time.
 * Its work-items form a grid that is ACROSS wide. Each has ROWS rows, and keeps in registers their
 * scores for four keys of the block, and their sums for VALUE_VEC4S vec4s of features. A block
 * takes
 *
 *     multiply_keys  copies q and k to local memory, DEPTH_STEP features at a time, and multiplies
 *     weigh_keys     the mask and the online softmax, which leaves the weights in local memory
 *     add_values     copies v to local memory, KEY_STEP keys at a time, and adds up the sums
 *
 * Neighbouring work-items have neighbouring keys, rows and vec4s. The rows of the copies are padded
 * by a vec4, so that those work-items read different banks.
 *
 * Options, besides those of attention/gpu_vec4s.cl and those named above:
 *   TRANSPOSED  bit n: in operand n, neighbouring keys lie closer than neighbouring features */
#include "cl_kernels/attention/gpu_vec4s.cl"

enum {
    DOWN = GROUP_SIZE / ACROSS,
    SHARE_ROWS = DOWN * ROWS,
    KEY_BLOCK = ACROSS * VEC4,
    STEP_VEC4S = DEPTH_STEP / VEC4,
    SHARE_VEC4S = ACROSS * VALUE_VEC4S,
    /* The copies of q and k use the same local memory as the weights and the copy of v. All these
     * count vec4s. */
    DEPTH_PITCH = STEP_VEC4S + 1,
    WEIGHT_PITCH = ACROSS + 1,
    KEYS_AT = SHARE_ROWS * DEPTH_PITCH,
    VALUES_AT = SHARE_ROWS * WEIGHT_PITCH,
    KEYS_END = KEYS_AT + KEY_BLOCK * DEPTH_PITCH,
    VALUES_END = VALUES_AT + KEY_STEP * SHARE_VEC4S,
};

#define COLUMN (ITEM % ACROSS)
/* The work-item's row in that slot of its registers, counted within the share. */
#define ROW_IN(slot) (ITEM / ACROSS + (int)(slot)*DOWN)

/* Deals out the vec4s of a copy among the work-items, and declares `line` and `vec4` for each. */
#define EACH_COPIED(operand, lines, vec4s)                                                         \
    UNROLLED(uint turn = 0; turn < ((lines) * (vec4s) + GROUP_SIZE - 1) / GROUP_SIZE; turn++)      \
    for (uint at = turn * GROUP_SIZE + ITEM, once = 1,                                             \
              line = TRANSPOSED >> operand & 1 ? at % (lines) : at / (vec4s),                      \
              vec4 = TRANSPOSED >> operand & 1 ? at / (lines) : at % (vec4s);                      \
         once && ((lines) * (vec4s) % GROUP_SIZE == 0 || at < (lines) * (vec4s)); once = 0)

INLINE void copy_queries_and_keys(EACH_INPUT(DECLARE_INPUT) const attention_args *args, share part,
                                  int block, int feature, local float4 *copies) {
    EACH_COPIED(Q, SHARE_ROWS, STEP_VEC4S) {
        int row = part.first_row + line;
        copies[line * DEPTH_PITCH + vec4] =
            load_q(input1, args, row_address(args, part, Q, part.q, row), feature + vec4 * VEC4,
                   args->depth, row < part.end_row);
    }
    EACH_COPIED(K, KEY_BLOCK, STEP_VEC4S) {
        int key = block + line;
        copies[KEYS_AT + line * DEPTH_PITCH + vec4] =
            load_k(input2, args, key_address(args, K, part.k, key), feature + vec4 * VEC4,
                   args->depth, key < part.end_key);
    }
}

/* Lane j of scores[slot] gets the product with the block's key COLUMN + j * ACROSS. */
INLINE void multiply_keys(EACH_INPUT(DECLARE_INPUT) const attention_args *args, share part,
                          int block, local float4 *copies, float4 *scores) {
    EACH_ROW(slot) {
        scores[slot] = 0;
    }
    ROLLED(int feature = 0; feature < args->depth; feature += DEPTH_STEP) {
        copy_queries_and_keys(EACH_INPUT(PASS_INPUT)(args), part, block, feature, copies);
        WAIT_FOR_GROUP();
        local const float4 *keys = copies + KEYS_AT + COLUMN * DEPTH_PITCH;
        UNROLLED(int vec4 = 0; vec4 < STEP_VEC4S; vec4++) {
#define KEY(lane) keys[lane * ACROSS * DEPTH_PITCH + vec4]
            float4 key0 = KEY(0), key1 = KEY(1), key2 = KEY(2), key3 = KEY(3);
            EACH_ROW(slot) {
                float4 query = copies[ROW_IN(slot) * DEPTH_PITCH + vec4];
                scores[slot] = add_dots(scores[slot], query, key0, key1, key2, key3);
            }
        }
        WAIT_FOR_GROUP();
    }
}

/* What a work-item keeps from block to block, for each of its rows. */
#define DECLARE_STATE float *largest, float *totals, float4(*sums)[VALUE_VEC4S]

/* `exchange` has a float for each row and each of the work-items across. A work-item's total is
 * that of its own keys. */
INLINE void weigh_keys(EACH_INPUT(DECLARE_INPUT) const attention_args *args, share part, int block,
                       local float4 *copies, local float4 *exchange, float4 *scores,
                       DECLARE_STATE) {
    EACH_ROW(slot) {
        int row = min(part.first_row + (int)ROW_IN(slot), part.end_row - 1), key = block + COLUMN;
#define SCORE(lane, product)                                                                       \
    score_of(EACH_INPUT(PASS_INPUT)(args), part, row, key + lane * ACROSS, product)
        float4 own = scores[slot];
        scores[slot] = (float4)(SCORE(0, own.x), SCORE(1, own.y), SCORE(2, own.z), SCORE(3, own.w));
        ((local float *)exchange)[ROW_IN(slot) * ACROSS + COLUMN] =
            raised_by_all(largest[slot], scores[slot]);
    }
    WAIT_FOR_GROUP();
    EACH_ROW(slot) {
        float earlier = largest[slot];
        UNROLLED(int vec4 = 0; vec4 < ACROSS / VEC4; vec4++) {
            largest[slot] =
                raised_by_all(largest[slot], exchange[ROW_IN(slot) * (ACROSS / VEC4) + vec4]);
        }
        float4 distances = scores[slot] - largest[slot];
        local float *weights = (local float *)(copies + ROW_IN(slot) * WEIGHT_PITCH) + COLUMN;
        float decay = weight_of(earlier - largest[slot]), total = totals[slot] * decay;
        total += weights[0] = weight_of(distances.x);
        total += weights[ACROSS] = weight_of(distances.y);
        total += weights[2 * ACROSS] = weight_of(distances.z);
        totals[slot] = total + (weights[3 * ACROSS] = weight_of(distances.w));
        EACH_INDEX(vec4, VALUE_VEC4S) {
            sums[slot][vec4] *= decay;
        }
    }
}

INLINE void add_values(EACH_INPUT(DECLARE_INPUT) const attention_args *args, share part, int block,
                       local float4 *copies, float4 (*sums)[VALUE_VEC4S]) {
    int count = min(part.end_key - block, KEY_BLOCK);
    ROLLED(int first = 0; first < count; first += KEY_STEP) {
        EACH_COPIED(V, KEY_STEP, SHARE_VEC4S) {
            int key = block + first + line,
                feature = (part.column_block * SHARE_VEC4S + vec4) * VEC4;
            copies[VALUES_AT + line * SHARE_VEC4S + vec4] =
                load_v(input3, args, key_address(args, V, part.v, key), feature, args->value_depth,
                       key < part.end_key);
        }
        WAIT_FOR_GROUP();
        UNROLLED(int key = 0; key < KEY_STEP; key += VEC4) {
            EACH_INDEX(vec4, VALUE_VEC4S) {
#define VALUE(lane) copies[VALUES_AT + (key + lane) * SHARE_VEC4S + (int)vec4 * ACROSS + COLUMN]
                float4 value0 = VALUE(0), value1 = VALUE(1), value2 = VALUE(2), value3 = VALUE(3);
                EACH_ROW(slot) {
                    float4 weights =
                        copies[ROW_IN(slot) * WEIGHT_PITCH + (uint)first / VEC4 + key / VEC4];
                    sums[slot][vec4] =
                        add_weighted(sums[slot][vec4], weights, value0, value1, value2, value3);
                }
            }
        }
        WAIT_FOR_GROUP();
    }
}

/* Adds up each row's totals across the work-items, and stores its results. */
INLINE void store_rows(global void *output, const attention_args *args, share part,
                       local float4 *exchange, DECLARE_STATE, peaks *seen) {
    EACH_ROW(slot) {
        ((local float *)exchange)[ROW_IN(slot) * ACROSS + COLUMN] = totals[slot];
    }
    WAIT_FOR_GROUP();
    EACH_ROW(slot) {
        int row = part.first_row + ROW_IN(slot);
        float total = 0;
        UNROLLED(int vec4 = 0; vec4 < ACROSS / VEC4; vec4++) {
            total += sum_of_all(exchange[ROW_IN(slot) * (ACROSS / VEC4) + vec4]);
        }
        note_largest_scores(seen, largest[slot], row < part.end_row);
        EACH_INDEX(vec4, VALUE_VEC4S) {
            int feature = (part.column_block * SHARE_VEC4S + (int)vec4 * ACROSS + COLUMN) * VEC4;
            if (row < part.end_row)
                store_vec4(output, args, part, row, feature, sums[slot][vec4], total, seen);
        }
    }
}

KERNEL attention_gpu_registers(global void *output,
                               EACH_INPUT(DECLARE_INPUT) attention_args args DECLARE_STATUS) {
    local float4 copies[KEYS_END > VALUES_END ? KEYS_END : VALUES_END];
    local float4 exchange[SHARE_ROWS * ACROSS / VEC4];
    share part = share_numbered(EACH_INPUT(PASS_INPUT)(&args), SHARE_NUMBER);
    float largest[ROWS], totals[ROWS];
    float4 sums[ROWS][VALUE_VEC4S];
    EACH_ROW(slot) {
        largest[slot] = NO_SCORE;
        totals[slot] = 0;
        EACH_INDEX(vec4, VALUE_VEC4S) {
            sums[slot][vec4] = 0;
        }
    }
    ROLLED(int block = part.first_key; block < part.end_key; block += KEY_BLOCK) {
        float4 scores[ROWS];
        multiply_keys(EACH_INPUT(PASS_INPUT)(&args), part, block, copies, scores);
        weigh_keys(EACH_INPUT(PASS_INPUT)(&args), part, block, copies, exchange, scores, largest,
                   totals, sums);
        add_values(EACH_INPUT(PASS_INPUT)(&args), part, block, copies, sums);
    }
    peaks seen = NO_PEAKS;
    store_rows(output, &args, part, exchange, largest, totals, sums, &seen);
    REPORT_PEAKS(seen);
}
