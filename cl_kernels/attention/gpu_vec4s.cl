/* What attention's kernels for GPUs share: loads and stores of a vec4, which is four neighbouring
 * features of a row, and the steps of their products. Inputs may be images, or blocked.
 *
 * Options, besides those of attention/shares.cl:
 *   ALIGNED  bit n: each vec4 of operand n is contiguous and aligned, and moves at once
 *   ACROSS   the work-items that share the features of a row of the result
 *   ROWS     the rows that a work-item has sums for */
#include "cl_kernels/attention/shares.cl"
#include "cl_kernels/gpu/vectors.cl"

enum { VEC4 = 4 };

#define ITEM ((uint)get_local_id(0))
/* A launch that is cut into pieces has an offset, which get_group_id() leaves out. */
#define SHARE_NUMBER ((uint)get_group_id(0) + (uint)get_global_offset(0) / GROUP_SIZE)
#define IS_ALIGNED(operand) (ALIGNED >> (operand)&1)
#define EACH_ROW(slot) EACH_INDEX(slot, ROWS)
#define WAIT_FOR_GROUP() barrier(CLK_LOCAL_MEM_FENCE)

/* Defines load_q(), load_k() or load_v(). It gives the vec4 from `feature` on of the row at
 * `address`, which has `features` in all. What lies past those is 0, and so is all of it unless it
 * `is_wanted`. */
#define DEFINE_LOAD(name, operand)                                                                 \
    INLINE float name##_feature(INPUT(operand) data, const attention_args *args, int address,      \
                                int feature, int features) {                                       \
        return feature < features                                                                  \
                   ? LOAD_NUMBER(operand, data, address + OFFSET(operand, FEATURE_AXIS, feature),  \
                                 &args->general.numbers)                                           \
                   : 0;                                                                            \
    }                                                                                              \
    INLINE float4 name(INPUT(operand) data, const attention_args *args, int address, int feature,  \
                       int features, bool is_wanted) {                                             \
        if (!is_wanted || feature >= features)                                                     \
            return 0;                                                                              \
        if (IS_ALIGNED(operand))                                                                   \
            return decoded(operand, LOAD_RUN(operand, data, address + feature, VEC4), args);       \
        return (float4)(name##_feature(data, args, address, feature, features),                    \
                        name##_feature(data, args, address, feature + 1, features),                \
                        name##_feature(data, args, address, feature + 2, features),                \
                        name##_feature(data, args, address, feature + 3, features));               \
    }

INLINE float4 decoded(int operand, vector_bits run, const attention_args *args) {
#define DECODED(lane) decode_real(operand, lane_of(operand, run, lane), &args->general.numbers)
    return (float4)(DECODED(0), DECODED(1), DECODED(2), DECODED(3));
}

DEFINE_LOAD(load_q, Q)
DEFINE_LOAD(load_k, K)
DEFINE_LOAD(load_v, V)

/* The address of a key's row of k or v. No axis is blocked in an operand whose vec4s are aligned.
 */
INLINE int key_address(const attention_args *args, int operand, int matrix, int key) {
    return matrix + (IS_ALIGNED(operand) ? key * args->general.views[operand].stride[POSITION_AXIS]
                                         : OFFSET(operand, POSITION_AXIS, key));
}

/* Turns the product of a row and a key into its score, which is -inf if the key is hidden. */
INLINE float score_of(EACH_INPUT(DECLARE_INPUT) const attention_args *args, share part, int row,
                      int key, float product) {
    float score = capped(product * args->scale, args);
#if HAS_MASK
    /* A key past the end reads the last one's element, which spares a branch. */
    int address = row_address(args, part, MASK, part.mask, row) +
                  OFFSET(MASK, FEATURE_AXIS, min(key, part.end_key - 1));
    score = biased(score, bias_of(LOAD_ONE(MASK, input4, address), args));
#endif
    return sees_key(args, part, row, key) ? score : -INFINITY;
}

INLINE float add_dot(float sum, float4 a, float4 b) {
    return a.w * b.w + (a.z * b.z + (a.y * b.y + (a.x * b.x + sum)));
}

/* Adds to each lane of `sums` the product of the query's vec4 and that of one key. */
INLINE float4 add_dots(float4 sums, float4 query, float4 a, float4 b, float4 c, float4 d) {
    return (float4)(add_dot(sums.x, query, a), add_dot(sums.y, query, b), add_dot(sums.z, query, c),
                    add_dot(sums.w, query, d));
}

/* Adds a vec4 of four values to `sums`, each with one lane of `weights`. */
INLINE float4 add_weighted(float4 sums, float4 weights, float4 a, float4 b, float4 c, float4 d) {
    return weights.w * d + (weights.z * c + (weights.y * b + (weights.x * a + sums)));
}

INLINE float raised_by_all(float largest, float4 scores) {
    return raised(raised(largest, raised(scores.x, scores.y)), raised(scores.z, scores.w));
}

INLINE float sum_of_all(float4 terms) {
    return (terms.x + terms.y) + (terms.z + terms.w);
}

#if !HAS_PARTIALS
/* Stores the vec4 from `feature` on of a row of the result. */
INLINE void store_vec4(global void *output, const attention_args *args, share part, int row,
                       int feature, float4 sums, float total, peaks *seen) {
    int address = row_address(args, part, 0, part.y, row);
    float terms[VEC4] = {sums.x, sums.y, sums.z, sums.w};
    result_bits results[VEC4];
    EACH_INDEX(lane, VEC4) {
        bool is_result = feature + lane < args->value_depth;
        results[lane] = averaged(terms[lane], total, args, is_result, seen);
        if (!IS_ALIGNED(0) && is_result)
            store_one(output, address + OFFSET(0, FEATURE_AXIS, feature + lane), results[lane]);
    }
    if (IS_ALIGNED(0) && feature < args->value_depth)
        store_run_in_buffer(output, address + feature, VEC4, results);
}
#endif
