/* Outputs that continue an input, as a decoder's cache does: what they copy, and that they behave
 * as tensors of their own. Each cache is 2 x length x WIDTH, and all the elements at a position are
 * one number, its token. */
#include <math.h>
#include <weft/opencl.h>

#include "base/integers.h"
#include "harness/checks/graph_check.h"
#include "runtime/memory/tensor.h"
#include "script.h"
#include "support/device.h"

enum { WIDTH = 16, LONGEST = 400 };

static const char appending[] =
    "past = input 2x1x16; x = input 2x1x16; new = relu x; present = concat past new axis=1; "
    "total = sum present axes=1; output present; output total";
static const char updating[] =
    "past = input 2x8x16; at = input 2:i32; x = input 2x1x16; present = tensor_scatter past at x; "
    "total = sum present axes=1; output present; output total";

static weft_status record_with_open_lengths(void *text, weft_net *net) {
    for (int index = 0; index < net->input_count; index++)
        net->inputs[index]->open_axes = 1 << 1;
    return script_record(text, net);
}

static void keep(void *text) {
    (void)text;
}

static weft_graph *decoder(weft_context *context, const char *text, weft_type precision) {
    weft_graph *graph;
    assert_ok(weft_graph_from_source(
        context, WEFT_GRAPH_OPTIONS(.precision = precision),
        (weft_graph_source){(void *)text, 2, 2, record_with_open_lengths, keep}, &graph));
    return graph;
}

/* The tokens first, first + 1 and so on. */
static weft_tensor *tokens(weft_context *context, float first, int length) {
    static float data[2 * LONGEST * WIDTH];
    for (int at = 0; at < 2 * length * WIDTH; at++)
        data[at] = first + (float)(at / WIDTH % length);
    weft_tensor *x;
    assert_ok(weft_tensor_from_data(
        context, data, &(weft_description){WEFT_F32, WEFT_SHAPE(2, length, WIDTH)}, &x));
    return x;
}

/* The cache must hold the tokens 0, 1 and so on, but end with `last`. */
static void assert_elements(const float *data, int length, float last) {
    for (int at = 0; at < 2 * length * WIDTH; at++) {
        int position = at / WIDTH % length;
        float token = position == length - 1 ? last : (float)position;
        assert_float_equal(data[at], token, 0);
    }
}

static void assert_cache(weft_tensor *cache, int length, float last) {
    static float data[2 * LONGEST * WIDTH];
    assert_int_equal(weft_tensor_describe(cache).shape.size[1], length);
    assert_int_equal(weft_tensor_describe(cache).layout, WEFT_NCHW);
    assert_ok(weft_tensor_read(cache, data, WEFT_NCHW));
    assert_elements(data, length, last);
}

static weft_tensor *append(weft_graph *graph, weft_tensor *past, float first, int count) {
    weft_tensor *x = tokens(past->context, first, count), *outputs[2] = {0};
    assert_ok(weft_graph_run(graph, (weft_tensor *[]){past, x}, 2, outputs, 2));
    RELEASE(x, outputs[1]);
    return outputs[0];
}

static weft_tensor *after_prompt(weft_context *context, weft_graph *graph, int length) {
    weft_tensor *empty = tokens(context, 0, 0), *cache = append(graph, empty, 0, length);
    RELEASE(empty);
    return cache;
}

static void check_steps(const char *profile, weft_type precision) {
    weft_context *context = open_with_profile(profile);
    weft_graph *graph = decoder(context, appending, precision);
    weft_tensor *cache = after_prompt(context, graph, 50);
    int moved_positions = 0;
    uint64_t compilations = 0;
    for (int length = 50; length < LONGEST; length++) {
        weft_tensor *longer = append(graph, cache, (float)length, 1);
        weft_graph_report report = weft_graph_describe(graph);
        assert_int_equal(report.step_count, 2);
        assert_int_equal(weft_shape_count(&report.steps[0].output.shape), 2 * WIDTH);
        assert_true(length > 50 || weft_tensor_shares_buffer(cache, longer));
        moved_positions += weft_tensor_shares_buffer(cache, longer) ? 0 : length;
        compilations = length == 50 ? statistics_of(context).compilations : compilations;
        RELEASE(cache);
        cache = longer;
    }
    assert_int_equal(statistics_of(context).compilations, compilations);
    assert_in_range(moved_positions, 1, 4 * LONGEST);
    assert_in_range(statistics_of(context).used_bytes + statistics_of(context).idle_bytes, 0,
                    sizeof(float) * 2 * LONGEST * WIDTH * 3 / 2);
    assert_cache(cache, LONGEST, LONGEST - 1);
    RELEASE(cache);
    weft_graph_release(graph);
    weft_context_release(context);
}

TEST(a_step_writes_only_its_own_token_on_a_processor) {
    check_steps("cpu", WEFT_F32);
}

