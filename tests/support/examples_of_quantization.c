/* Worked examples of the ops that quantize by a tensor's scale, and of the dynamic products. They
 * were worked out from ONNX's definition of DynamicQuantizeLinear. */
#include "support/examples.h"

const example quantization_examples[] = {
    {"fake_quantize 6 scalar min=-2 max=3",
     {"-9 -0.3 0.25 0.75 9 nan", "0.5"},
     "6:f32",
     "-1 -0.5 0 1 1.5 0"},
    {"scale_between 3 3", {"-55 2 0", "200 510 0"}, "3:f32", "1 2 1"},
    {"quantize_between 4 scalar scalar", {"-999 0 6.2 999", "-110", "400"}, "4:u8", "0 55 58 255"},
    {"dynamic_quantize 4",
     {"-110 0 6.2 400"},
     "4:u8; scalar:f32; scalar:u8; 2:f32",
     "0 55 58 255; 2; 55; -110 400"},
    {"dynamic_matmul 1x2:u8 2x2:i8:scale=0.5:zero=1 2 2 2",
     {"58 50", "2 3 5 -1", "10 20", "1 0.25", "-110 400"},
     "1x2:f32",
     "-7 24"},
    {"dynamic_conv2d 1x1x1x2:u8 1x1x1x2:u8:scale=0.5:zero=1 1 1 2 padding=0,1,0,0",
     {"58 50", "2 5", "10", "3", "-110 400"},
     "1x1x1x2:f32",
     "46 -41"},
    {"dynamic_conv3d 1x2x1x1:i8 1x1x2x1x1:i8:scale=0.5 1 1 2 to=i32",
     {"-70 -78", "1 4", "10", "3", "-110 400"},
     "1x1x1x1:i32",
     "-17"},
    {NULL},
};
