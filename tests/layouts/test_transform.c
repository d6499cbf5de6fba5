/* Tests that a permuted, sliced, reshaped or broadcast view has each element at the address where
 * its parent has it. */
#include "layouts/views.h"
#include "support/testing.h"

enum { ROUNDS = 3000 };

static weft_view draw_parent(weft_random *random) {
    weft_shape shape = weft_draw_shape(random, weft_draw_rank(random, 0), MOST_VIEW_ELEMENTS);
    return draw_view(random, &shape);
}

static weft_view draw_permuted(weft_random *random, const weft_view *view, int *order) {
    weft_draw_order(random, order, view->shape.rank);
    return weft_view_permute(view, order);
}

TEST(permuting_keeps_addresses) {
    weft_random random = {.seed = 1};
    for (int round = 0; round < ROUNDS; round++) {
        int order[WEFT_MAX_RANK];
        weft_view parent = draw_parent(&random), view = draw_permuted(&random, &parent, order);
        int64_t index[WEFT_MAX_RANK] = {0}, source[WEFT_MAX_RANK] = {0};
        do {
            for (int axis = 0; axis < view.shape.rank; axis++)
                source[order[axis]] = index[axis];
            assert_int_equal(weft_view_address(&view, index), weft_view_address(&parent, source));
        } while (weft_shape_next(&view.shape, index));
    }
}

TEST(slicing_keeps_addresses) {
    weft_random random = {.seed = 2};
    for (int round = 0; round < ROUNDS; round++) {
        weft_view parent = draw_parent(&random), view;
        weft_window window = draw_window(&random, &parent.shape);
        if (!weft_view_slice(&parent, &window, &view)) {
            assert_true(parent.block > 1);
            continue;
        }
        int64_t index[WEFT_MAX_RANK] = {0}, source[WEFT_MAX_RANK] = {0};
        do {
            for (int axis = 0; axis < view.shape.rank; axis++)
                source[axis] = window.start[axis] + index[axis] * window.step[axis];
            assert_int_equal(weft_view_address(&view, index), weft_view_address(&parent, source));
        } while (weft_shape_next(&view.shape, index));
    }
}

static bool shares_channels(int64_t start, int64_t stop, int64_t step) {
    weft_view parent = weft_view_dense(&WEFT_SHAPE(2, 10, 3), WEFT_NCHW4C), view;
    weft_window window = weft_window_over(&WEFT_SHAPE(2, (stop - start) / step, 3));
    window.start[1] = start;
    window.step[1] = step;
    return weft_view_slice(&parent, &window, &view);
}

TEST(blocked_channels_are_shared_only_in_whole_blocks) {
    assert_true(shares_channels(4, 8, 1));
    assert_true(shares_channels(4, 10, 1));
    assert_false(shares_channels(4, 7, 1));
    assert_false(shares_channels(2, 10, 1));
    assert_false(shares_channels(0, 8, 2));
}

/* Whether strides alone can put the view's elements, in order, into that shape. */
static bool is_evenly_spaced(const weft_view *view, const weft_shape *shape) {
    int64_t first = address_at(view, 0);
    for (int64_t place = 0; place < weft_shape_count(shape); place++) {
        int64_t index[WEFT_MAX_RANK], address = first;
        index_at(shape, place, index);
        for (int axis = 0; axis < shape->rank; axis++) {
            int64_t one_step = weft_shape_product(shape, axis + 1, shape->rank);
            address += index[axis] ? index[axis] * (address_at(view, one_step) - first) : 0;
        }
        if (address != address_at(view, place))
            return false;
    }
    return true;
}

TEST(reshaping_keeps_the_order_and_misses_no_chance) {
    weft_random random = {.seed = 3};
    for (int round = 0; round < ROUNDS; round++) {
        int order[WEFT_MAX_RANK];
        weft_view parent = draw_parent(&random), view;
        if (weft_random_one_in(&random, 4))
            parent = draw_permuted(&random, &parent, order);
        weft_shape shape = draw_reshaping(&random, weft_shape_count(&parent.shape));
        if (!weft_view_reshape(&parent, &shape, &view)) {
            assert_true(parent.block > 1 || !is_evenly_spaced(&parent, &shape));
            continue;
        }
        for (int64_t place = 0; place < weft_shape_count(&shape); place++)
            assert_int_equal(address_at(&view, place), address_at(&parent, place));
    }
}

TEST(merging_height_and_width_keeps_every_layout) {
    for (int layout = WEFT_FIRST_LAYOUT; layout <= WEFT_LAST_LAYOUT; layout++) {
        weft_view parent = weft_view_dense(&WEFT_SHAPE(2, 19, 3, 5), (weft_layout)layout), view;
        assert_true(weft_view_reshape(&parent, &WEFT_SHAPE(2, 19, 15), &view));
        assert_true(weft_view_is_dense(&view, (weft_layout)layout));
        assert_int_equal(weft_view_reshape(&parent, &WEFT_SHAPE(2, 285), &view),
                         layout == WEFT_NCHW);
    }
}

TEST(broadcasting_repeats_elements) {
    weft_view gate = weft_view_dense(&WEFT_SHAPE(2, 5, 1), WEFT_NCHW4C);
    weft_view view = weft_view_broadcast(&gate, &WEFT_SHAPE(3, 2, 5, 7));
    assert_shape(view.shape, "3x2x5x7");
    assert_int_equal(weft_view_address(&view, (int64_t[]){2, 1, 4, 6}), 8 + 4);

    weft_view mask = weft_view_dense(&WEFT_SHAPE(2, 1, 3), WEFT_NCHW4C);
    view = weft_view_broadcast(&mask, &WEFT_SHAPE(2, 9, 3));
    assert_int_equal(weft_view_address(&view, (int64_t[]){1, 7, 2}), (3 + 2) * 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(permuting_keeps_addresses),
        cmocka_unit_test(slicing_keeps_addresses),
        cmocka_unit_test(blocked_channels_are_shared_only_in_whole_blocks),
        cmocka_unit_test(reshaping_keeps_the_order_and_misses_no_chance),
        cmocka_unit_test(merging_height_and_width_keeps_every_layout),
        cmocka_unit_test(broadcasting_repeats_elements),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
