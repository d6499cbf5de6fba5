/* Models as graphs on a device. */
#include "base/text/text.h"
#include "import/running.h"
#include "import/scratch.h"
#include "support/device.h"

/* The graph is all that keeps the model alive. */
static weft_graph *graph_of(const char *script) {
    weft_model *model;
    weft_graph *graph;
    assert_ok(script_parse(script, &model));
    assert_ok(weft_model_graph(model, shared_context, NULL, &graph));
    weft_model_release(model);
    return graph;
}

static void assert_gives(weft_graph *graph, const char *inputs, const char *outputs) {
    arrays given = arrays_of(inputs), expected = arrays_of(outputs), got = {0};
    assert_ok(run_graph(shared_context, graph, &given, expected.count, &got));
    if (!arrays_agree(&got, &expected))
        FAIL("on %s: %s", inputs, weft_last_error());
    arrays_free(&given);
    arrays_free(&expected);
    arrays_free(&got);
}

TEST(open_sizes_follow_each_runs_inputs) {
    weft_graph *graph =
        graph_of("input x f32 n h w; weight rest i64 1 -1; n = Shape x end=1;"
                 "s = Concat n rest axis=0; f = Reshape x s; y = ReduceSum f rest; output y");
    assert_gives(graph, "f32 1x2x2", "f32 1x1 6");
    assert_gives(graph, "f32 2x1x3", "f32 2x1 3 12");
    assert_gives(graph, "f32 1x2x2 1 1 1 1", "f32 1x1 4");
    weft_graph_release(graph);
}

static weft_statistics after_preparing(weft_context *context, weft_graph *graph, weft_shape shape) {
    weft_tensor *x;
    assert_ok(weft_tensor_create(context, WEFT_F32, shape, WEFT_NCHW, &x));
    assert_ok(weft_graph_prepare(graph, &x, 1, &(weft_tensor *){NULL}, 1));
    RELEASE(x);
    return statistics_of(context);
}

TEST(a_factor_that_follows_an_open_size_makes_no_new_weights) {
    weft_graph *graph = graph_of("input x f32 n 64; weight w f32 64x64; p = MatMul x w;"
                                 "n = Shape x end=1; f = Cast n to=1; y = Div p f; output y");
    uint64_t before = after_preparing(shared_context, graph, WEFT_SHAPE(20, 64)).uploaded_bytes;
    uint64_t after = after_preparing(shared_context, graph, WEFT_SHAPE(21, 64)).uploaded_bytes;
    assert_in_range(after - before, 0, sizeof(float));
    weft_graph_release(graph);
}

TEST(an_identity_matrix_of_an_open_size_compiles_nothing_new) {
    weft_graph *graph = graph_of("input x f32 n n; e = EyeLike x; y = MatMul e e; z = Add y x;"
                                 "output z");
    after_preparing(shared_context, graph, WEFT_SHAPE(16, 16));
    uint64_t built = after_preparing(shared_context, graph, WEFT_SHAPE(128, 128)).compilations;
    for (int64_t size = 3; size < 200; size += 11)
        assert_int_equal(
            after_preparing(shared_context, graph, WEFT_SHAPE(size, size)).compilations, built);
    weft_graph_release(graph);
}

TEST(a_wide_input_and_then_a_tall_one_take_no_image_that_is_both) {
    weft_context *context = open_with_profile("adreno");
    weft_model *model;
    weft_graph *graph;
    assert_ok(script_parse("input x f32 1 4 h w; weight w f32 4x4x1x1; c = Conv x w; r = Relu c;"
                           "y = Conv r w; output y",
                           &model));
    assert_ok(weft_model_graph(model, context, NULL, &graph));
    size_t wide = after_preparing(context, graph, WEFT_SHAPE(1, 4, 16, 500)).used_bytes;
    size_t tall = after_preparing(context, graph, WEFT_SHAPE(1, 4, 500, 16)).used_bytes;
    assert_in_range(tall, wide / 2, 2 * wide);
    weft_graph_release(graph);
    weft_model_release(model);
    weft_context_release(context);
}

TEST(axes_that_are_an_input_are_read_on_each_run) {
    weft_graph *graph = graph_of("input x f32 2 2; input a i64 1; y = ReduceSum x a; output y");
    assert_gives(graph, "f32 2x2; i64 1 0", "f32 1x2 2 4");
    assert_gives(graph, "f32 2x2; i64 1 1", "f32 2x1 1 5");
    weft_graph_release(graph);
}

/* A new plan would upload what the host had computed from the input. */
TEST(a_short_input_that_no_shape_needs_stays_on_the_device) {
    weft_graph *graph = graph_of("input x i64 3; weight big i64 scalar 4294967296;"
                                 "p = Mul x big; y = Add p x; output y");
    assert_gives(graph, "i64 3 0 1 2", "i64 3 0 4294967297 8589934594");
    uint64_t before = statistics_of(shared_context).uploaded_bytes;
    assert_gives(graph, "i64 3 -1 0 3", "i64 3 -4294967297 0 12884901891");
    assert_int_equal(statistics_of(shared_context).uploaded_bytes - before, 3 * sizeof(int64_t));
    weft_graph_release(graph);
}

TEST(weights_may_be_halves) {
    weft_graph *graph = graph_of("input x f32 1 2; weight w f16 2x2 0.5 1 2 4; h = Cast x to=10;"
                                 "p = Gemm h w; y = Cast p to=1; output y");
    assert_gives(graph, "f32 1x2 2 3", "f32 1x2 7 14");
    weft_graph_release(graph);
}

