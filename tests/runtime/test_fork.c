/* What a forked child can do. A child that hangs is ended by an alarm, which fails the test. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <weft/programs.h>

#include "runtime/context.h"
#include "support/device.h"

/* cmocka's assertions would go on to the next test in the child, so it only counts its faults. */
static int faults;

static void expect(bool holds, const char *what) {
    if (!holds)
        fprintf(stderr, "in the child: %s: %s\n", what, weft_last_error());
    faults += !holds;
}

#define EXPECT_SPAWN(call)                                                                         \
    expect((call) == WEFT_DEVICE_ERROR && strstr(weft_last_error(), "spawn"), #call)

static void assert_child_passes(void (*body)(void)) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(120);
        body();
        exit(faults);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void negate_a_number(void) {
    weft_context *fresh = NULL;
    weft_tensor *number = NULL;
    weft_options options = test_options();
    float value = 3;
    expect(!weft_context_create(&options, &fresh) &&
               !weft_tensor_from_data(fresh, &value, &(weft_description){WEFT_F32}, &number) &&
               !weft_neg(number, WEFT_RESULT(.into = number), NULL) &&
               !weft_tensor_read(number, &value, WEFT_NCHW) && value == -3,
           "negate");
    weft_tensor_release(number);
    weft_context_release(fresh);
}

/* This must be the first test, since the others use OpenCL in the parent. */
TEST(the_child_of_a_parent_that_never_used_opencl_works) {
    assert_child_passes(negate_a_number);
}

static weft_context *context;
static weft_tensor *x, *mapped, *symbol;
static weft_graph *graph;
static weft_transfer *transfer;
static cl_mem memory;
static float numbers[3];

static void open_a_context(void) {
    weft_context *another;
    EXPECT_SPAWN(weft_context_create(NULL, &another));
}

static void use_tensors(void) {
    weft_tensor *y;
    weft_transfer *started;
    void *data;
    cl_event event = (cl_event)numbers; /* the call must fail before it looks at this */
    weft_description description = weft_tensor_describe(x);
    EXPECT_SPAWN(weft_tensor_create(context, WEFT_F32, WEFT_SHAPE(3), WEFT_NCHW, &y));
    EXPECT_SPAWN(weft_tensor_from_data(context, numbers, &description, &y));
    EXPECT_SPAWN(weft_tensor_from_buffer(context, memory, 0, &description, &y));
    EXPECT_SPAWN(weft_tensor_read(x, numbers, WEFT_NCHW));
    EXPECT_SPAWN(weft_tensor_write(x, numbers, WEFT_NCHW));
    EXPECT_SPAWN(weft_tensor_start_read(x, numbers, WEFT_NCHW, &started));
    EXPECT_SPAWN(weft_tensor_start_write(x, numbers, WEFT_NCHW, &started));
    EXPECT_SPAWN(weft_transfer_wait(transfer));
    EXPECT_SPAWN(weft_tensor_map(x, &data));
    EXPECT_SPAWN(weft_tensor_unmap(mapped));
    EXPECT_SPAWN(weft_tensor_set_constant(x, true));
    EXPECT_SPAWN(weft_tensor_event(x, &event));
    EXPECT_SPAWN(weft_tensor_wait_for(x, event));
    expect(weft_tensor_buffer(x, NULL) == NULL, "weft_tensor_buffer");
    EXPECT_SPAWN(weft_neg(x, NULL, &y));
    EXPECT_SPAWN(weft_neg(x, WEFT_RESULT(.into = x), NULL));
    EXPECT_SPAWN(weft_identity(x, NULL, &y));
    EXPECT_SPAWN(weft_tune("neg", &x, 1, NULL, NULL, NULL, NULL));
}

static void use_everything(void) {
    weft_context *another;
    weft_graph *second;
    weft_tensor *y = NULL;
    char *text;
    open_a_context();
    use_tensors();
    EXPECT_SPAWN(weft_context_from_queue(NULL, weft_context_queue(context), &another));
    EXPECT_SPAWN(weft_context_finish(context));
    EXPECT_SPAWN(weft_graph_create(context, NULL, &second));
    EXPECT_SPAWN(weft_graph_input(graph, WEFT_F32, WEFT_SHAPE(3), &y));
    EXPECT_SPAWN(weft_graph_run(graph, &x, 1, &y, 1));
    EXPECT_SPAWN(weft_graph_tune(graph, &x, 1, &y, 1, NULL, NULL));
    EXPECT_SPAWN(weft_programs_export(context, &(void *){NULL}, &(size_t){0}));
    EXPECT_SPAWN(weft_programs_import(context, "", 0, NULL, NULL));
    EXPECT_SPAWN(weft_tunings_export(context, &text));
    EXPECT_SPAWN(weft_tunings_import(context, "weft tunings 1", NULL));
    expect(statistics_of(context).used_bytes > 0, "statistics");
    weft_context_trim(context);
    RELEASE(x, mapped, symbol);
    weft_graph_release(graph);
    weft_context_release(context);
}

TEST(every_call_of_a_forked_child_fails_at_once) {
    weft_tensor *negated, *y = NULL;
    void *data;
    context = open_context(test_options());
    x = ramp(context, WEFT_SHAPE(3), WEFT_NCHW);
    mapped = ramp(context, WEFT_SHAPE(3), WEFT_NCHW);
    memory = weft_tensor_buffer(x, NULL);
    assert_ok(weft_tensor_map(mapped, &data));
    assert_ok(weft_graph_create(context, NULL, &graph));
    assert_ok(weft_graph_input(graph, WEFT_F32, WEFT_SHAPE(3), &symbol));
    assert_ok(weft_neg(symbol, NULL, &negated));
    assert_ok(weft_graph_output(graph, negated));
    assert_ok(weft_graph_run(graph, &x, 1, &y, 1));
    assert_ok(weft_tensor_start_read(y, numbers, WEFT_NCHW, &transfer));

    /* The lock is held, as it would be by another thread in the middle of a call. */
    weft_context_lock(context);
    assert_child_passes(use_everything);
    weft_context_unlock(context);

    assert_ok(weft_transfer_wait(transfer));
    assert_ok(weft_graph_run(graph, &x, 1, &y, 1));
    assert_holds(y, "0 -1 -2");
    RELEASE(x, y, mapped, symbol, negated);
    weft_graph_release(graph);
    weft_context_release(context);
}

TEST(a_driver_outlives_the_last_context) {
    weft_context_release(open_context(test_options()));
    assert_child_passes(open_a_context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_child_of_a_parent_that_never_used_opencl_works),
        cmocka_unit_test(every_call_of_a_forked_child_fails_at_once),
        cmocka_unit_test(a_driver_outlives_the_last_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
