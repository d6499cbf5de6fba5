/* A context's options, and the lifetimes of contexts and tensors. */
#include "runtime/scratch.h"
#include "support/device.h"

TEST(a_device_or_profile_that_is_not_there_is_refused_with_the_choices) {
    weft_context *context = open_context(test_options()), *none;
    weft_options options = test_options();
    options.device = "no such device";
    assert_refused(weft_context_create(&options, &none), "no such device",
                   weft_context_device_name(context));
    assert_null(none);
    options = test_options();
    options.profile = "abacus";
    assert_refused(weft_context_create(&options, &none), "abacus", "cpu", "generic");
    assert_refused(weft_context_create(&(weft_options){0}, &none), "WEFT_DEFAULT_OPTIONS");
    weft_context_release(context);
}

TEST(a_device_is_found_by_its_name) {
    weft_context *first = open_context(test_options());
    weft_options options = test_options();
    options.device = weft_context_device_name(first);
    options.profile = "generic";
    weft_context *second = open_context(options);
    assert_string_equal(weft_context_device_name(second), options.device);
    assert_string_equal(weft_context_profile_name(second), "generic");
    weft_context_release(first);
    weft_context_release(second);
}

TEST(a_struct_from_an_older_header_is_used_only_up_to_its_size) {
    weft_options options = test_options();
    options.struct_size = offsetof(weft_options, memory_limit);
    options.memory_limit = 0;
    weft_context *context = open_context(options);
    weft_tensor *x = ramp(context, WEFT_SHAPE(3), WEFT_NCHW);
    weft_statistics statistics = {offsetof(weft_statistics, idle_bytes), .idle_bytes = 77};
    weft_context_statistics(context, &statistics);
    assert_int_equal(statistics.used_bytes, 3 * sizeof(float));
    assert_int_equal(statistics.idle_bytes, 77);
    weft_tensor_release(x);
    weft_context_release(context);
}

TEST(a_struct_from_a_later_header_is_refused) {
    weft_options options[2] = {test_options()};
    weft_context *context = open_context(options[0]), *none;
    options[0].struct_size += sizeof(void *);
    assert_int_equal(weft_context_create(options, &none), WEFT_UNSUPPORTED);
    assert_non_null(strstr(weft_last_error(), "later Weft"));
    weft_result results[2] = {{sizeof results}};
    weft_tensor *x = ramp(context, WEFT_SHAPE(3), WEFT_NCHW), *y;
    assert_int_equal(weft_relu(x, results, &y), WEFT_UNSUPPORTED);
    weft_tensor_release(x);
    weft_context_release(context);
}

TEST(tensors_of_two_contexts_do_not_mix) {
    weft_context *first = open_context(test_options()), *second = open_context(test_options());
    weft_tensor *a = ramp(first, WEFT_SHAPE(3), WEFT_NCHW), *y;
    weft_tensor *b = ramp(second, WEFT_SHAPE(3), WEFT_NCHW);
    assert_refused(weft_add(a, b, NULL, &y), "context");
    assert_refused(weft_neg(a, WEFT_RESULT(.into = b), NULL), "context");
    RELEASE(a, b);
    weft_context_release(first);
    weft_context_release(second);
}

TEST(handles_are_released_in_any_order_with_work_in_flight) {
    static const float expected[] = {-1, -2, -3};
    float got[3];
    weft_context *context = open_context(test_options());
    weft_tensor *x = ramp(context, WEFT_SHAPE(4), WEFT_NCHW), *tail, *y;
    weft_transfer *transfer;
    weft_context_release(context);
    assert_ok(weft_slice(x, WEFT_LIST(1), WEFT_NO_LIST, WEFT_NO_LIST, NULL, &tail));
    weft_tensor_release(x);
    assert_ok(weft_neg(tail, NULL, &y));
    weft_tensor_release(tail);
    assert_ok(weft_tensor_start_read(y, got, WEFT_NCHW, &transfer));
    weft_tensor_release(y);
    assert_ok(weft_transfer_wait(transfer));
    assert_memory_equal(got, expected, sizeof got);
}

TEST(a_kernel_folder_that_is_not_there_is_refused) {
    weft_options options = test_options();
    options.kernel_directory = "no-such-folder";
    weft_context *context;
    assert_refused(weft_context_create(&options, &context), "no-such-folder");
}

static weft_text notes_with_kernel_file(const char *path) {
    weft_text folder = scratch_create(), notes = {0};
    scratch_write(&folder, path, "");
    weft_options options = test_options();
    options.kernel_directory = folder.text;
    options.on_note = keep_note;
    options.user_data = &notes;
    weft_context_release(open_context(options));
    scratch_remove(&folder);
    return notes;
}

TEST(a_kernel_folder_that_replaces_nothing_gets_one_note) {
    weft_text notes = notes_with_kernel_file("functions.cl");
    assert_non_null(strstr(notes.text, "no file in the kernel folder"));
    assert_non_null(strstr(notes.text, "/common/functions.cl"));
    assert_string_equal(strchr(notes.text, '\n'), "\n");
    assert_string_equal(notes_with_kernel_file("common/functions.cl").text, "");
    assert_string_equal(notes_with_kernel_file("cl_kernels/common/functions.cl").text, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_device_or_profile_that_is_not_there_is_refused_with_the_choices),
        cmocka_unit_test(a_device_is_found_by_its_name),
        cmocka_unit_test(a_struct_from_an_older_header_is_used_only_up_to_its_size),
        cmocka_unit_test(a_struct_from_a_later_header_is_refused),
        cmocka_unit_test(tensors_of_two_contexts_do_not_mix),
        cmocka_unit_test(handles_are_released_in_any_order_with_work_in_flight),
        cmocka_unit_test(a_kernel_folder_that_is_not_there_is_refused),
        cmocka_unit_test(a_kernel_folder_that_replaces_nothing_gets_one_note),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
