/* Gives each op its sampler: the function that draws random input shapes and parameters for it. */
#include <string.h>

#include "base/integers.h"
#include "harness/samplers/samplers.h"

static const struct {
    const char *op;
    weft_sampler *sampler;
} samplers[] = {
    {"quantize_by", weft_sample_scaled},
    {"dequantize_by", weft_sample_scaled},
    {"fake_quantize", weft_sample_fake_quantize},
    {"quantize_between", weft_sample_between},
    {"expand", weft_sample_expand},
    {"prelu", weft_sample_prelu},
    {"hardsigmoid", weft_sample_with_factor},
    {"clip", weft_sample_clip},
    {"leaky_relu", weft_sample_with_factor},
    {"elu", weft_sample_with_factor},
    {"batch_norm", weft_sample_batch_norm},
    {"where", weft_sample_where},
    {"mean", weft_sample_reduction},
    {"sum", weft_sample_reduction},
    {"prod", weft_sample_reduction},
    {"amax", weft_sample_reduction},
    {"amin", weft_sample_reduction},
    {"argmax", weft_sample_argmax},
    {"max_with_index", weft_sample_max_with_index},
    {"sum_to_shape", weft_sample_sum_to_shape},
    {"cumsum", weft_sample_scan},
    {"cumprod", weft_sample_scan},
    {"adaptive_avg_pool2d", weft_sample_adaptive_pool},
    {"adaptive_max_pool2d", weft_sample_adaptive_pool},
    {"avg_pool2d", weft_sample_avg_pool},
    {"max_pool2d", weft_sample_max_pool},
    {"adaptive_avg_pool3d", weft_sample_adaptive_pool},
    {"adaptive_max_pool3d", weft_sample_adaptive_pool},
    {"avg_pool3d", weft_sample_avg_pool},
    {"max_pool3d", weft_sample_max_pool},
    {"linear", weft_sample_linear},
    {"matmul", weft_sample_matmul},
    {"dynamic_matmul", weft_sample_dynamic_matmul},
    {"dynamic_conv2d", weft_sample_dynamic_conv},
    {"dynamic_conv3d", weft_sample_dynamic_conv},
    {"conv2d", weft_sample_conv},
    {"conv_transpose2d", weft_sample_conv_transpose},
    {"conv3d", weft_sample_conv},
    {"conv_transpose3d", weft_sample_conv_transpose},
    {"lstm", weft_sample_lstm},
    {"gru", weft_sample_gru},
    {"rnn", weft_sample_rnn},
    {"recurrence", weft_sample_recurrence},
    {"integer_recurrence", weft_sample_integer_recurrence},
    {"softmax", weft_sample_softmax},
    {"log_softmax", weft_sample_softmax},
    {"layer_norm", weft_sample_layer_norm},
    {"group_norm", weft_sample_group_norm},
    {"pixel_shuffle", weft_sample_pixel_shuffle},
    {"pixel_unshuffle", weft_sample_pixel_unshuffle},
    {"depth_to_space", weft_sample_depth_to_space},
    {"space_to_depth", weft_sample_space_to_depth},
    {"channel_shuffle", weft_sample_channel_shuffle},
    {"space_to_batch_nd", weft_sample_space_to_batch},
    {"batch_to_space_nd", weft_sample_batch_to_space},
    {"identity", weft_sample_unary},
    {"relabel", weft_sample_unary},
    {"flatten", weft_sample_flatten},
    {"reshape", weft_sample_reshape},
    {"permute", weft_sample_permute},
    {"slice", weft_sample_slice},
    {"concat", weft_sample_concat},
    {"gather", weft_sample_gather},
    {"gather_elements", weft_sample_gather_elements},
    {"random_uniform", weft_sample_random},
    {"random_normal", weft_sample_random},
    {"gather_nd", weft_sample_gather_nd},
    {"scatter_nd", weft_sample_scatter_nd},
    {"scatter_elements", weft_sample_scatter_elements},
    {"argsort", weft_sample_argsort},
    {"sort", weft_sample_sort},
    {"top_k", weft_sample_top_k},
    {"nms", weft_sample_nms},
    {"nonzero_padded", weft_sample_nonzero},
    {"nonzero", weft_sample_nonzero},
    {"compress", weft_sample_compress},
    {"pad", weft_sample_pad},
    {"resize", weft_sample_resize},
    {"resize3d", weft_sample_resize},
    {"adaptive_avg_pool2d_backward", weft_sample_pool_gradient},
};

weft_sampler *weft_sampler_of(const weft_op *op) {
    for (int row = 0; row < WEFT_LENGTH(samplers); row++)
        if (strcmp(samplers[row].op, op->name) == 0)
            return samplers[row].sampler;
    if (op->family != WEFT_FAMILY_ELEMENTWISE || op->most_inputs > 2)
        return NULL;
    return op->most_inputs == 1 ? weft_sample_unary : weft_sample_binary;
}
