/* The fused and quantized ops that ONNX Runtime's tools write, with that runtime's results, and
 * what is left to launch of such models. */
#include "base/text/text.h"
#include "import/format.h"
#include "import/running.h"
#include "support/planning.h"

#define SCALES                                                                                     \
    "weight s f32 scalar 0.11; weight z u8 scalar 100; weight t f32 scalar 0.07; weight u u8 "     \
    "scalar 120;"
#define WEIGHTS                                                                                    \
    "weight w i8 2x3 3 -7 20 -128 127 5; weight ws f32 3 0.01 0.002 0.03; weight wz i8 3 0 0 0;"
#define FILTERS "weight w u8 2x1x1x2 3 250 130 90; weight ws f32 2 0.004 0.01;"

TEST(fused_ops_take_their_attributes) {
    assert_ok(try_script("input x f32 1 1 2 2; weight w f32 1x1x1x2 1 -2; weight b f32 1 0.5;"
                         "weight r f32 1x1x2x1 1 -3;"
                         "y = com.microsoft.FusedConv x w b r activation=Relu; output y",
                         "f32 1x1x2x2 4 1 3 2", "f32 1x1x2x1 3.5 0"));
    assert_ok(try_script(
        "input x f32 1 1 1 3; weight w f32 1x1x1x1 2;"
        "y = com.microsoft.FusedConv x w activation=Clip activation_params=[-1.0,3.0];"
        "z = com.microsoft.FusedConv x w activation=HardSigmoid activation_params=[0.1,0.4];"
        "output y z",
        "f32 1x1x1x3 -1 1 2", "f32 1x1x1x3 -1 2 3; f32 1x1x1x3 0.2 0.6 0.8"));
    assert_ok(try_script(
        "input x f32 2 2; weight w f32 1x2 1 -2;"
        "y = com.microsoft.FusedGemm x w transB=1 activation=LeakyRelu activation_alpha=0.25;"
        "output y",
        "f32 2x2 -1.5 0.3 2.25 0.9", "f32 2x1 -0.525 0.45"));
    assert_ok(try_script(
        "input x f32 2 3 2;"
        "y = com.microsoft.FusedMatMul x x transB=1 transBatchA=1 transBatchB=1 alpha=0.5;"
        "z = com.microsoft.FusedMatMul x x transA=1; output y z",
        "f32 2x3x2",
        "f32 3x2x2 0.5 3.5 3.5 42.5 6.5 21.5 21.5 72.5 20.5 47.5 47.5 110.5; f32 2x2x2 20 26 26 35 "
        "200 224 224 251"));
    assert_ok(try_script("input x f32 2 2; weight b f32 2 1 -1; y = com.microsoft.QuickGelu x;"
                         "z = com.microsoft.BiasGelu x b; output y z",
                         "f32 2x2 -1.5 0.3 2.25 0.9",
                         "f32 2x2 -0.108338 0.187484 2.20217 0.740043; f32 2x2 -0.154269 -0.169375 "
                         "3.24812 -0.0460172"));
}

