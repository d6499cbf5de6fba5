/* Worked examples of matrix products and convolutions. */
#include "support/examples.h"

const example gemm_examples[] = {
    {"linear 2x3 2x3 2", {"1 2 3 4 5 6", "1 0 -1 2 1 0", "10 20"}, "2x2:f32", "8 24 8 33"},
    {"linear 2 3x2 then=relu", {"1 -2", "3 1 1 3 0 -1"}, "3:f32", "1 0 2"},
    {"linear 1x0 2x0 2", {NULL, NULL, "7 8"}, "1x2:f32", "7 8"},
    /* The norm gives 1 and 14, and the sums are 1 and 17. */
    {"fused_linear 2 2x2 2 2 eps=0 gate=silu",
     {"1 7", "1 0 2 1", "0 1", "5 10"},
     "1:f32",
     "12.4279958",
     ROUNDED},
    {"fused_linear 2 4x2 gate=relu", {"1 -2", "3 1 1 3 0 -1 1 1"}, "2:f32", "2 -0"},

    {"matmul 2x1x2x2 3x2x1", {NULL}, "2x3x2x1:f32", "1 3 3 13 5 23 5 7 23 33 41 59"},
    {"matmul 3 2x3x2", {NULL}, "2x2:f32", "10 13 28 31"},
    {"matmul 2x2x3:nhwc 3", {NULL}, "2x2:f32", "5 14 23 32"},
    {"matmul 3 3", {NULL}, "scalar:f32", "5"},
    {"matmul 1x2 2x2", {"0 1", "inf 1 2 3"}, "1x2:f32", "nan 3"},

    {"conv2d 1x1x3x3 1x1x2x2", {NULL}, "1x1x2x2:f32", "19 25 37 43"},
    {"conv2d 1x2x3x3:nchw4c 2x2x2x2:nhwc 2 stride=2 padding=1",
     {NULL},
     "1x2x2x2:f32",
     "63 145 186 380 136 338 475 1053"},
    {"conv2d 1x1x3x3 1x1x2x2 padding=0,1,1,0 dilation=2,1",
     {NULL},
     "1x1x2x3:f32",
     "18 34 40 3 4 5"},
    {"conv2d 2x2x2 4x1x1x2 groups=2", {NULL}, "4x2x1:f32", "1 3 3 13 41 59 59 85"},

    /* The depthwise layer gives 22 and 33, and 0 and 5. */
    {"separable_conv2d 1x2x1x3 1x2x1x1 3 1x2x2 activation=relu",
     {"1 2 3 -1 0 -4", "2 -3", "100 1 1", "1 2 10 -1"},
     "1x1x1x2:f32",
     "144 151"},
    /* Its sums, 5 and 7, are rounded to 2 and 4 steps of 2. */
    {"separable_conv2d 1x1x1x2:u8:scale=1:zero=100 1x1x1x1:i8:scale=1 2:i32 1x1x1:i8:scale=1 "
     "quantization=2,10 rounding=once to=i8:scale=1",
     {"103 105", "3", "1 2", "1"},
     "1x1x1x2:i8",
     "14 26"},
    /* Both means are 2, the hidden unit is 2, and the gates are 1 and a quarter. */
    {"squeeze_excite 1x2x1x2 2x1 1 1x2 2 gate=hardsigmoid slope=0.25",
     {"1 3 -2 6", "1 -0.25", "0.5", "1 -1", "0 1"},
     "1x2x1x2:f32",
     "1 3 -0.5 1.5"},

    {"conv_transpose2d 1x1x2x2 1x1x2x2 stride=2",
     {NULL},
     "1x1x4x4:f32",
     "0 0 0 1 0 0 2 3 0 2 0 3 4 6 6 9"},
    {"conv_transpose2d 1x2x1x2:nhwc 2x1x1x3 1 stride=2 padding=0,1 output_padding=1",
     {NULL},
     "1x1x2x4:f32",
     "8 19 13 17 0 0 0 0"},
    {"conv_transpose2d 1x2x1x2 2x2x1x2 groups=2 dilation=2",
     {NULL},
     "1x4x1x4:f32",
     "0 0 0 1 0 2 0 3 8 12 10 15 12 18 14 21"},

    /* A quantized sum is rounded twice. Scaled by 1/4, the sum 1 becomes 1/2 and then 1, and -1
     * becomes 0. */
    {"linear 6x1:i8:scale=0.5 1x1:i8:scale=0.5 to=i8:scale=1",
     {"1 -1 2 -2 -3 -6", "1"},
     "6x1:i8",
     "1 0 1 -1 -1 -2"},
    {"linear 1x2:u8:scale=1:zero=10 3x2:u8:scale=1:zero=100 3:i32 3 to=u8:scale=1:zero=50",
     {"12 7", "110 101 0 255 255 0", "3 0 0", "0.5 1 3"},
     "1x3:u8",
     "60 0 255"},
    {"linear 3x1:i8:scale=1 1x1:i8:scale=1 to=i8:scale=0.8:zero=-9 then=clip:min=0:max=6",
     {"-4 4 40", "1"},
     "3x1:i8",
     "-9 -4 -1"},
    {"matmul 1x2:i8:scale=0.5:zero=1 2x1:u8:scale=0.25 to=f32", {"3 -1", "7 2"}, "1x1:f32", "1.25"},
    /* Padding stands for 0. */
    {"conv2d 1x1x1x2:u8:scale=1:zero=100 1x1x1x3:i8:scale=1 padding=0,1 to=i8:scale=1",
     {"101 98", "1 10 20"},
     "1x1x1x2:i8",
     "-30 -19"},
    {NULL},
};
