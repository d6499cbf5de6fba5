/* attention: the `general` variant, which suits every layout. A work-item makes one element of the
 * result, or one texel of an image, and goes through its query's keys one by one.
 *
 * Options: those of attention/scores.cl and common/general_output.cl */
#include "cl_kernels/attention/scores.cl"
#include "cl_kernels/common/general_output.cl"

/* The address of an operand's matrix for that head, at the batch's `index`. */
#define MATRIX(operand, head)                                                                      \
    (batch_address(&args->general.views[operand], index) + OFFSET(operand, HEAD_AXIS, head))
#define ELEMENT(operand, matrix, row, column)                                                      \
    ((matrix) + OFFSET(operand, POSITION_AXIS, row) + OFFSET(operand, FEATURE_AXIS, column))

INLINE result_bits result_at(EACH_INPUT(DECLARE_INPUT) const attention_args *args, const int *index,
                             peaks *seen) {
    const numbers_args *numbers = &args->general.numbers;
    int head = index[HEAD_AXIS], key_head = quotient_of(head, args->heads_per_group);
    int q = MATRIX(Q, head), k = MATRIX(K, key_head), v = MATRIX(V, key_head);
    int query = index[POSITION_AXIS], length = length_at(EACH_INPUT(PASS_INPUT)(args), index);
    int position = first_position(args, length) + query, end = end_key_of(args, position, length);
    float largest = NO_SCORE, total = 0, sum = 0;
    ROLLED(int key = first_key_of(args, position); key < end; key++) {
        float product = 0;
        ROLLED(int feature = 0; feature < args->depth; feature++) {
            product += LOAD_NUMBER(Q, input1, ELEMENT(Q, q, query, feature), numbers) *
                       LOAD_NUMBER(K, input2, ELEMENT(K, k, key, feature), numbers);
        }
        float score = capped(product * args->scale, args);
#if HAS_MASK
        int address = ELEMENT(MASK, MATRIX(MASK, head), query, key);
        score = biased(score, bias_of(LOAD_ONE(MASK, input4, address), args));
#endif
        float earlier = largest;
        largest = raised(largest, score);
        float decay = weight_of(earlier - largest), weight = weight_of(score - largest);
        float value = LOAD_NUMBER(V, input3, ELEMENT(V, v, key, index[FEATURE_AXIS]), numbers);
        total = total * decay + weight;
        sum = sum * decay + weight * value;
    }
    note_largest_scores(seen, largest, ALL_LANES);
    return averaged(sum, total, args, ALL_LANES, seen);
}

KERNEL attention_general(OUTPUT output,
                         EACH_INPUT(DECLARE_INPUT) attention_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    EACH_RESULT(out, &args.general) {
        put_result(output, &args.general, &out,
                   out.is_element ? result_at(EACH_INPUT(PASS_INPUT)(&args), out.index, &seen) : 0);
    }
    REPORT_PEAKS(seen);
}
