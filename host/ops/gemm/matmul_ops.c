/* matmul, and linear, which is matmul by a transposed matrix with a bias: their shapes, their rows
 * in the op table, and their typed calls. */
#include <inttypes.h>

#include "base/integers.h"
#include "ops/core/families.h"
#include "ops/gemm/linear/product.h"
#include "ops/gemm/matmul_product.h"
#include "ops/gemm/variants.h"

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

/* Appends the batch axes of a and b, broadcast together, to the shape. */
static weft_status infer_batch(const weft_shape *a, const weft_shape *b, weft_shape *shape) {
    for (int from_end = (int)weft_max(a->rank, b->rank); from_end > 2; from_end--) {
        int64_t left = weft_shape_size_from_end(a, from_end),
                right = weft_shape_size_from_end(b, from_end);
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
    return weft_check_bias(call, b->rank > 1 ? weft_shape_size_from_end(b, 1) : 1);
}

/* The multiplications of the whole call. */
static double count_terms(const weft_call *call) {
    return (double)weft_shape_count(&call->output.shape) * (double)weft_matmul_depth(call);
}

static const weft_variant variants[] = {{"general", weft_gemm_plan_general_matmul},
                                        {"tile", weft_gemm_plan_tile},
                                        {"gemv", weft_gemm_plan_gemv},
                                        {"direct", weft_gemm_plan_direct},
                                        {"matrix", weft_gemm_plan_matrix},
                                        WEFT_GPU_PRODUCT_VARIANTS,
                                        WEFT_LIBRARY_VARIANTS{NULL}};

static const weft_variant dynamic_variants[] = {{"general", weft_gemm_plan_general_matmul},
                                                {"tile", weft_gemm_plan_tile},
                                                {"direct", weft_gemm_plan_direct},
                                                {"registers", weft_gemm_plan_registers},
                                                {NULL}};

static const weft_parameter parameters[] = {WEFT_REQUANTIZATION, {NULL}};

#define MATRIX_PRODUCT(op, text)                                                                   \
    .name = #op, .summary = (text), .fewest_inputs = 2, .arithmetic = WEFT_MULTIPLIES,             \
    .infer = infer_##op, .count_terms = count_terms, .product = weft_matmul_as_product,            \
    .family = WEFT_FAMILY_GEMM, .variants = variants, .parameters = parameters

const weft_op weft_matmul_ops[] = {
    {MATRIX_PRODUCT(linear, "x times the transpose of w, plus bias"),
     .input_names = "x w [bias [scales [table]]]", .most_inputs = 5, .positive_inputs = 1 << 3,
     .has_weights = true},
    {MATRIX_PRODUCT(matmul, "matrix products over the last two axes; the others broadcast"),
     .input_names = "a b", .most_inputs = 2},
    {.name = "dynamic_matmul",
     .summary = "matmul of bytes whose range the device has computed",
     WEFT_DYNAMIC_PRODUCT("a b"),
     .infer = infer_matmul,
     .count_terms = count_terms,
     .product = weft_matmul_as_product,
     .variants = dynamic_variants},
    {NULL},
};

weft_status weft_linear(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                        const weft_result *result, weft_tensor **y) {
    return weft_run("linear", (weft_tensor *[]){x, weight, bias}, bias ? 3 : 2, NULL, result, y);
}

WEFT_BINARY_FUNCTION(matmul)

weft_status weft_dynamic_matmul(weft_tensor *a, weft_tensor *b, weft_tensor *bias,
                                weft_tensor *scales, weft_tensor *range, const weft_result *result,
                                weft_tensor **y) {
    return weft_run("dynamic_matmul", (weft_tensor *[]){a, b, bias, scales, range}, 5, NULL, result,
                    y);
}
