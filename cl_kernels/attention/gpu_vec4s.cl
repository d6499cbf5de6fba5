/* What attention's kernels for GPUs share: loads and stores of a vec4, which is four neighbouring
 * features of a row, and the steps of their products. Inputs may be images, or blocked.
 *
 * Options, besides those of attention/shares.cl:
 *   ALIGNED  bit n: each vec4 of operand n is contiguous and aligned, and moves at once
 *   WHOLE    bit n: the kernel's steps never pass operand n's last feature
 *   ACROSS   the work-items that share the features of a row of the result
 *   ROWS     the rows that a work-item has sums for */
#include "cl_kernels/attention/shares.cl"
#include "cl_kernels/gpu/vectors.cl"

enum { VEC4 = 4 };

/* Told the size of a work-group, NVIDIA's assembler spills a few registers to fit one more group.
 */
#if defined(__NVPTX__) || defined(__NV_CL_C_VERSION)
#undef KERNEL
#define KERNEL kernel void
#endif

#define ITEM ((uint)get_local_id(0))
#define IS_ALIGNED(operand) (ALIGNED >> (operand)&1)
#define IS_WHOLE(operand) (WHOLE >> (operand)&1)
#define EACH_ROW(slot) EACH_INDEX(slot, ROWS)
#define WAIT_FOR_GROUP() barrier(CLK_LOCAL_MEM_FENCE)

/* Repeats a statement for an `index` from 0 to 3. Mesa would leave such a long loop rolled. */
// clang-format off
#define FOUR_TIMES(index, ...)                                                                     \
    { const int index = 0; __VA_ARGS__; } { const int index = 1; __VA_ARGS__; }                    \
    { const int index = 2; __VA_ARGS__; } { const int index = 3; __VA_ARGS__; }
// clang-format on

/* Loads the vec4 at address + further. In a buffer a constant `further` costs no instruction. */
#define RUN_AFTER_buffer(operand, data, address, further)                                          \
    LOAD_RUN(operand, (global const char *)data + (size_t)(uint)(address)*bytes_of(operand),       \
             further, VEC4)
#define RUN_AFTER_image(operand, data, address, further)                                           \
    LOAD_RUN(operand, data, (address) + (further), VEC4)

/* Defines load_q(), load_k() or load_v(). It gives the vec4 from feature + further on of the row at
 * `address`. What lies past the row's `features` is 0. It is read from the row's start all the
 * same, since a branch would keep the load from being issued together with others. */
