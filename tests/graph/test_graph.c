/* Tests graphs through their public calls. */
#include "support/device.h"

/* y = relu(x * weights + 1), by channel, and its sum over the channels. */
static weft_graph *scaled_graph(void) {
    weft_graph *graph;
    weft_tensor *x, *scaled, *y, *sum;
    weft_tensor *weights = tensor_of(shared_context, WEFT_F32, WEFT_SHAPE(2, 1), WEFT_NCHW, "2 -1");
    weft_tensor *one = tensor_of(shared_context, WEFT_F32, WEFT_SCALAR, WEFT_NCHW, "1");
    assert_ok(weft_graph_create(shared_context, NULL, &graph));
    assert_ok(weft_graph_input(graph, WEFT_F32, WEFT_SHAPE(1, 2, 2), &x));
    assert_ok(weft_mul(x, weights, NULL, &scaled));
    assert_ok(weft_add(scaled, one, WEFT_RESULT(.then = "relu"), &y));
    assert_ok(weft_sum(y, WEFT_LIST(1), false, NULL, &sum));
    assert_shape(weft_tensor_describe(sum).shape, "1x2");
    assert_ok(weft_graph_output(graph, y));
    assert_ok(weft_graph_output(graph, sum));
    RELEASE(x, weights, one, scaled, y, sum);
    return graph;
}

TEST(op_calls_record_a_graph_that_runs_in_any_layout) {
    weft_graph *graph = scaled_graph();
    for (weft_layout layout = WEFT_NCHW; layout <= WEFT_NCHW4C; layout++) {
        weft_tensor *x = ramp(shared_context, WEFT_SHAPE(1, 2, 2), layout);
        weft_tensor *outputs[2] = {ramp(shared_context, WEFT_SHAPE(1, 2, 2), WEFT_NHWC)};
        uint64_t before = statistics_of(shared_context).launches;
        assert_ok(weft_graph_run(graph, &x, 1, outputs, 2));
        assert_int_equal(statistics_of(shared_context).launches - before, 2);
        assert_holds(outputs[0], "1 3 0 0");
        assert_holds(outputs[1], "1 3");
        assert_layout(outputs[0], WEFT_NHWC);
        RELEASE(x, outputs[0], outputs[1]);
    }
    weft_graph_release(graph);
}

/* The rows of x whose first elements are not 0, negated, and their places. */
TEST(a_recorded_size_may_depend_on_the_data) {
    static const char *const runs[][4] = {{"1 2 0 4 5 6", "2x2", "-1 -2 -5 -6", "0 2"},
                                          {"0 2 7 4 0 6", "1x2", "-7 -4", "1"},
                                          {"0 1 0 2 0 3", "0x2", "", ""}};
    weft_graph *graph;
    weft_tensor *symbol, *column, *firsts, *found, *places, *rows, *y;
    assert_ok(weft_graph_create(shared_context, NULL, &graph));
    assert_ok(weft_graph_input(graph, WEFT_F32, WEFT_SHAPE(3, 2), &symbol));
    assert_ok(
        weft_run("slice", &symbol, 1, WEFT_ARGUMENTS(WEFT_NUMBERS("stops", 3, 1)), NULL, &column));
    assert_ok(
        weft_run("reshape", &column, 1, WEFT_ARGUMENTS(WEFT_NUMBERS("shape", -1)), NULL, &firsts));
    assert_ok(weft_run("nonzero", &firsts, 1, NULL, NULL, &found));
    assert_ok(weft_sum(found, WEFT_LIST(0), false, NULL, &places));
    assert_ok(weft_run("gather", (weft_tensor *[]){symbol, places}, 2, NULL, NULL, &rows));
    assert_ok(weft_neg(rows, NULL, &y));
    assert_ok(weft_graph_output(graph, y));
    assert_ok(weft_graph_output(graph, found));
    RELEASE(symbol, column, firsts, found, places, rows, y);
    for (int run = 0; run < 3; run++) {
        weft_tensor *x =
            tensor_of(shared_context, WEFT_F32, WEFT_SHAPE(3, 2), WEFT_NCHW, runs[run][0]);
        weft_tensor *outputs[2] = {0};
        assert_ok(weft_graph_run(graph, &x, 1, outputs, 2));
        assert_shape(weft_tensor_describe(outputs[0]).shape, runs[run][1]);
        assert_holds(outputs[0], runs[run][2]);
        assert_holds(outputs[1], runs[run][3]);
        RELEASE(x, outputs[0], outputs[1]);
    }
    weft_graph_release(graph);
}

