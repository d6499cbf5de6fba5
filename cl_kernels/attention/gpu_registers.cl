/* attention on a GPU, for many queries: the `registers` variant.
 *
 * A work-group takes a share (attention/shares.cl), and goes through its keys a block at a time.
 * Its work-items form a grid that is ACROSS wide. Each has ROWS rows, and keeps in registers their
 * scores for four keys of the block, and their sums for VALUE_VEC4S vec4s of features. A block
 * takes
 *
 *     multiply_keys  copies q and k to local memory, 16 features at a time, and multiplies
 *     weigh_keys     the mask and the online softmax, which leaves the weights in local memory
 *     add_values     copies v to local memory, a few keys at a time, and adds up the sums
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
    STEP_VEC4S = 4,
    KEY_STEP = VEC4 * (4 / VALUE_VEC4S),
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

/* The work-item's number, for use in one step of a loop. The loop's counter is below 2^30, and so
 * adds nothing, but a compiler can't know that. Otherwise Intel's would keep every address in local
 * memory in a register of its own from step to step, and spill. */
INLINE uint item_in_step(uint counter) {
    return ITEM ^ counter >> 30;
}

/* These use the caller's `item`. A row is that in one slot of its registers, counted in the share.
 */
#define COLUMN (item % ACROSS)
#define ROW_IN(slot) (item / ACROSS + (int)(slot)*DOWN)

/* A copy has `lines` keys or rows, of `vec4s` each. The work-items take those vec4s in turns, in
 * the order of the operand's memory. */
#define EACH_TURN(turn, lines, vec4s)                                                              \
    UNROLLED(uint turn = 0; turn < ((lines) * (vec4s) + GROUP_SIZE - 1) / GROUP_SIZE; turn++)      \
    if ((turn + 1) * GROUP_SIZE <= (lines) * (vec4s) ||                                            \
        turn * GROUP_SIZE + item < (lines) * (vec4s))

/* The line and the vec4 in it that the work-item copies in that turn. */
INLINE int2 copied_in(uint item, uint turn, int operand, uint lines, uint vec4s) {
    uint at = turn * GROUP_SIZE + item % GROUP_SIZE;
    return TRANSPOSED >> operand & 1 ? (int2)(at % lines, at / lines)
                                     : (int2)(at / vec4s, at % vec4s);
}

INLINE void copy_queries_and_keys(EACH_INPUT(DECLARE_INPUT) const attention_args *args, share part,
                                  local const row_facts *rows, int block, int feature,
                                  local float4 *copies) {
    uint item = item_in_step(block + feature);
    EACH_TURN(turn, SHARE_ROWS, STEP_VEC4S) {
        int2 at = copied_in(item, turn, Q, SHARE_ROWS, STEP_VEC4S);
        copies[at.x * DEPTH_PITCH + at.y] =
            load_q(input1, args, rows[at.x].QUERY_ADDRESS, feature + at.y * VEC4, 0);
    }
    EACH_TURN(turn, KEY_BLOCK, STEP_VEC4S) {
        int2 at = copied_in(item, turn, K, KEY_BLOCK, STEP_VEC4S);
        copies[KEYS_AT + at.x * DEPTH_PITCH + at.y] =
            load_k(input2, args, key_address(args, part, block + at.x), feature + at.y * VEC4, 0);
    }
}

INLINE void multiply_vec4(local const float4 *copies, uint item, int vec4, float4 *scores) {
    local const float4 *queries = copies + ROW_IN(0) * DEPTH_PITCH;
    local const float4 *keys = copies + KEYS_AT + COLUMN * DEPTH_PITCH;
#define KEY(lane) keys[lane * ACROSS * DEPTH_PITCH + vec4]
    float4 key0 = KEY(0), key1 = KEY(1), key2 = KEY(2), key3 = KEY(3);
    EACH_ROW(slot) {
        float4 query = queries[slot * DOWN * DEPTH_PITCH + vec4];
        scores[slot] = add_dots(scores[slot], query, key0, key1, key2, key3);
    }
}

/* Lane j of scores[slot] gets the product with the block's key COLUMN + j * ACROSS. */
INLINE void multiply_keys(EACH_INPUT(DECLARE_INPUT) const attention_args *args, share part,
                          local const row_facts *rows, int block, local float4 *copies,
                          float4 *scores) {
    EACH_ROW(slot) {
        scores[slot] = 0;
    }
    int feature = 0;
    do {
        copy_queries_and_keys(EACH_INPUT(PASS_INPUT)(args), part, rows, block, feature, copies);
        WAIT_FOR_GROUP();
        FOUR_TIMES(vec4, multiply_vec4(copies, item_in_step(block + feature), vec4, scores));
        WAIT_FOR_GROUP();
    } while ((feature += STEP_VEC4S * VEC4) < args->depth);
}

/* What a work-item keeps from block to block, for each of its rows. */
#define DECLARE_STATE float *largest, float *totals, float4(*sums)[VALUE_VEC4S]

/* `exchange` has a float for each row and each of the work-items across. A work-item's total is
 * that of its own keys. */
