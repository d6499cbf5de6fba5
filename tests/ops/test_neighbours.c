/* A result does not depend on the size of elements that are no part of it. */
#include "base/integers.h"
#include "harness/device/execute.h"
#include "ops/core/op.h"
#include "support/device.h"

TEST(every_function_is_right_beside_other_magnitudes) {
    int failures = 0;
    for (int index = 0; index < weft_op_count(); index++) {
        weft_text line = {0};
        weft_text_add(&line, "%s 16x1024:mixed", weft_op_at(index)->name);
        if (weft_op_at(index)->is_activation)
            failures += !line_passes(shared_context, line.text, "tile");
    }
    failures += !line_passes(shared_context, "pow 16x1024:mixed 16x1024:mixed", "tile");
    failures += !line_passes(shared_context, "fmod 16x1024:mixed 16x1024:mixed", "tile");
    assert_int_equal(failures, 0);
}

enum { CHANNELS = 20, SIDE = 22, PLANE = SIDE * SIDE };
#define CONVOLUTION "conv2d 1x20x22x22:nhwc 20x20x3x3 padding=1"

typedef float element_rule(float drawn, int channel, int row, int column);

static void apply(element_rule *rule, const weft_array *array) {
    const int64_t *size = array->shape.size;
    float *values = array->data;
    for (int at = 0; rule && at < weft_shape_count(&array->shape); at++)
        values[at] = rule(values[at], (int)(at / (size[2] * size[3])),
                          (int)(at / size[3] % size[2]), (int)(at % size[3]));
}

/* The reference allows an output only the roundings of its own window's terms. */
static void assert_winograd_passes(element_rule *for_x, element_rule *for_weights) {
    weft_case test_case;
    fill_case(CONVOLUTION, &test_case);
    apply(for_x, &test_case.inputs[0].array);
    apply(for_weights, &test_case.inputs[1].array);
    assert_true(passes_check(shared_context, &test_case, "winograd"));
    weft_case_free(&test_case);
}

static float with_outliers(float drawn, int channel, int row, int column) {
    return channel == 19 && row % 9 == 4 && column == 6 ? (row < 9 ? 1e8F : 3e4F) : drawn;
}

static float with_holes(float drawn, int channel __attribute__((unused)), int row, int column) {
    return row % 7 < 3 && column % 5 < 3 ? 0 : drawn;
}

static float with_holes_in_one_channel(float drawn, int channel, int row, int column) {
    return channel == 3 ? with_holes(drawn, channel, row, column) : drawn;
}

/* `pair` counts the pairs of an output and an input channel. */
static float diagonal(float drawn, int pair, int row __attribute__((unused)),
                      int column __attribute__((unused))) {
    return pair / CHANNELS == pair % CHANNELS ? drawn : 0;
}

static float with_a_huge_weight(float drawn, int pair, int row, int column) {
    return pair == 0 && row == 0 && column == 0 ? 1e12F : drawn;
}

static float with_a_loud_channel(float drawn, int channel, int row, int column) {
    return channel == 0 ? 1e8F : with_outliers(drawn, channel, row, column);
}

static float deaf_to_it(float drawn, int pair, int row __attribute__((unused)),
                        int column __attribute__((unused))) {
    return pair % CHANNELS == 0 ? 0 : drawn;
}

TEST(winograd_keeps_an_outlier_out_of_other_windows) {
    assert_winograd_passes(with_outliers, NULL);
    assert_winograd_passes(with_outliers, with_a_huge_weight);
    assert_true(line_passes(
        shared_context, "conv2d 2x20x22x22:nhwc:mixed 20x20x3x3 padding=2 dilation=2", "winograd"));
}

TEST(winograd_sums_a_window_of_zeros_to_zero) {
    assert_winograd_passes(with_holes, NULL);
    assert_winograd_passes(with_holes_in_one_channel, diagonal);
}

/* A channel that no filter reads hides no outlier, and so changes no bit. */
TEST(winograd_weighs_a_channel_by_its_weights) {
    weft_case test_case;
    weft_outcome outcomes[2];
    fill_case(CONVOLUTION, &test_case);
    apply(deaf_to_it, &test_case.inputs[1].array);
    element_rule *rules[] = {with_outliers, with_a_loud_channel};
    for (int index = 0; index < 2; index++) {
        apply(rules[index], &test_case.inputs[0].array);
        assert_ok(
            weft_execute(shared_context, &test_case, "winograd", WEFT_ALLOCATED, &outcomes[index]));
    }
    assert_memory_equal(outcomes[0].values.data, outcomes[1].values.data,
                        sizeof(float) * CHANNELS * PLANE);
    weft_outcome_free(&outcomes[0]);
    weft_outcome_free(&outcomes[1]);
    weft_case_free(&test_case);
}

TEST(winograd_leaves_a_rounded_sum_to_other_variants) {
    const char *lines[] = {CONVOLUTION " then=floor", CONVOLUTION " to=i32"};
    for (int index = 0; index < WEFT_LENGTH(lines); index++) {
        weft_case test_case;
        weft_outcome outcome;
        fill_case(lines[index], &test_case);
        assert_fails(weft_execute(shared_context, &test_case, "winograd", WEFT_ALLOCATED, &outcome),
                     WEFT_UNSUPPORTED, "does not suit");
        weft_case_free(&test_case);
    }
}

TEST(a_square_is_exact_beside_other_powers) {
    const char *variants[] = {"general", "tile"};
    for (int index = 0; index < WEFT_LENGTH(variants); index++) {
        weft_options options = test_options();
        options.profile = "cpu";
        options.variant = variants[index];
        weft_context *context = open_context(options);
        weft_tensor *x = tensor_of(context, WEFT_F32, WEFT_SHAPE(4), WEFT_NCHW, "-3 4095 5 -7");
        weft_tensor *power = tensor_of(context, WEFT_F32, WEFT_SHAPE(4), WEFT_NCHW, "2 2 0 2"), *y;
        assert_ok(weft_pow(x, power, NULL, &y));
        assert_holds(y, "9 16769025 1 49");
        RELEASE(x, power, y);
        weft_context_release(context);
    }
}

TEST(a_long_product_keeps_its_digits) {
    assert_true(line_passes(shared_context, "prod 1000000", "tile"));
    assert_true(line_passes(shared_context, "prod 1000000", "general"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_function_is_right_beside_other_magnitudes),
        cmocka_unit_test(a_square_is_exact_beside_other_powers),
        cmocka_unit_test(a_long_product_keeps_its_digits),
    };
    const struct CMUnitTest of_winograd[] = {
        cmocka_unit_test(winograd_keeps_an_outlier_out_of_other_windows),
        cmocka_unit_test(winograd_sums_a_window_of_zeros_to_zero),
        cmocka_unit_test(winograd_weighs_a_channel_by_its_weights),
        cmocka_unit_test(winograd_leaves_a_rounded_sum_to_other_variants),
    };
    return cmocka_run_group_tests(tests, open_shared_cpu_context, close_shared_context) +
           cmocka_run_group_tests(of_winograd, open_shared_cpu_context, close_shared_context) +
           cmocka_run_group_tests(of_winograd, open_shared_gpu_context, close_shared_context);
}
