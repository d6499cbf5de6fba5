/* A driver or an allocator that fails while programs are built side by side, exported or
 * imported. */
#include <string.h>
#include <weft/programs.h>

#include "faults/shim.h"
#include "support/device.h"
#include "support/programs.h"

enum { PROGRAMS = 3 };

static weft_context *open_with_threads(int threads) {
    weft_options options = test_options();
    options.compile_threads = threads;
    return open_context(options);
}

static weft_status exchange(weft_context *context) {
    void *data;
    size_t bytes;
    int used = 0;
    WEFT_TRY(weft_programs_export(context, &data, &bytes));
    weft_status status = weft_programs_import(context, data, bytes, &used, NULL);
    weft_programs_free(data);
    if (!status)
        assert_int_equal(used, PROGRAMS);
    return status;
}

static weft_status build_and_exchange(weft_context *context) {
    weft_program_list list = {0};
    weft_status status = list_small_programs(&list, PROGRAMS);
    status = status ? status : weft_programs_build(context, &list);
    status = status ? status : find_listed_kernels(context, &list);
    weft_program_list_release(&list);
    return status ? status : exchange(context);
}

static void fail_each_call(fault_kind kind) {
    int held = count_held(), skipped = 0;
    for (const char *call = ""; call; skipped++) {
        weft_context *context = open_with_threads(PROGRAMS);
        weft_error_set("%s", "");
        arm_fault(kind, NULL, skipped, CL_INVALID_OPERATION);
        weft_status status = build_and_exchange(context);
        call = disarm_fault();
        if (status && (!call || !*weft_last_error()))
            FAIL("call %d: status %d, '%s'", skipped, status, weft_last_error());
        assert_ok(build_and_exchange(context));
        weft_context_release(context);
        if (count_held() != held)
            FAIL("call %d leaks %d", skipped, count_held() - held);
    }
    assert_true(skipped > 3 * PROGRAMS);
}

TEST(after_any_failed_call_the_next_build_works_and_nothing_leaks) {
    fail_each_call(DRIVER_FAULT);
    fail_each_call(ALLOCATION_FAULT);
}

/* Asks for the kernels, of which one must fail, and returns whether that compiled anything. */
static bool calls_the_compiler(weft_context *context, const weft_program_list *list) {
    arm_fault(DRIVER_FAULT, "clCreateProgramWithSource", 0, CL_INVALID_OPERATION);
    assert_fails(find_listed_kernels(context, list), WEFT_DEVICE_ERROR, "");
    return disarm_fault() != NULL;
}

TEST(a_program_that_does_not_build_is_reported_at_its_use_and_not_compiled_again) {
    weft_context *context = open_with_threads(2);
    weft_program_list list = {0};
    assert_ok(list_small_programs(&list, 1));
    assert_ok(weft_program_list_add(&list, "common/copy", "-DVECTOR=no_such_type"));
    assert_ok(weft_programs_build(context, &list));
    assert_int_equal(statistics_of(context).compilations, 1);
    assert_false(calls_the_compiler(context, &list));
    assert_non_null(strstr(weft_last_error(), "common_copy: could not build the kernel"));
    assert_non_null(strstr(weft_last_error(), "no_such_type"));
    /* The failure is reported once. Whoever asks after that has it tried again. */
    assert_true(calls_the_compiler(context, &list));
    weft_program_list_release(&list);
    weft_context_release(context);
}

TEST(an_imported_binary_that_the_driver_refuses_is_compiled_from_source) {
    weft_context *first = open_with_threads(2), *second = open_with_threads(2);
    void *data;
    size_t bytes;
    assert_ok(build_and_exchange(first));
    assert_ok(weft_programs_export(first, &data, &bytes));
    assert_ok(weft_programs_import(second, data, bytes, NULL, NULL));
    arm_fault(DRIVER_FAULT, "clCreateProgramWithBinary", 0, CL_INVALID_BINARY);
    assert_ok(build_and_exchange(second));
    assert_non_null(disarm_fault());
    assert_int_equal(statistics_of(second).compilations, 1);
    assert_int_equal(statistics_of(second).cache_loads, PROGRAMS - 1);
    weft_programs_free(data);
    weft_context_release(first);
    weft_context_release(second);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(after_any_failed_call_the_next_build_works_and_nothing_leaks),
        cmocka_unit_test(
            a_program_that_does_not_build_is_reported_at_its_use_and_not_compiled_again),
        cmocka_unit_test(an_imported_binary_that_the_driver_refuses_is_compiled_from_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
