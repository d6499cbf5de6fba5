#include "base/integers.h"
#include "layouts/view.h"
#include "support/device.h"

static uint64_t launches(void) {
    return statistics_of(shared_context).launches;
}

TEST(views_share_the_buffer_and_keep_the_layout) {
    for (int layout = WEFT_FIRST_LAYOUT; layout < WEFT_IMAGE; layout++) {
        weft_tensor *x = ramp(shared_context, WEFT_SHAPE(2, 19, 2, 3), (weft_layout)layout),
                    *views[4];
        uint64_t before = launches();
        assert_ok(weft_identity(x, NULL, &views[0]));
        assert_ok(weft_flatten(x, 2, 3, NULL, &views[1]));
        assert_ok(weft_reshape(x, WEFT_SHAPE(2, 19, 3, 2), NULL, &views[2]));
        assert_ok(weft_slice(x, WEFT_LIST(0), WEFT_LIST(1), WEFT_NO_LIST, NULL, &views[3]));
        assert_int_equal(launches(), before);
        assert_string_equal(statistics_of(shared_context).last_variant, "view");
        for (int view = 0; view < 4; view++) {
            assert_true(weft_tensor_shares_buffer(views[view], x));
            assert_layout(views[view], layout);
            assert_holds(views[view], NULL);
        }
        RELEASE(x, views[0], views[1], views[2], views[3]);
    }
}

TEST(a_permuted_view_reports_the_layout_that_it_lies_in) {
    weft_tensor *x = ramp(shared_context, WEFT_SHAPE(1, 2, 2, 3), WEFT_NHWC), *pixels, *turned;
    assert_ok(weft_permute(x, WEFT_LIST(0, 2, 3, 1), NULL, &pixels));
    assert_ok(weft_permute(x, WEFT_LIST(0, 1, 3, 2), NULL, &turned));
    assert_true(weft_tensor_shares_buffer(pixels, x) && weft_tensor_shares_buffer(turned, x));
    assert_layout(pixels, WEFT_NCHW);
    assert_layout(turned, WEFT_STRIDED);
    assert_holds(pixels, "0 6 1 7 2 8 3 9 4 10 5 11");
    assert_holds(turned, "0 3 1 4 2 5 6 9 7 10 8 11");
    RELEASE(x, pixels, turned);
}

TEST(flatten_copies_once_to_give_the_logical_order) {
    weft_tensor *x = ramp(shared_context, WEFT_SHAPE(2, 3, 2, 2), WEFT_NHWC), *flat;
    uint64_t before = launches();
    assert_ok(weft_flatten(x, 1, -1, NULL, &flat));
    assert_int_equal(launches(), before + 1);
    assert_false(weft_tensor_shares_buffer(flat, x));
    assert_shape(weft_tensor_describe(flat).shape, "2x12");
    assert_holds(flat, NULL);
    RELEASE(x, flat);
}

TEST(blocked_channels_are_copied_unless_cut_at_a_block) {
    weft_tensor *x = ramp(shared_context, WEFT_SHAPE(1, 7, 1), WEFT_NCHW4C), *shared, *copied;
    assert_ok(weft_slice(x, WEFT_LIST(0, 4), WEFT_NO_LIST, WEFT_NO_LIST, NULL, &shared));
    assert_ok(weft_slice(x, WEFT_LIST(0, 4), WEFT_LIST(1, 6), WEFT_NO_LIST, NULL, &copied));
    assert_true(weft_tensor_shares_buffer(shared, x));
    assert_false(weft_tensor_shares_buffer(copied, x));
    assert_layout(shared, WEFT_NCHW4C);
    assert_layout(copied, WEFT_NCHW4C);
    assert_holds(shared, "4 5 6");
    assert_holds(copied, "4 5");
    RELEASE(x, shared, copied);
}

TEST(asking_for_a_layout_makes_a_copy) {
    weft_tensor *x = ramp(shared_context, WEFT_SHAPE(2, 3), WEFT_NCHW), *y;
    assert_ok(weft_identity(x, WEFT_RESULT(.layout = WEFT_NCHW), &y));
    assert_false(weft_tensor_shares_buffer(y, x));
    assert_holds(y, NULL);
    RELEASE(x, y);
}

TEST(a_view_keeps_the_scale_and_zero_point) {
    weft_tensor *x = tensor_of(shared_context, WEFT_U8, WEFT_SHAPE(2, 2), WEFT_NCHW, NULL), *flat,
                *y;
    assert_ok(weft_tensor_set_quantization(x, (weft_quantization){0.25F, 1}));
    assert_ok(weft_flatten(x, 0, -1, NULL, &flat));
    assert_ok(weft_dequantize(flat, NULL, &y));
    assert_holds(y, "-0.25 0 0.25 0.5");
    RELEASE(x, flat, y);
}