TEST(weights_that_stay_in_their_file_reach_the_device_unless_it_has_changed) {
    assert_int_equal(enter_scratch(NULL), 0);
    write_file("m.onnx",
               script_bytes("input i i32 n; weight w i32 2400000; y = Gather w i; output y"));
    weft_model *model;
    weft_graph *graph;
    assert_ok(weft_model_load("m.onnx", &model));
    assert_ok(weft_model_graph(model, shared_context, NULL, &graph));
    assert_gives(graph, "i32 3 1 600001 2399999", "i32 3 1 600001 2399999");
    weft_graph_release(graph);
    write_file_at("m.onnx", 1000, array_of("i32 1"));
    arrays given = arrays_of("i32 3"), got = {0};
    assert_refused(run_model(shared_context, model, &given, &got), "m.onnx has changed");
    arrays_free(&given);
    weft_model_release(model);
    assert_int_equal(leave_scratch(NULL), 0);
}

TEST(an_output_may_be_an_input_a_weight_or_another_output) {
    weft_graph *graph = graph_of("input x f32 2; input unused f32 1; weight w f32 1 7; y = Neg x;"
                                 "z = Identity y; output x w y z");
    assert_gives(graph, "f32 2 1 2; f32 1", "f32 2 1 2; f32 1 7; f32 2 -1 -2; f32 2 -1 -2");
    weft_graph_release(graph);
}

/* The numbers repeat so that the faster variants take them. */
static void assert_casts(const char *type, const char *numbers, const char *const *results) {
    weft_text script = {0}, input = {0}, outputs = {0};
    weft_text_add(
        &script,
        "input x %s 4; weight times i64 1 512; weight last i64 1 -4; weight end i64 1 9999;"
        "t = Tile x times; l = Cast t to=7; i = Cast t to=6; s = Cast t to=3;"
        "u = Cast t to=2; b = Cast t to=9; v = Slice l last end; w = Slice i last end;"
        "y = Slice s last end; z = Slice u last end; c = Slice b last end; output v w y z c",
        type);
    weft_text_add(&input, "%s 4 %s", type, numbers);
    weft_text_add(&outputs, "i64 4 %s; i32 4 %s; i8 4 %s; u8 4 %s; bool 4 %s", numbers, results[0],
                  results[1], results[2], results[3]);
    assert_ok(try_script(script.text, input.text, outputs.text));
    weft_graph *graph = graph_of(script.text);
    assert_gives(graph, input.text, outputs.text);
    weft_graph_release(graph);
}

TEST(casts_between_integers_wrap) {
    assert_casts(
        "i64", "4294967301 -2147483649 2147483848 4294967296",
        (const char *[]){"5 2147483647 -2147483448 0", "5 -1 -56 0", "5 255 200 0", "1 1 1 1"});
    assert_casts("i32", "-1 2147483647 256 0",
                 (const char *[]){"-1 2147483647 256 0", "-1 -1 0 0", "255 255 0 0", "1 1 1 0"});
    assert_casts("i8", "-128 -1 127 0",
                 (const char *[]){"-128 -1 127 0", "-128 -1 127 0", "128 255 127 0", "1 1 1 0"});
    assert_casts("u8", "128 255 127 0",
                 (const char *[]){"128 255 127 0", "-128 -1 127 0", "128 255 127 0", "1 1 1 0"});
}

TEST(an_int64_keeps_all_bits) {
    weft_graph *graph = graph_of(
        "input x i64 1 3; weight big i64 scalar 9007199254740993; weight zero i64 scalar 0;"
        "weight pads i64 4 1 -1 0 1; p = Pad x pads big; c = Equal x zero; w = Where c big x;"
        "output p w");
    assert_gives(graph, "i64 1x3 0 4294967296 -9007199254740993",
                 "i64 2x3 9007199254740993 9007199254740993 9007199254740993 4294967296 "
                 "-9007199254740993 9007199254740993;"
                 "i64 1x3 9007199254740993 4294967296 -9007199254740993");
    weft_graph_release(graph);
}

TEST(a_pads_value_may_be_computed) {
    weft_graph *graph = graph_of("input x f32 1 2; weight pads i64 4 0 1 0 0;"
                                 "m = ReduceMax x keepdims=0; y = Pad x pads m; output y");
    assert_gives(graph, "f32 1x2 3 7", "f32 1x3 7 3 7");
    weft_graph_release(graph);
}

TEST(an_unsupported_model_gives_no_graph) {
    weft_model *model;
    weft_graph *graph;
    assert_ok(script_parse("input x f32 2 2; y = Det x; output y", &model));
    assert_fails(weft_model_graph(model, shared_context, NULL, &graph), WEFT_UNSUPPORTED, "Det");
    assert_null(graph);
    weft_model_release(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(open_sizes_follow_each_runs_inputs),
        cmocka_unit_test(a_factor_that_follows_an_open_size_makes_no_new_weights),
        cmocka_unit_test(an_identity_matrix_of_an_open_size_compiles_nothing_new),
        cmocka_unit_test(a_wide_input_and_then_a_tall_one_take_no_image_that_is_both),
        cmocka_unit_test(axes_that_are_an_input_are_read_on_each_run),
        cmocka_unit_test(a_short_input_that_no_shape_needs_stays_on_the_device),
        cmocka_unit_test(weights_may_be_halves),
        cmocka_unit_test(weights_that_stay_in_their_file_reach_the_device_unless_it_has_changed),
        cmocka_unit_test(an_output_may_be_an_input_a_weight_or_another_output),
        cmocka_unit_test(casts_between_integers_wrap),
        cmocka_unit_test(an_int64_keeps_all_bits),
        cmocka_unit_test(a_pads_value_may_be_computed),
        cmocka_unit_test(an_unsupported_model_gives_no_graph),
    };
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
