/* The ops. Each is asynchronous, takes its inputs in any layout, and ends with the same two
 * arguments. `result` describes the result, and is NULL for the defaults. `y` receives the new
 * tensor, which the caller releases; it may be NULL if `result->into` is set. `weft ops NAME`
 * prints an op's parameters and their defaults.
 *
 * The caller keeps the inputs, and may release them as soon as the call returns. Shapes, types and
 * arguments that don't fit are WEFT_INVALID_ARGUMENT. Sizes past the limits, and a forced variant
 * that can't run the call, are WEFT_UNSUPPORTED. After a failure `*y` is unchanged, and `into` may
 * be partly written. */
#ifndef WEFT_OPS_H
#define WEFT_OPS_H

#include <weft/tensor.h>

#ifdef __cplusplus
#include <initializer_list>

extern "C" {
#endif

/* An argument for the parameter `name`: either numbers, or a word such as a mode. An array of them
 * ends with a NULL name. Write one as WEFT_ARGUMENTS(WEFT_NUMBERS("size", 4, 4), WEFT_WORD("mode",
 * "bilinear")). */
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
    weft_quantization quantization;      /* of a result in integers of 8 or 16 bits */
    const char *then;                    /* a unary op to fuse, such as "relu" */
    const weft_argument *then_arguments; /* the arguments of `then` */
    /* A tensor to write into, which decides the layout and the type. It may be an input. */
    weft_tensor *into;
} weft_result;

#define WEFT_RESULT(...) WEFT_SIZED_(weft_result, __VA_ARGS__)

/* Runs any op by name, and gives its first output. `arguments` may be NULL. */
weft_status weft_run(const char *op, weft_tensor *const *inputs, int input_count,
                     const weft_argument *arguments, const weft_result *result, weft_tensor **y);
/* Describes the dense result that weft_run() would give, or fails as that would, without a device.
 * A WEFT_STRIDED input counts as WEFT_NCHW; to learn which layout a run would choose, give the
 * layout of the view's parent. */
weft_status weft_infer(const char *op, const weft_description *inputs, int input_count,
                       const weft_argument *arguments, const weft_result *result,
                       weft_description *y);

/* What a caller wants of one of an op's outputs: `result` and `y`, as weft_run() takes them. If
 * there is neither a `y` nor a `result->into`, the output is not computed. */
typedef struct {
    const weft_result *result;
    weft_tensor **y;
} weft_output_request;

/* Runs any op by name, and gives its first `output_count` outputs, in the order that `weft ops
 * NAME` lists them. An optional input of an op that lists outputs may be NULL, even before another.
 * If an output's size depends on the data, the call waits until the device has found that size;
 * such an output can't have an `into`. */
weft_status weft_run_outputs(const char *op, weft_tensor *const *inputs, int input_count,
                             const weft_argument *arguments, const weft_output_request *outputs,
                             int output_count);
/* weft_infer() for the first `output_count` outputs. `results`, or any of its entries, may be NULL.
 * An absent input is one of zeros, {0}. A size that depends on the data is given as -1. */
weft_status weft_infer_outputs(const char *op, const weft_description *inputs, int input_count,
                               const weft_argument *arguments, const weft_result *const *results,
                               weft_description *outputs, int output_count);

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
/* `b` holds the slopes. A `b` of rank 1 has one for each channel (axis 1), or one for all. */
weft_status weft_prelu(weft_tensor *a, weft_tensor *b, const weft_result *result, weft_tensor **y);
weft_status weft_remainder(weft_tensor *a, weft_tensor *b, const weft_result *result,
                           weft_tensor **y);
weft_status weft_fmod(weft_tensor *a, weft_tensor *b, const weft_result *result, weft_tensor **y);

/* Comparisons and logic, which give bool, and `where`, which selects by a bool. All broadcast. */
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

/* Ops on the bits of plain integers, which broadcast as the binary ops do. A right shift fills with
 * the sign. A shift by a negative number, or by the type's width or more, shifts out every bit. */
