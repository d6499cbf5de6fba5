/* The buffer pool: reuse, its statistics, its limits, and how many idle bytes it keeps. */
#include "base/integers.h"
#include "base/random.h"
#include "support/device.h"

static weft_tensor *create_bytes(weft_context *context, int64_t bytes) {
    weft_tensor *tensor;
    assert_ok(weft_tensor_create(context, WEFT_U8, WEFT_SHAPE(bytes), WEFT_NCHW, &tensor));
    return tensor;
}

static void run_step(weft_context *context, weft_tensor *x) {
    weft_tensor *doubled, *back;
    assert_ok(weft_add(x, x, NULL, &doubled));
    assert_ok(weft_sub(doubled, x, NULL, &back));
    assert_holds(back, NULL);
    RELEASE(doubled, back);
    assert_ok(weft_context_finish(context));
}

TEST(a_steady_loop_allocates_and_compiles_nothing) {
    weft_context *context = open_context(test_options());
    weft_tensor *x = ramp(context, WEFT_SHAPE(2, 5, 3, 4), WEFT_NHWC);
    run_step(context, x);
    weft_statistics warm = statistics_of(context);
    for (int step = 0; step < 20; step++)
        run_step(context, x);
    weft_statistics last = statistics_of(context);
    assert_int_equal(last.allocations, warm.allocations);
    assert_int_equal(last.compilations, warm.compilations);
    assert_int_equal(last.peak_bytes, warm.peak_bytes);
    assert_true(last.reuses >= warm.reuses + 40);
    weft_tensor_release(x);
    weft_context_release(context);
}

TEST(the_peak_is_the_inputs_and_the_output) {
    weft_context *context = open_context(test_options());
    weft_tensor *x = ramp(context, WEFT_SHAPE(2, 6, 5, 5), WEFT_NHWC), *y;
    weft_tensor *gate = ramp(context, WEFT_SHAPE(2, 6, 1, 1), WEFT_NCHW);
    assert_ok(weft_mul(x, gate, WEFT_RESULT(.layout = WEFT_NCHW4C), &y));
    assert_int_equal(statistics_of(context).peak_bytes, (300 + 12 + 400) * sizeof(float));
    assert_int_equal(statistics_of(context).launches, 1);
    RELEASE(x, gate, y);
    weft_context_release(context);
}

TEST(statistics_follow_a_buffer_through_the_pool) {
    weft_context *context = open_context(test_options());
    weft_tensor *tensor = create_bytes(context, 1000), *view;
    assert_ok(weft_identity(tensor, NULL, &view));
    weft_tensor_release(tensor);
    assert_int_equal(statistics_of(context).used_bytes, 1000);
    weft_tensor_release(view);
    assert_int_equal(statistics_of(context).used_bytes, 0);
    assert_int_equal(statistics_of(context).idle_bytes, 1000);

    weft_tensor *small = create_bytes(context, 10), *alike = create_bytes(context, 990);
    assert_int_equal(statistics_of(context).allocations, 2);
    assert_int_equal(statistics_of(context).reuses, 1);
    weft_tensor_release(alike);
    weft_context_trim(context);
    assert_int_equal(statistics_of(context).idle_bytes, 0);
    assert_int_equal(statistics_of(context).peak_bytes, 10);
    weft_tensor_release(small);
    weft_context_release(context);
}

TEST(the_memory_limit_evicts_idle_buffers_and_then_refuses) {
    weft_options options = test_options();
    options.memory_limit = 1000;
    weft_context *context = open_context(options);
    weft_tensor_release(create_bytes(context, 400));
    weft_tensor *large = create_bytes(context, 700), *more;
    assert_int_equal(statistics_of(context).peak_bytes, 700);
    assert_fails(weft_tensor_create(context, WEFT_U8, WEFT_SHAPE(301), WEFT_NCHW, &more),
                 WEFT_OUT_OF_MEMORY, "301", "700", "1000");
    assert_null(more);
    assert_fails(weft_relu(large, NULL, &more), WEFT_OUT_OF_MEMORY, "relu", "1000");
    RELEASE(large, create_bytes(context, 300));
    weft_context_release(context);
}

TEST(the_idle_limit_keeps_the_newest_buffers) {
    weft_options options = test_options();
    options.idle_limit = 1000;
    weft_context *context = open_context(options);
    weft_tensor_release(create_bytes(context, 300));
    weft_tensor_release(create_bytes(context, 800));
    weft_tensor_release(create_bytes(context, 2000));
    assert_int_equal(statistics_of(context).idle_bytes, 800);
    weft_context_release(context);
}

enum { MEGABYTE = 1 << 20, PICTURES = 40 };

/* Each picture is larger than the last, and needs two tensors at once. Returns the bytes that the
 * last one needs. */
static size_t see_growing_pictures(weft_context *context, weft_layout layout) {
    weft_tensor *x, *y;
    weft_shape shape;
    for (int picture = 0; picture < PICTURES; picture++) {
        shape = WEFT_SHAPE(1, 4, 300 + 10 * picture, 400 + 10 * picture);
        assert_ok(weft_tensor_create(context, WEFT_F32, shape, layout, &x));
        assert_ok(weft_tensor_create(context, WEFT_F32, shape, layout, &y));
        RELEASE(x, y);
    }
    return 2 * weft_dense_bytes(WEFT_F32, shape, layout);
}

