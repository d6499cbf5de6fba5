/* The command at work. The cases are few and alike, since each new kernel takes a compilation. */
#include "cli/scratch.h"

#define WEFT "'" WEFT_COMMAND "' "

TEST(run_writes_logical_order_and_the_bytes_of_the_device) {
    write_array("x: 1.npy", weft_npy_write, WEFT_U8, WEFT_SHAPE(1, 3, 1, 2), "1 2 3 4 5 6");
    run_shell(0, WEFT "run convert 'x: 1.npy:nhwc' to=nchw4c -o y.npy --raw y.bin --check");
    assert_file("y.npy", WEFT_U8, "1x3x1x2", "1 2 3 4 5 6", "");
    assert_int_equal(read_text("y.bin").length, 8);
    assert_memory_equal(read_text("y.bin").text, "\1\3\5\0\2\4\6\0", 8);
}

TEST(run_reads_and_writes_pictures_pipes_and_folders) {
    write_array("x.png", weft_png_write, WEFT_U8, WEFT_SHAPE(3, 1, 2), NULL);
    run_shell(0, "cat x.png | " WEFT "run identity /dev/stdin -o /dev/stdout | cat >y.npy");
    assert_file("y.npy", WEFT_U8, "1x3x1x2", NULL, "");
    run_shell(0, WEFT "run identity y.npy -o y.png");
    assert_file("y.png", WEFT_U8, "1x3x1x2", NULL, "");
    run_shell(0, WEFT "run identity y.png -o folder/");
    assert_file("folder/result.npy", WEFT_U8, "1x3x1x2", NULL, "");
}

