/* The paths of the GPU variants that small random cases miss. Each case must reach its variant by
 * the profile's own choice, on a device that is told how many compute units it has. */
#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "cl_kernels/gemm/args.h"
#include "reference/dot.h"
#include "runtime/context.h"
#include "support/device.h"

/* The reference shares no code with the kernels, so each has its own constant. */
_Static_assert((int)LONGEST_RUN_OF_HALVES == WEFT_MOST_HALF_TERMS,
               "the error bound of half arithmetic must be that of the kernels' runs");

typedef struct {
    const char *variant;
    int launches; /* a packer's too */
    const char *line;
} route;

static void follow(const char *profile, cl_uint compute_units, const route *routes, int count) {
    weft_context *context = open_with_profile(profile);
    context->device.compute_units = compute_units;
    int failures = 0;
    for (const route *next = routes; next < routes + count; next++) {
        uint64_t before = statistics_of(context).launches;
        failures += !line_passes(context, next->line, NULL);
        weft_statistics after = statistics_of(context);
        int launches = (int)(after.launches - before);
        if (strcmp(after.last_variant, next->variant) != 0 || launches != next->launches) {
            print_error("%s: %s in %d launches\n", next->line, after.last_variant, launches);
            failures++;
        }
    }
    weft_context_release(context);
    assert_int_equal(failures, 0);
}

#define FOLLOW(profile, compute_units, ...)                                                        \
    follow(profile, compute_units, (const route[]){__VA_ARGS__}, WEFT_COUNT_OF_(route, __VA_ARGS__))

TEST(maps_and_movement_over_many_groups) {
    FOLLOW("nvidia", 1, {"vector", 1, "hardswish 3x17x19x23:nhwc"},
           {"vector", 1, "mul 2x37x30x31:nchw8c 2x37x1x1"},
           {"vector", 1, "pad 2x5x40x41 pads=0,0,0,0,1,2,3,0"},
           {"vector", 1, "space_to_batch_nd 2x9x9x256:u8 block=4,4 paddings=1,2,3,0 pad_value=128"},
           {"vector", 1, "resize 1x6x19x20:nchw4c size=31,45 mode=bilinear"},
           {"transpose", 1, "convert 2x150x17x15 to=nhwc"},
           {"transpose", 1, "convert 1x3x70x100:u8:nhwc to=nchw:f32"},
           {"transpose", 1, "sub 2x72x12x14:f16 2x72x12x14:f16 to=nhwc"},
           {"transpose", 1, "pixel_shuffle 1x27x9x200:nhwc factor=3"},
           {"transpose", 1, "pixel_unshuffle 1x18x8x44 factor=2 to=nhwc"},
           {"transpose", 1, "convert 2x22x20x28 to=image"});
}

TEST(large_overlapping_windows_are_reduced_a_side_at_a_time) {
    FOLLOW("nvidia", 100,
           {"tree", 2,
            "max_pool2d 1x22x20x20:image:f16:extreme kernel=13 stride=1 padding=6 to=image"},
           {"tree", 2,
            "avg_pool2d 2x3x40x52 kernel=31,17 stride=1,2 padding=15,3,2,8 to=nhwc:f16 then=relu"},
           {"tree", 2,
            "max_pool2d 2x12x21x20:u8:nhwc:scale=0.3:zero=7:view kernel=11 stride=1 dilation=2,1"},
           {"tree", 1, "max_pool2d 1x8x40x40:nhwc kernel=13"});
}

TEST(few_results_are_reduced_in_two_stages) {
    FOLLOW("nvidia", 100, {"tree", 2, "sum 3000001:value=0.1"},
           {"tree", 2, "sum 300000:i32:extreme"}, {"tree", 2, "argmax 2x400000:u8 axis=1"},
           {"tree", 2, "mean 1x22x120x130:nchw4c axes=2,3 keepdims=1 to=image"},
           {"tree", 2, "adaptive_avg_pool2d 1x8x301x299:nhwc size=2"},
           {"tree", 1, "avg_pool2d 1x8x9x9:image kernel=3 stride=2 padding=1 count_include_pad=0"},
           {"tree", 1, "adaptive_avg_pool2d 1x2x56x56 size=5"},
           {"tree", 2, "group_norm 1x10x150x150:nchw4c 10 10 groups=1 to=input"},
           {"tree", 2, "log_softmax 2x200001 axis=1"},
           {"tree", 1, "group_norm 2x12x40x40:nhwc 12 12 groups=3"});
}

TEST(reductions_of_all_sizes_share_a_program) {
    weft_context *context = open_with_profile("nvidia");
    context->device.compute_units = 100;
    assert_true(line_passes(context, "sum 3x64 axes=1", "tree"));
    weft_statistics before = statistics_of(context);
    assert_true(line_passes(context, "sum 5x2000 axes=1", "tree"));
    assert_true(line_passes(context, "sum 2x200000 axes=1", "tree"));
    assert_int_equal(statistics_of(context).launches - before.launches, 3);
    assert_int_equal(statistics_of(context).compilations, before.compilations);
    weft_context_release(context);
}

TEST(a_softmax_in_parts_takes_a_part_that_is_all_masked) {
    weft_context *context = open_with_profile("nvidia");
    context->device.compute_units = 100;
    weft_case test_case;
    fill_case("softmax 200000", &test_case);
    for (int index = 0; index < 150000; index++)
        ((float *)test_case.inputs[0].array.data)[index] = -INFINITY;
    assert_true(passes_check(context, &test_case, NULL));
    assert_int_equal(statistics_of(context).launches, 2);
    weft_case_free(&test_case);
    weft_context_release(context);
}