TEST(qlinear_ops_round_once) {
    assert_ok(try_script(SCALES "input x u8 2 2; weight b u8 2 110 70;"
                                "y = com.microsoft.QLinearAdd x s z b t u s u;"
                                "v = com.microsoft.QLinearMul x s z b t u s; output y v",
                         "u8 2x2 90 255 0 117", "u8 2x2 104 243 14 105; u8 2x2 7 0 70 0"));
    assert_ok(try_script(SCALES
                         "input x u8 2 2; weight p f32 scalar 0.00390625; weight o u8 scalar 0;"
                         "y = com.microsoft.QLinearSigmoid x s z p o;"
                         "v = com.microsoft.QLinearLeakyRelu x s z t u alpha=0.3; output y v",
                         "u8 2x2 90 255 0 117", "u8 2x2 64 255 0 222; u8 2x2 115 255 73 147"));
    assert_ok(try_script(SCALES
                         "input x u8 2 2; weight p f32 scalar 0.00390625; weight o u8 scalar 0;"
                         "y = com.microsoft.QLinearSoftmax x t z p o axis=1 opset=13; output y",
                         "u8 2x2 90 99 120 100", "u8 2x2 89 167 205 51"));
    assert_ok(try_script(SCALES "input x u8 2 2; weight c bool 2 1 0;"
                                "y = com.microsoft.QLinearConcat t u x s z x t u axis=0;"
                                "v = com.microsoft.QLinearWhere c x s z x t u t z; output y v",
                         "u8 2x2 90 255 0 117",
                         "u8 4x2 104 255 0 147 90 255 0 117; u8 2x2 84 235 0 97"));
    assert_ok(try_script(SCALES
                         "input x u8 1 1 2 2;"
                         "y = com.microsoft.QLinearGlobalAveragePool x s z t u channels_last=1;"
                         "v = com.microsoft.QLinearAveragePool x s z t u kernel_shape=[2,1];"
                         "output y v",
                         "u8 1x1x2x2 90 255 0 117", "u8 1x1x1x2 34 255; u8 1x1x1x2 34 255"));
}

TEST(qlinear_products_take_scales_and_zero_points_by_channel) {
    assert_ok(try_script(SCALES WEIGHTS
                         "input x u8 2 2; weight c i32 3 100 -900 7;"
                         "y = com.microsoft.QGemm x s z w ws wz c t u;"
                         "v = com.microsoft.QGemm x s z w ws wz c alpha=0.5 transA=1;"
                         "m = QLinearMatMul x s z w ws wz t u; output y v m",
                         "u8 2x2 90 255 0 117",
                         "u8 2x3 0 179 147 83 126 30; f32 2x3 7.0785 -1.4883 -1.14345 -0.88605 "
                         "0.01914 5.2668; u8 2x3 0 182 147 81 129 30"));
    assert_ok(try_script(SCALES FILTERS
                         "input x u8 1 1 2 2; weight wz u8 2 128 128; weight c i32 2 100 -900;"
                         "y = QLinearConv x s z w ws wz t u c pads=[0,1,0,0]; output y",
                         "u8 1x1x2x2 90 255 0 117", "u8 1x2x2x2 113 247 44 212 112 13 166 93"));
    assert_ok(try_script(SCALES "input x u8 2 2; weight w u8 2x2 3 250 130 90;"
                                "weight ws f32 2 0.004 0.01; weight wz u8 2 120 99;"
                                "y = QLinearMatMul x s z w ws wz t u; output y",
                         "u8 2x2 90 255 0 117", "u8 2x2 137 74 195 0"));
}

TEST(dynamic_products_read_the_range_that_the_device_found) {
    assert_ok(try_script(WEIGHTS "input x f32 2 2; weight c f32 3 1 2 3;"
                                 "y = com.microsoft.DynamicQuantizeMatMul x w ws wz c;"
                                 "q,s,z = DynamicQuantizeLinear x;"
                                 "v = com.microsoft.MatMulIntegerToFloat q w s ws z; output y v",
                         "f32 2x2 -1.5 0.3 2.25 0.9",
                         "f32 2x3 0.578529 2.09571 2.14412 -0.0807352 2.19635 4.48456; f32 2x3 "
                         "-0.421471 0.0957059 -0.855882 -1.08074 0.196353 1.48456"));
    assert_ok(try_script(
        FILTERS "input x f32 1 1 2 2; weight wz u8 scalar 120;"
                "q,s,z = DynamicQuantizeLinear x;"
                "y = ConvInteger q w z wz pads=[0,1,0,0]; output y s",
        "f32 1x1x2x2 -1.5 0.3 2.25 0.9",
        "i32 1x2x2x2 -13260 14534 19890 -9971 3060 -1620 -4590 -300; f32 scalar 0.0147059"));
    assert_ok(try_script("input x u8 1 1 2 1 2; weight w u8 1x1x2x1x1 3 250;"
                         "weight z u8 scalar 7; y = ConvInteger x w z; output y",
                         "u8 1x1x2x1x2 90 255 0 117", "i32 1x1x1x1x2 -1501 28244"));
}

