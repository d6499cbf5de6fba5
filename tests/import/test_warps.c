/* The models' ops that sample, fold and unpool, where ONNX's own tests leave them out. They run on
 * the CPU reference. */
#include "import/tflite_file.h"

TEST(pool_indices_count_through_the_channels_and_the_batch) {
    assert_ok(try_script("input x f32 2 2 4; y,at = MaxPool x kernel_shape=[2] strides=[2];"
                         "output at",
                         "f32 2x2x4 1 0 0 1 0 1 1 1 5 6 7 8 4 3 2 1",
                         "i64 2x2x2 0 3 5 6 9 11 12 14"));
}

TEST(unpooling_puts_each_maximum_back) {
    assert_ok(try_script("input x f32 1 2 4; p,at = MaxPool x kernel_shape=[2] strides=[2];"
                         "y = MaxUnpool p at kernel_shape=[2] strides=[2]; output y",
                         "f32 1x2x4 5 6 7 8 4 3 2 1", "f32 1x2x4 0 6 0 8 4 0 2 0"));
}

TEST(pool_indices_follow_a_window_that_overhangs) {
    assert_ok(try_script("input x f32 1 1 1 5; y,at = MaxPool x kernel_shape=[2,2] strides=[2,2] "
                         "ceil_mode=1; output y at",
                         "f32 1x1x1x5 1 2 4 3 5", "f32 1x1x1x3 2 4 5; i64 1x1x1x3 1 2 4"));
}

/* Before opset 16, the box's centre is at the element 1, and from then on at 0.5. */
TEST(roi_align_shifts_by_half_a_pixel_from_opset_16) {
#define BOX                                                                                        \
    "input x f32 1 1 1 3; weight box f32 1x4 0 0 2 1; weight item i64 1 0;"                        \
    "y = RoiAlign x box item sampling_ratio=1; output y"
    assert_ok(try_script("opset 10;" BOX, "f32 1x1x1x3 0 8 32", "f32 1x1x1x1 8"));
    assert_ok(try_script("opset 16;" BOX, "f32 1x1x1x3 0 8 32", "f32 1x1x1x1 4"));
}

TEST(a_box_of_no_batch_item_is_an_error) {
    assert_refused(try_script("weight x f32 1x1x1x1 7; weight box f32 1x4 0 0 1 1;"
                              "weight item i64 1 3; y = RoiAlign x box item; output y",
                              "", ""),
                   "index 3");
}

TEST(an_affine_grid_lists_the_columns_first) {
    assert_ok(try_script("input theta f32 1 2 3; weight size i64 4 1 1 1 2;"
                         "y = AffineGrid theta size; output y",
                         "f32 1x2x3 2 9 10 4 9 20", "f32 1x1x2x2 9 18 11 22"));
}

/* The options are the padding from 1, the strides and the filter with the width first, and the
 * activation from 0. */
#define MEDIAPIPE_POOL(activation) WEFT_LIST(0, 1 + SAME, 3, 2, 3, 2, activation)
#define POOLED(activation)                                                                         \
    {"x", "f32 1x2x5x1"},                                                                          \
        NODE("y", "f32 1", "MaxPoolingWithArgmax2D", "x", MEDIAPIPE_POOL(activation)), {           \
        "at", "f32 1", .is_further_result = true                                                   \
    }

static void assert_gives(const tflite_tensor *tensors, const char *expected) {
    weft_model *model;
    assert_ok(tflite_parse(tensors, &model));
    assert_ok(try_model(model, "f32 1x2x5x1 1 2 8 3 0 4 8 5 1 4", expected));
    weft_model_release(model);
}

TEST(mediapipe_numbers_the_elements_of_a_window) {
    assert_gives(TENSORS(POOLED(NO_ACTIVATION)), "f32 1x1x2x1 2.1 4.1");
}

TEST(mediapipe_unpools_to_whole_windows) {
    assert_gives(TENSORS(POOLED(RELU6), NODE("z", "f32 1", "MaxUnpooling2D", "y at",
                                             MEDIAPIPE_POOL(NO_ACTIVATION))),
                 "f32 1x2x6x1 0 0 6 0 0 0 0 0 0 0 4 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pool_indices_count_through_the_channels_and_the_batch),
        cmocka_unit_test(unpooling_puts_each_maximum_back),
        cmocka_unit_test(pool_indices_follow_a_window_that_overhangs),
        cmocka_unit_test(roi_align_shifts_by_half_a_pixel_from_opset_16),
        cmocka_unit_test(a_box_of_no_batch_item_is_an_error),
        cmocka_unit_test(an_affine_grid_lists_the_columns_first),
        cmocka_unit_test(mediapipe_numbers_the_elements_of_a_window),
        cmocka_unit_test(mediapipe_unpools_to_whole_windows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
