/* Describes the matrix product a times b as a convolution with one tap: a is its input x, b its
 * weights, the rows (M) its pixels, and the terms (K) its input channels. Batch axes along which b
 * does not change are taken into M, and the others make separate GEMMs. */
#include "ops/gemm/matmul_product.h"

int64_t weft_matmul_depth(const weft_call *call) {
    return weft_shape_size_from_end(&call->inputs[0].shape, 1);
}

/* Broadcasts a view to `shape`, but with `size` along the axis `from_end` (1 is the last). */
static weft_view broadcast_but(const weft_view *view, weft_shape shape, int from_end,
                               int64_t size) {
    shape.size[shape.rank - from_end] = size;
    return weft_view_broadcast(view, &shape);
}

weft_problem weft_matmul_as_matrices(const weft_problem *problem) {
    weft_problem matrices = *problem;
    weft_view *output = &matrices.views[OPERAND_OUTPUT];
    weft_view *a = &matrices.views[OPERAND_X], *b = &matrices.views[OPERAND_WEIGHTS];
    /* linear's weights are N x K. */
    if (problem->call->op->has_weights)
        *b = weft_view_permute(b, (const int[]){1, 0});
    /* As in NumPy, a vector b is one column, and a vector a is one row. */
    if (b->shape.rank == 1) {
        *b = weft_view_insert_axis(b, 1);
        *output = weft_view_insert_axis(output, output->shape.rank);
    }
    if (a->shape.rank == 1)
        *output = weft_view_insert_axis(output, output->shape.rank - 1);
    *a = broadcast_but(a, output->shape, 1, weft_matmul_depth(problem->call));
    *b = broadcast_but(b, output->shape, 2, weft_matmul_depth(problem->call));
    for (int operand = OPERAND_BIAS; operand < weft_product_operands(problem); operand++)
        matrices.views[operand] = weft_view_broadcast(&matrices.views[operand], &output->shape);
    return matrices;
}

/* Makes an axis of the output a part of M. M can span three axes, as a convolution's pixels do.
 * Slots 0, 1 and 2 are x, y and the image. */
static void add_row_axis(weft_product *product, int slot, int axis) {
    product_args *args = &product->args;
    int size = (int)product->problem.views[OPERAND_OUTPUT].shape.size[axis];
    conv_axis_args *spatial = slot == 0 ? &args->x : &args->y;
    if (slot < 2)
        spatial->input_size = spatial->output_size = size;
    else
        args->images = size;
    for (int operand = OPERAND_OUTPUT; operand < weft_product_operands(&product->problem);
         operand++) {
        if (operand == OPERAND_WEIGHTS || operand == OPERAND_BIAS)
            continue;
        operand_args *axes = &args->operands[operand];
        axis_args *slots[] = {&axes->x, &axes->y, &axes->image};
        *slots[slot] = weft_axis_args(&product->problem.views[operand], axis);
    }
}

static void add_batch_axis(weft_product *product, int slot, int axis) {
    const weft_view *views = product->problem.views;
    product->args.batch_size[slot] = (int)views[OPERAND_OUTPUT].shape.size[axis];
    for (int operand = OPERAND_OUTPUT; operand < weft_product_operands(&product->problem);
         operand++)
        product->args.operands[operand].batch[slot] = weft_axis_args(&views[operand], axis);
}

/* Assigns each axis of the output but the last to M or to the batch. Matrices that share one b are
 * stacked along M, as far as its three axes allow. An axis of size 1 is dropped, unless it is
 * blocked and so has padding lanes. Returns false if there are too many batch axes. */
static bool add_outer_axes(weft_product *product) {
    const weft_view *output = &product->problem.views[OPERAND_OUTPUT];
    const weft_view *b = &product->problem.views[OPERAND_WEIGHTS];
    int row = output->shape.rank - 2, row_axes = 0, batch_axes = 0;
    for (int axis = row; axis >= 0; axis--) {
        bool is_single = output->shape.size[axis] == 1;
        bool shares_b = axis == row || is_single || (b->stride[axis] == 0 && b->block_axis != axis);
        if (is_single && axis != output->block_axis)
            continue;
        if (shares_b && row_axes < 3)
            add_row_axis(product, row_axes++, axis);
        else if (batch_axes < MAX_BATCH_AXES)
            add_batch_axis(product, batch_axes++, axis);
        else
            return false;
    }
    return true;
}

bool weft_matmul_as_product(const weft_problem *problem, weft_product *product) {
    const conv_axis_args one_pixel = weft_pointwise_axis(1);
    *product = (weft_product){weft_matmul_as_matrices(problem),
                              {.images = 1,
                               .groups = 1,
                               .multiplier = 1,
                               .z = one_pixel,
                               .y = one_pixel,
                               .x = one_pixel}};
    const weft_view *views = product->problem.views;
    operand_args *operands = product->args.operands;
    int column = views[OPERAND_OUTPUT].shape.rank - 1;
    product->channel_axis = product->weights_column_axis = column;
    product->args.channels = (int)weft_matmul_depth(problem->call);
    product->args.columns = (int)views[OPERAND_OUTPUT].shape.size[column];
    for (int operand = 0; operand < weft_product_operands(problem); operand++)
        operands[operand].channel =
            weft_axis_args(&views[operand], operand == OPERAND_WEIGHTS ? column - 1 : column);
    operands[OPERAND_WEIGHTS].image = weft_axis_args(&views[OPERAND_WEIGHTS], column);
    weft_product_place_operands(product);
    return add_outer_axes(product);
}
