/* Tests views: the addresses and sizes of the dense layouts, and the test for overlap. */
#include "layouts/views.h"
#include "support/testing.h"

static int64_t dense_address(weft_shape shape, weft_layout layout, weft_shape index) {
    weft_view view = weft_view_dense(&shape, layout);
    return weft_view_address(&view, index.size);
}

TEST(addresses_follow_each_layout) {
    weft_shape shape = WEFT_SHAPE(2, 10, 3, 5), index = WEFT_SHAPE(1, 9, 2, 3);
    assert_int_equal(dense_address(shape, WEFT_NCHW, index), ((1 * 10 + 9) * 3 + 2) * 5 + 3);
    assert_int_equal(dense_address(shape, WEFT_NHWC, index), ((1 * 3 + 2) * 5 + 3) * 10 + 9);
    assert_int_equal(dense_address(shape, WEFT_NCHW4C, index), (((3 + 2) * 3 + 2) * 5 + 3) * 4 + 1);
    assert_int_equal(dense_address(shape, WEFT_NCHW8C, index), (((2 + 1) * 3 + 2) * 5 + 3) * 8 + 1);
    assert_int_equal(dense_address(shape, WEFT_NCHW16C, index), ((1 * 3 + 2) * 5 + 3) * 16 + 9);
}

TEST(layouts_are_defined_for_every_rank) {
    assert_int_equal(dense_address(WEFT_SHAPE(7), WEFT_NCHW4C, WEFT_SHAPE(6)), 6);
    assert_int_equal(dense_address(WEFT_SHAPE(3, 5), WEFT_NCHW4C, WEFT_SHAPE(2, 4)), 2 * 8 + 4);
    assert_int_equal(dense_address(WEFT_SHAPE(2, 3, 4), WEFT_NHWC, WEFT_SHAPE(1, 2, 1)),
                     12 + 3 + 2);
    assert_int_equal(dense_address(WEFT_SHAPE(1, 3, 2, 2, 2), WEFT_NHWC, WEFT_SHAPE(0, 1, 1, 0, 1)),
                     5 * 3 + 1);
}

TEST(dense_bytes_count_the_padding_lanes) {
    assert_int_equal(weft_dense_bytes(WEFT_F32, WEFT_SHAPE(2, 5, 3), WEFT_NHWC), 2 * 5 * 3 * 4);
    assert_int_equal(weft_dense_bytes(WEFT_F16, WEFT_SHAPE(2, 5, 3), WEFT_NCHW4C), 2 * 8 * 3 * 2);
    assert_int_equal(weft_dense_bytes(WEFT_U8, WEFT_SHAPE(5), WEFT_NCHW16C), 5);
    assert_int_equal(weft_dense_bytes(WEFT_I64, WEFT_SCALAR, WEFT_NCHW8C), 8);
    assert_int_equal(weft_dense_bytes(WEFT_F32, WEFT_SHAPE(2, 0, 3), WEFT_NCHW4C), 0);
    assert_int_equal(weft_dense_bytes(WEFT_F32, WEFT_SHAPE(2, 3), WEFT_STRIDED), 0);
}

TEST(padding_lanes_count_towards_the_limit) {
    weft_shape shape = WEFT_SHAPE(1, 1, 16384, 16384);
    assert_ok(weft_layout_check(&shape, WEFT_NCHW4C));
    assert_fails(weft_layout_check(&shape, WEFT_NCHW8C), WEFT_UNSUPPORTED, "limit");
}

TEST(one_view_can_be_dense_in_two_layouts) {
    weft_view gate = weft_view_dense(&WEFT_SHAPE(2, 6, 1, 1), WEFT_NHWC);
    weft_view image = weft_view_dense(&WEFT_SHAPE(2, 6, 2, 1), WEFT_NHWC);
    assert_true(weft_view_is_dense(&gate, WEFT_NCHW));
    assert_false(weft_view_is_dense(&gate, WEFT_NCHW4C));
    assert_false(weft_view_is_dense(&image, WEFT_NCHW));
}

/* Padding lanes count as part of a view, since a write to the view zeroes them. */
static bool have_an_address_in_common(weft_view a, weft_view b, int64_t end) {
    bool *is_used = test_calloc((size_t)end, sizeof *is_used), found = false;
    a.shape = weft_view_padded_shape(&a);
    b.shape = weft_view_padded_shape(&b);
    for (int64_t place = 0; place < weft_shape_count(&a.shape); place++)
        is_used[address_at(&a, place)] = true;
    for (int64_t place = 0; place < weft_shape_count(&b.shape); place++)
        found |= is_used[address_at(&b, place)];
    test_free(is_used);
    return found;
}

TEST(no_overlap_is_missed) {
    weft_random random = {.seed = 1};
    int overlapping = 0, proven_apart = 0;
    for (int round = 0; round < 5000; round++) {
        weft_shape shape = weft_draw_shape(&random, weft_draw_rank(&random, 1), MOST_VIEW_ELEMENTS);
        weft_view parent = draw_view(&random, &shape), a, b;
        weft_window first = draw_window(&random, &shape), second = draw_window(&random, &shape);
        if (!weft_view_slice(&parent, &first, &a) || !weft_view_slice(&parent, &second, &b))
            continue;
        bool overlaps = have_an_address_in_common(a, b, weft_view_end(&parent));
        bool may_overlap = weft_view_may_overlap(&a, 4, &b, 4);
        assert_true(may_overlap || !overlaps);
        overlapping += overlaps;
        proven_apart += !may_overlap;
    }
    assert_true(overlapping > 500 && proven_apart > 100);
}

TEST(interleaved_channels_are_known_to_be_apart) {
    weft_view parent = weft_view_dense(&WEFT_SHAPE(2, 6, 3, 3), WEFT_NHWC), low, high;
    weft_window half = weft_window_over(&WEFT_SHAPE(2, 3, 3, 3));
    assert_true(weft_view_slice(&parent, &half, &low));
    half.start[1] = 3;
    assert_true(weft_view_slice(&parent, &half, &high));
    assert_false(weft_view_may_overlap(&low, 4, &high, 4));
    assert_true(weft_view_may_overlap(&low, 4, &parent, 4));
}

TEST(overlap_is_measured_in_bytes) {
    weft_view floats = weft_view_dense(&WEFT_SHAPE(4), WEFT_NCHW), bytes = floats;
    bytes.offset = 15;
    assert_true(weft_view_may_overlap(&floats, 4, &bytes, 1));
    bytes.offset = 16;
    assert_false(weft_view_may_overlap(&floats, 4, &bytes, 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_follow_each_layout),
        cmocka_unit_test(layouts_are_defined_for_every_rank),
        cmocka_unit_test(dense_bytes_count_the_padding_lanes),
        cmocka_unit_test(padding_lanes_count_towards_the_limit),
        cmocka_unit_test(one_view_can_be_dense_in_two_layouts),
        cmocka_unit_test(no_overlap_is_missed),
        cmocka_unit_test(interleaved_channels_are_known_to_be_apart),
        cmocka_unit_test(overlap_is_measured_in_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
