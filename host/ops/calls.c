/* The ops as typed functions. Each only names its arguments for weft_run(). */
#include <weft/ops.h>

#define LIST(key)                                                                                  \
    { .name = #key, .numbers = (key) }
#define NUMBER(key) WEFT_NUMBERS(#key, (key))
#define RUN_ON_X(op, ...) weft_run(op, &x, 1, WEFT_ARGUMENTS(__VA_ARGS__), result, y)

#define UNARY(op)                                                                                  \
    weft_status weft_##op(weft_tensor *x, const weft_result *result, weft_tensor **y) {            \
        return weft_run(#op, &x, 1, NULL, result, y);                                              \
    }

#define BINARY(op)                                                                                 \
    weft_status weft_##op(weft_tensor *a, weft_tensor *b, const weft_result *result,               \
                          weft_tensor **y) {                                                       \
        return weft_run(#op, (weft_tensor *[]){a, b}, 2, NULL, result, y);                         \
    }

#define REDUCTION(op)                                                                              \
    weft_status weft_##op(weft_tensor *x, weft_list axes, bool keepdims,                           \
                          const weft_result *result, weft_tensor **y) {                            \
        return RUN_ON_X(#op, LIST(axes), NUMBER(keepdims));                                        \
    }

// clang-format off
UNARY(convert) UNARY(quantize) UNARY(dequantize) UNARY(identity)
UNARY(relu) UNARY(sigmoid) UNARY(hardsigmoid) UNARY(hardswish) UNARY(silu) UNARY(tanh) UNARY(gelu)
UNARY(exp) UNARY(log) UNARY(sqrt) UNARY(erf) UNARY(neg) UNARY(abs)
BINARY(add) BINARY(sub) BINARY(mul) BINARY(div) BINARY(pow)
BINARY(maximum) BINARY(minimum) BINARY(prelu)
REDUCTION(mean) REDUCTION(sum) REDUCTION(amax) REDUCTION(amin)

weft_status weft_clip(weft_tensor *x, double min, double max, const weft_result *result,
                      weft_tensor **y) {
    return RUN_ON_X("clip", NUMBER(min), NUMBER(max));
}
// clang-format on

weft_status weft_leaky_relu(weft_tensor *x, double slope, const weft_result *result,
                            weft_tensor **y) {
    return RUN_ON_X("leaky_relu", NUMBER(slope));
}

weft_status weft_batch_norm(weft_tensor *x, weft_tensor *mean, weft_tensor *variance,
                            weft_tensor *weight, weft_tensor *bias, double epsilon,
                            const weft_result *result, weft_tensor **y) {
    weft_tensor *inputs[] = {x, mean, variance, weight, bias};
    int count = bias ? 5 : weight ? 4 : 3;
    return weft_run("batch_norm", inputs, count, WEFT_ARGUMENTS(WEFT_NUMBERS("eps", epsilon)),
                    result, y);
}

weft_status weft_linear(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                        const weft_result *result, weft_tensor **y) {
    return weft_run("linear", (weft_tensor *[]){x, weight, bias}, bias ? 3 : 2, NULL, result, y);
}

weft_status weft_argmax(weft_tensor *x, int axis, bool keepdims, const weft_result *result,
                        weft_tensor **y) {
    return RUN_ON_X("argmax", NUMBER(axis), NUMBER(keepdims));
}

weft_status weft_adaptive_avg_pool2d(weft_tensor *x, weft_list size, const weft_result *result,
                                     weft_tensor **y) {
    return RUN_ON_X("adaptive_avg_pool2d", LIST(size));
}

weft_status weft_adaptive_max_pool2d(weft_tensor *x, weft_list size, const weft_result *result,
                                     weft_tensor **y) {
    return RUN_ON_X("adaptive_max_pool2d", LIST(size));
}

weft_status weft_avg_pool2d(weft_tensor *x, weft_list kernel, weft_list stride, weft_list padding,
                            bool ceil_mode, bool count_include_pad, const weft_result *result,
                            weft_tensor **y) {
    return RUN_ON_X("avg_pool2d", LIST(kernel), LIST(stride), LIST(padding), NUMBER(ceil_mode),
                    NUMBER(count_include_pad));
}

weft_status weft_max_pool2d(weft_tensor *x, weft_list kernel, weft_list stride, weft_list padding,
                            weft_list dilation, bool ceil_mode, const weft_result *result,
                            weft_tensor **y) {
    return RUN_ON_X("max_pool2d", LIST(kernel), LIST(stride), LIST(padding), LIST(dilation),
                    NUMBER(ceil_mode));
}

weft_status weft_pixel_shuffle(weft_tensor *x, int factor, const weft_result *result,
                               weft_tensor **y) {
    return RUN_ON_X("pixel_shuffle", NUMBER(factor));
}

weft_status weft_pixel_unshuffle(weft_tensor *x, int factor, const weft_result *result,
                                 weft_tensor **y) {
    return RUN_ON_X("pixel_unshuffle", NUMBER(factor));
}

static const char *mode_of(weft_depth_order order) {
    return order == WEFT_DCR ? "dcr" : order == WEFT_CRD ? "crd" : "an unknown order";
}

weft_status weft_depth_to_space(weft_tensor *x, int block, weft_depth_order order,
                                const weft_result *result, weft_tensor **y) {
    return RUN_ON_X("depth_to_space", NUMBER(block), WEFT_WORD("mode", mode_of(order)));
}

weft_status weft_space_to_depth(weft_tensor *x, int block, weft_depth_order order,
                                const weft_result *result, weft_tensor **y) {
    return RUN_ON_X("space_to_depth", NUMBER(block), WEFT_WORD("mode", mode_of(order)));
}

weft_status weft_space_to_batch_nd(weft_tensor *x, weft_list block, weft_list paddings, int axis,
                                   const weft_result *result, weft_tensor **y) {
    return RUN_ON_X("space_to_batch_nd", LIST(block), LIST(paddings), NUMBER(axis));
}

weft_status weft_batch_to_space_nd(weft_tensor *x, weft_list block, weft_list crops, int axis,
                                   const weft_result *result, weft_tensor **y) {
    return RUN_ON_X("batch_to_space_nd", LIST(block), LIST(crops), NUMBER(axis));
}

weft_status weft_flatten(weft_tensor *x, int start, int end, const weft_result *result,
                         weft_tensor **y) {
    return RUN_ON_X("flatten", NUMBER(start), NUMBER(end));
}

weft_status weft_reshape(weft_tensor *x, weft_shape shape, const weft_result *result,
                         weft_tensor **y) {
    weft_list sizes = {.count = shape.rank};
    for (int axis = 0; axis < shape.rank && axis < WEFT_MAX_RANK; axis++)
        sizes.values[axis] = (double)shape.size[axis];
    return RUN_ON_X("reshape", {.name = "shape", .numbers = sizes});
}

weft_status weft_permute(weft_tensor *x, weft_list axes, const weft_result *result,
                         weft_tensor **y) {
    return RUN_ON_X("permute", LIST(axes));
}

weft_status weft_slice(weft_tensor *x, weft_list starts, weft_list stops, weft_list steps,
                       const weft_result *result, weft_tensor **y) {
    return RUN_ON_X("slice", LIST(starts), LIST(stops), LIST(steps));
}
