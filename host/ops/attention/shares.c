/* What the planners of attention's fast variants share: whether a problem suits them, and how it is
 * cut into shares. cl_kernels/attention/shares.cl is the kernels' side. */
#include "base/integers.h"
#include "ops/attention/planners.h"

enum { FEW_ROWS = 8 };
/* Up to UNSPLIT_KEYS, which is where a class of open sizes ends, a second launch would cost more
 * than it gains. The final kernel reads a result's splits one after another, so they are limited.
 */
enum { UNSPLIT_KEYS = 1024, FEWEST_KEYS_IN_SPLIT = 256, MOST_SPLITS = 128 };

bool weft_attention_has_work(const weft_problem *problem) {
    for (int operand = WEFT_Y_OPERAND; operand <= WEFT_V_OPERAND; operand++)
        if (weft_shape_count(&problem->views[operand].shape) == 0)
            return false;
    /* This leaves room to count past the last row or feature, as a block at the edge does. */
    return weft_shape_size_from_end(&problem->views[WEFT_K_OPERAND].shape, 1) <=
               WEFT_MOST_POSITIONS &&
           weft_shape_count(&problem->views[WEFT_Y_OPERAND].shape) <= INT32_MAX / 2;
}

bool weft_attention_has_few_rows(const weft_problem *problem, const attention_args *args) {
    return args->queries == 1 ||
           (args->rows <= FEW_ROWS && !problem->open.fixed_runs[WEFT_Q_OPERAND]);
}

bool weft_attention_has_plain_output(const weft_problem *problem) {
    return !weft_problem_is_image(problem, WEFT_Y_OPERAND) &&
           weft_view_padding_lanes(&problem->views[WEFT_Y_OPERAND]) == 0;
}

bool weft_attention_is_contiguous(const weft_problem *problem, int operand, int from_end) {
    const weft_view *view = &problem->views[operand];
    int axis = view->shape.rank - from_end;
    return axis >= 0 && view->shape.size[axis] > 1 && view->stride[axis] == 1 &&
           view->block_axis != axis;
}

unsigned weft_attention_transposed(const weft_problem *problem) {
    return (unsigned)weft_attention_is_contiguous(problem, WEFT_K_OPERAND, 2) << WEFT_K_OPERAND |
           (unsigned)weft_attention_is_contiguous(problem, WEFT_V_OPERAND, 2) << WEFT_V_OPERAND;
}

int64_t weft_attention_cut(attention_args *args, int64_t rows, int64_t columns) {
    args->rows_per_share = (int)rows;
    args->row_blocks = weft_divisor_args(weft_divide_up(args->rows, rows));
    args->column_blocks = weft_divisor_args(weft_divide_up(args->value_depth, columns));
    args->key_splits = weft_divisor_args(1);
    return (int64_t)args->group_count * args->row_blocks.size * args->column_blocks.size;
}

int64_t weft_attention_split_keys(const weft_problem *problem, attention_args *args, int64_t shares,
                                  int64_t wanted, weft_launch *launch) {
    bool splits =
        args->keys > UNSPLIT_KEYS && (shares < wanted || problem->open.fixed_runs[WEFT_Q_OPERAND]);
    bool has_partials = splits || !weft_attention_has_plain_output(problem);
    weft_text_add(&launch->options, " -DHAS_PARTIALS=%d", has_partials);
    if (!has_partials)
        return shares;
    int64_t most = splits ? weft_min(args->keys / FEWEST_KEYS_IN_SPLIT, MOST_SPLITS) : 1;
    args->key_splits = weft_divisor_args(weft_min(weft_divide_up(wanted, shares), most));
    int64_t floats = (int64_t)args->group_count * args->rows * args->key_splits.size *
                     (PARTIAL_SUMS + (int64_t)args->value_depth);
    launch->scratch_bytes = (size_t)floats * sizeof(float);
    weft_attention_args(problem, launch->final_kernel);
    weft_attention_launch_by_element(problem, args, "attention/merge_splits", launch->final_kernel);
    return floats <= INT32_MAX ? shares * args->key_splits.size : 0;
}
