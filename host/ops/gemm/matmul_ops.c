/* matmul, and linear, which is matmul by a transposed matrix with a bias. */
#include <inttypes.h>

#include "base/integers.h"
#include "ops/core/families.h"
#include "ops/core/general.h"
#include "ops/gemm/product.h"

static weft_status infer_linear(weft_call *call) {
    const weft_shape *x = &call->inputs[0].shape, *weight = &call->inputs[1].shape;
    if (x->rank < 1 || weight->rank != 2 || weight->size[1] != x->size[x->rank - 1])
        return WEFT_REFUSE("x is %s and w is %s; w must be outputs x inputs, with as many inputs "
                           "as x's last axis",
                           weft_shape_text(x).text, weft_shape_text(weight).text);
    call->output.shape = *x;
    call->output.shape.size[x->rank - 1] = weight->size[0];
    return weft_check_bias(call, weight->size[0]);
}

static weft_status infer_batch(const weft_shape *a, const weft_shape *b, weft_shape *shape) {
    for (int place = (int)weft_max(a->rank, b->rank); place > 2; place--) {
        int64_t left = weft_shape_size_from_end(a, place),
                right = weft_shape_size_from_end(b, place);
        if (left != right && left != 1 && right != 1)
            return WEFT_REFUSE("a is %s and b is %s, and the sizes %" PRId64 " and %" PRId64
                               " before their matrices don't broadcast; they must be equal, or 1",
                               weft_shape_text(a).text, weft_shape_text(b).text, left, right);
        weft_shape_append(shape, left == 1 ? right : left);
    }
    return WEFT_OK;
}

static weft_status infer_matmul(weft_call *call) {
    const weft_shape *a = &call->inputs[0].shape, *b = &call->inputs[1].shape;
    if (a->rank == 0 || b->rank == 0)
        return WEFT_REFUSE("a is %s and b is %s; for a scalar, use mul", weft_shape_text(a).text,
                           weft_shape_text(b).text);
    int64_t columns = weft_shape_size_from_end(a, 1),
            rows = weft_shape_size_from_end(b, b->rank == 1 ? 1 : 2);
    if (columns != rows)
        return WEFT_REFUSE("a (%s) has %" PRId64 " columns and b (%s) has %" PRId64
                           " rows; they must be equal, so permute b if it is transposed",
                           weft_shape_text(a).text, columns, weft_shape_text(b).text, rows);
    weft_shape *shape = &call->output.shape;
    *shape = WEFT_SCALAR;
    WEFT_TRY(infer_batch(a, b, shape));
    if (a->rank > 1)
        weft_shape_append(shape, weft_shape_size_from_end(a, 2));
    if (b->rank > 1)
        weft_shape_append(shape, weft_shape_size_from_end(b, 1));
    return WEFT_OK;
}

static int64_t depth_of(const weft_call *call) {
    return weft_shape_size_from_end(&call->inputs[0].shape, 1);
}

static double count_terms(const weft_call *call) {
    return (double)weft_shape_count(&call->output.shape) * (double)depth_of(call);
}

/* The output's shape with one size changed. */
static weft_view broadcast_but(const weft_view *view, weft_shape shape, int place, int64_t size) {
    shape.size[shape.rank - place] = size;
    return weft_view_broadcast(view, &shape);
}

/* Every operand as the same batch of matrices. */
static weft_problem as_matrices(const weft_problem *problem) {
    weft_problem matrices = *problem;
    weft_view *output = &matrices.views[OPERAND_OUTPUT];
    weft_view *a = &matrices.views[OPERAND_X], *b = &matrices.views[OPERAND_WEIGHTS];
    if (problem->call->op->has_weights)
        *b = weft_view_permute(b, (const int[]){1, 0});
    if (b->shape.rank == 1) {
        *b = weft_view_insert_axis(b, 1);
        *output = weft_view_insert_axis(output, output->shape.rank);
    }
    if (a->shape.rank == 1)
        *output = weft_view_insert_axis(output, output->shape.rank - 1);
    *a = broadcast_but(a, output->shape, 1, depth_of(problem->call));
    *b = broadcast_but(b, output->shape, 2, depth_of(problem->call));
    for (int operand = OPERAND_BIAS; operand < weft_problem_operands(problem); operand++)
        matrices.views[operand] = weft_view_broadcast(&matrices.views[operand], &output->shape);
    return matrices;
}