static void assert_launches(const char *script, const char *expected) {
    weft_model *model;
    weft_net *net;
    weft_memory_plan plan;
    assert_ok(script_parse(script, &model));
    const weft_port *port = weft_model_input(model, 0);
    assert_ok(weft_net_create(&net));
    assert_ok(
        weft_net_input(net, &(weft_description){port->type, port->shape}, &(weft_value *){NULL}));
    assert_ok(weft_model_record(model, net));
    assert_ok(plan_net(net, paper_context("cpu"), &plan));
    weft_text ops = {0};
    for (const weft_task *task = plan.tasks; task < plan.tasks + plan.task_count; task++)
        weft_text_add_item(&ops, task->node ? task->node->op->name : "copy");
    assert_string_equal(ops.text, expected);
    weft_net_release(net);
    weft_model_release(model);
}

#define LAYER_WITH_SILU                                                                            \
    "weight w i8 4x4x1x1; a = DequantizeLinear x s z; b = DequantizeLinear w t; c = Conv a b;"     \
    "cq = QuantizeLinear c t u; d = DequantizeLinear cq t u; e = Sigmoid d;"                       \
    "eq = QuantizeLinear e s z; f = DequantizeLinear eq s z; g = Mul d f;"                         \
    "gq = QuantizeLinear g s u; y = DequantizeLinear gq s u; output y"

TEST(an_activation_between_quantizations_takes_no_launch) {
    assert_launches(SCALES "input x u8 1 4 6 6;" LAYER_WITH_SILU, "conv2d, dequantize");
    assert_launches(
        "weight s f32 scalar 0.001; weight z u16 scalar 30000; weight t f32 scalar 0.002;"
        "weight u u16 scalar 200; input x u16 1 4 6 6;" LAYER_WITH_SILU,
        "dequantize, conv2d");
}

TEST(a_rounding_of_floats_is_one_launch) {
    assert_launches(SCALES
                    "input x f32 8; q = QuantizeLinear x s z; y = DequantizeLinear q s z; output y",
                    "convert");
}

TEST(a_dynamic_layer_scales_its_sums_in_its_own_launch) {
    assert_launches(WEIGHTS
                    "input x f32 5 2; weight c f32 3 1 2 3; q,s,z = DynamicQuantizeLinear x;"
                    "sums = MatMulInteger q w z wz; f = Cast sums to=1; unit = Mul s ws;"
                    "m = Mul f unit; a = Add c m; y = Relu a; output y",
                    "amin, amax, quantize_between, dynamic_matmul");
}

/* A row of 20 weights is two blocks of 16. The fields of its first bytes are 1, 2, 3 and 4, those
 * of its second block are all 10, and x picks the second and the last. */
#define N_BITS(inputs)                                                                             \
    "input x f32 20; weight w u8 1x2x8 33 67 0 0 0 0 0 0 170 ...; weight s f32 2 0.5 3;"           \
    "weight packed u8 1 83; weight floats f32 2 1.5 2; weight b f32 1 100; weight g i32 20;"       \
    "y = com.microsoft.MatMulNBits x " inputs " K=20 N=1 bits=4 block_size=16; output y"
#define PICKS "f32 20 0 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 10"