TEST(a_quantized_output_gives_its_bytes_to_a_plain_tensor) {
    weft_graph *graph;
    weft_tensor *symbol, *steps, *x = ramp(shared_context, WEFT_SHAPE(3), WEFT_NCHW);
    weft_tensor *y = tensor_of(shared_context, WEFT_U8, WEFT_SHAPE(3), WEFT_NCHW, NULL);
    assert_ok(weft_graph_create(shared_context, NULL, &graph));
    assert_ok(weft_graph_input(graph, WEFT_F32, WEFT_SHAPE(3), &symbol));
    assert_ok(
        weft_convert(symbol, WEFT_RESULT(.type = WEFT_U8, .quantization = {0.25F, 10}), &steps));
    assert_ok(weft_graph_output(graph, steps));
    assert_ok(weft_graph_run(graph, &x, 1, &y, 1));
    assert_holds(y, "10 14 18");
    RELEASE(symbol, steps, x, y);
    weft_graph_release(graph);
}

/* A convolution with packed weights, and then a pool. */
static weft_graph *layer_graph(weft_context *context) {
    weft_graph *graph;
    weft_tensor *x, *convolved, *y, *weights = ramp(context, WEFT_SHAPE(8, 8, 1, 1), WEFT_NCHW);
    assert_ok(weft_graph_create(context, NULL, &graph));
    assert_ok(weft_graph_input(graph, WEFT_F32, WEFT_SHAPE(1, 8, 16, 16), &x));
    assert_ok(weft_conv2d(x, weights, NULL, WEFT_NO_LIST, WEFT_NO_LIST, WEFT_NO_LIST, 1, NULL,
                          &convolved));
    assert_ok(weft_adaptive_max_pool2d(convolved, WEFT_LIST(2), NULL, &y));
    assert_ok(weft_graph_output(graph, y));
    RELEASE(x, convolved, y, weights);
    return graph;
}

TEST(a_warm_run_only_launches) {
    const char *profiles[] = {"cpu", "adreno"};
    for (int index = 0; index < 2; index++) {
        weft_context *context = open_with_profile(profiles[index]);
        weft_graph *graph = layer_graph(context);
        weft_tensor *x = ramp(context, WEFT_SHAPE(1, 8, 16, 16), WEFT_NCHW), *y = NULL;
        weft_tensor *other = ramp(context, WEFT_SHAPE(1, 8, 16, 16), WEFT_NCHW);
        assert_ok(weft_graph_run(graph, &x, 1, &y, 1));
        weft_statistics cold = statistics_of(context);
        assert_ok(weft_graph_run(graph, &x, 1, &y, 1));
        weft_statistics warm = statistics_of(context);
        assert_int_equal(warm.launches - cold.launches, 2);
        assert_int_equal(warm.allocations + warm.reuses, cold.allocations + cold.reuses);
        assert_int_equal(warm.compilations, cold.compilations);
        assert_int_equal(warm.arguments, cold.arguments);
        assert_ok(weft_graph_run(graph, &other, 1, &y, 1));
        assert_int_equal(statistics_of(context).arguments, warm.arguments + 1);
        RELEASE(x, y, other);
        weft_graph_release(graph);
        weft_context_release(context);
    }
}

TEST(new_shapes_reuse_programs_and_weights) {
    weft_context *context = open_with_profile("cpu");
    weft_graph *graph = layer_graph(context);
    weft_statistics first = {0};
    for (int64_t batch = 2; batch < 14; batch++) {
        weft_tensor *x = ramp(context, WEFT_SHAPE(batch, 8, 16, 16), WEFT_NCHW), *y = NULL;
        weft_description result;
        assert_ok(weft_graph_infer(graph, &x, 1, &result, 1));
        assert_int_equal(result.shape.size[0], batch);
        assert_ok(weft_graph_run(graph, &x, 1, &y, 1));
        weft_array got = read_array(y);
        /* Output channel 0 is the sum of c * x[c], and the largest element of x[c] in the first
         * image is 256 c + 255. */
        assert_true(((float *)got.data)[3] == 256 * 140 + 255 * 28);
        weft_array_free(&got);
        RELEASE(x, y);
        first = batch == 2 ? statistics_of(context) : first;
    }
    assert_int_equal(statistics_of(context).compilations, first.compilations);
    weft_graph_release(graph);
    assert_int_equal(statistics_of(context).used_bytes, 0);
    weft_context_release(context);
}

