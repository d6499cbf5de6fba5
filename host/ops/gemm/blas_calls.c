/* Finds the strided matrices in a product's arguments, so that a BLAS can multiply them. Axes that
 * one call can't express become loops over calls. As in BLAS, `a` is x, `b` the weights and `c` the
 * output. */
#include "ops/gemm/blas_calls.h"

#include "base/integers.h"

/* Whether the product is an ordinary matrix product of unblocked f32 operands. */
static bool is_plain(const weft_product *product) {
    const product_args *args = &product->args;
    for (int operand = 0; operand < WEFT_MATRICES; operand++) {
        const weft_view *view = &product->problem.views[operand];
        if (weft_problem_operand(&product->problem, operand)->type != WEFT_F32 || view->block > 1)
            return false;
    }
    for (const conv_axis_args *const *axis = (const conv_axis_args *[]){&args->y, &args->x, NULL};
         *axis; axis++)
        if ((*axis)->taps > 1 || (*axis)->stride > 1 || (*axis)->input_size != (*axis)->output_size)
            return false;
    return args->groups == 1 && args->channels > 0;
}

static void add_loop(weft_blas_batch *batch, weft_blas_loop loop) {
    batch->loops[batch->loop_count++] = loop;
    batch->calls *= loop.size;
}

/* An axis is merged into M if it continues M's stride in both x and the output. Otherwise it
 * becomes a loop over calls. */
static void add_rows(weft_blas_batch *batch, int64_t size, axis_args output, axis_args x) {
    weft_blas_call *first = &batch->first;
    weft_matrix *c = &first->operands[OPERAND_OUTPUT], *a = &first->operands[OPERAND_X];
    if (first->rows == 1) {
        c->row_step = output.stride;
        a->row_step = x.stride;
    }
    if (first->rows == 1 || size == 1 ||
        (output.stride == c->row_step * first->rows && x.stride == a->row_step * first->rows))
        first->rows *= size;
    else
        add_loop(batch, (weft_blas_loop){size, {output.stride, x.stride}});
}

/* Returns whether BLAS can take the matrix: one step must be 1, and the other at least a whole row
 * or column. The step along an axis of one element is free, and is chosen to suit. */
static bool fit_steps_to_blas(weft_matrix *steps, int64_t rows, int64_t columns) {
    if (rows == 1)
        steps->row_step = steps->column_step == 1 ? columns : 1;
    else if (columns == 1)
        steps->column_step = steps->row_step == 1 ? rows : 1;
    return steps->column_step == 1 ? steps->row_step >= columns
                                   : steps->row_step == 1 && steps->column_step >= rows;
}

bool weft_as_blas_calls(const weft_problem *problem, weft_product *product,
                        weft_blas_batch *batch) {
    if (problem->is_scattered || !problem->call->op->product(problem, product) ||
        !is_plain(product))
        return false;
    const product_args *args = &product->args;
    const operand_args *c = &args->operands[OPERAND_OUTPUT], *a = c + OPERAND_X,
                       *b = c + OPERAND_WEIGHTS;
    *batch = (weft_blas_batch){.first = {1,
                                         args->columns,
                                         args->channels,
                                         {{c->offset, 0, c->channel.stride},
                                          {a->offset, 0, a->channel.stride},
                                          {b->offset, b->channel.stride, b->image.stride}}},
                               .calls = 1};
    add_rows(batch, args->x.output_size, c->x, a->x);
    add_rows(batch, args->y.output_size, c->y, a->y);
    add_rows(batch, args->images, c->image, a->image);
    for (int axis = 0; axis < MAX_BATCH_AXES && args->batch_size[axis]; axis++)
        add_loop(batch, (weft_blas_loop){
                            args->batch_size[axis],
                            {c->batch[axis].stride, a->batch[axis].stride, b->batch[axis].stride}});
    weft_blas_call *first = &batch->first;
    return fit_steps_to_blas(&first->operands[OPERAND_OUTPUT], first->rows, first->columns) &&
           fit_steps_to_blas(&first->operands[OPERAND_X], first->rows, first->depth) &&
           fit_steps_to_blas(&first->operands[OPERAND_WEIGHTS], first->depth, first->columns);
}

weft_blas_call weft_blas_call_numbered(const weft_blas_batch *batch, int64_t number) {
    weft_blas_call call = batch->first;
    for (const weft_blas_loop *loop = batch->loops; loop < batch->loops + batch->loop_count;
         loop++) {
        for (int operand = 0; operand < WEFT_MATRICES; operand++)
            call.operands[operand].offset += number % loop->size * loop->steps[operand];
        number /= loop->size;
    }
    return call;
}

static void move_to(weft_matrix *matrix, int64_t row, int64_t column) {
    matrix->offset += row * matrix->row_step + column * matrix->column_step;
}

weft_blas_call weft_blas_call_block(const weft_blas_call *whole, const weft_blas_call *block,
                                    int64_t row, int64_t column, int64_t term) {
    weft_blas_call call = *whole;
    call.rows = weft_min(block->rows, whole->rows - row);
    call.columns = weft_min(block->columns, whole->columns - column);
    call.depth = weft_min(block->depth, whole->depth - term);
    call.adds_to_output = term > 0;
    move_to(&call.operands[OPERAND_OUTPUT], row, column);
    move_to(&call.operands[OPERAND_X], row, term);
    move_to(&call.operands[OPERAND_WEIGHTS], term, column);
    return call;
}
