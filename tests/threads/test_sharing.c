/* The threading contract. `./dev threads` runs this under ThreadSanitizer. cmocka's assertions
 * belong to the main thread, so a worker only reports. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <weft/model.h>

#include "import/script.h"
#include "support/device.h"

enum { THREADS = 4, STEPS = 100, WIDTH = 4 };

typedef struct worker {
    weft_status (*work)(struct worker *self);
    int number;
    weft_tensor *common; /* every thread's */
    weft_model *model;
    weft_tensor *own;
    float result[WIDTH];
    weft_text failure;
} worker;

static void *start(void *argument) {
    worker *self = argument;
    if (self->work(self) != WEFT_OK)
        weft_text_add(&self->failure, "thread %d: %s", self->number, weft_last_error());
    weft_tensor_release(self->own);
    return NULL;
}

/* Each result must be 0, 1, 2... times the factor. */
static void run_threads(worker *workers, float factor) {
    pthread_t threads[THREADS];
    for (int index = 0; index < THREADS; index++) {
        workers[index].number = index;
        assert_int_equal(pthread_create(&threads[index], NULL, start, &workers[index]), 0);
    }
    for (int index = 0; index < THREADS; index++)
        assert_int_equal(pthread_join(threads[index], NULL), 0);
    for (const worker *each = workers; each < workers + THREADS; each++) {
        assert_string_equal(each->failure.text, "");
        for (int place = 0; place < WIDTH; place++)
            assert_true(each->result[place] == factor * (float)place);
    }
}

static void run_alike(worker model, float factor) {
    worker workers[THREADS];
    for (int index = 0; index < THREADS; index++)
        workers[index] = model;
    run_threads(workers, factor);
}

static weft_status keep_own_message(const worker *self) {
    char name[16];
    snprintf(name, sizeof name, "missing_%d", self->number);
    weft_run(name, &self->common, 1, NULL, NULL, &(weft_tensor *){NULL});
    return strstr(weft_last_error(), name) ? WEFT_OK : WEFT_DEVICE_ERROR;
}

static weft_status add_up(worker *self) {
    WEFT_TRY(weft_add(self->common, self->common, NULL, &self->own));
    for (int step = 2; step < STEPS; step++) {
        weft_tensor *next;
        WEFT_TRY(weft_add(self->own, self->common, NULL, &next));
        weft_tensor_release(self->own);
        self->own = next;
        WEFT_TRY(keep_own_message(self));
        if (step % 16 == self->number) {
            WEFT_TRY(weft_context_finish(shared_context));
            weft_context_trim(shared_context);
        }
    }
    return weft_tensor_read(self->own, self->result, WEFT_NCHW);
}

TEST(threads_share_a_context_and_an_input_and_keep_their_own_messages) {
    weft_tensor *common = ramp(shared_context, WEFT_SHAPE(WIDTH), WEFT_NCHW);
    run_alike((worker){add_up, .common = common}, STEPS);
    weft_tensor_release(common);
}

static weft_status run_graph_in(weft_context *context, worker *self) {
    static const float ramp[WIDTH] = {0, 1, 2, 3};
    weft_graph *graph;
    weft_tensor *y = NULL;
    WEFT_TRY(weft_tensor_create(context, WEFT_F32, WEFT_SHAPE(WIDTH), WEFT_NCHW, &self->own));
    WEFT_TRY(weft_tensor_write(self->own, ramp, WEFT_NCHW));
    WEFT_TRY(weft_model_graph(self->model, context, NULL, &graph));
    weft_status status = WEFT_OK;
    for (int step = 0; !status && step < STEPS; step++)
        status = weft_graph_run(graph, &self->own, 1, &y, 1);
    weft_graph_release(graph); /* with its work in flight */
    if (!status)
        status = weft_tensor_read(y, self->result, WEFT_NCHW);
    weft_tensor_release(y);
    return status;
}

static weft_status run_graph_in_shared_context(worker *self) {
    return run_graph_in(shared_context, self);
}

static weft_status run_graph_in_own_context(worker *self) {
    weft_options options = test_options();
    weft_context *context;
    WEFT_TRY(weft_context_create(&options, &context));
    weft_status status = run_graph_in(context, self);
    weft_context_release(context);
    return status;
}

TEST(threads_share_a_model_in_one_context_or_in_their_own) {
    weft_model *model;
    assert_ok(script_parse("input x f32 4; y = Add x x; output y", &model));
    run_alike((worker){run_graph_in_shared_context, .model = model}, 2);
    run_alike((worker){run_graph_in_own_context, .model = model}, 2);
    weft_model_release(model);
}

/* An upload, an op and a download are on three queues, and all rows lie in one buffer. */
static weft_status cycle_row(worker *self) {
    for (int step = 1; step <= STEPS; step++) {
        float row[WIDTH] = {0, (float)step, 2 * (float)step, 3 * (float)step};
        weft_transfer *upload;
        WEFT_TRY(weft_tensor_start_write(self->own, row, WEFT_NCHW, &upload));
        weft_status status = weft_add(self->own, self->own, WEFT_RESULT(.into = self->own), NULL);
        if (!status)
            status = weft_tensor_read(self->own, self->result, WEFT_NCHW);
        WEFT_TRY(weft_transfer_wait(upload));
        WEFT_TRY(status);
        if (self->result[1] != 2 * row[1])
            return WEFT_FAIL(WEFT_DEVICE_ERROR, "step %d gave %g", step, self->result[1]);
    }
    return WEFT_OK;
}

TEST(views_of_one_buffer_outlive_it_and_their_context_in_other_threads) {
    weft_context *context = open_context(test_options());
    weft_tensor *rows = ramp(context, WEFT_SHAPE(THREADS, WIDTH), WEFT_NCHW);
    worker workers[THREADS];
    for (int index = 0; index < THREADS; index++) {
        workers[index] = (worker){cycle_row};
        assert_ok(weft_slice(rows, WEFT_LIST(index), WEFT_LIST(index + 1), WEFT_NO_LIST, NULL,
                             &workers[index].own));
    }
    weft_context_release(context);
    weft_tensor_release(rows);
    run_threads(workers, 2 * STEPS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_a_context_and_an_input_and_keep_their_own_messages),
        cmocka_unit_test(threads_share_a_model_in_one_context_or_in_their_own),
        cmocka_unit_test(views_of_one_buffer_outlive_it_and_their_context_in_other_threads),
    };
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
