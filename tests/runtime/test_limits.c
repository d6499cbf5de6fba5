/* Devices with tight limits: no 64-bit integers, small work-groups, and a short time for each
 * launch. */
#include <stdlib.h>

#include "base/integers.h"
#include "runtime/context.h"
#include "runtime/scratch.h"
#include "support/device.h"

static weft_status build_under(const char *profile, const char *source) {
    weft_text folder = scratch_create();
    scratch_write(&folder, "own.cl", source);
    weft_options options = test_options();
    options.profile = profile;
    options.kernel_directory = folder.text;
    weft_context *context = open_context(options);
    cl_kernel kernel;
    weft_status status = weft_context_kernel(context, "own", NULL, &kernel);
    weft_context_release(context);
    scratch_remove(&folder);
    return status;
}

TEST(under_tiny_a_64_bit_integer_does_not_compile) {
    const char *source = "kernel void own(global int *x) { *x = (ulong)*x * *x >> 32; }\n";
    assert_ok(build_under("mali", source));
    assert_fails(build_under("tiny", source), WEFT_DEVICE_ERROR, "no_64_bit_integers");
}

TEST(i64_is_moved_and_converted_as_two_words) {
    const int64_t tie = (INT64_C(1) << 40) + (1 << 16);
    const int64_t given[] = {INT64_MIN, INT64_MAX, -1, tie, tie + 1, -tie - 1, UINT32_MAX};
    weft_context *context = open_with_profile("tiny");
    weft_tensor *x, *real, *narrow, *back;
    assert_ok(weft_tensor_create(context, WEFT_I64, WEFT_SHAPE(7), WEFT_NCHW, &x));
    assert_ok(weft_tensor_write(x, given, WEFT_NCHW));
    assert_ok(weft_convert(x, WEFT_RESULT(.type = WEFT_F32), &real));
    assert_ok(weft_convert(x, WEFT_RESULT(.type = WEFT_I32), &narrow));
    assert_ok(weft_convert(real, WEFT_RESULT(.type = WEFT_I64), &back));
    assert_holds(narrow, "-2147483648 2147483647 -1 2147483647 2147483647 -2147483648 2147483647");
    int64_t got[7], even = INT64_C(1) << 40, above = even + (1 << 17);
    assert_ok(weft_tensor_read(back, got, WEFT_NCHW));
    assert_memory_equal(
        got, ((int64_t[]){INT64_MIN, INT64_MAX, -1, even, above, -above, INT64_C(1) << 32}),
        sizeof got);
    assert_true(line_passes(context,
                            "pad 2x3x5:i64:extreme:nhwc pads=0,0,1,1,0,0 value=-5000000000", NULL));
    assert_true(line_passes(context, "sum 3x500:i32:extreme axes=1", NULL));
    assert_true(line_passes(context, "adaptive_max_pool2d 1x1x1x70001 size=1,69997", NULL));
    RELEASE(x, real, narrow, back);
    weft_context_release(context);
}

/* As on a Raspberry Pi, whose limit is not even a power of two. */
TEST(groups_fit_a_limit_of_twelve) {
    static const char *const lines[] = {"convert 2x40x9x9 to=nhwc", "mean 3x700 axes=1",
                                        "matmul 40x30 30x50"};
    weft_context *context = open_with_profile("nvidia");
    context->device.largest_group = 12;
    for (int index = 0; index < WEFT_LENGTH(lines); index++)
        assert_true(line_passes(context, lines[index], NULL));
    weft_context_release(context);
}

TEST(a_kernel_that_needs_more_local_memory_than_there_is_is_not_launched) {
    weft_context *context = open_with_profile("nvidia");
    weft_tensor *x = ramp(context, WEFT_SHAPE(4096), WEFT_NCHW), *y;
    context->device.local_bytes = 16;
    assert_fails(weft_sum(x, WEFT_NO_LIST, false, NULL, &y), WEFT_DEVICE_ERROR, "local memory",
                 "has 16");
    RELEASE(x);
    weft_context_release(context);
}

static uint64_t launches_under(const char *profile, uint64_t limit, const char *line) {
    weft_options options = test_options();
    options.profile = profile;
    options.launch_limit = limit;
    weft_context *context = open_context(options);
    assert_true(line_passes(context, line, NULL));
    uint64_t launches = statistics_of(context).launches;
    weft_context_release(context);
    return launches;
}

TEST(a_long_launch_is_cut_into_pieces) {
    const char *product = "matmul 256x64 64x256"; /* 4.2 million multiply-adds, and its elements */
    assert_int_equal(launches_under("mali", 0, product), 1);
    assert_in_range(launches_under("mali", 1000000, product), 5, 6);
    assert_in_range(launches_under("cpu", 1000000, product), 2, 6);
    assert_in_range(launches_under("nvidia", 200000, "convert 2x100x15x15 to=nhwc"), 4, 8);
}

TEST(the_limit_may_come_from_the_environment) {
    weft_options options = test_options();
    weft_context *context;
    setenv("WEFT_LAUNCH_LIMIT", "5 ms", 1);
    assert_refused(weft_context_create(&options, &context), "WEFT_LAUNCH_LIMIT", "5 ms");
    setenv("WEFT_LAUNCH_LIMIT", "1e9", 1);
    context = open_context(options);
    unsetenv("WEFT_LAUNCH_LIMIT");
    assert_int_equal(context->profile.launch_limit, 1000000000);
    weft_context_release(context);
}

TEST(a_tensor_past_the_largest_buffer_or_2_to_the_31_is_refused) {
    weft_context *context = open_with_profile("adreno");
    weft_tensor *x = ramp(context, WEFT_SHAPE(1, 1, 2, 2), WEFT_IMAGE), *y;
    assert_fails(weft_adaptive_avg_pool2d(x, WEFT_LIST(65536, 32768), NULL, &y), WEFT_UNSUPPORTED,
                 "limit");
    context->device.largest_allocation = 1 << 20;
    assert_fails(weft_adaptive_avg_pool2d(x, WEFT_LIST(256, 257), NULL, &y), WEFT_OUT_OF_MEMORY,
                 "largest buffer");
    RELEASE(x);
    weft_context_release(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(under_tiny_a_64_bit_integer_does_not_compile),
        cmocka_unit_test(i64_is_moved_and_converted_as_two_words),
        cmocka_unit_test(groups_fit_a_limit_of_twelve),
        cmocka_unit_test(a_kernel_that_needs_more_local_memory_than_there_is_is_not_launched),
        cmocka_unit_test(a_long_launch_is_cut_into_pieces),
        cmocka_unit_test(the_limit_may_come_from_the_environment),
        cmocka_unit_test(a_tensor_past_the_largest_buffer_or_2_to_the_31_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
