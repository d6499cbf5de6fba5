/* A check is worth something only if it fails when a kernel is wrong. */
#include "cli/broken_kernel.h"
#include "cli/scratch.h"
#include "cli/tiny_model.h"

#define WEFT "WEFT_KERNEL_DIR=. '" WEFT_COMMAND "' "

TEST(a_store_one_place_off_is_caught_in_every_way) {
    write_map_kernel("#define store_one(data, at, value) store_one(data, (at) + 1, value)");
    printed result = run_shell(1, WEFT "check neg 2x3:nchw4c --variant general --seed 1");
    assert_has(result.output.text, "1 written outside the result");
    assert_has(result.output.text, "2 padding lanes not zero");
    assert_has(result.output.text, "6 of 6 elements wrong");
    assert_has(result.output.text, "weft check neg 2x3:nchw4c --seed 1 --variant general");
}

TEST(a_kernel_that_writes_nothing_is_caught_wherever_its_result_goes) {
    write_map_kernel("#define store_one(data, at, value)");
    printed result = run_shell(1, WEFT "check relu 8:value=0 --variant general --count 4");
    assert_has(result.output.text, "0 passed, 4 failed");
    run_shell(1, WEFT "run relu 8 --variant general --check -o y.npy");
    assert_int_equal(count_files(), 1);
}

TEST(a_kernel_that_does_not_build_is_a_failure_of_the_device) {
    write_map_kernel("#error broken on purpose");
    assert_has(run_shell(3, WEFT "check neg 2x3 --variant general").errors.text, "on purpose");
}

TEST(a_result_is_not_written_over_the_users_kernel) {
    write_map_kernel("");
    printed result = run_shell(2, WEFT "run neg 2x3 --raw elementwise/general.cl");
    assert_has(result.errors.text, "a kernel of WEFT_KERNEL_DIR");
}

/* Only `flipped` runs on the map kernel, which is put off by 4096 ulps. What follows it is wrong
 * too, through no fault of its own. */
TEST(a_models_check_names_the_first_node_that_is_wrong) {
    write_model("m.onnx",
                "input a f32 3 4; input b f32 4 4; Softmax early a; Neg flipped b;"
                "MatMul product early flipped; Softmax late product; output late f32 3 4");
    run_shell(0, WEFT "check m.onnx --variant general");
    write_map_kernel("#define store_one(data, at, value) store_one(data, at, (value) + 4096)");
    printed result = run_shell(1, WEFT "check m.onnx --variant general");
    assert_has(result.output.text, "the first to differ is flipped (neg by general): 16 of 16");
    assert_has(result.output.text, "weft check m.onnx --seed 0 --variant general");
    assert_has(run_shell(1, WEFT "check m.onnx --variant general --json").output.text,
               "\"nodes\": \"flipped\"");
    result = run_shell(1, WEFT "run m.onnx 3x4 4x4 --variant general --check -o y.npy");
    assert_has(result.errors.text, "flipped is wrong");
    assert_int_equal(count_files(), 2);
}

TEST(a_models_outputs_must_have_clean_padding) {
    write_model("m.onnx", "input x f32 2 3; Neg y x; output y f32 2 3");
    write_map_kernel(
        "#define store_one(data, at, value) store_one(data, at, (at) % 4 < 3 ? (value) : 1)");
    assert_has(run_shell(1, WEFT "check m.onnx to=nchw4c --variant general").output.text,
               "y (output 1): 2 padding lanes not zero");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_store_one_place_off_is_caught_in_every_way),
        scratch_test(a_kernel_that_writes_nothing_is_caught_wherever_its_result_goes),
        scratch_test(a_kernel_that_does_not_build_is_a_failure_of_the_device),
        scratch_test(a_result_is_not_written_over_the_users_kernel),
        scratch_test(a_models_check_names_the_first_node_that_is_wrong),
        scratch_test(a_models_outputs_must_have_clean_padding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
