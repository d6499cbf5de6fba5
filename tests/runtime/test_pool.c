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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_loop_allocates_and_compiles_nothing),
        cmocka_unit_test(the_peak_is_the_inputs_and_the_output),
        cmocka_unit_test(statistics_follow_a_buffer_through_the_pool),
        cmocka_unit_test(the_memory_limit_evicts_idle_buffers_and_then_refuses),
        cmocka_unit_test(the_idle_limit_keeps_the_newest_buffers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