TEST(handles_are_released_in_any_order) {
    weft_context *context = open_with_profile("cpu");
    weft_graph *graph;
    weft_tensor *x, *y, *output = NULL, *input = ramp(context, WEFT_SHAPE(3), WEFT_NCHW);
    assert_ok(weft_graph_create(context, NULL, &graph));
    weft_context_release(context);
    assert_ok(weft_graph_input(graph, WEFT_F32, WEFT_SHAPE(3), &x));
    assert_ok(weft_neg(x, NULL, &y));
    assert_ok(weft_graph_output(graph, y));
    assert_ok(weft_graph_run(graph, &input, 1, &output, 1));
    weft_graph_release(graph);
    assert_refused(weft_neg(x, NULL, &y), "records no more");
    assert_holds(output, "-0 -1 -2");
    RELEASE(input, output, x, y);
}

TEST(a_graphs_tensor_has_no_values) {
    weft_graph *graph, *other;
    weft_tensor *x, *z, *y, *real = ramp(shared_context, WEFT_SHAPE(3), WEFT_NCHW);
    float values[3];
    void *mapping;
    assert_ok(weft_graph_create(shared_context, NULL, &graph));
    assert_ok(weft_graph_create(shared_context, NULL, &other));
    assert_ok(weft_graph_input(graph, WEFT_F32, WEFT_SHAPE(3), &x));
    assert_ok(weft_graph_input(other, WEFT_F32, WEFT_SHAPE(3), &z));
    assert_refused(weft_tensor_read(x, values, WEFT_NCHW), "graph");
    assert_refused(weft_tensor_map(x, &mapping), "graph");
    assert_refused(weft_neg(real, WEFT_RESULT(.into = x), NULL), "graph");
    assert_refused(weft_neg(x, WEFT_RESULT(.into = real), NULL), "weft_graph_run()");
    assert_refused(weft_add(x, z, NULL, &y), "different graphs");
    assert_refused(weft_reshape(x, WEFT_SHAPE(2), NULL, &y), "reshape");
    RELEASE(x, z, real);
    weft_graph_release(graph);
    weft_graph_release(other);
}

TEST(tensors_that_do_not_suit_are_refused) {
    weft_graph *graph = scaled_graph();
    weft_tensor *x = ramp(shared_context, WEFT_SHAPE(1, 2, 2), WEFT_NCHW);
    weft_tensor *wide = ramp(shared_context, WEFT_SHAPE(1, 3, 2), WEFT_NCHW);
    weft_tensor *whole = tensor_of(shared_context, WEFT_I32, WEFT_SHAPE(1, 2, 2), WEFT_NCHW, NULL);
    weft_tensor *outputs[2] = {NULL};
    assert_refused(weft_graph_run(graph, &x, 1, outputs, 1), "1 and 2, not 1 and 1");
    assert_refused(weft_graph_run(graph, &wide, 1, outputs, 2), "mul", "1x3x2");
    assert_refused(weft_graph_run(graph, &whole, 1, outputs, 2), "input 1 is i32");
    assert_refused(weft_graph_run(graph, &x, 1, (weft_tensor *[]){wide, NULL}, 2), "output 1 is");
    assert_refused(weft_graph_run(graph, &x, 1, (weft_tensor *[]){x, NULL}, 2), "overlaps input");
    assert_null(outputs[0]);
    assert_ok(weft_graph_run(graph, &x, 1, outputs, 2));
    assert_holds(outputs[1], "1 3");
    RELEASE(x, wide, whole, outputs[0], outputs[1]);
    weft_graph_release(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(op_calls_record_a_graph_that_runs_in_any_layout),
        cmocka_unit_test(a_recorded_size_may_depend_on_the_data),
        cmocka_unit_test(a_quantized_output_gives_its_bytes_to_a_plain_tensor),
        cmocka_unit_test(a_warm_run_only_launches),
        cmocka_unit_test(new_shapes_reuse_programs_and_weights),
        cmocka_unit_test(handles_are_released_in_any_order),
        cmocka_unit_test(a_graphs_tensor_has_no_values),
        cmocka_unit_test(tensors_that_do_not_suit_are_refused),
    };
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