TEST(run_writes_each_of_several_outputs) {
    write_array("x.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(2, 3), "1 7 0 9 0 3");
    run_shell(0, WEFT "run max_with_index x.npy -o values.npy -o places.npy --check");
    assert_file("values.npy", WEFT_F32, "2x1", "7 9", "");
    assert_file("places.npy", WEFT_I64, "2x1", "1 0", "");
    run_shell(0, WEFT "run max_with_index x.npy -o folder/");
    assert_file("folder/indices.npy", WEFT_I64, "2x1", "1 0", "");
    run_shell(2, WEFT "run max_with_index x.npy -o a.npy -o b.npy -o c.npy");
}

TEST(run_writes_a_result_whose_size_depends_on_the_data) {
    write_array("x.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(2, 3), "1 7 0 9 0 3");
    run_shell(0, WEFT "run nonzero x.npy -o y.npy --check");
    assert_file("y.npy", WEFT_I64, "2x4", "0 0 1 1 0 1 0 2", "");
    run_shell(0, WEFT "run nonzero 2x3:value=0 -o y.npy");
    assert_file("y.npy", WEFT_I64, "2x0", "", "");
}

TEST(an_empty_result_has_no_bytes) {
    run_shell(0, WEFT "run relu 0x3 to=nchw8c -o y.npy --raw y.bin");
    assert_file("y.npy", WEFT_F32, "0x3", "", "");
    assert_int_equal(read_text("y.bin").length, 0);
}

TEST(run_prints_integers_that_no_double_holds) {
    int64_t large = (INT64_C(1) << 53) + 1;
    weft_array array = {WEFT_I64, WEFT_SHAPE(1), &large};
    FILE *file = fopen("x.npy", "wb");
    assert_ok(weft_npy_write(file, &array));
    fclose(file);
    assert_has(run_shell(0, WEFT "run identity x.npy").output.text, "9007199254740993");
}

TEST(a_flag_is_spelled_out_with_its_value_after_a_space_or_a_sign) {
    run_shell(0, WEFT "run identity 2 --seed 1 --seed=2 --output y.npy --json");
    assert_has(run_shell(2, WEFT "run identity 2 --js").errors.text, "did you mean --json?");
    assert_has(run_shell(2, WEFT "run identity 2 --see 1").errors.text, "no flag --see ");
    assert_has(run_shell(2, WEFT "run identity 2 --out=y.npy").errors.text, "no flag --out ");
}

TEST(a_failed_write_leaves_no_file) {
    run_shell(3, WEFT "run identity 4 -o y.npy --raw /dev/full");
    printed result = run_shell(0, WEFT "run identity 1000000 -o y.npy --raw - | true");
    assert_has(result.errors.text, "could not write");
    assert_int_equal(count_files(), 0);
}

TEST(axes_nhwc_puts_data_and_axis_numbers_in_tensorflows_order) {
    write_array("x.npy", weft_npy_write, WEFT_U8, WEFT_SHAPE(1, 1, 2, 4), NULL);
    run_shell(0, WEFT "run depth_to_space x.npy block=2 --axes nhwc -o y.npy");
    assert_file("y.npy", WEFT_U8, "1x2x4x1", "0 1 4 5 2 3 6 7", "");
    run_shell(0, WEFT "run slice x.npy:nchw starts=0,0,0,1 stops=1,1,2,3 to=nchw --axes nhwc "
                      "-o y.npy --raw y.bin");
    assert_file("y.npy", WEFT_U8, "1x1x2x2", "1 2 5 6", "");
    assert_string_equal(read_text("y.bin").text, "\1\5\2\6");
    write_array("x.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(1, 2, 1, 2), "-1 -2 -3 -4");
    write_array("w.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(2), "1 10");
    run_shell(0, WEFT "run prelu x.npy w.npy --axes nhwc -o y.npy");
    assert_file("y.npy", WEFT_F32, "1x2x1x2", "-1 -20 -3 -40", "");
    write_array("x.npy", weft_npy_write, WEFT_U8, WEFT_SHAPE(1, 2, 1, 3, 2), NULL);
    run_shell(0, WEFT "run max_pool3d x.npy kernel=2,1,1 --axes nhwc -o y.npy");
    assert_file("y.npy", WEFT_U8, "1x1x1x3x2", "6 7 8 9 10 11", "");
    run_shell(2, WEFT "run max_pool3d 2x2x2x2 kernel=2 --axes nhwc");
}

TEST(check_holds_the_result_to_another_librarys) {
    write_array("x.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(3), "-1 2 3");
    write_array("right.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(3), "0 2 3.0001");
    write_array("wrong.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(3), "0 2.01 3");
    run_shell(0, WEFT "check relu x.npy --expect right.npy");
    assert_has(run_shell(1, WEFT "check relu x.npy --expect wrong.npy").output.text,
               "worst at [1]");
    assert_has(run_shell(1, WEFT "check relu 4 --expect right.npy").errors.text, "right.npy is 3");
    assert_has(run_shell(1, WEFT "check relu 4 --expect right.npy --json").output.text,
               "\"against\": \"right.npy\", \"ok\": false");
}

TEST(check_reads_a_list_as_an_editor_saves_it) {
    write_text("cases.txt", "\xef\xbb\xbfrelu\t3  # first\r\n\r\n  relu 3 to=input");
    printed result = run_shell(0, WEFT "check --cases cases.txt --count 4 --variant general");
    assert_has(result.output.text, "8 passed, 0 failed");
    assert_string_equal(result.errors.text, "");
}

TEST(check_draws_cases_from_its_seed) {
    printed first = run_shell(0, WEFT "check --op abs --count 2 --seed 5 --variants all");
    printed again = run_shell(0, WEFT "check --op abs --count 2 --seed 5 --variants all");
    assert_has(first.output.text, "ok    abs ");
    assert_string_equal(first.output.text, again.output.text);
}

TEST(bench_reports_the_op_alone) {
    json_t *timing = first_object(WEFT "bench relu 4096x3:nchw4c --runs 3 --json");
    assert_string_equal(json_string_value(json_object_get(timing, "case")), "relu 4096x3:nchw4c");
    assert_true(json_is_string(json_object_get(timing, "device")));
    assert_true(json_is_string(json_object_get(timing, "variant")));
    assert_int_equal(number_at(timing, "launches"), 1);
    assert_int_equal(number_at(timing, "bytes"), sizeof(float) * 2 * 4096 * 3);
    assert_int_equal(number_at(timing, "device_bytes"), sizeof(float) * 2 * 4096 * 4);
    assert_true(number_at(timing, "kernel_ms") <= number_at(timing, "median_ms"));
    assert_true(number_at(timing, "host_us") > 0);
    assert_float_equal(number_at(timing, "share"),
                       (number_at(timing, "copy_ms") / number_at(timing, "median_ms")), 1e-4);
    json_decref(timing);
}

TEST(bench_counts_a_products_arithmetic) {
    json_t *timing = first_object(WEFT "bench conv2d 1x4x6x6 8x2x3x3 groups=2 --runs 3 --json");
    double flops = 2 * (8 * 4 * 4) * (2 * 3 * 3);
    assert_int_equal(number_at(timing, "flops"), flops);
    assert_float_equal((number_at(timing, "gflops") * number_at(timing, "median_ms") * 1e6 / flops),
                       1, 1e-4);
    json_decref(timing);
}

TEST(devices_ops_and_help_describe_themselves) {
    json_t *device = first_object(WEFT "devices --json --device 0");
    assert_true(json_is_true(json_object_get(device, "chosen")));
    json_decref(device);
    assert_has(run_shell(0, WEFT "ops | grep ^pixel").output.text, "pixel_shuffle");
    assert_has(run_shell(0, WEFT "ops depth_to_space").output.text, "mode=dcr|crd");
    assert_has(run_shell(0, WEFT "check --help").output.text, "--variants all");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(run_writes_logical_order_and_the_bytes_of_the_device),
        scratch_test(run_reads_and_writes_pictures_pipes_and_folders),
        scratch_test(run_writes_each_of_several_outputs),
        scratch_test(run_writes_a_result_whose_size_depends_on_the_data),
        scratch_test(an_empty_result_has_no_bytes),
        scratch_test(run_prints_integers_that_no_double_holds),
        scratch_test(a_flag_is_spelled_out_with_its_value_after_a_space_or_a_sign),
        scratch_test(a_failed_write_leaves_no_file),
        scratch_test(axes_nhwc_puts_data_and_axis_numbers_in_tensorflows_order),
        scratch_test(check_holds_the_result_to_another_librarys),
        scratch_test(check_reads_a_list_as_an_editor_saves_it),
        scratch_test(check_draws_cases_from_its_seed),
        scratch_test(bench_reports_the_op_alone),
        scratch_test(bench_counts_a_products_arithmetic),
        scratch_test(devices_ops_and_help_describe_themselves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