TEST(a_write_to_a_view_changes_only_its_part_of_the_parent) {
    weft_tensor *x = ramp(shared_context, WEFT_SHAPE(1, 2, 4), WEFT_NHWC), *odd;
    assert_ok(weft_slice(x, WEFT_LIST(0, 0, 1), WEFT_NO_LIST, WEFT_LIST(1, 1, 2), NULL, &odd));
    assert_ok(weft_tensor_write(odd, (float[]){-1, -3, -5, -7}, WEFT_NCHW));
    assert_holds(x, "0 -1 2 -3 4 -5 6 -7");
    RELEASE(x, odd);
}

TEST(one_pixel_of_blocks_flattens_to_a_plain_vector) {
    weft_tensor *x = ramp(shared_context, WEFT_SHAPE(1, 6, 1, 1), WEFT_NCHW4C), *flat;
    assert_ok(weft_flatten(x, 0, -1, NULL, &flat));
    assert_true(weft_tensor_shares_buffer(x, flat));
    assert_int_not_equal(weft_tensor_describe(flat).layout, WEFT_STRIDED);
    assert_holds(flat, "0 1 2 3 4 5");
    RELEASE(x, flat);
}

TEST(a_view_need_not_fit_its_parents_layout) {
    weft_tensor *x, *turned, *back;
    assert_ok(weft_tensor_create(shared_context, WEFT_U8, WEFT_SHAPE(1, 64, 1024, 2048),
                                 WEFT_NCHW16C, &x));
    assert_ok(weft_permute(x, WEFT_LIST(1, 0, 2, 3), NULL, &turned));
    assert_ok(weft_permute(turned, WEFT_LIST(1, 0, 2, 3), NULL, &back));
    assert_layout(back, WEFT_NCHW16C);
    RELEASE(x, turned, back);
}

TEST(a_write_that_would_be_lost_in_a_copy_is_refused) {
    const weft_layout layouts[] = {WEFT_NCHW4C, WEFT_NCHW16C, WEFT_IMAGE};
    for (int index = 0; index < WEFT_LENGTH(layouts); index++) {
        weft_tensor *x = ramp(shared_context, WEFT_SHAPE(1, 4, 1, 2), layouts[index]), *part, *flat;
        assert_ok(weft_slice(x, WEFT_LIST(0, 1), WEFT_LIST(1, 3), WEFT_NO_LIST, NULL, &part));
        assert_refused(weft_neg(part, WEFT_RESULT(.into = part), NULL), "would not reach");
        assert_refused(weft_tensor_write(part, (float[8]){0}, WEFT_NCHW4C), "would not reach");
        float *bytes;
        assert_ok(weft_tensor_map(part, (void **)&bytes));
        assert_ok(weft_tensor_unmap(part));
        assert_ok(weft_tensor_map(part, (void **)&bytes));
        bytes[0] = 9;
        assert_refused(weft_tensor_unmap(part), "would not reach");
        assert_ok(weft_flatten(part, 0, -1, NULL, &flat));
        RELEASE(part);
        assert_refused(weft_neg(flat, WEFT_RESULT(.into = flat), NULL), "would not reach");
        assert_ok(weft_abs(x, WEFT_RESULT(.into = x), NULL));
        RELEASE(x);
        assert_ok(weft_neg(flat, WEFT_RESULT(.into = flat), NULL));
        assert_holds(flat, "-9 -3 -4 -5");
        RELEASE(flat);
    }
}

TEST(a_copy_that_was_asked_for_can_be_written) {
    weft_tensor *x = ramp(shared_context, WEFT_SHAPE(1, 2, 2), WEFT_NHWC), *flat;
    assert_ok(weft_flatten(x, 1, -1, WEFT_RESULT(.layout = WEFT_NCHW), &flat));
    assert_ok(weft_neg(flat, WEFT_RESULT(.into = flat), NULL));
    assert_holds(flat, "0 -1 -2 -3");
    assert_holds(x, NULL);
    RELEASE(x, flat);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_share_the_buffer_and_keep_the_layout),
        cmocka_unit_test(a_permuted_view_reports_the_layout_that_it_lies_in),
        cmocka_unit_test(flatten_copies_once_to_give_the_logical_order),
        cmocka_unit_test(blocked_channels_are_copied_unless_cut_at_a_block),
        cmocka_unit_test(asking_for_a_layout_makes_a_copy),
        cmocka_unit_test(a_view_keeps_the_scale_and_zero_point),
        cmocka_unit_test(a_write_to_a_view_changes_only_its_part_of_the_parent),
        cmocka_unit_test(one_pixel_of_blocks_flattens_to_a_plain_vector),
        cmocka_unit_test(a_view_need_not_fit_its_parents_layout),
        cmocka_unit_test(a_write_that_would_be_lost_in_a_copy_is_refused),
        cmocka_unit_test(a_copy_that_was_asked_for_can_be_written),
    };
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
