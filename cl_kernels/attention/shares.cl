/* How attention's fast kernels divide their work. A work-item on a processor, or a work-group on a
 * GPU, takes one share.
 *
 * The rows of a head group (see args.h) are the queries of all its heads, numbered with the head
 * changing fastest. Neighbouring rows thus see nearly the same keys, and each key is read once for
 * all the heads. A share is a block of rows, a block of the result's features, and one split of the
 * keys that those rows see. Where the keys are split, a share leaves partial results in scratch
 * memory, and attention/merge_splits.cl finishes them.
 *
 * Options, besides those of attention/scores.cl:
 *   HAS_PARTIALS  1 if the kernel leaves partial results; by default 0 */
#include "cl_kernels/attention/scores.cl"

#ifndef HAS_PARTIALS
#define HAS_PARTIALS 0
#endif
#if HAS_PARTIALS
#define DECLARE_PARTIALS global float *partials,
#define PASS_PARTIALS partials,
#else
#define DECLARE_PARTIALS
#define PASS_PARTIALS
#endif

typedef struct {
    int y, q, mask; /* the addresses of the batch's parts of these operands */
    int k, v;       /* and of the head group's matrices */
    int first_head;
    int length, first_position; /* the valid keys, and the position of query 0 among them */
    int first_row, end_row, column_block;
    int first_key, end_key;
    int first_partial; /* the number of this split's partial result for the head group's row 0 */
} share;

INLINE int query_of(const attention_args *args, int row) {
    return quotient_of(row, args->heads_per_group);
}

INLINE int head_of(const attention_args *args, share part, int row) {
    return part.first_head + row - query_of(args, row) * args->heads_per_group.size;
}

INLINE int position_of(const attention_args *args, share part, int row) {
    return part.first_position + query_of(args, row);
}

/* The address of a row of the result, of q or of the mask. `start` is the share's member for it. */
INLINE int row_address(const attention_args *args, share part, int operand, int start, int row) {
    return start + OFFSET(operand, HEAD_AXIS, head_of(args, part, row)) +
           OFFSET(operand, POSITION_AXIS, query_of(args, row));
}

/* Where a row's partial result starts in the scratch memory. */
INLINE int partial_address(const attention_args *args, share part, int row) {
    return (part.first_partial + row * args->key_splits.size) * (PARTIAL_SUMS + args->value_depth);
}

/* Shares are numbered by their split (the fastest), their columns, their rows and their group. */
INLINE share share_numbered(EACH_INPUT(DECLARE_INPUT) const attention_args *args, uint number) {
    const view_args *views = args->general.views;
    share part;
    int split = take_index(&number, args->key_splits), index[RANK];
    part.column_block = take_index(&number, args->column_blocks);
    part.first_row = take_index(&number, args->row_blocks) * args->rows_per_share;
    part.end_row = min(part.first_row + args->rows_per_share, args->rows);
    part.first_partial = number * args->rows * args->key_splits.size + split;

    unravel(&args->groups, number, index);
    part.y = batch_address(&views[0], index);
    part.q = batch_address(&views[Q], index);
    part.mask = HAS_MASK ? batch_address(&views[MASK], index) : 0;
    part.k = batch_address(&views[K], index) + OFFSET(K, HEAD_AXIS, index[HEAD_AXIS]);
    part.v = batch_address(&views[V], index) + OFFSET(V, HEAD_AXIS, index[HEAD_AXIS]);
    part.first_head = index[HEAD_AXIS] * args->heads_per_group.size;

    part.length = length_at(EACH_INPUT(PASS_INPUT)(args), index);
    part.first_position = first_position(args, part.length);
    part.first_key = first_key_of(args, position_of(args, part, part.first_row));
    part.end_key = end_key_of(args, position_of(args, part, part.end_row - 1), part.length);
    if (HAS_PARTIALS) {
        int count = max(part.end_key - part.first_key, 0);
        int each = quotient_of(count + args->key_splits.size - 1, args->key_splits);
        part.first_key += split * each;
        part.end_key = min(part.first_key + each, part.end_key);
    }
    return part;
}