static bool plan_general(const weft_problem *problem, weft_launch *launch) {
    weft_problem matrices = as_matrices(problem);
    const weft_view *b = &matrices.views[OPERAND_WEIGHTS];
    int row = b->shape.rank - 2, column = row + 1;
    int items_per_output = weft_general_items_per_output(&matrices, depth_of(problem->call),
                                                         b->shape.size[column] == 1 ||
                                                             b->stride[row] <= b->stride[column]);
    matmul_args args = {
        weft_general_launch(&matrices, "gemm/general_matmul", items_per_output, launch),
        (int)depth_of(problem->call)};
    weft_text_add(&launch->options, " -DREDUCE_sum");
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

/* A product's rows have three axes, as pixels do. */
static void add_row_axis(weft_product *product, int place, int axis) {
    product_args *args = &product->args;
    int size = (int)product->problem.views[OPERAND_OUTPUT].shape.size[axis];
    sweep_args *sweep = place == 0 ? &args->x : &args->y;
    if (place < 2)
        sweep->input_size = sweep->output_size = size;
    else
        args->images = size;
    for (int operand = OPERAND_OUTPUT; operand < weft_problem_operands(&product->problem);
         operand++) {
        if (operand == OPERAND_WEIGHTS || operand == OPERAND_BIAS)
            continue;
        operand_args *axes = &args->operands[operand];
        axis_args *places[] = {&axes->x, &axes->y, &axes->image};
        *places[place] = weft_axis_args(&product->problem.views[operand], axis);
    }
}

static void add_batch_axis(weft_product *product, int place, int axis) {
    const weft_view *views = product->problem.views;
    product->args.batch_size[place] = (int)views[OPERAND_OUTPUT].shape.size[axis];
    for (int operand = OPERAND_OUTPUT; operand < weft_problem_operands(&product->problem);
         operand++)
        product->args.operands[operand].batch[place] = weft_axis_args(&views[operand], axis);
}

/* Matrices that share one b are rows of one product. */
static void add_outer_axes(weft_product *product) {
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
        else
            add_batch_axis(product, batch_axes++, axis);
    }
}

static bool as_product(const weft_problem *problem, weft_product *product) {
    const sweep_args one_place = {
        1, 1, .taps = 1, .stride = 1, .dilation = 1, .phases = 1, .tap_step = 1};
    *product =
        (weft_product){as_matrices(problem),
                       {.images = 1, .groups = 1, .multiplier = 1, .y = one_place, .x = one_place}};
    const weft_view *views = product->problem.views;
    operand_args *operands = product->args.operands;
    int column = views[OPERAND_OUTPUT].shape.rank - 1;
    product->channel_axis = product->weights_column_axis = column;
    product->args.channels = (int)depth_of(problem->call);
    product->args.columns = (int)views[OPERAND_OUTPUT].shape.size[column];
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        operands[operand].channel =
            weft_axis_args(&views[operand], operand == OPERAND_WEIGHTS ? column - 1 : column);
    operands[OPERAND_WEIGHTS].image = weft_axis_args(&views[OPERAND_WEIGHTS], column);
    add_outer_axes(product);
    weft_product_place_operands(product);
    return true;
}

static const weft_variant variants[] = {{"general", plan_general},
                                        {"tile", weft_product_tile},
                                        WEFT_GPU_PRODUCT_VARIANTS,
                                        WEFT_LIBRARY_VARIANTS{NULL}};

static const weft_parameter parameters[] = {WEFT_REQUANTIZATION, {NULL}};

#define MATRIX_PRODUCT(op, text)                                                                   \
    .name = #op, .summary = (text), .fewest_inputs = 2, .arithmetic = WEFT_MULTIPLIES,             \
    .infer = infer_##op, .count_terms = count_terms, .product = as_product,                        \
    .family = WEFT_FAMILY_GEMM, .variants = variants, .parameters = parameters

const weft_op weft_matmul_ops[] = {
    {MATRIX_PRODUCT(linear, "x times the transpose of w, plus bias"),
     .input_names = "x w [bias [scales]]", .most_inputs = 4, .positive_inputs = 1 << 3,
     .has_weights = true},
    {MATRIX_PRODUCT(matmul, "matrix products over the last two axes; the others broadcast"),
     .input_names = "a b", .most_inputs = 2},
    {NULL},
};

weft_status weft_linear(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                        const weft_result *result, weft_tensor **y) {
    return weft_run("linear", (weft_tensor *[]){x, weight, bias}, bias ? 3 : 2, NULL, result, y);
}

WEFT_BINARY_FUNCTION(matmul)