TEST(idle_bytes_follow_the_peak_in_use) {
    const weft_layout layouts[] = {WEFT_NCHW, WEFT_IMAGE};
    for (int index = 0; index < WEFT_LENGTH(layouts); index++) {
        weft_context *context = open_context(test_options());
        size_t peak = see_growing_pictures(context, layouts[index]);
        assert_in_range(statistics_of(context).idle_bytes, peak, 2 * peak);
        assert_in_range(statistics_of(context).peak_bytes, peak, 3 * peak);
        weft_context_release(context);
    }
}

TEST(a_loop_over_many_sizes_reuses_the_largest_buffers) {
    weft_context *context = open_context(test_options());
    size_t peak = see_growing_pictures(context, WEFT_NCHW);
    uint64_t warm = statistics_of(context).allocations;
    for (int round = 0; round < 3; round++)
        see_growing_pictures(context, WEFT_NCHW);
    assert_int_equal(statistics_of(context).allocations, warm);
    assert_in_range(statistics_of(context).idle_bytes, peak, 2 * peak);
    weft_context_release(context);
}

/* Tensors of 1 byte to 16 MiB replace each other in a few slots. The same seed gives the same sizes
 * in the same order. */
static void run_random_step(weft_context *context, uint64_t seed) {
    weft_random random = {seed};
    weft_tensor *alive[6] = {0};
    int places = (int)weft_random_between(&random, 1, WEFT_LENGTH(alive));
    for (int count = 0; count < 60; count++) {
        int64_t place = weft_random_between(&random, 0, places - 1);
        int64_t most = (16 * MEGABYTE) >> weft_random_between(&random, 0, seed % 2 ? 2 : 20);
        weft_tensor *next = create_bytes(context, weft_random_between(&random, 1, most));
        weft_tensor_release(alive[place]);
        alive[place] = next;
    }
    release_tensors(alive, places);
}

TEST(any_loop_soon_allocates_nothing) {
    weft_context *context = open_context(test_options());
    for (uint64_t seed = 0; seed < 100; seed++) {
        weft_context_trim(context);
        for (int step = 0; step < 3; step++)
            run_random_step(context, seed);
        uint64_t warm = statistics_of(context).allocations;
        for (int step = 0; step < 5; step++)
            run_random_step(context, seed);
        assert_int_equal(statistics_of(context).allocations, warm);
    }
    weft_context_release(context);
}

TEST(the_pool_grows_for_images_that_a_loop_needs_again) {
    weft_context *context = open_context(test_options());
    uint64_t warm = 0;
    for (int step = 0; step < 6; step++) {
        for (int side = 600; side < 605; side++) {
            weft_tensor *image;
            assert_ok(weft_tensor_create(context, WEFT_F32, WEFT_SHAPE(1, 4, side, side),
                                         WEFT_IMAGE, &image));
            weft_tensor_release(image);
        }
        warm = step == 1 ? statistics_of(context).allocations : warm;
    }
    assert_int_equal(statistics_of(context).allocations, warm);
    weft_context_release(context);
}

TEST(small_tensors_that_are_kept_do_not_each_hold_a_large_buffer) {
    weft_context *context = open_context(test_options());
    weft_tensor *kept[PICTURES];
    size_t peak = 0;
    for (int index = 0; index < PICTURES; index++) {
        peak = see_growing_pictures(context, WEFT_NCHW);
        kept[index] = create_bytes(context, 100);
    }
    assert_in_range(statistics_of(context).used_bytes, 0, peak / 100);
    assert_in_range(statistics_of(context).idle_bytes, 0, 2 * peak);
    release_tensors(kept, PICTURES);
    weft_context_release(context);
}

TEST(a_limit_that_is_given_replaces_the_peak) {
    weft_options options = test_options();
    options.idle_limit = (size_t)150 * MEGABYTE;
    weft_context *context = open_context(options);
    see_growing_pictures(context, WEFT_NCHW);
    assert_in_range(statistics_of(context).idle_bytes, 140 * MEGABYTE, options.idle_limit);
    weft_context_release(context);
}

TEST(a_large_buffer_is_freed_once_many_launches_have_passed_it_over) {
    const int64_t large = 4 << 20;
    weft_context *context = open_context(test_options());
    weft_tensor *x = ramp(context, WEFT_SHAPE(2, 5, 3, 4), WEFT_NHWC), *y;
    weft_tensor_release(create_bytes(context, large));
    for (int launch = 0; launch < 4100; launch++) {
        assert_true(launch > 4000 || statistics_of(context).idle_bytes >= large);
        assert_ok(weft_add(x, x, NULL, &y));
        weft_tensor_release(y);
    }
    assert_in_range(statistics_of(context).idle_bytes, 1, large - 1);
    weft_tensor_release(x);
    weft_context_release(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_loop_allocates_and_compiles_nothing),
        cmocka_unit_test(the_peak_is_the_inputs_and_the_output),
        cmocka_unit_test(statistics_follow_a_buffer_through_the_pool),
        cmocka_unit_test(the_memory_limit_evicts_idle_buffers_and_then_refuses),
        cmocka_unit_test(the_idle_limit_keeps_the_newest_buffers),
        cmocka_unit_test(idle_bytes_follow_the_peak_in_use),
        cmocka_unit_test(a_loop_over_many_sizes_reuses_the_largest_buffers),
        cmocka_unit_test(any_loop_soon_allocates_nothing),
        cmocka_unit_test(the_pool_grows_for_images_that_a_loop_needs_again),
        cmocka_unit_test(small_tensors_that_are_kept_do_not_each_hold_a_large_buffer),
        cmocka_unit_test(a_large_buffer_is_freed_once_many_launches_have_passed_it_over),
        cmocka_unit_test(a_limit_that_is_given_replaces_the_peak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
