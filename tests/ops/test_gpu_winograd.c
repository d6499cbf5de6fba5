/* Winograd's method on a GPU: its shapes, its range test, and where the profiles choose it.
 * test_neighbours.c has the guarantees that it shares with the processor's. Nearly all cases have
 * the same types and no bias, so that they share a program. */
#include <math.h>

#include "base/integers.h"
#include "harness/device/execute.h"
#include "runtime/context.h"
#include "support/device.h"

static float *values_of(const weft_case *test_case, int input) {
    return test_case->inputs[input].array.data;
}

static int count_of(const weft_case *test_case, int input) {
    return (int)weft_shape_count(&test_case->inputs[input].array.shape);
}

static void assert_passes_and_free(weft_case *test_case) {
    assert_true(passes_check(shared_context, test_case, "winograd"));
    weft_case_free(test_case);
}

static const float *run(const weft_case *test_case, weft_outcome *outcome) {
    assert_ok(weft_execute(shared_context, test_case, "winograd", WEFT_ALLOCATED, outcome));
    return outcome->values.data;
}

TEST(tiles_steps_and_panels_may_end_unevenly) {
    const char *lines[] = {
        "conv2d 1x1x3x3 1x1x3x3",
        "conv2d 3x17x9x11 37x17x3x3 padding=1,0,2,1",
        "conv2d 1x250x4x5:nchw8c 5x250x3x3 padding=1 to=nchw",
        "conv2d 2x5x13x10:nhwc:view 70x5x3x3:nhwc padding=4 dilation=3,2 to=nchw",
        "conv2d 1x9x8x8:extreme 6x9x3x3 padding=1",
        "conv2d 1x3x8x8 6x3x3x3:extreme"};
    for (int index = 0; index < WEFT_LENGTH(lines); index++)
        assert_true(line_passes(shared_context, lines[index], "winograd"));
}

TEST(a_volume_sums_over_the_planes_of_its_window) {
    const char *lines[] = {
        "conv3d 2x18x4x5x7:nhwc 37x18x3x3x3 padding=1 to=nchw",
        "conv3d 1x3x9x6x5:nchw8c 5x3x4x3x3 stride=2,1,1 dilation=2,1,2 padding=3,1,2,0,1,1 to=nchw",
        "conv3d 1x9x3x4x4:mixed 6x9x2x3x3:mixed padding=1"};
    for (int index = 0; index < WEFT_LENGTH(lines); index++)
        assert_true(line_passes(shared_context, lines[index], "winograd"));
}

TEST(a_work_item_with_half_the_sums_takes_images_of_halves) {
    weft_context *context = open_with_profile("intel");
    assert_true(line_passes(
        context, "conv2d 2x18x7x9:image:f16 34x18x3x3:f16 34:f16 padding=1 then=relu", "winograd"));
    weft_context_release(context);
}

enum { TAPS = 9, SIDE = 12, PLANE = SIDE * SIDE, FILTERS = 16, MIDDLE = 5 * SIDE + 6 };
#define DEEP "conv2d 1x512x12x12 16x512x3x3 padding=1"

/* The first channel's weights are large but for the centre, so the outlier's own term is small in
 * one window, and the terms that cancel are not. */
TEST(an_outlier_on_a_small_weight_is_summed_directly) {
    weft_case test_case;
    fill_case(DEEP, &test_case);
    for (int at = 0; at < count_of(&test_case, 1); at++)
        if (at / TAPS % 512 == 0)
            values_of(&test_case, 1)[at] *= at % TAPS == TAPS / 2 ? 1e-3F : 1e3F;
    values_of(&test_case, 0)[MIDDLE] = 1e5F;
    assert_passes_and_free(&test_case);
}

/* The first and the last channel have one strong filter and opposite outliers, so the sums are
 * large in between and end up small. */
TEST(outliers_that_cancel_between_channels_are_summed_directly) {
    const int last = 511;
    weft_case test_case;
    fill_case(DEEP, &test_case);
    float *x = values_of(&test_case, 0), *weights = values_of(&test_case, 1);
    for (int at = 0; at < FILTERS * TAPS; at++) {
        int first = at / TAPS * 512 * TAPS + at % TAPS;
        weights[first] *= at % TAPS == TAPS / 2 ? 1e-3F : 1e2F;
        weights[first + last * TAPS] = weights[first];
    }
    for (int at = 0; at < PLANE; at++) {
        x[at] = at % 3 == 1 && at / SIDE % 3 == 1 ? 1e5F : 0;
        x[last * PLANE + at] = -x[at];
    }
    assert_passes_and_free(&test_case);
}

/* Every second pixel is zero, and so are the filters' corners. Some windows have nothing else. */
TEST(inputs_that_meet_only_zeros_give_exactly_zero) {
    weft_case test_case;
    fill_case("conv2d 1x40x12x12 16x40x3x3 padding=1", &test_case);
    for (int at = 0; at < count_of(&test_case, 0); at++)
        values_of(&test_case, 0)[at] *= (float)(at % 2 == 0 && at / SIDE % 2 == 0);
    for (int at = 0; at < count_of(&test_case, 1); at++)
        values_of(&test_case, 1)[at] *= (float)(at % TAPS % 2 == 1 || at % TAPS == TAPS / 2);
    assert_passes_and_free(&test_case);
}

