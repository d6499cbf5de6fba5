/* Models that draw random numbers, on a device. */
#include <math.h>
#include <string.h>

#include "base/type.h"
#include "import/running.h"
#include "support/device.h"

static weft_graph *graph_of(const char *script) {
    weft_model *model;
    weft_graph *graph;
    assert_ok(script_parse(script, &model));
    assert_ok(weft_model_graph(model, shared_context, NULL, &graph));
    weft_model_release(model);
    return graph;
}

/* The outputs of one run, which the next call frees. */
static const weft_array *run(weft_graph *graph, const char *inputs, int output_count) {
    static arrays got;
    arrays given = arrays_of(inputs);
    arrays_free(&got);
    got = (arrays){0};
    assert_ok(run_graph(shared_context, graph, &given, output_count, &got));
    arrays_free(&given);
    return got.at;
}

static double element(const weft_array *array, int64_t at) {
    return weft_element_load(array->type, array->data, at);
}

/* The mean of the elements' powers. */
static double moment(const weft_array *array, int power) {
    double sum = 0;
    for (int64_t at = 0; at < weft_shape_count(&array->shape); at++)
        sum += pow(element(array, at), power);
    return sum / (double)weft_shape_count(&array->shape);
}

static double first_number(weft_graph *graph) {
    return element(run(graph, "f32 4", 1), 0);
}

TEST(a_seed_repeats_the_sequence_of_runs) {
    const char *script = "input x f32 4; y = RandomUniformLike x seed=3.0; output y";
    weft_graph *graph = graph_of(script), *again = graph_of(script);
    weft_tensor *x;
    assert_ok(weft_tensor_create(shared_context, WEFT_F32, WEFT_SHAPE(4), WEFT_NCHW, &x));
    assert_ok(weft_graph_prepare(again, &x, 1, &(weft_tensor *){NULL}, 1));
    double previous = -1;
    for (int count = 0; count < 4; count++) {
        double number = first_number(graph);
        assert_true(number != previous && number == first_number(again));
        previous = number;
    }
    RELEASE(x);
    weft_graph_release(graph);
    weft_graph_release(again);
}

TEST(without_a_seed_each_load_differs) {
    const char *script = "input x f32 4; y = RandomUniformLike x; output y";
    weft_graph *graph = graph_of(script), *again = graph_of(script);
    assert_true(first_number(graph) != first_number(again));
    weft_graph_release(graph);
    weft_graph_release(again);
}

/* The margins are about five standard errors of 40000 numbers. */
TEST(equal_nodes_of_constants_draw_apart_and_anew) {
    weft_graph *graph =
        graph_of("input x f32 4; a = RandomNormal shape=[40000] seed=1.0;"
                 "b = RandomNormal shape=[40000] seed=1.0; p = Mul a b; output a p");
    const weft_array *got = run(graph, "f32 4", 2);
    double first = element(got, 0);
    assert_float_equal(moment(&got[0], 1), 0, 0.025);
    assert_float_equal(moment(&got[0], 2), 1, 0.035);
    assert_float_equal(moment(&got[0], 4), 3, 0.25);
    assert_float_equal(moment(&got[1], 1), 0, 0.025);
    assert_true(element(run(graph, "f32 4", 2), 0) != first);
    weft_graph_release(graph);
}

TEST(choices_follow_their_probabilities) {
    weft_graph *graph = graph_of("input p f32 1; weight s i64 1 40000; e = Expand p s;"
                                 "coins = Bernoulli e seed=1.0; input l f32 1 3;"
                                 "picks = Multinomial l sample_size=40000 seed=1.0;"
                                 "output coins picks");
    /* The classes have the probabilities 1/4, 0 and 3/4. */
    const weft_array *got = run(graph, "f32 1 0.3; f32 1x3 0 -inf 1.0986123", 2);
    assert_float_equal(moment(&got[0], 1), 0.3, 0.012);
    assert_int_equal(got[1].type, WEFT_I32);
    assert_float_equal(moment(&got[1], 1), 1.5, 0.022);
    assert_true(moment(&got[1], 2) == 2 * moment(&got[1], 1));
    weft_graph_release(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_seed_repeats_the_sequence_of_runs),
        cmocka_unit_test(without_a_seed_each_load_differs),
        cmocka_unit_test(equal_nodes_of_constants_draw_apart_and_anew),
        cmocka_unit_test(choices_follow_their_probabilities),
    };
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
