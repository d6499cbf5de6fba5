/* Ops with several outputs, and outputs whose sizes depend on the data, through the public calls.
 */
#include <weft/graph.h>

#include "support/device.h"

static weft_tensor *matrix(void) {
    return tensor_of(shared_context, WEFT_F32, WEFT_SHAPE(2, 3), WEFT_NCHW, "1 7 0 9 0 3");
}

TEST(an_output_that_is_not_wanted_is_not_computed) {
    weft_tensor *x = matrix(), *indices;
    uint64_t before = statistics_of(shared_context).launches;
    assert_ok(weft_max_with_index(x, 1, NULL, NULL, &indices));
    assert_int_equal(statistics_of(shared_context).launches - before, 1);
    assert_holds(indices, "1 0");
    assert_refused(weft_max_with_index(x, 1, NULL, NULL, NULL), "NULL");
    RELEASE(x, indices);
}

TEST(each_output_has_a_result_of_its_own) {
    weft_tensor *x = matrix(), *indices;
    weft_tensor *into = tensor_of(shared_context, WEFT_F16, WEFT_SHAPE(2, 1), WEFT_NCHW, "0 0");
    const weft_output_request requests[] = {{WEFT_RESULT(.into = into)},
                                            {WEFT_RESULT(.type = WEFT_I32), &indices}};
    assert_ok(weft_run_outputs("max_with_index", &x, 1, NULL, requests, 2));
    assert_holds(into, "7 9");
    assert_holds(indices, "1 0");
    assert_int_equal(weft_tensor_describe(indices).type, WEFT_I32);
    RELEASE(x, into, indices);
}

TEST(a_size_from_the_data_is_known_only_after_the_call) {
    weft_tensor *x = matrix(), *y;
    weft_description input = weft_tensor_describe(x), output;
    assert_ok(weft_infer("nonzero", &input, 1, NULL, NULL, &output));
    assert_true(output.shape.size[0] == 2 && output.shape.size[1] == -1);
    assert_ok(weft_nonzero(x, NULL, &y));
    assert_holds(y, "0 0 1 1 0 1 0 2");
    assert_int_not_equal(weft_nonzero(x, WEFT_RESULT(.into = y), NULL), WEFT_OK);
    RELEASE(x, y);
}

TEST(a_graph_records_several_outputs) {
    weft_tensor *x = matrix(), *input, *values, *indices, *outputs[2] = {0};
    weft_graph *graph;
    assert_ok(weft_graph_create(shared_context, NULL, &graph));
    assert_ok(weft_graph_input(graph, WEFT_F32, WEFT_SHAPE(2, 3), &input));
    assert_ok(weft_max_with_index(input, 1, NULL, &values, &indices));
    assert_ok(weft_graph_output(graph, values));
    assert_ok(weft_graph_output(graph, indices));
    assert_ok(weft_graph_run(graph, &x, 1, outputs, 2));
    assert_holds(outputs[0], "7 9");
    assert_holds(outputs[1], "1 0");
    RELEASE(x, input, values, indices, outputs[0], outputs[1]);
    weft_graph_release(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_output_that_is_not_wanted_is_not_computed),
        cmocka_unit_test(each_output_has_a_result_of_its_own),
        cmocka_unit_test(a_size_from_the_data_is_known_only_after_the_call),
        cmocka_unit_test(a_graph_records_several_outputs),
    };
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