weft_status weft_bitwise_and(weft_tensor *a, weft_tensor *b, const weft_result *result,
                             weft_tensor **y);
weft_status weft_bitwise_or(weft_tensor *a, weft_tensor *b, const weft_result *result,
                            weft_tensor **y);
weft_status weft_bitwise_xor(weft_tensor *a, weft_tensor *b, const weft_result *result,
                             weft_tensor **y);
weft_status weft_bitwise_left_shift(weft_tensor *a, weft_tensor *b, const weft_result *result,
                                    weft_tensor **y);
weft_status weft_bitwise_right_shift(weft_tensor *a, weft_tensor *b, const weft_result *result,
                                     weft_tensor **y);
weft_status weft_bitwise_not(weft_tensor *x, const weft_result *result, weft_tensor **y);

/* Unary ops. To set hardsigmoid's `slope` and `offset`, call weft_run(). */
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
weft_status weft_sinh(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_cosh(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_asinh(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_acosh(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_atanh(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_sign(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_floor(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_ceil(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_round(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_clip(weft_tensor *x, double min, double max, const weft_result *result,
                      weft_tensor **y);
weft_status weft_leaky_relu(weft_tensor *x, double slope, const weft_result *result,
                            weft_tensor **y);
weft_status weft_elu(weft_tensor *x, double alpha, const weft_result *result, weft_tensor **y);

/* Normalizes each channel (axis 1). `weight` and `bias` may be NULL, but a bias needs a weight. */
weft_status weft_batch_norm(weft_tensor *x, weft_tensor *mean, weft_tensor *variance,
                            weft_tensor *weight, weft_tensor *bias, double epsilon,
                            const weft_result *result, weft_tensor **y);

/* x times the transpose of `weight`, plus `bias`, which may be NULL. */
weft_status weft_linear(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                        const weft_result *result, weft_tensor **y);
/* Multiplies the matrices in the last two axes, and broadcasts the other axes. As in NumPy, an `a`
 * of rank 1 is a row and a `b` of rank 1 is a column. */
weft_status weft_matmul(weft_tensor *a, weft_tensor *b, const weft_result *result, weft_tensor **y);

/* A gate, by its activation: silu, gelu, gelu_tanh or relu. */
typedef enum { WEFT_NO_GATE, WEFT_SWIGLU, WEFT_GEGLU, WEFT_GEGLU_TANH, WEFT_REGLU } weft_gate;

/* A decoder's layer for a few rows, in one launch. With `norm_weight`, x first goes through an RMS
 * norm along its last axis. That needs a `bias`, which like the norm's weight may be one number for
 * all. With a gate, the result is the activated first half of the sums times the second half. */
weft_status weft_fused_linear(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                              weft_tensor *norm_weight, double epsilon, weft_gate gate,
                              const weft_result *result, weft_tensor **y);

/* What a block of packed weights stores besides its integers. */
typedef enum {
    WEFT_F32_SCALE, /* a scale; its zero point is the middle of the integers' range */
    WEFT_F32_PAIR,  /* a scale and a zero point */
    WEFT_F16_PAIR,  /* the same as halves */
} weft_block_header;

/* Weights of 2, 4 or 8 bits, of which `size` neighbours in a row share a scale. */
typedef struct {
    int bits, size;
    weft_block_header header;
} weft_block_format;

/* Packs each row of `q`, which is i8 or u8 of which only the low bits count, into words of i32. A
 * weight is (q - zero point) * scale. `zero_points` may be NULL for the middle of q's range. */
weft_status weft_pack_blocks(weft_tensor *q, weft_tensor *scales, weft_tensor *zero_points,
                             weft_block_format format, const weft_result *result, weft_tensor **y);
/* The weights that packed rows stand for, `length` in each. */
weft_status weft_unpack_blocks(weft_tensor *x, weft_block_format format, int length,
                               const weft_result *result, weft_tensor **y);
/* weft_linear() by packed rows, which are never expanded in memory. Through weft_run() it also
 * takes the norm and the gate of weft_fused_linear(). */
weft_status weft_block_linear(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                              weft_block_format format, const weft_result *result, weft_tensor **y);

/* x is N,C,H,W or C,H,W, and `weight` is outputs x inputs/groups x height x width. `bias` may be
 * NULL, and each list WEFT_NO_LIST. Weights that are marked constant are packed only once. */
weft_status weft_conv2d(weft_tensor *x, weft_tensor *weight, weft_tensor *bias, weft_list stride,
                        weft_list padding, weft_list dilation, int groups,
                        const weft_result *result, weft_tensor **y);
/* A depthwise convolution of N,C,H,W floats, an activation, and a pointwise convolution, in one
 * launch. `filters` is height x width x C, and `weight` is outputs x C x 1 x 1. `bias` has the
 * outputs' values and then the filters'. It and the filters are f32. `activation` is NULL, "relu",
 * "relu6", "hardswish", "silu", "sigmoid" or "hardsigmoid". */
weft_status weft_separable_conv2d(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                                  weft_tensor *filters, weft_list stride, weft_list padding,
                                  weft_list dilation, const char *activation,
                                  const weft_result *result, weft_tensor **y);
/* Scales each channel of an N,C,H,W tensor by gate(activation(means @ w1 + b1) @ w2 + b2). w1 is
 * C x units, and w2 is units x C. The two activations are named as above, and NULL gives "relu" and
 * "sigmoid". */
weft_status weft_squeeze_excite(weft_tensor *x, weft_tensor *w1, weft_tensor *b1, weft_tensor *w2,
                                weft_tensor *b2, const char *activation, const char *gate,
                                const weft_result *result, weft_tensor **y);
/* Here `weight` is inputs x outputs/groups x height x width. */
weft_status weft_conv_transpose2d(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                                  weft_list stride, weft_list padding, weft_list output_padding,
                                  weft_list dilation, int groups, const weft_result *result,
                                  weft_tensor **y);

/* The same for volumes. x is N,C,D,H,W or C,D,H,W, and `weight` has a depth before its height.
 * Each list is D,H,W, or one number for all. `padding` may also have six: front, top, left, back,
 * bottom, right. */
weft_status weft_conv3d(weft_tensor *x, weft_tensor *weight, weft_tensor *bias, weft_list stride,
                        weft_list padding, weft_list dilation, int groups,
                        const weft_result *result, weft_tensor **y);
weft_status weft_conv_transpose3d(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                                  weft_list stride, weft_list padding, weft_list output_padding,
                                  weft_list dilation, int groups, const weft_result *result,
                                  weft_tensor **y);

/* What a quantize and a dequantize make of floats: the nearest multiple of `step`, which
 * broadcasts, from `min` to `max` times it. */
weft_status weft_fake_quantize(weft_tensor *x, weft_tensor *step, double min, double max,
                               const weft_result *result, weft_tensor **y);

/* Dynamic quantization, in which the device finds the scale of x. The 256 values of a byte span
 * the range from `lowest` to `highest`, which is widened to include 0. These two broadcast their
 * inputs, and give that scale, and x as plain u8. */
weft_status weft_scale_between(weft_tensor *lowest, weft_tensor *highest, const weft_result *result,
                               weft_tensor **y);
weft_status weft_quantize_between(weft_tensor *x, weft_tensor *lowest, weft_tensor *highest,
                                  const weft_result *result, weft_tensor **y);
/* quantize_between() by x's own lowest and highest element, which `range` gets. Any of the outputs
 * may be NULL. */
weft_status weft_dynamic_quantize(weft_tensor *x, const weft_result *result, weft_tensor **y,
                                  weft_tensor **scale, weft_tensor **zero_point,
                                  weft_tensor **range);
/* Products of such bytes, whose `range` holds lowest and highest, with quantized weights. Each
 * exact sum is multiplied by both scales and by its output channel's element of `scales`, and
 * `bias` is then added. Those three are f32. A result of i32 gets the bare sums. */
weft_status weft_dynamic_conv2d(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                                weft_tensor *scales, weft_tensor *range, weft_list stride,
                                weft_list padding, weft_list dilation, int groups,
                                const weft_result *result, weft_tensor **y);
weft_status weft_dynamic_conv3d(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                                weft_tensor *scales, weft_tensor *range, weft_list stride,
                                weft_list padding, weft_list dilation, int groups,
                                const weft_result *result, weft_tensor **y);
weft_status weft_dynamic_matmul(weft_tensor *a, weft_tensor *b, weft_tensor *bias,
                                weft_tensor *scales, weft_tensor *range, const weft_result *result,
                                weft_tensor **y);

/* Softmax and its logarithm, along one axis. */
weft_status weft_softmax(weft_tensor *x, int axis, const weft_result *result, weft_tensor **y);
weft_status weft_log_softmax(weft_tensor *x, int axis, const weft_result *result, weft_tensor **y);
/* `weight` and `bias` may be NULL, but a bias needs a weight. In layer_norm they have the shape of
 * x from `axis` on. In group_norm they have one value for each channel. */
weft_status weft_layer_norm(weft_tensor *x, weft_tensor *weight, weft_tensor *bias, int axis,
                            double epsilon, const weft_result *result, weft_tensor **y);
weft_status weft_group_norm(weft_tensor *x, weft_tensor *weight, weft_tensor *bias, int groups,
                            double epsilon, const weft_result *result, weft_tensor **y);
/* x / sqrt(mean(x^2) + epsilon) * weight, over the axes from `axis` on. `weight` may be NULL. */
weft_status weft_rms_norm(weft_tensor *x, weft_tensor *weight, int axis, double epsilon,
                          const weft_result *result, weft_tensor **y);
/* The norms of x + residual, which is never stored. The residual must broadcast to x's shape. */
weft_status weft_add_layer_norm(weft_tensor *x, weft_tensor *residual, weft_tensor *weight,
                                weft_tensor *bias, int axis, double epsilon,
                                const weft_result *result, weft_tensor **y);
weft_status weft_add_rms_norm(weft_tensor *x, weft_tensor *residual, weft_tensor *weight, int axis,
                              double epsilon, const weft_result *result, weft_tensor **y);

/* Rotates the first `width` elements along the last axis of x, such as BxHxLxD, in pairs. A pair
 * has one element from each half of those, or if `interleaved` is two neighbours. The tables have a
 * column for each pair, and `width` may then be 0, or one for each element. If `positions` is NULL,
 * their other axes broadcast to x's, as in Lx(D/2). Otherwise they are matrices, and `positions`,
 * such as L or Bx1xL integers, gives each token its row. */
weft_status weft_rotary_embedding(weft_tensor *x, weft_tensor *cosines, weft_tensor *sines,
                                  weft_tensor *positions, bool interleaved, int width,
                                  const weft_result *result, weft_tensor **y);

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
/* The largest value along an axis and where it first is, with that axis left in. `result` is that
 * of `values`. An output that is NULL is not computed. */
weft_status weft_max_with_index(weft_tensor *x, int axis, const weft_result *result,
                                weft_tensor **values, weft_tensor **indices);

/* Running totals along an axis. With `exclusive`, a result leaves out the element at its own place.
 * With `reverse`, the totals start from the end. As in weft_sum(), plain integers add up in i64. */
weft_status weft_cumsum(weft_tensor *x, int axis, bool exclusive, bool reverse,
                        const weft_result *result, weft_tensor **y);
weft_status weft_cumprod(weft_tensor *x, int axis, bool exclusive, bool reverse,
                         const weft_result *result, weft_tensor **y);

/* Pooling over the last two axes. Each list is H,W, or one number for both. `padding` may also have
 * four: top, left, bottom, right. */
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

/* Pooling over the last three axes, with lists as in weft_conv3d(). */
weft_status weft_adaptive_avg_pool3d(weft_tensor *x, weft_list size, const weft_result *result,
                                     weft_tensor **y);
weft_status weft_adaptive_max_pool3d(weft_tensor *x, weft_list size, const weft_result *result,
                                     weft_tensor **y);
weft_status weft_avg_pool3d(weft_tensor *x, weft_list kernel, weft_list stride, weft_list padding,
                            bool ceil_mode, bool count_include_pad, const weft_result *result,
                            weft_tensor **y);
weft_status weft_max_pool3d(weft_tensor *x, weft_list kernel, weft_list stride, weft_list padding,
                            weft_list dilation, bool ceil_mode, const weft_result *result,
                            weft_tensor **y);

/* ONNX's two orders of depth_to_space, for a block of side r and C output channels. The element at
 * row i and column j of a block of output channel c comes from input channel (i*r + j)*C + c under
 * DCR, and (c*r + i)*r + j under CRD. */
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
/* `axis` is the first axis that `block` divides. The padding is the zero point; for another
 * `pad_value`, call weft_run(). */
weft_status weft_space_to_batch_nd(weft_tensor *x, weft_list block, weft_list paddings, int axis,
                                   const weft_result *result, weft_tensor **y);
weft_status weft_batch_to_space_nd(weft_tensor *x, weft_list block, weft_list crops, int axis,
                                   const weft_result *result, weft_tensor **y);

/* Joins 1 to 64 inputs along `axis`. Each may have its own layout. */
weft_status weft_concat(weft_tensor *const *inputs, int input_count, int axis,
                        const weft_result *result, weft_tensor **y);

/* A copy of x, broadcast with `shape`. */
weft_status weft_expand(weft_tensor *x, weft_shape shape, const weft_result *result,
                        weft_tensor **y);

/* Index x along `axis` by integer indices. weft_gather() takes whole slices, as numpy.take does,
 * and weft_gather_elements() single elements, as torch.gather does. A negative index counts from
 * the end. An index outside the axis makes a later read of the result fail with
 * WEFT_INVALID_ARGUMENT; to get 0 instead, call weft_run() with `outside` set to "zero". */
weft_status weft_gather(weft_tensor *x, weft_tensor *indices, int axis, const weft_result *result,
                        weft_tensor **y);
weft_status weft_gather_elements(weft_tensor *x, weft_tensor *indices, int axis,
                                 const weft_result *result, weft_tensor **y);

/* Takes a slice of x for each tuple of indices, which lies along the last axis of `indices`. The
 * first `batch_axes` axes of both go together, and a tuple indexes the axes of x after them. */
weft_status weft_gather_nd(weft_tensor *x, weft_tensor *indices, int batch_axes,
                           const weft_result *result, weft_tensor **y);

typedef enum {
    WEFT_SCATTER_REPLACE,
    WEFT_SCATTER_ADD,
    WEFT_SCATTER_MUL,
    WEFT_SCATTER_MAX,
    WEFT_SCATTER_MIN
} weft_scatter_reduction;

/* A copy of x with `updates` applied where weft_gather_nd() or weft_gather_elements() would read.
 * The result is that of applying them one by one in row-major order, in every run. Indices are
 * checked as for a gather; to ignore a bad one, call weft_run() with `outside` set to "skip". */
weft_status weft_scatter_nd(weft_tensor *x, weft_tensor *indices, weft_tensor *updates,
                            weft_scatter_reduction reduction, const weft_result *result,
                            weft_tensor **y);
weft_status weft_scatter_elements(weft_tensor *x, weft_tensor *indices, weft_tensor *updates,
                                  int axis, weft_scatter_reduction reduction,
                                  const weft_result *result, weft_tensor **y);
/* x with `updates` written along an axis, from the position `starts` on, as ONNX's TensorScatter.
 * There is one start, or one for each index of axis 0. If the result goes `into` x, only the
 * updates are touched. A position outside the axis is checked as for a gather; weft_run() can set
 * `outside` to "skip" or "wrap". */
weft_status weft_tensor_scatter(weft_tensor *x, weft_tensor *starts, weft_tensor *updates, int axis,
                                const weft_result *result, weft_tensor **y);

/* Sorting along an axis. Equal elements keep their order, and a NaN is larger than any number.
 * Indices are i64. `result` is that of the first output, and one that is NULL is not computed. */
weft_status weft_argsort(weft_tensor *x, int axis, bool descending, const weft_result *result,
                         weft_tensor **y);
weft_status weft_sort(weft_tensor *x, int axis, bool descending, const weft_result *result,
                      weft_tensor **values, weft_tensor **indices);
weft_status weft_top_k(weft_tensor *x, int k, int axis, bool largest, const weft_result *result,
                       weft_tensor **values, weft_tensor **indices);

/* Non-maximum suppression. `boxes` is ... x N x 4, with two opposite corners for each, and `scores`
 * is ... x N or ... x classes x N. Each row of scores gives a row with the indices of the kept
 * boxes, the best first, and then -1. It has N places, or `most` if that is given and less. A box
 * whose score is NaN, or is not above `score_threshold` if that is given, is never kept. */
weft_status weft_nms(weft_tensor *boxes, weft_tensor *scores, double iou_threshold,
                     weft_list score_threshold, weft_list most, const weft_result *result,
                     weft_tensor **y);

/* The indices of the elements that are not zero, as a matrix with a row for each axis of x.
 * weft_nonzero() and weft_compress() wait until the device has counted. weft_nonzero_padded() does
 * not: it has a column for every element, and fills those that are left over with -1. */
weft_status weft_nonzero(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_nonzero_padded(weft_tensor *x, const weft_result *result, weft_tensor **y);
/* The slices of x along an axis for which the vector `condition` is not zero. */
weft_status weft_compress(weft_tensor *x, weft_tensor *condition, int axis,
                          const weft_result *result, weft_tensor **y);

typedef enum { WEFT_PAD_CONSTANT, WEFT_PAD_REFLECT, WEFT_PAD_REPLICATE } weft_pad_mode;

/* `pads` has two amounts for each axis, before and after, starting with axis 0. A negative amount
 * crops. `value` is the padding as a stored element. WEFT_NO_LIST pads with the zero point of a
 * quantized tensor, and otherwise with 0. */
weft_status weft_pad(weft_tensor *x, weft_list pads, weft_pad_mode mode, weft_list value,
                     const weft_result *result, weft_tensor **y);

typedef enum { WEFT_NEAREST, WEFT_BILINEAR, WEFT_TRILINEAR = WEFT_BILINEAR } weft_resize_mode;

/* Resizes the last two axes, as in PyTorch. For ONNX's `coordinates` and `rounding`, call
 * weft_run(). */
weft_status weft_resize(weft_tensor *x, weft_list size, weft_resize_mode mode, bool align_corners,
                        const weft_result *result, weft_tensor **y);
/* The same for the last three axes. */
weft_status weft_resize3d(weft_tensor *x, weft_list size, weft_resize_mode mode, bool align_corners,
                          const weft_result *result, weft_tensor **y);

typedef enum { WEFT_FORWARD, WEFT_REVERSE, WEFT_BIDIRECTIONAL } weft_direction;

/* Recurrent layers, with the shapes and the order of gates that ONNX has. The inputs from `bias` on
 * may be NULL, and an output that is NULL is not computed. `result` is that of `y`. For peepholes,
 * other activations, or the batch as the first axis, call weft_run_outputs(). */
weft_status weft_lstm(weft_tensor *x, weft_tensor *w, weft_tensor *r, weft_tensor *bias,
                      weft_tensor *lengths, weft_tensor *h, weft_tensor *c,
                      weft_direction direction, const weft_result *result, weft_tensor **y,
                      weft_tensor **last_h, weft_tensor **last_c);
weft_status weft_gru(weft_tensor *x, weft_tensor *w, weft_tensor *r, weft_tensor *bias,
                     weft_tensor *lengths, weft_tensor *h, weft_direction direction,
                     bool linear_before_reset, const weft_result *result, weft_tensor **y,
                     weft_tensor **last_h);
weft_status weft_rnn(weft_tensor *x, weft_tensor *w, weft_tensor *r, weft_tensor *bias,
                     weft_tensor *lengths, weft_tensor *h, weft_direction direction,
                     const weft_result *result, weft_tensor **y, weft_tensor **last_h);
/* The part of such a layer that goes step by step, in floats or in TensorFlow Lite's integers.
 * docs/recurrence.md describes their inputs and their `arguments`. */
weft_status weft_recurrence(weft_tensor *x, weft_tensor *r, weft_tensor *vectors,
                            weft_tensor *state, weft_tensor *lengths,
                            const weft_argument *arguments, const weft_result *result,
                            weft_tensor **y);
weft_status weft_integer_recurrence(weft_tensor *x, weft_tensor *r, weft_tensor *vectors,
                                    weft_tensor *state, const weft_argument *arguments,
                                    const weft_result *result, weft_tensor **y);

typedef enum { WEFT_GRID_LINEAR, WEFT_GRID_NEAREST, WEFT_GRID_CUBIC } weft_grid_mode;
typedef enum { WEFT_GRID_ZEROS, WEFT_GRID_BORDER, WEFT_GRID_REFLECTION } weft_grid_padding;

/* Interpolates x at a grid's coordinates, as in PyTorch. x is N,C,H,W and the grid N,H',W',2, or
 * they are N,C,D,H,W and N,D',H',W',3. The grid lists the last axis first, and x spans -1 to 1. A
 * coordinate that is NaN counts as minus infinity. */
weft_status weft_grid_sample(weft_tensor *x, weft_tensor *grid, weft_grid_mode mode,
                             weft_grid_padding padding_mode, bool align_corners,
                             const weft_result *result, weft_tensor **y);

typedef enum { WEFT_ROI_AVERAGE, WEFT_ROI_MAX } weft_roi_mode;

/* Pools each of K boxes of x to `size`, as in ONNX. The boxes are Kx4, as x1,y1,x2,y2, and each has
 * an index into x's batch, in i32 or i64. One outside the batch fails as in weft_gather(). With a
 * `sampling_ratio` of 0, a bin has a sample for each element that it spans. */
weft_status weft_roi_align(weft_tensor *x, weft_tensor *boxes, weft_tensor *batch_indices,
                           weft_list size, double spatial_scale, int sampling_ratio, bool aligned,
                           weft_roi_mode mode, const weft_result *result, weft_tensor **y);

/* A convolution whose taps move by `offsets` and are multiplied by `mask`, as in torchvision. The
 * offsets are N,G*kH*kW*2,H',W' for G groups of x's channels, each pair with the row first, and the
 * mask is N,G*kH*kW,H',W'. `bias` and `mask` may be NULL. weft_deform_sample() is its first step,
 * which gives the moved windows side by side, as N,C,H'*kH,W'*kW. */
weft_status weft_deform_conv2d(weft_tensor *x, weft_tensor *offsets, weft_tensor *weight,
                               weft_tensor *bias, weft_tensor *mask, weft_list stride,
                               weft_list padding, weft_list dilation, int groups,
                               const weft_result *result, weft_tensor **y);
weft_status weft_deform_sample(weft_tensor *x, weft_tensor *offsets, weft_tensor *mask,
                               weft_list kernel, weft_list stride, weft_list padding,
                               weft_list dilation, const weft_result *result, weft_tensor **y);

/* Adds up x, which is N,C*kH*kW,L with a column for each of L sliding windows, into N,C and `size`,
 * as PyTorch's fold does. `size` has two or three numbers. */
weft_status weft_col2im(weft_tensor *x, weft_list size, weft_list kernel, weft_list stride,
                        weft_list padding, weft_list dilation, const weft_result *result,
                        weft_tensor **y);

/* An index counts the elements of a channel, as in PyTorch; or the same with the first spatial axis
 * as the fastest; or those of its window, padding included. */
typedef enum { WEFT_IN_PLANE, WEFT_IN_PLANE_BY_COLUMNS, WEFT_IN_WINDOW } weft_numbering;

/* Where a max pool over the two or three axes after N and C finds each result. The first of equal
 * elements wins, NaN is the largest, and a window that is all padding gives -1. */
weft_status weft_max_pool_indices(weft_tensor *x, weft_list kernel, weft_list stride,
                                  weft_list padding, weft_list dilation, bool ceil_mode,
                                  weft_numbering numbering, const weft_result *result,
                                  weft_tensor **y);
/* Zeros of N, C and `size`, with each element of x at its index, which counts as WEFT_IN_PLANE. Of
 * equal indices the last wins, and one outside the plane fails as in weft_gather(). */
weft_status weft_max_unpool(weft_tensor *x, weft_tensor *indices, weft_list size,
                            const weft_result *result, weft_tensor **y);

/* Gradients: that of an adaptive average pool's input, and that of an operand that was broadcast
 * from `shape`. */
weft_status weft_adaptive_avg_pool2d_backward(weft_tensor *grad, weft_list input_size,
                                              const weft_result *result, weft_tensor **y);
weft_status weft_sum_to_shape(weft_tensor *grad, weft_shape shape, const weft_result *result,
                              weft_tensor **y);

/* Views. The result shares x's buffer, unless strides can't express it, or `result` asks for a
 * layout, a type or an activation; it is then a copy. If only x's layout forced the copy, it can't
 * be written while x lives, since the write would not reach x. */
weft_status weft_identity(weft_tensor *x, const weft_result *result, weft_tensor **y);
weft_status weft_flatten(weft_tensor *x, int start, int end, const weft_result *result,
                         weft_tensor **y);
weft_status weft_reshape(weft_tensor *x, weft_shape shape, const weft_result *result,
                         weft_tensor **y);
weft_status weft_permute(weft_tensor *x, weft_list axes, const weft_result *result,
                         weft_tensor **y);
weft_status weft_slice(weft_tensor *x, weft_list starts, weft_list stops, weft_list steps,
                       const weft_result *result, weft_tensor **y);

/* A causal query sees no key after its own position. FIRST lines up the first query with the first
 * key, as PyTorch does. LAST lines up the last query with the last valid key, as a cache needs. */
typedef enum { WEFT_NOT_CAUSAL, WEFT_CAUSAL_FIRST, WEFT_CAUSAL_LAST } weft_causal;

/* softmax(q k^T * scale + mask) v. The last axes of each are the heads, the positions and the
 * features, and q's heads may be a multiple of k's and v's. The mask is bool (true keeps) or
 * floats. `lengths` are the numbers of valid keys, for each index of the axes before the heads.
 * Both may be NULL. WEFT_NO_LIST as the scale is 1 / sqrt(q's last size). For `window`,
 * `lookahead`, `softcap` and `masked_rows`, call weft_run(). */
weft_status weft_attention(weft_tensor *q, weft_tensor *k, weft_tensor *v, weft_tensor *mask,
                           weft_tensor *lengths, weft_list scale, weft_causal causal,
                           const weft_result *result, weft_tensor **y);

/* The last axis of x holds a number's real part and, if its size is 2, the imaginary part. A
 * `length` of 0 is the default, and `window` may be NULL. */
weft_status weft_dft(weft_tensor *x, int axis, int length, bool inverse, bool onesided,
                     const weft_result *result, weft_tensor **y);
weft_status weft_stft(weft_tensor *x, weft_tensor *window, int step, int length, bool onesided,
                      const weft_result *result, weft_tensor **y);

/* Random numbers in the shape and the type of `like`, whose elements are not read. The same `seed`
 * and `draw` give the same numbers in every layout and on every device, but for rounding. A graph
 * advances `draw` in each run, so that its runs differ. */
weft_status weft_random_uniform(weft_tensor *like, double low, double high, int seed, int draw,
                                const weft_result *result, weft_tensor **y);
weft_status weft_random_normal(weft_tensor *like, double mean, double deviation, int seed, int draw,
                               const weft_result *result, weft_tensor **y);

#ifdef __cplusplus
}
#endif
#endif
