/* The ops. Each is asynchronous, takes its inputs in any layout, and ends with the same two
 * arguments: a description of the result (NULL for the defaults), and where to put the new
 * tensor, which the caller releases. That place may be NULL when the result goes `into` a tensor.
 * `weft ops NAME` gives each op's parameters and their defaults.
 *
 * The inputs stay the caller's, and may be released at once. Shapes, types and arguments that don't
 * fit are WEFT_INVALID_ARGUMENT. Sizes past the limits, and a forced variant that does not suit,
 * are WEFT_UNSUPPORTED. After a failure that place is as it was, and `into` may be partly written.
 */
#ifndef WEFT_OPS_H
#define WEFT_OPS_H

#include <weft/tensor.h>

#ifdef __cplusplus
#include <initializer_list>

extern "C" {
#endif

/* A parameter by name: its numbers, or a word such as a mode. A NULL name ends an array. */
typedef struct {
    const char *name;
    weft_list numbers;
    const char *word;
} weft_argument;

#define WEFT_NUMBERS(key, ...)                                                                     \
    { (key), WEFT_LIST(__VA_ARGS__), NULL }
#define WEFT_WORD(key, value)                                                                      \
    { (key), {0, {0}}, (value) }
#ifdef __cplusplus
#define WEFT_ARGUMENTS(...) (std::initializer_list<weft_argument>{__VA_ARGS__, {}}.begin())
#else
#define WEFT_ARGUMENTS(...) ((const weft_argument[]){__VA_ARGS__, {.name = NULL}})
#endif

typedef struct {
    size_t struct_size;
    weft_layout layout;                  /* by default the largest input's */
    weft_type type;                      /* by default the op's own */
    weft_quantization quantization;      /* of an i8 or u8 result */
    const char *then;                    /* a unary op to fuse, such as "relu" */
    const weft_argument *then_arguments; /* and its parameters */
    weft_tensor *into;                   /* gives the layout, type and memory; may be an input */
} weft_result;

#define WEFT_RESULT(...) WEFT_SIZED_(weft_result, __VA_ARGS__)

/* Any op by name. `arguments` may be NULL. */
weft_status weft_run(const char *op, weft_tensor *const *inputs, int input_count,
                     const weft_argument *arguments, const weft_result *result, weft_tensor **y);
/* Describes the dense result of that call, or fails as it would. It needs no device. A
 * WEFT_STRIDED input counts as WEFT_NCHW; give its parent's layout to learn what a run would
 * choose. */
weft_status weft_infer(const char *op, const weft_description *inputs, int input_count,
                       const weft_argument *arguments, const weft_result *result,
                       weft_description *y);

/* Changes of layout and type, as `result` says. They always copy. */
weft_status weft_convert(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_quantize(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_dequantize(weft_tensor *x, const weft_result *result, weft_tensor **y);

/* Binary ops, broadcast as in NumPy. */
weft_status weft_add(weft_tensor *a, weft_tensor *b, const weft_result *result, weft_tensor **y);
weft_status weft_sub(weft_tensor *a, weft_tensor *b, const weft_result *result, weft_tensor **y);
weft_status weft_mul(weft_tensor *a, weft_tensor *b, const weft_result *result, weft_tensor **y);
weft_status weft_div(weft_tensor *a, weft_tensor *b, const weft_result *result, weft_tensor **y);
weft_status weft_pow(weft_tensor *a, weft_tensor *b, const weft_result *result, weft_tensor **y);
weft_status weft_maximum(weft_tensor *a, weft_tensor *b, const weft_result *result,
                         weft_tensor **y);
weft_status weft_minimum(weft_tensor *a, weft_tensor *b, const weft_result *result,
                         weft_tensor **y);
/* A `b` of one axis has a slope for each channel, which is axis 1, or one for all. */
weft_status weft_prelu(weft_tensor *a, weft_tensor *b, const weft_result *result, weft_tensor **y);
weft_status weft_remainder(weft_tensor *a, weft_tensor *b, const weft_result *result,
                           weft_tensor **y);
weft_status weft_fmod(weft_tensor *a, weft_tensor *b, const weft_result *result, weft_tensor **y);

/* Tests, which give bool, and the choice by one. They broadcast too. */
weft_status weft_equal(weft_tensor *a, weft_tensor *b, const weft_result *result, weft_tensor **y);
weft_status weft_not_equal(weft_tensor *a, weft_tensor *b, const weft_result *result,
                           weft_tensor **y);
weft_status weft_less(weft_tensor *a, weft_tensor *b, const weft_result *result, weft_tensor **y);
weft_status weft_less_equal(weft_tensor *a, weft_tensor *b, const weft_result *result,
                            weft_tensor **y);
weft_status weft_logical_and(weft_tensor *a, weft_tensor *b, const weft_result *result,
                             weft_tensor **y);
weft_status weft_logical_or(weft_tensor *a, weft_tensor *b, const weft_result *result,
                            weft_tensor **y);
weft_status weft_logical_not(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_where(weft_tensor *condition, weft_tensor *a, weft_tensor *b,
                       const weft_result *result, weft_tensor **y);

/* Unary ops. weft_run() takes a hardsigmoid's `slope` and `offset`. */
weft_status weft_relu(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_sigmoid(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_hardsigmoid(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_hardswish(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_silu(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_tanh(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_gelu(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_exp(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_log(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_sqrt(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_erf(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_neg(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_abs(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_gelu_tanh(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_softplus(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_expm1(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_log1p(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_sin(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_cos(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_atan(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_sign(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_floor(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_ceil(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_round(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_clip(weft_tensor *x, double min, double max, const weft_result *result,
                      weft_tensor **y);
weft_status weft_leaky_relu(weft_tensor *x, double slope, const weft_result *result,
                            weft_tensor **y);
weft_status weft_elu(weft_tensor *x, double alpha, const weft_result *result, weft_tensor **y);

/* Over axis 1. `weight` and `bias` may be NULL, but a bias needs a weight. */
weft_status weft_batch_norm(weft_tensor *x, weft_tensor *mean, weft_tensor *variance,
                            weft_tensor *weight, weft_tensor *bias, double epsilon,
                            const weft_result *result, weft_tensor **y);

/* x times the transpose of `weight`, plus `bias`, which may be NULL. */
weft_status weft_linear(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                        const weft_result *result, weft_tensor **y);
/* Over the last two axes, with the others broadcast. A vector is a row as `a`, a column as `b`. */
weft_status weft_matmul(weft_tensor *a, weft_tensor *b, const weft_result *result, weft_tensor **y);

/* x is N,C,H,W or C,H,W, and `weight` is outputs x inputs/groups x height x width. `bias` may be
 * NULL, and each list WEFT_NO_LIST. Weights that are marked constant are packed only once. */
weft_status weft_conv2d(weft_tensor *x, weft_tensor *weight, weft_tensor *bias, weft_list stride,
                        weft_list padding, weft_list dilation, int groups,
                        const weft_result *result, weft_tensor **y);
/* Here `weight` is inputs x outputs/groups x height x width. */
weft_status weft_conv_transpose2d(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                                  weft_list stride, weft_list padding, weft_list output_padding,
                                  weft_list dilation, int groups, const weft_result *result,
                                  weft_tensor **y);

/* Along one axis. */
weft_status weft_softmax(weft_tensor *x, int axis, const weft_result *result, weft_tensor **y);
weft_status weft_log_softmax(weft_tensor *x, int axis, const weft_result *result, weft_tensor **y);
/* `weight` and `bias` may be NULL, but a bias needs a weight. A layer norm's have x's sizes from
 * `axis` on, and a group norm's have one value for each channel. */
weft_status weft_layer_norm(weft_tensor *x, weft_tensor *weight, weft_tensor *bias, int axis,
                            double epsilon, const weft_result *result, weft_tensor **y);
weft_status weft_group_norm(weft_tensor *x, weft_tensor *weight, weft_tensor *bias, int groups,
                            double epsilon, const weft_result *result, weft_tensor **y);

/* Reductions. WEFT_NO_LIST reduces every axis. */
weft_status weft_mean(weft_tensor *x, weft_list axes, bool keepdims, const weft_result *result,
                      weft_tensor **y);
weft_status weft_sum(weft_tensor *x, weft_list axes, bool keepdims, const weft_result *result,
                     weft_tensor **y);
weft_status weft_prod(weft_tensor *x, weft_list axes, bool keepdims, const weft_result *result,
                      weft_tensor **y);
weft_status weft_amax(weft_tensor *x, weft_list axes, bool keepdims, const weft_result *result,
                      weft_tensor **y);
weft_status weft_amin(weft_tensor *x, weft_list axes, bool keepdims, const weft_result *result,
                      weft_tensor **y);
weft_status weft_argmax(weft_tensor *x, int axis, bool keepdims, const weft_result *result,
                        weft_tensor **y);

/* Pooling over the last two axes. One number serves for both; `padding` may also be four:
 * top, left, bottom, right. */
weft_status weft_adaptive_avg_pool2d(weft_tensor *x, weft_list size, const weft_result *result,
                                     weft_tensor **y);
weft_status weft_adaptive_max_pool2d(weft_tensor *x, weft_list size, const weft_result *result,
                                     weft_tensor **y);
weft_status weft_avg_pool2d(weft_tensor *x, weft_list kernel, weft_list stride, weft_list padding,
                            bool ceil_mode, bool count_include_pad, const weft_result *result,
                            weft_tensor **y);
weft_status weft_max_pool2d(weft_tensor *x, weft_list kernel, weft_list stride, weft_list padding,
                            weft_list dilation, bool ceil_mode, const weft_result *result,
                            weft_tensor **y);

/* Which varies fastest along the channels: the result's channel (DCR), or the column (CRD). */
typedef enum { WEFT_DCR, WEFT_CRD } weft_depth_order;

/* Movement between channels, space and the batch. */
weft_status weft_pixel_shuffle(weft_tensor *x, int factor, const weft_result *result,
                               weft_tensor **y);
weft_status weft_pixel_unshuffle(weft_tensor *x, int factor, const weft_result *result,
                                 weft_tensor **y);
weft_status weft_depth_to_space(weft_tensor *x, int block, weft_depth_order order,
                                const weft_result *result, weft_tensor **y);
weft_status weft_space_to_depth(weft_tensor *x, int block, weft_depth_order order,
                                const weft_result *result, weft_tensor **y);
weft_status weft_channel_shuffle(weft_tensor *x, int groups, const weft_result *result,
                                 weft_tensor **y);
/* `axis` is the first blocked axis. Pads with the zero point; weft_run() takes a `pad_value`. */
weft_status weft_space_to_batch_nd(weft_tensor *x, weft_list block, weft_list paddings, int axis,
                                   const weft_result *result, weft_tensor **y);
weft_status weft_batch_to_space_nd(weft_tensor *x, weft_list block, weft_list crops, int axis,
                                   const weft_result *result, weft_tensor **y);

/* Of 1 to 64 inputs, each in its own layout. */
weft_status weft_concat(weft_tensor *const *inputs, int input_count, int axis,
                        const weft_result *result, weft_tensor **y);

/* A copy of x, broadcast with `shape`. */
weft_status weft_expand(weft_tensor *x, weft_shape shape, const weft_result *result,
                        weft_tensor **y);

/* By i32 or i64 indices along `axis`: whole slices, as numpy.take, or single elements, as
 * torch.gather. A negative index counts from the end, and one outside the axis gives 0. */
weft_status weft_gather(weft_tensor *x, weft_tensor *indices, int axis, const weft_result *result,
                        weft_tensor **y);
weft_status weft_gather_elements(weft_tensor *x, weft_tensor *indices, int axis,
                                 const weft_result *result, weft_tensor **y);

typedef enum { WEFT_PAD_CONSTANT, WEFT_PAD_REFLECT, WEFT_PAD_REPLICATE } weft_pad_mode;

/* `pads` has a before and an after for each axis, from axis 0 on; a negative one crops. `value` is
 * the constant as it is stored, or WEFT_NO_LIST for the zero point, else 0. */
weft_status weft_pad(weft_tensor *x, weft_list pads, weft_pad_mode mode, weft_list value,
                     const weft_result *result, weft_tensor **y);

typedef enum { WEFT_NEAREST, WEFT_BILINEAR } weft_resize_mode;

/* Of the last two axes, as in PyTorch. weft_run() takes ONNX's `coordinates` and `rounding`. */
weft_status weft_resize(weft_tensor *x, weft_list size, weft_resize_mode mode, bool align_corners,
                        const weft_result *result, weft_tensor **y);

/* Gradients: of an adaptive average pool's input, and of an operand that was broadcast. */
weft_status weft_adaptive_avg_pool2d_backward(weft_tensor *grad, weft_list input_size,
                                              const weft_result *result, weft_tensor **y);
weft_status weft_sum_to_shape(weft_tensor *grad, weft_shape shape, const weft_result *result,
                              weft_tensor **y);

/* Views. They share x's buffer, unless strides can't express them or `result` asks for anything.
 * A copy that only x's layout forced can't be written while x lives, since x would not change. */
weft_status weft_identity(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_flatten(weft_tensor *x, int start, int end, const weft_result *result,
                         weft_tensor **y);
weft_status weft_reshape(weft_tensor *x, weft_shape shape, const weft_result *result,
                         weft_tensor **y);
weft_status weft_permute(weft_tensor *x, weft_list axes, const weft_result *result,
                         weft_tensor **y);
weft_status weft_slice(weft_tensor *x, weft_list starts, weft_list stops, weft_list steps,
                       const weft_result *result, weft_tensor **y);

#ifdef __cplusplus
}
#endif
#endif