INLINE void weigh_keys(EACH_INPUT(DECLARE_INPUT) const attention_args *args, share part,
                       local const row_facts *rows, int block, local float4 *copies,
                       local float4 *exchange, float4 *scores, DECLARE_STATE) {
    uint item = item_in_step(block);
    EACH_ROW(slot) {
        row_facts row = rows[ROW_IN(slot)];
        int key = block + COLUMN;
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

/* Adds one vec4 of four values. A step has up to four such parts, and starts at key `first`. */
INLINE void add_part(local const float4 *copies, uint item, uint first, int number,
                     float4 (*sums)[VALUE_VEC4S]) {
    const int key = number / VALUE_VEC4S * VEC4, vec4 = number % VALUE_VEC4S;
    if (key >= KEY_STEP)
        return;
    local const float4 *values = copies + VALUES_AT + COLUMN;
    local const float4 *rows = copies + ROW_IN(0) * WEIGHT_PITCH + first / VEC4;
#define VALUE(lane) values[(key + lane) * SHARE_VEC4S + vec4 * ACROSS]
    float4 value0 = VALUE(0), value1 = VALUE(1), value2 = VALUE(2), value3 = VALUE(3);
    EACH_ROW(slot) {
        float4 weights = rows[slot * DOWN * WEIGHT_PITCH + key / VEC4];
        sums[slot][vec4] = add_weighted(sums[slot][vec4], weights, value0, value1, value2, value3);
    }
}

INLINE void add_values(EACH_INPUT(DECLARE_INPUT) const attention_args *args, share part, int block,
                       local float4 *copies, float4 (*sums)[VALUE_VEC4S]) {
    int count = min(part.end_key - block, KEY_BLOCK);
    int first = 0;
    do {
        uint item = item_in_step(block + first);
        EACH_TURN(turn, KEY_STEP, SHARE_VEC4S) {
            int2 at = copied_in(item, turn, V, KEY_STEP, SHARE_VEC4S);
            int address = part.v + OFFSET(V, POSITION_AXIS, block + min(first + at.x, count - 1));
            float4 value =
                load_v(input3, args, address, (part.column_block * SHARE_VEC4S + at.y) * VEC4, 0);
            copies[VALUES_AT + at.x * SHARE_VEC4S + at.y] = first + at.x < count ? value : 0;
        }
        WAIT_FOR_GROUP();
        FOUR_TIMES(number, add_part(copies, item, first, number, sums));
        WAIT_FOR_GROUP();
    } while ((first += KEY_STEP) < count);
}

/* Adds up each row's totals across the work-items, and stores its results. */
INLINE void store_rows(global void *output, const attention_args *args, int column_block,
                       local const int *targets, local float4 *exchange, DECLARE_STATE,
                       peaks *seen) {
    uint item = ITEM;
    EACH_ROW(slot) {
        ((local float *)exchange)[ROW_IN(slot) * ACROSS + COLUMN] = totals[slot];
    }
    WAIT_FOR_GROUP();
    EACH_ROW(slot) {
        int target = targets[ROW_IN(slot)];
        float total = 0;
        UNROLLED(int vec4 = 0; vec4 < ACROSS / VEC4; vec4++) {
            total += sum_of_all(exchange[ROW_IN(slot) * (ACROSS / VEC4) + vec4]);
        }
        note_largest_scores(seen, largest[slot], target >= 0);
        EACH_INDEX(vec4, VALUE_VEC4S) {
            int feature = (column_block * SHARE_VEC4S + (int)vec4 * ACROSS + COLUMN) * VEC4;
            if (target >= 0)
                store_vec4(output, args, target, feature, sums[slot][vec4], total, seen);
        }
    }
}

KERNEL attention_gpu_registers(global void *output,
                               EACH_INPUT(DECLARE_INPUT) attention_args args DECLARE_STATUS) {
    local float4 copies[KEYS_END > VALUES_END ? KEYS_END : VALUES_END];
    local float4 exchange[SHARE_ROWS * ACROSS / VEC4];
    local row_facts rows[SHARE_ROWS];
    local int targets[SHARE_ROWS];
    share part = share_of_group(EACH_INPUT(PASS_INPUT)(&args));
    describe_rows(&args, part, SHARE_ROWS, rows, targets);
    float largest[ROWS], totals[ROWS];
    float4 sums[ROWS][VALUE_VEC4S];
    EACH_ROW(slot) {
        largest[slot] = NO_SCORE;
        totals[slot] = 0;
        EACH_INDEX(vec4, VALUE_VEC4S) {
            sums[slot][vec4] = 0;
        }
    }
    int block = part.first_key;
    do {
        float4 scores[ROWS];
        multiply_keys(EACH_INPUT(PASS_INPUT)(&args), part, rows, block, copies, scores);
        weigh_keys(EACH_INPUT(PASS_INPUT)(&args), part, rows, block, copies, exchange, scores,
                   largest, totals, sums);
        add_values(EACH_INPUT(PASS_INPUT)(&args), part, block, copies, sums);
    } while ((block += KEY_BLOCK) < part.end_key);
    peaks seen = NO_PEAKS;
    store_rows(output, &args, part.column_block, targets, exchange, largest, totals, sums, &seen);
    REPORT_PEAKS(seen);
}
