/* Fixed calls: what a warm run costs, and that none runs on a stale buffer or a stale copy. */
#include "base/integers.h"
#include "harness/device/device_case.h"
#include "ops/dispatch/prepared_op.h"
#include "runtime/memory/pool.h"
#include "support/device.h"

typedef struct {
    weft_context *context;
    weft_case test_case;
    weft_device_case stage;
    weft_tensor *output;
    weft_prepared_op *prepared_op;
    weft_buffer *scratch;
} setup;

static weft_prepared_op *fix(const setup *all) {
    const weft_tensor *operands[1 + WEFT_KERNEL_INPUTS] = {all->output};
    for (int input = 0; input < all->test_case.input_count; input++)
        operands[1 + input] = all->stage.inputs[input];
    weft_prepared_op *prepared_op;
    assert_ok(weft_prepared_op_create(&all->test_case.call, operands, &(weft_preparation){0},
                                      &prepared_op));
    return prepared_op;
}

static void replace_output(setup *all) {
    const weft_description *output = &all->test_case.call.output;
    weft_tensor_release(all->output);
    weft_pool_trim(all->context, 0);
    assert_ok(weft_place_array(all->context, &(weft_array){output->type, output->shape},
                               output->layout, &all->output));
}

/* One thread has the context, so it does without the lock. */
static void open_setup(setup *all, weft_context *context, const char *line) {
    *all = (setup){context};
    fill_case(line, &all->test_case);
    assert_ok(weft_device_case_create(context, &all->test_case, NULL, &all->stage));
    replace_output(all);
    all->prepared_op = fix(all);
    size_t bytes = weft_prepared_op_scratch_bytes(all->prepared_op);
    if (bytes)
        assert_ok(weft_pool_take(context, (weft_storage){bytes}, &all->scratch));
}

static void close_setup(setup *all) {
    weft_prepared_op_release(all->context, all->prepared_op);
    if (all->scratch)
        weft_pool_return(all->context, all->scratch);
    weft_device_case_release(&all->stage);
    weft_tensor_release(all->output);
    weft_case_free(&all->test_case);
    assert_int_equal(statistics_of(all->context).used_bytes, 0);
    weft_context_release(all->context);
}

/* Returns what it added to the context's counts. */
static weft_statistics run(setup *all) {
    weft_buffer *buffers[1 + WEFT_KERNEL_INPUTS] = {all->output->buffer};
    for (int input = 0; input < all->test_case.input_count; input++)
        buffers[1 + input] = all->stage.inputs[input]->buffer;
    weft_statistics before = statistics_of(all->context);
    assert_ok(weft_prepared_op_run(all->context, all->prepared_op, buffers, all->scratch, NULL));
    weft_statistics after = statistics_of(all->context);
    return (weft_statistics){.allocations = after.allocations - before.allocations,
                             .reuses = after.reuses - before.reuses,
                             .compilations = after.compilations - before.compilations,
                             .launches = after.launches - before.launches,
                             .arguments = after.arguments - before.arguments};
}

/* The plain call runs the same program, whose arguments must not become the prepared op's. */
static void assert_matches_plain_call(const setup *all) {
    weft_tensor *plain;
    weft_array got = read_array(all->output);
    assert_ok(weft_device_case_run(&all->stage, &plain));
    weft_array expected = read_array(plain);
    assert_memory_equal(got.data, expected.data, weft_array_bytes(&got));
    weft_array_free(&got);
    weft_array_free(&expected);
    weft_tensor_release(plain);
}

static void negate_input(setup *all, int input) {
    weft_array *array = &all->test_case.inputs[input].array;
    for (int64_t at = 0; at < weft_shape_count(&array->shape); at++)
        weft_element_store(array->type, array->data, at,
                           -weft_element_load(array->type, array->data, at));
    assert_ok(weft_tensor_write(all->stage.inputs[input], array->data, WEFT_NCHW));
}

TEST(a_warm_run_only_launches) {
    const struct {
        const char *profile, *line;
        uint64_t launches;
    } cases[] = {
        {"cpu", "add 4096 4096", 1},
        {"cpu", "conv2d 1x32x12x12 32x32x1x1 32", 1},
        {"adreno", "conv2d 1x32x12x12 32x32x1x1:variable 32", 2},
        {"nvidia", "sum 1x400000 axes=1", 2},
    };
    for (int index = 0; index < WEFT_LENGTH(cases); index++) {
        setup all;
        open_setup(&all, open_with_profile(cases[index].profile), cases[index].line);
        weft_statistics first = run(&all);
        bool packs_once = weft_prepared_op_packing(all.prepared_op).storage.bytes > 0;
        assert_int_equal(first.allocations + first.reuses + first.compilations, packs_once);
        assert_int_equal(first.launches, cases[index].launches + packs_once);
        assert_matches_plain_call(&all);
        negate_input(&all, all.test_case.input_count > 1 && !all.stage.inputs[1]->is_constant);
        weft_statistics warm = run(&all);
        assert_int_equal(warm.allocations + warm.reuses + warm.compilations + warm.arguments, 0);
        assert_int_equal(warm.launches, cases[index].launches);
        assert_matches_plain_call(&all);
        close_setup(&all);
    }
}

