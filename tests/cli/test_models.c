/* The command on models. They are few and alike, since each new kernel takes a compilation. */
#include <math.h>

#include "cli/scratch.h"
#include "cli/tiny_model.h"

#define WEFT "'" WEFT_COMMAND "' "

static void write_difference(void) {
    write_model("m.onnx", "input a f32 batch 2; input b:0 f32 batch 2; Sub less a b:0;"
                          "Relu kept less; output kept f32 batch 2");
    write_array("a.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(2, 2), "5 1 2 8");
    write_array("b.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(2, 2), "1 2 3 4");
}

static const char *text_at(const json_t *object, const char *key) {
    assert_true(json_is_string(json_object_get(object, key)));
    return json_string_value(json_object_get(object, key));
}

TEST(inputs_come_in_order_or_by_name) {
    write_difference();
    run_shell(0, WEFT "run m.onnx a.npy b.npy -o y.npy --check");
    assert_file("y.npy", WEFT_F32, "2x2", "4 0 0 4", "");
    run_shell(0, WEFT "run m.onnx b:0=a.npy b.npy -o y.npy");
    assert_file("y.npy", WEFT_F32, "2x2", "0 1 1 0", "");
    assert_has(run_shell(0, WEFT "run m.onnx b.npy b:0=2x2:value=2").output.text,
               "kept  2x2:f32:nchw\n0 0 1 2\n");
}

TEST(a_file_of_other_floats_is_converted_and_any_other_when_asked) {
    write_difference();
    write_array("a.npy", weft_npy_write, WEFT_F16, WEFT_SHAPE(2, 2), "5 1 2 8");
    write_array("b.npy", weft_npy_write, WEFT_U8, WEFT_SHAPE(2, 2), "1 2 3 4");
    printed result = run_shell(0, WEFT "run m.onnx a.npy b.npy:f32 to=i32 -o y.npy");
    assert_has(result.errors.text, "a.npy: f16 is converted to f32");
    assert_file("y.npy", WEFT_I32, "2x2", "4 0 0 4", "");
}

TEST(scalars_bools_and_shapes_are_inputs_too) {
    write_model("m.onnx", "input test bool 2; input a f32 2; input b f32; input shape i64 2;"
                          "Where c test a b; Reshape y c shape; output y f32 h w");
    write_array("test.npy", weft_npy_write, WEFT_BOOL, WEFT_SHAPE(2), "0 1");
    write_array("b.npy", weft_npy_write, WEFT_F32, WEFT_SCALAR, "7");
    write_array("shape.npy", weft_npy_write, WEFT_I32, WEFT_SHAPE(2), "-1 1");
    run_shell(0, WEFT "run m.onnx test.npy 2:value=3 b.npy shape.npy -o y.npy");
    assert_file("y.npy", WEFT_F32, "2x1", "7 3", "");
}

TEST(outputs_go_to_files_in_order_or_to_one_folder) {
    write_model("m.onnx", "input x f32 2; Neg ../y x; Relu ..:y x; output ../y f32 2;"
                          "output ..:y f32 2");
    run_shell(3, WEFT "run m.onnx 2:value=2 -o first.npy -o /dev/full");
    assert_int_equal(count_files(), 1);
    run_shell(0, WEFT "run m.onnx 2:value=2 -o /dev/null -o second.npy");
    assert_file("second.npy", WEFT_F32, "2", "2 2", "");
    run_shell(0, WEFT "run m.onnx 2:value=2 -o out/");
    assert_file("out/_._y.npy", WEFT_F32, "2", "-2 -2", "");
    assert_file("out/_._y-2.npy", WEFT_F32, "2", "2 2", "");
}

TEST(layouts_and_orders_of_axes) {
    write_model("m.onnx", "input x u8 1 3 1 2; Identity y x; output y u8 1 3 1 2");
    write_array("x.npy", weft_npy_write, WEFT_U8, WEFT_SHAPE(1, 1, 2, 3), "1 2 3 4 5 6");
    json_t *object =
        first_object(WEFT "run m.onnx x.npy --axes nhwc to=nchw4c -o y.npy --raw y.bin --json");
    assert_file("y.npy", WEFT_U8, "1x1x2x3", "1 2 3 4 5 6", "");
    assert_memory_equal(read_text("y.bin").text, "\1\2\3\0\4\5\6\0", 8);
    const json_t *output = json_array_get(json_object_get(object, "outputs"), 0);
    assert_string_equal(text_at(output, "name"), "y");
    assert_string_equal(text_at(output, "layout"), "nchw4c");
    json_decref(object);
}

TEST(a_picture_goes_in_and_comes_out) {
    write_model("m.onnx", "input x f32 1 h w 3; Neg y x; output y f32 1 h w 3");
    write_array("x.png", weft_png_write, WEFT_U8, WEFT_SHAPE(3, 1, 2), "0 51 102 153 204 255");
    run_shell(0, WEFT "run m.onnx x.png --mean 0.5 --std 0.5 -o y.png");
    assert_file("y.png", WEFT_U8, "1x3x1x2", "255 204 153 102 51 0", "");
    run_shell(0, WEFT "run m.onnx x.png --range 255 -o y.npy");
    assert_file("y.npy", WEFT_F32, "1x1x2x3", "-0 -102 -204 -51 -153 -255", "");
}

TEST(info_needs_no_device) {
    write_difference();
#define INFO "OCL_ICD_VENDORS=$PWD OCL_ICD_FILENAMES= " WEFT "info "
    printed result = run_shell(0, INFO "m.onnx");
    assert_has(result.output.text, "  a    f32   batch x 2\n");
    assert_has(result.output.text, "     1  Relu\n     1  Sub\nevery op is supported\n");
    assert_has(run_shell(0, INFO "m.onnx --json").output.text,
               "{\"name\": \"kept\", \"shape\": [\"batch\", 2], \"type\": \"f32\"}");
    write_model("m.onnx", "input x f32 2; Brew tea x; output tea f32 2");
    result = run_shell(2, INFO "m.onnx");
    assert_has(result.output.text, "Brew  (not supported)");
    assert_has(result.errors.text, "tea");
    assert_has(run_shell(2, INFO "m.onnx --json").output.text, "\"supported\": false, \"message\"");
}

TEST(check_compares_with_the_reference_and_with_files) {
    write_difference();
    assert_has(run_shell(0, WEFT "check m.onnx --count 2 --variants all").output.text,
               "4 passed, 0 failed");
    run_shell(0, WEFT "check m.onnx a.npy --precision f16 --no-pass fuse");
    write_array("y.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(2, 2), "4.001 0 0 4");
    assert_has(run_shell(0, WEFT "check m.onnx a.npy b.npy --expect y.npy").output.text,
               "2 passed, 0 failed");
    write_array("y.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(2, 2), "4 0 0.01 4");
    assert_has(run_shell(1, WEFT "check m.onnx a.npy b.npy --expect y.npy").output.text,
               "1 of 4 elements wrong; worst at [1,0]");
    write_array("y.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(4), "4 0 0 4");
    assert_has(run_shell(1, WEFT "check m.onnx a.npy b.npy --expect y.npy").errors.text,
               "output kept is 2x2");
    assert_has(run_shell(1, WEFT "check m.onnx a.npy b.npy --expect y.npy --json").output.text,
               "\"against\": \"y.npy\", \"ok\": false");
}

TEST(bench_shows_each_step_and_the_memory) {
    write_difference();
    assert_has(run_shell(0, WEFT "bench m.onnx --runs 1").output.text,
               "1x2:f32:nchw  sub+relu  less, kept\n");
    json_t *object = first_object(WEFT "bench m.onnx 100x2 --no-pass fuse --runs 3 --json");
    const json_t *steps = json_object_get(object, "steps"), *first = json_array_get(steps, 0);
    assert_string_equal(text_at(object, "case"), "m.onnx 100x2");
    assert_true(number_at(object, "launches") == 2 && json_array_size(steps) == 2);
    assert_string_equal(text_at(first, "nodes"), "less");
    assert_true(number_at(object, "median_ms") > 0);
    assert_true(number_at(object, "device_bytes") >= 3 * 800);
    assert_true(number_at(object, "activation_bytes") >= number_at(object, "live_bytes"));
    double shares =
        number_at(first, "time_share") + number_at(json_array_get(steps, 1), "time_share");
    assert_true(fabs(shares - 1) < 1e-6);
    json_decref(object);
}

TEST(a_trace_has_a_slice_for_each_step_in_turn) {
    write_difference();
    run_shell(0, WEFT "bench m.onnx --no-pass fuse --runs 1 --trace trace.json");
    json_t *trace = json_load_file("trace.json", 0, NULL);
    const json_t *events = json_object_get(trace, "traceEvents");
    assert_int_equal(json_array_size(events), 4);
    const json_t *first = json_array_get(events, 2), *second = json_array_get(events, 3);
    assert_string_equal(text_at(first, "ph"), "X");
    assert_string_equal(text_at(second, "name"), "relu");
    assert_string_equal(text_at(json_object_get(second, "args"), "nodes"), "kept");
    assert_true(number_at(second, "ts") >= number_at(first, "ts") + number_at(first, "dur"));
    json_decref(trace);
}

TEST(a_list_may_mix_models_and_ops) {
    write_difference();
    write_text("cases.txt", "m.onnx a.npy b.npy\nrelu 2x2\nm.onnx 3x2 # b is made to match\n");
    printed result = run_shell(0, WEFT "check --cases cases.txt");
    assert_has(result.output.text, "3 passed, 0 failed");
    assert_true(strstr(result.output.text, "relu 2x2") < strstr(result.output.text, "m.onnx 3x2"));
    assert_has(run_shell(0, WEFT "check --cases cases.txt --op relu").output.text, "1 passed");
    assert_has(run_shell(0, WEFT "bench --cases cases.txt --runs 1").output.text, "3x2:f32:nchw");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(inputs_come_in_order_or_by_name),
        scratch_test(a_file_of_other_floats_is_converted_and_any_other_when_asked),
        scratch_test(scalars_bools_and_shapes_are_inputs_too),
        scratch_test(outputs_go_to_files_in_order_or_to_one_folder),
        scratch_test(layouts_and_orders_of_axes),
        scratch_test(a_picture_goes_in_and_comes_out),
        scratch_test(info_needs_no_device),
        scratch_test(check_compares_with_the_reference_and_with_files),
        scratch_test(bench_shows_each_step_and_the_memory),
        scratch_test(a_trace_has_a_slice_for_each_step_in_turn),
        scratch_test(a_list_may_mix_models_and_ops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
