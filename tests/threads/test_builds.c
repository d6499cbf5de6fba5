/* Programs that are built side by side. `./dev threads` runs this under ThreadSanitizer. */
#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <weft/programs.h>

#include "support/device.h"
#include "support/programs.h"

enum { PROGRAMS = 6, THREADS = 4 };

static weft_context *context;
static weft_program_list list;
static pthread_t main_thread;

static void open_with(int threads, void (*on_progress)(int, int, void *), void *data) {
    weft_options options = test_options();
    options.compile_threads = threads;
    options.on_progress = on_progress;
    options.user_data = data;
    context = open_context(options);
}

/* Even threads build the list, and odd ones ask for its kernels meanwhile. Each then exports. */
static void *build_or_find(void *argument) {
    weft_status *status = argument;
    void *data;
    size_t bytes;
    *status = *status ? WEFT_OK : weft_programs_build(context, &list);
    *status = *status ? *status : find_listed_kernels(context, &list);
    *status = *status ? *status : weft_programs_export(context, &data, &bytes);
    if (*status)
        return NULL;
    *status = weft_programs_import(context, data, bytes, NULL, NULL);
    weft_programs_free(data);
    return NULL;
}

TEST(threads_that_want_the_same_programs_compile_each_once) {
    pthread_t threads[THREADS];
    weft_status statuses[THREADS];
    open_with(3, NULL, NULL);
    for (int index = 0; index < THREADS; index++) {
        statuses[index] = (weft_status)(index % 2);
        assert_int_equal(pthread_create(&threads[index], NULL, build_or_find, &statuses[index]), 0);
    }
    for (int index = 0; index < THREADS; index++) {
        assert_int_equal(pthread_join(threads[index], NULL), 0);
        assert_int_equal(statuses[index], WEFT_OK);
    }
    assert_int_equal(statistics_of(context).compilations, PROGRAMS);
    assert_int_equal(statistics_of(context).cache_loads, 0);
    weft_context_release(context);
}

typedef struct {
    int calls, last_done;
} progress_seen;

static void follow_progress(int done, int total, void *data) {
    progress_seen *seen = data;
    assert_true(pthread_equal(pthread_self(), main_thread));
    assert_int_equal(total, PROGRAMS - 1);
    assert_true(seen->calls++ == 0 ? done == 0 : done > seen->last_done);
    seen->last_done = done;
}

TEST(progress_counts_the_missing_programs_on_the_calling_thread) {
    for (int threads = 1; threads <= 3; threads += 2) {
        progress_seen seen = {0};
        open_with(threads, follow_progress, &seen);
        assert_ok(find_listed_kernels(context, &(weft_program_list){1, list.programs}));
        assert_ok(weft_programs_build(context, &list));
        assert_int_equal(seen.last_done, PROGRAMS - 1);
        int calls = seen.calls;
        assert_ok(weft_programs_build(context, &list));
        assert_int_equal(seen.calls, calls);
        weft_context_release(context);
    }
}

static void *negate(void *x) {
    return weft_neg(x, WEFT_RESULT(.into = x), NULL) == WEFT_OK ? x : NULL;
}

/* If the build held the context's lock, this would wait for ever. */
static void await_an_op_of_another_thread(int done, int total, void *x) {
    pthread_t thread;
    void *result;
    if (done > 0 && done < total)
        return;
    assert_int_equal(pthread_create(&thread, NULL, negate, *(weft_tensor **)x), 0);
    assert_int_equal(pthread_join(thread, &result), 0);
    assert_non_null(result);
}

/* The context has room for one kernel only, so the ops would empty its table if they could. */
TEST(other_threads_run_ops_during_a_build_and_leave_its_programs_alone) {
    weft_tensor *x;
    open_with(2, await_an_op_of_another_thread, (void *)&x);
    context->most_kernels = 1;
    x = ramp(context, WEFT_SHAPE(3), WEFT_NCHW);
    assert_ok(weft_programs_build(context, &list));
    assert_ok(find_listed_kernels(context, &list));
    assert_int_equal(statistics_of(context).compilations, PROGRAMS + 1);
    assert_holds(x, "0 1 2");
    RELEASE(x);
    weft_context_release(context);
}

static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    while (tasks && readdir(tasks))
        count++;
    if (tasks)
        closedir(tasks);
    return count;
}

/* The driver has started its own threads in the tests before. A thread that has been joined may
 * stay in the system's list for a moment. */
TEST(no_thread_outlives_a_build) {
    open_with(PROGRAMS, NULL, NULL);
    int before = count_threads();
    if (before == 0)
        skip();
    assert_ok(weft_programs_build(context, &list));
    for (int attempt = 0; attempt < 100000 && count_threads() > before; attempt++)
        sched_yield();
    assert_true(count_threads() <= before);
    weft_context_release(context);
}

int main(void) {
    main_thread = pthread_self();
    if (list_small_programs(&list, PROGRAMS) != WEFT_OK)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_that_want_the_same_programs_compile_each_once),
        cmocka_unit_test(progress_counts_the_missing_programs_on_the_calling_thread),
        cmocka_unit_test(other_threads_run_ops_during_a_build_and_leave_its_programs_alone),
        cmocka_unit_test(no_thread_outlives_a_build),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    weft_program_list_release(&list);
    return failures;
}
