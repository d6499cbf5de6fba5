/* Models that are stopped at named tensors. */
#include "base/integers.h"
#include "import/tflite_file.h"

#define NAMES(...)                                                                                 \
    WEFT_MODEL_OPTIONS(.outputs = (const char *[]){__VA_ARGS__},                                   \
                       .output_count = WEFT_LENGTH(((const char *[]){__VA_ARGS__})))

/* This frees the file. */
static weft_status try_stopped(weft_array file, const weft_model_options *options,
                               const char *inputs, const char *expected) {
    weft_model *model;
    weft_status status = weft_model_parse_with(file.data, weft_array_bytes(&file), options, &model);
    weft_array_free(&file);
    if (!status)
        status = try_model(model, inputs, expected);
    weft_model_release(model);
    return status;
}

static const char chain[] = "input x f32 2; weight w f32 2 10 20; weight wide f64 1; a = Neg x;"
                            "b = Add a w; c = vendor.Magic b wide; d = Relu c; output d";

TEST(only_the_needed_nodes_must_be_supported) {
    assert_ok(try_stopped(script_bytes(chain), NAMES("b", "a", "x", "w", "b"), "f32 2 1 2",
                          "f32 2 9 18; f32 2 -1 -2; f32 2 1 2; f32 2 10 20; f32 2 9 18"));
    assert_fails(try_stopped(script_bytes(chain), NAMES("c"), "f32 2", ""), WEFT_UNSUPPORTED,
                 "vendor.Magic");
}

TEST(what_a_branch_reads_is_needed) {
    static const char script[] =
        "input x f32 2; weight c bool scalar 1; a = Neg x; graph t; p = Add a a; output p; end;"
        "y = If c then_branch={t} else_branch={t}; z = vendor.Magic y; output z";
    assert_ok(try_stopped(script_bytes(script), NAMES("y"), "f32 2 1 2", "f32 2 -2 -4"));
    assert_refused(try_stopped(script_bytes(script), NAMES("p"), "f32 2", ""), "main graph", "'p'");
}

TEST(bad_names_are_refused) {
    assert_refused(try_stopped(script_bytes(chain), NAMES("e"), "", ""), "no tensor or node",
                   "'e'");
    assert_refused(try_stopped(script_bytes(chain), NAMES("a", NULL), "", ""), "output 2 is NULL");
    assert_refused(try_stopped(script_bytes(chain), WEFT_MODEL_OPTIONS(.output_count = -1), "", ""),
                   "not -1");
}

TEST(a_tflite_model_stops_at_a_tensor_or_at_its_node) {
    const tflite_tensor *tensors =
        TENSORS({"x", "f32 2"}, NODE("odd", "f32 2", "Magic", "x"),
                NODE("neg;fused", "f32 2", "NEG", "x"), NODE("y", "f32 2", "ADD", "odd neg;fused"));
    assert_ok(try_stopped(tflite_bytes(tensors), NAMES("neg;fused", "neg", "x"), "f32 2 1 2",
                          "f32 2 -1 -2; f32 2 -1 -2; f32 2 1 2"));
    assert_fails(try_stopped(tflite_bytes(tensors), NAMES("y"), "f32 2", ""), WEFT_UNSUPPORTED,
                 "Magic");
    assert_refused(try_stopped(tflite_bytes(tensors), NAMES("z"), "", ""), "'z'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_needed_nodes_must_be_supported),
        cmocka_unit_test(what_a_branch_reads_is_needed),
        cmocka_unit_test(bad_names_are_refused),
        cmocka_unit_test(a_tflite_model_stops_at_a_tensor_or_at_its_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