#define DEFINE_LOAD(name, operand, features)                                                       \
    INLINE float name##_one(INPUT(operand) data, const attention_args *args, int address,          \
                            int feature) {                                                         \
        bool is_inside = IS_WHOLE(operand) || feature < args->features;                            \
        address += OFFSET(operand, FEATURE_AXIS, is_inside ? feature : 0);                         \
        float value = LOAD_NUMBER(operand, data, address, &args->general.numbers);                 \
        return is_inside ? value : 0;                                                              \
    }                                                                                              \
    INLINE float4 name(INPUT(operand) data, const attention_args *args, int address, int feature,  \
                       int further) {                                                              \
        if (IS_ALIGNED(operand) && IS_WHOLE(operand))                                              \
            return decoded(                                                                        \
                operand, BY_KIND(RUN_AFTER_, operand)(operand, data, address + feature, further)); \
        feature += further;                                                                        \
        if (IS_ALIGNED(operand)) {                                                                 \
            bool is_inside = feature < args->features;                                             \
            vector_bits run = LOAD_RUN(operand, data, address + (is_inside ? feature : 0), VEC4);  \
            return decoded(operand, is_inside ? run : 0);                                          \
        }                                                                                          \
        return (float4)(name##_one(data, args, address, feature),                                  \
                        name##_one(data, args, address, feature + 1),                              \
                        name##_one(data, args, address, feature + 2),                              \
                        name##_one(data, args, address, feature + 3));                             \
    }

INLINE float lane_in(float4 vec4, int lane) {
    return lane == 0 ? vec4.x : lane == 1 ? vec4.y : lane == 2 ? vec4.z : vec4.w;
}

INLINE float4 decoded(int operand, vector_bits run) {
    ushort4 halves = as_ushort4(run.lo);
    if (type_of(operand) == type_f16)
        return (float4)(from_halves(halves.x), from_halves(halves.y), from_halves(halves.z),
                        from_halves(halves.w));
    return as_float4(run);
}

DEFINE_LOAD(load_q, Q, depth)
DEFINE_LOAD(load_k, K, depth)
DEFINE_LOAD(load_v, V, value_depth)

/* The work-group's share. A launch that is cut into pieces has an offset, which get_group_id()
 * leaves out. PoCL is slow to compile a barrier that may be skipped, so the kernels take at least
 * one block. For a share with no keys, that block starts at its end, which has a key before it to
 * read. */
INLINE share share_of_group(EACH_INPUT(DECLARE_INPUT) const attention_args *args) {
    uint number = (uint)get_group_id(0) + (uint)get_global_offset(0) / GROUP_SIZE;
    share part = share_numbered(EACH_INPUT(PASS_INPUT)(args), number);
    if (part.first_key >= part.end_key)
        part.first_key = part.end_key = max(part.end_key, 1);
    return part;
}

/* The address of a key in k. One past the share's last is taken to be the last. */
INLINE int key_address(const attention_args *args, share part, int key) {
    return part.k + OFFSET(K, POSITION_AXIS, min(key, part.end_key - 1));
}

/* What the kernels need to know of a row in every block. It is kept in local memory, since
 * registers are scarce, and a phone's GPU takes six instructions to multiply integers. */
typedef int4 row_facts;
#define FIRST_SEEN x /* of the keys */
#define COUNT_SEEN y
#define MASK_ADDRESS z
#define QUERY_ADDRESS w

/* Fills in the facts of `count` rows. Those past the share's last row repeat that row. A row's
 * target is the address of its result or its partial result, or -1 for such a repeat. */
INLINE void describe_rows(const attention_args *args, share part, uint count, local row_facts *rows,
                          local int *targets) {
    ROLLED(uint index = ITEM; index < count; index += GROUP_SIZE) {
        int row = min(part.first_row + (int)index, part.end_row - 1);
        int position = position_of(args, part, row), first = first_key_of(args, position);
        rows[index] = (row_facts)(first, max(end_key_of(args, position, part.end_key) - first, 0),
                                  HAS_MASK ? row_address(args, part, MASK, part.mask, row) : 0,
                                  row_address(args, part, Q, part.q, row));
        int target = HAS_PARTIALS ? partial_address(args, part, row)
                                  : row_address(args, part, 0, part.y, row);
        targets[index] = row == part.first_row + index ? target : -1;
    }
    WAIT_FOR_GROUP();
}

/* Turns the product of a row and a key into its score, which is -inf if the key is hidden. */
INLINE float score_of(EACH_INPUT(DECLARE_INPUT) const attention_args *args, share part,
                      row_facts row, int key, float product) {
    float score = capped(product * args->scale, args);
#if HAS_MASK
    /* A key past the end reads the last one's element, which spares a branch. */
    int address = row.MASK_ADDRESS + OFFSET(MASK, FEATURE_AXIS, min(key, part.end_key - 1));
    score = biased(score, bias_of(LOAD_ONE(MASK, input4, address), args));
#endif
    return (uint)(key - row.FIRST_SEEN) < (uint)row.COUNT_SEEN ? score : -INFINITY;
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
/* Stores the vec4 from `feature` on of the result's row at `address`. */
INLINE void store_vec4(global void *output, const attention_args *args, int address, int feature,
                       float4 sums, float total, peaks *seen) {
    result_bits results[VEC4];
    EACH_INDEX(lane, VEC4) {
        bool is_result = feature + lane < args->value_depth;
        results[lane] = averaged(lane_in(sums, lane), total, args, is_result, seen);
        if (!IS_ALIGNED(0) && is_result)
            store_one(output, address + OFFSET(0, FEATURE_AXIS, feature + lane), results[lane]);
    }
    if (IS_ALIGNED(0) && feature < args->value_depth)
        store_run_in_buffer(output, address + feature, VEC4, results);
}
#endif
