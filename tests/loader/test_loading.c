/* A library is loaded once in a process, so the failures come first, and each other way to load
 * one is a program of its own. */
#include <pthread.h>
#include <stdlib.h>

#include "loader/mocks.h"
#include "loader/negation.h"
#include "runtime/devices/device.h"
#include "support/device.h"

enum { THREADS = 8 };

TEST(a_file_that_is_not_there_is_named) {
    setenv("WEFT_OPENCL_LIBRARY", WEFT_MOCKS "/absent.so", 1);
    weft_context *context;
    assert_fails(weft_context_create(NULL, &context), WEFT_DEVICE_ERROR, WEFT_MOCKS "/absent.so",
                 "unset WEFT_OPENCL_LIBRARY");
    assert_null(context);
}

TEST(a_call_that_the_library_lacks_is_named) {
    setenv("WEFT_OPENCL_LIBRARY", MOCK_LACKING, 1);
    weft_device_list list;
    assert_fails(weft_device_list_all(&list), WEFT_DEVICE_ERROR,
                 MOCK_LACKING ": lacks clCreateImage");
    assert_int_equal(list.count, 0);
}

static void *create_context(void *context) {
    weft_options options = test_options();
    weft_context_create(&options, context);
    return NULL;
}

TEST(threads_may_race_to_load_the_systems_library) {
    unsetenv("WEFT_OPENCL_LIBRARY");
    pthread_t threads[THREADS];
    weft_context *contexts[THREADS];
    for (int at = 0; at < THREADS; at++)
        assert_int_equal(pthread_create(&threads[at], NULL, create_context, (void *)&contexts[at]),
                         0);
    for (int at = 0; at < THREADS; at++)
        pthread_join(threads[at], NULL);
    for (int at = 0; at < THREADS; at++)
        assert_non_null(contexts[at]);
    assert_negates(contexts[0]);
    for (int at = 0; at < THREADS; at++)
        weft_context_release(contexts[at]);
}

TEST(the_library_that_was_loaded_is_kept) {
    setenv("WEFT_OPENCL_LIBRARY", MOCK_LACKING, 1);
    weft_device_list list;
    assert_ok(weft_device_list_all(&list));
    weft_device_list_release(&list);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_that_is_not_there_is_named),
        cmocka_unit_test(a_call_that_the_library_lacks_is_named),
        cmocka_unit_test(threads_may_race_to_load_the_systems_library),
        cmocka_unit_test(the_library_that_was_loaded_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
