/* The packed copies of constant weights: when they are made, and that none is ever stale. */
#include <stdlib.h>
#include <string.h>

#include "harness/cases/random_data.h"
#include "support/device.h"

enum { CHANNELS = 32, WEIGHTS = CHANNELS * CHANNELS, WEIGHT_BYTES = WEIGHTS * sizeof(float) };

static void fill(weft_tensor *tensor, float value) {
    weft_shape shape = weft_tensor_describe(tensor).shape;
    weft_array array = {0};
    assert_ok(weft_array_create(WEFT_F32, shape, &array));
    weft_fill_constant(&array, value);
    assert_ok(weft_tensor_write(tensor, array.data, WEFT_NCHW));
    weft_array_free(&array);
}

static weft_tensor *filled(weft_context *owner, weft_shape shape, float value) {
    weft_tensor *tensor;
    assert_ok(weft_tensor_create(owner, WEFT_F32, shape, WEFT_NCHW, &tensor));
    fill(tensor, value);
    return tensor;
}

static weft_tensor *constant_weights(weft_context *owner, float value) {
    weft_tensor *weights = filled(owner, WEFT_SHAPE(CHANNELS, CHANNELS, 1, 1), value);
    assert_ok(weft_tensor_set_constant(weights, true));
    return weights;
}

/* Convolves a square of ones with weights that must all be `value`. Returns the launches. */
static uint64_t convolve(weft_context *owner, weft_tensor *weights, int side, float value) {
    weft_tensor *x = filled(owner, WEFT_SHAPE(1, CHANNELS, side, side), 1), *y;
    uint64_t before = statistics_of(owner).launches;
    assert_ok(weft_conv2d(x, weights, NULL, WEFT_NO_LIST, WEFT_NO_LIST, WEFT_NO_LIST, 1, NULL, &y));
    uint64_t launches = statistics_of(owner).launches - before;
    weft_array got = read_array(y);
    for (int64_t at = 0; at < weft_shape_count(&got.shape); at++)
        assert_true(weft_element_load(WEFT_F32, got.data, at) == value * CHANNELS);
    weft_array_free(&got);
    RELEASE(x, y);
    return launches;
}

TEST(one_copy_serves_every_call_and_size_of_image) {
    weft_tensor *weights = constant_weights(shared_context, 2);
    assert_int_equal(convolve(shared_context, weights, 12, 2), 2);
    assert_int_equal(convolve(shared_context, weights, 12, 2), 1);
    assert_int_equal(convolve(shared_context, weights, 18, 2), 1);
    assert_int_equal(statistics_of(shared_context).used_bytes, 2 * WEIGHT_BYTES);
    RELEASE(weights);
    assert_int_equal(statistics_of(shared_context).used_bytes, 0);
}

TEST(no_copy_is_kept_of_weights_that_are_not_marked) {
    weft_tensor *weights = constant_weights(shared_context, 2);
    convolve(shared_context, weights, 12, 2);
    assert_ok(weft_tensor_set_constant(weights, false));
    convolve(shared_context, weights, 12, 2);
    assert_int_equal(statistics_of(shared_context).used_bytes, WEIGHT_BYTES);
    RELEASE(weights);
}

TEST(every_way_to_write_the_weights_drops_their_copy) {
    weft_tensor *weights = constant_weights(shared_context, 2), *view;
    convolve(shared_context, weights, 12, 2);
    fill(weights, 3);
    convolve(shared_context, weights, 12, 3);

    assert_ok(weft_identity(weights, NULL, &view));
    assert_ok(weft_neg(view, WEFT_RESULT(.into = view), NULL));
    convolve(shared_context, weights, 12, -3);

    void *mapped;
    assert_ok(weft_tensor_map(weights, &mapped));
    memset(mapped, 0, WEIGHT_BYTES);
    assert_ok(weft_tensor_unmap(weights));
    convolve(shared_context, weights, 12, 0);
    RELEASE(weights, view);
}

TEST(views_of_one_buffer_have_a_copy_each) {
    weft_tensor *both = filled(shared_context, WEFT_SHAPE(CHANNELS + CHANNELS, CHANNELS, 1, 1), 2),
                *halves[2];
    assert_ok(weft_tensor_set_constant(both, true));
    for (int half = 0; half < 2; half++)
        assert_ok(weft_slice(both, WEFT_LIST(half * CHANNELS), WEFT_LIST((half + 1) * CHANNELS),
                             WEFT_NO_LIST, NULL, &halves[half]));
    assert_ok(weft_neg(halves[1], WEFT_RESULT(.into = halves[1]), NULL));
    for (int turn = 0; turn < 4; turn++)
        assert_int_equal(convolve(shared_context, halves[turn % 2], 12, turn % 2 ? -2 : 2),
                         2 - turn / 2);
    RELEASE(both, halves[0], halves[1]);
}

TEST(without_room_for_a_copy_the_general_variant_steps_in) {
    weft_text notes = {0};
    weft_options options = test_options();
    options.profile = "cpu";
    options.strict = false;
    options.memory_limit = sizeof(float) * 2 * CHANNELS * 12 * 12 + WEIGHT_BYTES * 3 / 2;
    options.on_note = keep_note;
    options.user_data = &notes;
    unsetenv("WEFT_STRICT");
    weft_context *cramped = open_context(options);
    weft_tensor *weights = constant_weights(cramped, 2);
    assert_int_equal(convolve(cramped, weights, 12, 2), 1);
    assert_non_null(strstr(notes.text, "general variant"));
    RELEASE(weights);
    weft_context_release(cramped);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_copy_serves_every_call_and_size_of_image),
        cmocka_unit_test(no_copy_is_kept_of_weights_that_are_not_marked),
        cmocka_unit_test(every_way_to_write_the_weights_drops_their_copy),
        cmocka_unit_test(views_of_one_buffer_have_a_copy_each),
        cmocka_unit_test(without_room_for_a_copy_the_general_variant_steps_in),
    };
    return cmocka_run_group_tests(tests, open_shared_cpu_context, close_shared_context);
}