TEST(a_new_buffer_is_set_though_its_handle_may_be_the_old_ones) {
    setup all;
    open_setup(&all, open_with_profile("cpu"), "add 4096 4096");
    assert_int_equal(run(&all).arguments, 4);
    assert_ok(weft_context_finish(all.context));
    replace_output(&all);
    assert_int_equal(run(&all).arguments, 1);
    assert_matches_plain_call(&all);
    close_setup(&all);
}

TEST(an_image_that_was_swapped_is_set_again) {
    setup all;
    open_setup(&all, open_with_profile("adreno"), "relu 1x4x3x3:image to=nchw");
    run(&all);
    weft_tensor *x = all.stage.inputs[0];
    assert_ok(weft_neg(x, WEFT_RESULT(.into = x), NULL));
    assert_int_equal(run(&all).arguments, weft_buffer_is_image(x->buffer));
    assert_matches_plain_call(&all);
    close_setup(&all);
}

TEST(calls_share_a_packed_copy_that_follows_its_weights) {
    setup all;
    open_setup(&all, open_with_profile("cpu"), "conv2d 1x32x12x12 32x32x1x1 32");
    run(&all);
    weft_prepared_op_release(all.context, all.prepared_op);
    all.prepared_op = fix(&all);
    assert_int_equal(run(&all).launches, 1);
    negate_input(&all, 1);
    assert_int_equal(run(&all).launches, 2);
    assert_matches_plain_call(&all);
    close_setup(&all);
}

TEST(a_forced_variant_applies_only_where_it_can) {
    static const char *const choices[][2] = {
        {"general", "general"}, {"winograd", "tile"}, {"vector", "tile"}};
    setup all;
    open_setup(&all, open_with_profile("cpu"), "add 4096 4096");
    for (int index = 0; index < WEFT_LENGTH(choices); index++) {
        weft_context_force_variant(all.context, choices[index][0]);
        weft_prepared_op *prepared_op = fix(&all);
        assert_string_equal(weft_prepared_op_variant(prepared_op), choices[index][1]);
        weft_prepared_op_release(all.context, prepared_op);
    }
    close_setup(&all);
}

TEST(operands_may_lie_in_one_buffer_that_does_not_exist_yet) {
    weft_context *context = open_with_profile("cpu");
    weft_buffer placeholder = {0};
    weft_tensor a = {context, &placeholder, weft_view_dense(&WEFT_SHAPE(2), WEFT_NCHW), WEFT_F32};
    weft_tensor b = a, sum = a;
    b.view.offset = 2;
    sum.view.offset = 4;
    weft_call call;
    weft_prepared_op *prepared_op;
    weft_description pair = {WEFT_F32, WEFT_SHAPE(2)};
    assert_ok(weft_call_bind("add", (weft_description[]){pair, pair}, 2, NULL, NULL, &call));
    assert_ok(weft_prepared_op_create(&call, (const weft_tensor *[]){&sum, &a, &b},
                                      &(weft_preparation){0}, &prepared_op));
    weft_tensor *arena = tensor_of(context, WEFT_F32, WEFT_SHAPE(7), WEFT_NCHW, "1 2 30 40 0 0 9");
    weft_buffer *all = arena->buffer;
    assert_ok(
        weft_prepared_op_run(context, prepared_op, (weft_buffer *[]){all, all, all}, NULL, NULL));
    assert_holds(arena, "1 2 30 40 31 42 9");
    weft_prepared_op_release(context, prepared_op);
    RELEASE(arena);
    weft_context_release(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warm_run_only_launches),
        cmocka_unit_test(a_new_buffer_is_set_though_its_handle_may_be_the_old_ones),
        cmocka_unit_test(an_image_that_was_swapped_is_set_again),
        cmocka_unit_test(calls_share_a_packed_copy_that_follows_its_weights),
        cmocka_unit_test(a_forced_variant_applies_only_where_it_can),
        cmocka_unit_test(operands_may_lie_in_one_buffer_that_does_not_exist_yet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