/* The error bound would allow it, since it grows with all of a window's inputs. */
TEST(a_loud_channel_that_no_filter_reads_turns_no_output_to_zero) {
    weft_case test_case;
    weft_outcome outcome;
    fill_case("conv2d 1x5x12x12 16x5x3x3 padding=1", &test_case);
    for (int at = 0; at < PLANE; at++)
        values_of(&test_case, 0)[at] = 1e10F;
    for (int at = 0; at < count_of(&test_case, 1); at++)
        values_of(&test_case, 1)[at] *= (float)(at % (5 * TAPS) > TAPS);
    const float *outputs = run(&test_case, &outcome);
    for (int at = 0; at < FILTERS * PLANE; at++)
        assert_true(outputs[at] != 0);
    weft_outcome_free(&outcome);
    weft_case_free(&test_case);
}

TEST(an_outlier_changes_no_bit_outside_its_windows) {
    const float outliers[] = {1e8F, INFINITY, NAN};
    weft_case test_case;
    weft_outcome before, after;
    fill_case("conv2d 1x5x12x12 16x5x3x3 padding=1", &test_case);
    const float *usual = run(&test_case, &before);
    for (int index = 0; index < WEFT_LENGTH(outliers); index++) {
        values_of(&test_case, 0)[MIDDLE] = outliers[index];
        const float *changed = run(&test_case, &after);
        int differences = 0;
        for (int at = 0; at < FILTERS * PLANE; at++)
            differences += changed[at] != usual[at];
        assert_int_equal(differences, FILTERS * TAPS);
        assert_true(passes_check(shared_context, &test_case, "winograd"));
        weft_outcome_free(&after);
    }
    weft_outcome_free(&before);
    weft_case_free(&test_case);
}

/* Inputs that are scaled far down fail the range test, and give the direct sums' bits. Winograd's
 * sums seldom have the same bits, so a pixel or a filter with mostly those was summed directly. */
TEST(sparse_activations_and_uneven_weights_pass_the_range_test) {
    const float scale = 0x1p-80F;
    weft_case test_case;
    weft_outcome outcomes[2];
    fill_case(DEEP, &test_case);
    for (int at = 0; at < count_of(&test_case, 0); at++)
        values_of(&test_case, 0)[at] *= (float)(values_of(&test_case, 0)[at] > 0 && at % 5 == 0);
    for (int at = 0; at < count_of(&test_case, 1); at++)
        values_of(&test_case, 1)[at] *= at % 31 == 0 ? 0.0F : at / TAPS % 37 == 0 ? 8.0F : 1.0F;
    const float *fast = run(&test_case, &outcomes[0]);
    for (int at = 0; at < count_of(&test_case, 0); at++)
        values_of(&test_case, 0)[at] *= scale;
    const float *direct = run(&test_case, &outcomes[1]);
    int in_pixel[PLANE] = {0}, in_filter[FILTERS] = {0};
    for (int at = 0; at < FILTERS * PLANE; at++) {
        bool is_same = fast[at] * scale == direct[at];
        assert_in_range(in_pixel[at % PLANE] += is_same, 0, FILTERS * 3 / 4);
        assert_in_range(in_filter[at / PLANE] += is_same, 0, PLANE / 4);
    }
    weft_outcome_free(&outcomes[0]);
    weft_outcome_free(&outcomes[1]);
    assert_passes_and_free(&test_case);
}

static const char *choice_for(cl_uint compute_units, const char *line) {
    shared_context->device.compute_units = compute_units;
    assert_true(line_passes(shared_context, line, NULL));
    return statistics_of(shared_context).last_variant;
}

TEST(it_is_chosen_for_many_channels_that_fill_the_device) {
    assert_string_equal(choice_for(2, "conv2d 1x64x24x24 32x64x3x3 padding=1"), "winograd");
    assert_string_equal(choice_for(2, "conv2d 1x64x24x24:nhwc 32x64x3x3 padding=1 to=nchw"),
                        "winograd");
    assert_string_equal(choice_for(2, "conv2d 1x8x24x24 32x8x3x3 padding=1"), "shared");
    assert_string_equal(choice_for(4, "conv2d 1x72x24x24 32x72x3x3 padding=1"), "shared");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_steps_and_panels_may_end_unevenly),
        cmocka_unit_test(a_volume_sums_over_the_planes_of_its_window),
        cmocka_unit_test(a_work_item_with_half_the_sums_takes_images_of_halves),
        cmocka_unit_test(an_outlier_on_a_small_weight_is_summed_directly),
        cmocka_unit_test(outliers_that_cancel_between_channels_are_summed_directly),
        cmocka_unit_test(inputs_that_meet_only_zeros_give_exactly_zero),
        cmocka_unit_test(a_loud_channel_that_no_filter_reads_turns_no_output_to_zero),
        cmocka_unit_test(an_outlier_changes_no_bit_outside_its_windows),
        cmocka_unit_test(sparse_activations_and_uneven_weights_pass_the_range_test),
        cmocka_unit_test(it_is_chosen_for_many_channels_that_fill_the_device),
    };
    return cmocka_run_group_tests(tests, open_shared_gpu_context, close_shared_context);
}