TEST(a_step_writes_only_its_own_token_on_a_phone) {
    check_steps("adreno", WEFT_F16);
}

TEST(two_runs_from_one_cache_keep_their_own_tokens) {
    weft_graph *graph = decoder(shared_context, appending, WEFT_F32);
    weft_tensor *past = after_prompt(shared_context, graph, 5);
    weft_tensor *first = append(graph, past, 70, 1), *second = append(graph, past, 80, 1);
    assert_true(weft_tensor_shares_buffer(past, first));
    assert_false(weft_tensor_shares_buffer(past, second));
    assert_cache(past, 5, 4);
    assert_cache(first, 6, 70);
    assert_cache(second, 6, 80);
    /* Once the longer one is gone, its place is free again. */
    RELEASE(first);
    first = append(graph, past, 90, 1);
    assert_true(weft_tensor_shares_buffer(past, first));
    assert_cache(first, 6, 90);
    RELEASE(past, first, second);
    weft_graph_release(graph);
}

static void write_from_host(weft_tensor *cache) {
    static const float zeros[2 * LONGEST * WIDTH];
    assert_ok(weft_tensor_write(cache, zeros, WEFT_NCHW));
}

static void write_by_op(weft_tensor *cache) {
    assert_ok(weft_sub(cache, cache, WEFT_RESULT(.into = cache), NULL));
}

static void write_through_view(weft_tensor *cache) {
    weft_tensor *view;
    assert_ok(weft_reshape(cache, WEFT_SHAPE(-1), NULL, &view));
    write_by_op(view);
    RELEASE(view);
}

static void write_through_mapping(weft_tensor *cache) {
    int length = (int)weft_tensor_describe(cache).shape.size[1];
    void *data;
    assert_ok(weft_tensor_map(cache, &data));
    assert_elements(data, length, (float)length - 1);
    memset(data, 0, sizeof(float) * 2 * length * WIDTH);
    assert_ok(weft_tensor_unmap(cache));
}

static void write_by_opencl(weft_tensor *cache) {
    size_t offset, bytes = sizeof(float) * weft_shape_count(&cache->view.shape);
    cl_mem memory = weft_tensor_buffer(cache, &offset);
    static const float zeros[2 * LONGEST * WIDTH];
    assert_int_equal(clEnqueueWriteBuffer(weft_context_queue(cache->context), memory, CL_TRUE,
                                          offset, bytes, zeros, 0, NULL, NULL),
                     CL_SUCCESS);
}

TEST(a_write_reaches_no_other_cache_in_the_same_buffer) {
    void (*const writers[])(weft_tensor *) = {write_from_host, write_by_op, write_through_view,
                                              write_through_mapping, write_by_opencl};
    weft_context *context = open_with_profile("cpu");
    weft_graph *graph = decoder(context, appending, WEFT_F32);
    for (int index = 0; index < WEFT_LENGTH(writers); index++) {
        weft_tensor *older = after_prompt(context, graph, 5), *cache = append(graph, older, 5, 1);
        weft_tensor *newer = append(graph, cache, 6, 1);
        writers[index](cache);
        float data[2 * 6 * WIDTH];
        assert_ok(weft_tensor_read(cache, data, WEFT_NCHW));
        assert_memory_equal(data, (float[WEFT_LENGTH(data)]){0}, sizeof data);
        assert_cache(older, 5, 4);
        assert_cache(newer, 7, 6);
        RELEASE(older, cache, newer);
    }
    weft_graph_release(graph);
    weft_context_release(context);
}

TEST(a_cache_may_be_an_output_twice_and_an_input_twice) {
    weft_graph *graph = decoder(
        shared_context,
        "past = input 2x1x16; x = input 2x1x16; present = concat past x axis=1; same = reshape "
        "present shape=2,-1,16; output same; output present",
        WEFT_F32);
    weft_tensor *past = tokens(shared_context, 0, 1), *outputs[2] = {0};
    assert_ok(weft_graph_run(graph, (weft_tensor *[]){past, past}, 2, outputs, 2));
    assert_cache(outputs[0], 2, 0);
    assert_cache(outputs[1], 2, 0);
    RELEASE(past, outputs[0], outputs[1]);
    weft_graph_release(graph);
}

