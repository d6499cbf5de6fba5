/* Models as graphs on a device. */
#include "import/running.h"
#include "support/device.h"

/* The graph is all that keeps the model alive. */
static weft_graph *graph_of(const char *script) {
    weft_model *model;
    weft_graph *graph;
    assert_ok(script_parse(script, &model));
    assert_ok(weft_model_graph(model, shared_context, NULL, &graph));
    weft_model_release(model);
    return graph;
}

static void assert_gives(weft_graph *graph, const char *inputs, const char *outputs) {
    arrays given = arrays_of(inputs), expected = arrays_of(outputs), got = {0};
    assert_ok(run_graph(shared_context, graph, &given, expected.count, &got));
    if (!arrays_agree(&got, &expected))
        FAIL("on %s: %s", inputs, weft_last_error());
    arrays_free(&given);
    arrays_free(&expected);
    arrays_free(&got);
}

TEST(open_sizes_follow_each_runs_inputs) {
    weft_graph *graph =
        graph_of("input x f32 n h w; weight rest i64 1 -1; n = Shape x end=1;"
                 "s = Concat n rest axis=0; f = Reshape x s; y = ReduceSum f rest; output y");
    assert_gives(graph, "f32 1x2x2", "f32 1x1 6");
    assert_gives(graph, "f32 2x1x3", "f32 2x1 3 12");
    assert_gives(graph, "f32 1x2x2 1 1 1 1", "f32 1x1 4");
    weft_graph_release(graph);
}

TEST(axes_that_are_an_input_are_read_on_each_run) {
    weft_graph *graph = graph_of("input x f32 2 2; input a i64 1; y = ReduceSum x a; output y");
    assert_gives(graph, "f32 2x2; i64 1 0", "f32 1x2 2 4");
    assert_gives(graph, "f32 2x2; i64 1 1", "f32 2x1 1 5");
    weft_graph_release(graph);
}

TEST(weights_may_be_halves) {
    weft_graph *graph = graph_of("input x f32 1 2; weight w f16 2x2 0.5 1 2 4; h = Cast x to=10;"
                                 "p = Gemm h w; y = Cast p to=1; output y");
    assert_gives(graph, "f32 1x2 2 3", "f32 1x2 7 14");
    weft_graph_release(graph);
}

TEST(an_output_may_be_an_input_a_weight_or_another_output) {
    weft_graph *graph = graph_of("input x f32 2; input unused f32 1; weight w f32 1 7; y = Neg x;"
                                 "z = Identity y; output x w y z");
    assert_gives(graph, "f32 2 1 2; f32 1", "f32 2 1 2; f32 1 7; f32 2 -1 -2; f32 2 -1 -2");
    weft_graph_release(graph);
}

TEST(an_unsupported_model_gives_no_graph) {
    weft_model *model;
    weft_graph *graph;
    assert_ok(script_parse("input x f32 2 2; y = Det x; output y", &model));
    assert_fails(weft_model_graph(model, shared_context, NULL, &graph), WEFT_UNSUPPORTED, "Det");
    assert_null(graph);
    weft_model_release(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(open_sizes_follow_each_runs_inputs),
        cmocka_unit_test(axes_that_are_an_input_are_read_on_each_run),
        cmocka_unit_test(weights_may_be_halves),
        cmocka_unit_test(an_output_may_be_an_input_a_weight_or_another_output),
        cmocka_unit_test(an_unsupported_model_gives_no_graph),
    };
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
