/* TensorFlow Lite models as graphs on a device. */
#include "graph/graph.h"
#include "harness/cases/random_data.h"
#include "import/tflite_file.h"
#include "support/device.h"

static void assert_runs(weft_model *model, const char *skipped, const arrays *inputs,
                        const weft_array *expected, int launches) {
    weft_graph *graph;
    arrays got = {0};
    assert_ok(weft_model_graph(model, shared_context, WEFT_GRAPH_OPTIONS(.skipped_passes = skipped),
                               &graph));
    assert_ok(run_graph(shared_context, graph, inputs, 1, &got));
    assert_int_equal(weft_graph_describe(graph).step_count, launches);
    assert_shape(got.at[0].shape, "1x13x11x4");
    assert_memory_equal(got.at[0].data, expected->data, weft_array_bytes(expected));
    arrays_free(&got);
    weft_graph_release(graph);
}

TEST(an_atrous_block_gives_the_same_bits_in_one_launch_as_in_three) {
    weft_model *model = tflite_atrous_block(false);
    arrays inputs = arrays_of("i8 1x13x11x5"), expected = {0};
    weft_fill_random(&inputs.at[0], (weft_data_kind){0}, 1);
    assert_ok(run_model(NULL, model, &inputs, &expected));
    assert_runs(model, NULL, &inputs, &expected.at[0], 1);
    assert_runs(model, "dilate", &inputs, &expected.at[0], 3);
    arrays_free(&inputs);
    arrays_free(&expected);
    weft_model_release(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_atrous_block_gives_the_same_bits_in_one_launch_as_in_three)};
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