/* The product overflows halves, so the run is repeated into the outputs that it has made. */
TEST(a_run_that_is_repeated_in_floats_appends_once) {
    weft_graph *graph = decoder(
        shared_context,
        "past = input 2x1x16; x = input 2x1x16; present = concat past x axis=1; big = linear "
        "present 64x16:value=100; y = linear big 16x64:value=0.5; output present; output y",
        WEFT_F16);
    weft_tensor *past = after_prompt(shared_context, graph, 9), *outputs[2] = {0};
    weft_tensor *x = tokens(shared_context, 1000, 1);
    assert_ok(weft_graph_run_checked(graph, (weft_tensor *[]){past, x}, 2, outputs, 2));
    assert_true(weft_tensor_shares_buffer(past, outputs[0]));
    assert_cache(past, 9, 8);
    assert_cache(outputs[0], 10, 1000);
    float y[2 * 10 * WIDTH];
    assert_ok(weft_tensor_read(outputs[1], y, WEFT_NCHW));
    /* A script divides weights by 3 * sqrt(terms + 1). */
    assert_float_equal(y[WEFT_LENGTH(y) - 1], 1000.0F * 16 * 100 * 32 / (9 * sqrtf(17 * 65)), 300);
    RELEASE(past, x, outputs[0], outputs[1]);
    weft_graph_release(graph);
}

TEST(a_growing_cache_passes_the_check_of_each_step) {
    weft_graph *graph = decoder(shared_context, appending, WEFT_F32);
    weft_tensor *inputs[] = {after_prompt(shared_context, graph, 5), tokens(shared_context, 5, 2)};
    weft_tensor *outputs[2] = {0};
    weft_graph_verdict verdict;
    assert_ok(weft_graph_check(shared_context, graph, WEFT_F32, inputs, outputs, &verdict));
    assert_true(weft_verdict_passes(&verdict.verdict));
    RELEASE(inputs[0], inputs[1], outputs[0], outputs[1]);
    weft_graph_release(graph);
}

static weft_status update(weft_graph *graph, weft_tensor *past, int32_t position, float token,
                          weft_tensor **present) {
    weft_tensor *x = tokens(shared_context, token, 1), *at, *outputs[2] = {*present};
    assert_ok(weft_tensor_from_data(shared_context, (int32_t[]){position, position},
                                    &(weft_description){WEFT_I32, WEFT_SHAPE(2)}, &at));
    weft_status status =
        weft_graph_run_checked(graph, (weft_tensor *[]){past, at, x}, 3, outputs, 2);
    *present = outputs[0];
    RELEASE(x, at, outputs[1]);
    return status;
}

TEST(a_cache_of_fixed_size_is_updated_in_place_only_if_it_is_given_as_the_output) {
    weft_graph *graph = graph_of(shared_context, NULL, updating);
    weft_tensor *past = tokens(shared_context, 0, 8), *made = NULL;
    weft_tensor *given = tokens(shared_context, 50, 8);
    assert_ok(update(graph, past, 7, 70, &made));
    assert_ok(update(graph, past, 7, 80, &given));
    assert_cache(past, 8, 7);
    assert_cache(made, 8, 70);
    assert_cache(given, 8, 80);
    assert_ok(update(graph, past, 7, 90, &past));
    assert_cache(past, 8, 90);
    assert_ok(update(graph, past, 7, 60, &given));
    assert_cache(given, 8, 60);
    assert_int_equal(update(graph, past, 8, 1, &past), WEFT_INVALID_ARGUMENT);
    assert_non_null(strstr(weft_last_error(), "the index 8 is outside axis 1"));
    assert_cache(past, 8, 90);
    RELEASE(past, made, given);
    weft_graph_release(graph);
}

TEST(an_input_that_something_else_reads_is_not_overwritten) {
    weft_graph *graph = graph_of(
        shared_context, NULL,
        "past = input 2x8x16; at = input 2:i32; x = input 2x1x16; present = tensor_scatter past at "
        "x; total = sum past axes=1; output present; output total");
    weft_tensor *past = tokens(shared_context, 0, 8), *made = NULL;
    assert_ok(update(graph, past, 7, 70, &made));
    assert_int_equal(update(graph, past, 7, 70, &past), WEFT_INVALID_ARGUMENT);
    assert_non_null(strstr(weft_last_error(), "output 1 overlaps input 1"));
    RELEASE(past, made);
    weft_graph_release(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_writes_only_its_own_token_on_a_processor),
        cmocka_unit_test(a_step_writes_only_its_own_token_on_a_phone),
        cmocka_unit_test(two_runs_from_one_cache_keep_their_own_tokens),
        cmocka_unit_test(a_write_reaches_no_other_cache_in_the_same_buffer),
        cmocka_unit_test(a_cache_may_be_an_output_twice_and_an_input_twice),
        cmocka_unit_test(a_run_that_is_repeated_in_floats_appends_once),
        cmocka_unit_test(a_growing_cache_passes_the_check_of_each_step),
        cmocka_unit_test(
            a_cache_of_fixed_size_is_updated_in_place_only_if_it_is_given_as_the_output),
        cmocka_unit_test(an_input_that_something_else_reads_is_not_overwritten),
    };
    return cmocka_run_group_tests(tests, open_shared_cpu_context, close_shared_context);
}