TEST(matmul_n_bits_takes_each_form_of_zero_points) {
    assert_ok(try_script(N_BITS("w s"), PICKS, "f32 1 57"));
    assert_ok(try_script(N_BITS("w s packed _ b"), PICKS, "f32 1 249.5"));
    assert_ok(try_script(N_BITS("w s floats"), PICKS, "f32 1 240.25"));
    assert_ok(try_script("input w u8 1 1 8; input z u8 1; weight x f32 2 1 10; weight s f32 1 2;"
                         "y = com.microsoft.MatMulNBits x w s z K=2 N=1 block_size=16; output y",
                         "u8 1x1x8 33 ...; u8 1 3", "f32 1 -24"));
    assert_fails(try_script(N_BITS("w s _ g"), PICKS, ""), WEFT_UNSUPPORTED, "g_idx");
    assert_refused(try_script(N_BITS("w b"), PICKS, ""), "the scales has 1 numbers, and needs 2");
    assert_refused(try_script(N_BITS("packed s"), PICKS, ""), "B has 1 numbers, and needs 16");
    assert_refused(try_script(N_BITS("w s b"), PICKS, ""), "the zero points has 1 numbers");
}

TEST(a_gather_by_blocks_gives_zeros_outside_its_table) {
#define GATHER(table)                                                                              \
    "input i i64 3; weight s f32 2x1 2 10;" table                                                  \
    "y = com.microsoft.GatherBlockQuantized w i s block_size=16; output y"
    assert_ok(
        try_script(GATHER("weight w u8 2x1 33 249;"), "i64 3 -1 2 0", "f32 3x2 10 70 0 0 -14 -12"));
    assert_ok(
        try_script(GATHER("nibbles w u8 2x2 1 2 9 15;"), "i64 3 -1 2 0", "f32 3x2 90 150 0 0 2 4"));
}

#define INT4_BLOCKS                                                                                \
    "nibbles q i8 3x2 -8 7 1 2 -3 0; nibbles z i8 2x2 1 0 -1 2; weight s f32 2x2 1 2 10 20;"
#define BY_COLUMNS "w = DequantizeLinear q s z axis=0 block_size=2;"

TEST(weights_by_blocks_stay_packed) {
    static const char product[] =
        INT4_BLOCKS BY_COLUMNS "input x f32 1 3; y = MatMul x w; output y";
    static const char table[] =
        "nibbles q u8 2x3 1 2 3 4 5 15; weight s f32 2x2 1 2 10 20; input i i64 1;"
        "w = DequantizeLinear q s axis=1 block_size=2; y = Gather w i; output y";
    assert_ok(try_script(product, "f32 1x3 1 10 100", "f32 1x2 -2009 -3946"));
    assert_launches(product, "block_linear");
    assert_launches(INT4_BLOCKS BY_COLUMNS "input x f32 1 3; y = Gemm x w; output y",
                    "block_linear");
    assert_ok(try_script(table, "i64 1 1", "f32 1x3 40 50 300"));
    assert_launches(table, "gather, unpack_blocks");
}

TEST(int4_saturates_and_is_never_taken_for_int8) {
    assert_ok(try_script("input x f32 3; nibbles z i8 scalar 1; weight s f32 scalar 2;"
                         "q = QuantizeLinear x s z; y = DequantizeLinear q s z; output y",
                         "f32 3 -100 4 100", "f32 3 -18 4 12"));
    assert_fails(try_script(INT4_BLOCKS "input x f32 2; y = CastLike x q; output y", "f32 2", ""),
                 WEFT_UNSUPPORTED, "the type int4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fused_ops_take_their_attributes),
        cmocka_unit_test(qlinear_ops_round_once),
        cmocka_unit_test(qlinear_products_take_scales_and_zero_points_by_channel),
        cmocka_unit_test(dynamic_products_read_the_range_that_the_device_found),
        cmocka_unit_test(an_activation_between_quantizations_takes_no_launch),
        cmocka_unit_test(a_rounding_of_floats_is_one_launch),
        cmocka_unit_test(a_dynamic_layer_scales_its_sums_in_its_own_launch),
        cmocka_unit_test(matmul_n_bits_takes_each_form_of_zero_points),
        cmocka_unit_test(a_gather_by_blocks_gives_zeros_outside_its_table),
        cmocka_unit_test(weights_by_blocks_stay_packed),
        cmocka_unit_test(int4_saturates_and_is_never_taken_for_int8),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