TEST(products_on_a_large_card_split_their_terms) {
    FOLLOW("nvidia", 100, {"shared", 3, "conv2d 1x256x7x7:nhwc 70x256x3x3 70 padding=1 then=relu"},
           {"registers", 2, "linear 1x2000 130x2000 130"});
}

TEST(products_on_a_small_card_take_large_tiles) {
    FOLLOW("nvidia", 1, {"shared", 1, "matmul 250x70 70x253"},
           {"shared", 2, "matmul 16x120000:value=0.1 120000x16:value=0.3"},
           {"shared", 2, "conv2d 1x3x40x40 30x3x7x7 30 stride=2 padding=3"},
           {"shared", 2, "conv_transpose2d 1x8x9x9:nhwc:extreme 8x16x3x3:extreme stride=2"},
           {"slices", 2, "conv2d 1x22x17x17:nchw16c 22x1x5x5 22 stride=2 padding=2 groups=22"});
}

TEST(products_on_a_phone_read_textures) {
    FOLLOW("adreno", 2,
           {"registers", 2, "conv2d 1x18x30x30:image:f16 22x18x3x3:f16 22:f16 padding=1"},
           {"registers", 3, "linear 2x1x3x4x8 5x8 to=nchw4c"},
           {"registers", 2, "conv2d 1x6x9x9:nchw8c 10x3x3x3 groups=2"},
           {"registers", 3, "conv2d 1x6x9x9:image 6x3x3x3 groups=2"},
           {"slices", 2, "conv2d 1x10x30x30:image 20x1x3x3 20 groups=10"});
}

TEST(depthwise_strips_share_inputs_at_any_stride_and_dilation) {
    FOLLOW("adreno", 2,
           {"slices", 2, "conv2d 2x10x9x14:image 10x1x3x3 10 groups=10 dilation=2 padding=2"},
           {"slices", 2, "conv2d 1x9x3x20:image:view 9x1x3x3 groups=9 padding=1 stride=3"},
           {"slices", 2, "conv2d 1x6x5x23:nhwc 6x1x2x11 6 groups=6 padding=1,5 stride=1,2"},
           {"slices", 1,
            "conv2d 1x8x7x30 16x1x3x3:variable groups=8 stride=4 dilation=6,2 padding=6"});
}

TEST(short_lines_are_joined_or_turned_for_longer_strips) {
    FOLLOW("mali", 2, {"registers", 2, "conv2d 2x20x3x5:nhwc 9x20x1x1 9 to=nchw16c"},
           {"registers", 2, "conv2d 2x20x3x5:nhwc:view 9x20x1x1 9 to=nchw16c"},
           {"registers", 2, "conv2d 5x20x1x1:nhwc 9x20x1x1 9 to=nchw16c"},
           {"registers", 2, "conv2d 2x7x9x1 5x7x3x1 padding=1,0"},
           {"registers", 2, "matmul 2x7x13:nchw4c 2x13x9:nchw4c"});
}

/* Each 2x2 window of the transposed ramp is summed. Its lines run down the image's columns. */
TEST(a_convolution_reads_a_permuted_image) {
    weft_context *context = open_with_profile("adreno");
    weft_tensor *image = ramp(context, WEFT_SHAPE(1, 1, 2, 3), WEFT_IMAGE), *turned, *sums;
    weft_tensor *ones = tensor_of(context, WEFT_F32, WEFT_SHAPE(1, 1, 2, 2), WEFT_NCHW, "1 1 1 1");
    assert_ok(weft_permute(image, WEFT_LIST(0, 1, 3, 2), NULL, &turned));
    assert_ok(weft_conv2d(turned, ones, NULL, WEFT_LIST(1), WEFT_LIST(0, 1), WEFT_LIST(1), 1, NULL,
                          &sums));
    assert_string_equal(statistics_of(context).last_variant, "slices");
    assert_holds(sums, "1 8 7 3 12 9");
    RELEASE(image, turned, ones, sums);
    weft_context_release(context);
}

TEST(sizes_and_usual_activations_share_a_program) {
    weft_context *context = open_with_profile("adreno");
    context->device.compute_units = 1;
    assert_true(line_passes(context, "conv2d 1x8x30x32:image 32x8x3x3 32 padding=1", NULL));
    uint64_t compilations = statistics_of(context).compilations;
    assert_true(line_passes(context, "conv2d 1x16x40x40:image 24x16x1x1 24 then=relu", NULL));
    assert_true(
        line_passes(context, "conv2d 1x8x70x70:image 16x8x2x2 16 stride=2 then=hardswish", NULL));
    assert_true(
        line_passes(context, "conv2d 1x8x32x32:image 32x8x1x3 32 then=clip:min=-1:max=0.5", NULL));
    assert_int_equal(statistics_of(context).compilations, compilations);
    weft_context_release(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps_and_movement_over_many_groups),
        cmocka_unit_test(large_overlapping_windows_are_reduced_a_side_at_a_time),
        cmocka_unit_test(few_results_are_reduced_in_two_stages),
        cmocka_unit_test(reductions_of_all_sizes_share_a_program),
        cmocka_unit_test(a_softmax_in_parts_takes_a_part_that_is_all_masked),
        cmocka_unit_test(products_on_a_large_card_split_their_terms),
        cmocka_unit_test(products_on_a_small_card_take_large_tiles),
        cmocka_unit_test(products_on_a_phone_read_textures),
        cmocka_unit_test(depthwise_strips_share_inputs_at_any_stride_and_dilation),
        cmocka_unit_test(short_lines_are_joined_or_turned_for_longer_strips),
        cmocka_unit_test(a_convolution_reads_a_permuted_image),
        cmocka_unit_test(sizes_and_usual_activations_share_a_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
