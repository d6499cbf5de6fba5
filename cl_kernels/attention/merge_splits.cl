/* attention: the final kernel after one that leaves partial results (attention/shares.cl). A
 * work-item makes one element of the result, or one texel of an image. It merges the splits by the
 * online softmax, as if each were one key.
 *
 * Options: those of attention/scores.cl and common/general_output.cl */
#include "cl_kernels/attention/scores.cl"
#include "cl_kernels/common/general_output.cl"

INLINE result_bits merged_at(global const float *partials, const attention_args *args,
                             const int *index, peaks *seen) {
    uint key_head = index[HEAD_AXIS], head = take_index(&key_head, args->heads_per_group);
    int group = 0;
    EACH_AXIS(axis) {
        if (axis <= HEAD_AXIS)
            group =
                group * args->groups.size[axis].size + (axis < HEAD_AXIS ? index[axis] : key_head);
    }
    int row = group * args->rows + index[POSITION_AXIS] * args->heads_per_group.size + head;
    int splits = args->key_splits.size, pitch = PARTIAL_SUMS + args->value_depth;
    float largest = NO_SCORE, total = 0, sum = 0;
    for (int at = row * splits * pitch, end = at + splits * pitch; at < end; at += pitch) {
        float earlier = largest, score = partials[at + PARTIAL_LARGEST];
        largest = raised(largest, score);
        float decay = weight_of(earlier - largest), weight = weight_of(score - largest);
        total = total * decay + weight * partials[at + PARTIAL_TOTAL];
        sum = sum * decay + weight * partials[at + PARTIAL_SUMS + index[FEATURE_AXIS]];
    }
    note_largest_scores(seen, largest, ALL_LANES);
    return averaged(sum, total, args, ALL_LANES, seen);
}

KERNEL attention_merge_splits(OUTPUT output, EACH_INPUT(DECLARE_INPUT) global const float *partials,
                              attention_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    EACH_RESULT(out, &args.general) {
        put_result(output, &args.general, &out,
                   out.is_element ? merged_at(partials, &args, out.index, &seen) : 0);
    }
    REPORT_PEAKS(seen);
}
