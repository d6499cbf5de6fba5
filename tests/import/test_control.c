/* Branches, loops and shapes that depend on data, in both formats. Each model runs on the reference
 * and on the device. */
#include "graph/state.h"
#include "import/tflite_file.h"
#include "support/device.h"

static weft_model *onnx(const char *script) {
    weft_model *model;
    assert_ok(script_parse(script, &model));
    return model;
}

static weft_model *tflite(const tflite_tensor *const *subgraphs) {
    weft_model *model;
    assert_ok(tflite_parse_subgraphs(subgraphs, &model));
    return model;
}

/* `runs` has each run's inputs and then its outputs. One graph makes all the runs, so a segment
 * that was wrongly taken from the cache shows. This releases the model. */
static void assert_runs(weft_model *model, const char *const *runs) {
    weft_graph *graph;
    assert_ok(weft_model_graph(model, shared_context, NULL, &graph));
    for (; *runs; runs += 2) {
        assert_ok(try_model(model, runs[0], runs[1]));
        arrays given = arrays_of(runs[0]), expected = arrays_of(runs[1]), got = {0};
        assert_ok(run_graph(shared_context, graph, &given, expected.count, &got));
        if (!arrays_agree(&got, &expected))
            FAIL("on %s: %s", runs[0], weft_last_error());
        arrays_free(&given);
        arrays_free(&expected);
        arrays_free(&got);
    }
    weft_graph_release(graph);
    weft_model_release(model);
}

#define RUNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Twenty numbers are too many for the host to read, so only the device knows their sum. */
#define SUM_OF_X "input x f32 20; sum = ReduceSum x keepdims=0;"

TEST(a_shape_may_come_from_the_device) {
    assert_runs(onnx(SUM_OF_X "n = Cast sum to=7; weight one i64 1 1; weight zero i64 1 0;"
                              "end_ = Mul n one; y = Slice x zero end_; z = Neg y; output z sum"),
                RUNS("f32 20 1 2 0 ...", "f32 3 -1 -2 0; f32 scalar 3", "f32 20 2 0 ...",
                     "f32 2 -2 0; f32 scalar 2", "f32 20 0 ...", "f32 0; f32 scalar 0"));
}

TEST(the_device_may_choose_a_branch) {
    assert_runs(onnx(SUM_OF_X "weight zero f32 scalar 0; c = Greater sum zero;"
                              "graph t; p = Neg sum; output p; end;"
                              "graph e; q = Add x x; output q; end;"
                              "y = If c then_branch={t} else_branch={e}; z = Add y sum; output z"),
                RUNS("f32 20 1 ...", "f32 scalar 0", "f32 20 -1 ...", "f32 20 -22 ...",
                     "f32 20 2 ...", "f32 scalar 0"));
}

/* It doubles x, and stacks the sum that x had before. */
#define DOUBLING(condition)                                                                        \
    "weight limit f32 scalar 100; weight yes bool scalar 1; graph b; input i i64; input c bool;"   \
    "input s f32 20; row = ReduceSum s keepdims=0; t = Add s s; " condition                        \
    "; output d t row; end;"

TEST(a_loop_makes_as_many_trips_as_it_is_given) {
    assert_runs(onnx("input x f32 20; input n i64;" DOUBLING(
                    "d = Identity c") "y,rows = Loop n yes x body={b}; output y rows"),
                RUNS("f32 20 1 ...; i64 scalar 3", "f32 20 8 ...; f32 3 20 40 80",
                     "f32 20 1 ...; i64 scalar 0", "f32 20 1 ...; f32 0",
                     "f32 20 3 ...; i64 scalar 1", "f32 20 6 ...; f32 1 60"));
}

TEST(the_device_may_end_a_loop) {
    assert_runs(onnx("input x f32 20;" DOUBLING(
                    "d = Less row limit") "y,rows = Loop _ yes x body={b}; output y rows"),
                RUNS("f32 20 1 ...", "f32 20 16 ...; f32 4 20 40 80 160", "f32 20 9 ...",
                     "f32 20 18 ...; f32 1 180"));
}

/* Trip i of the outer loop adds x to the state i times. */
TEST(loops_nest) {
    assert_runs(onnx("input x f32 20; input n i64; graph inner; input j i64; input d bool;"
                     "input u f32 20; v = Add u x; output d v; end;"
                     "graph outer; input i i64; input c bool; input s f32 20;"
                     "t = Loop i _ s body={inner}; output c t; end;"
                     "y = Loop n _ x body={outer}; output y"),
                RUNS("f32 20 1 ...; i64 scalar 5", "f32 20 11 ...", "f32 20 2 ...; i64 scalar 2",
                     "f32 20 4 ..."));
}

/* Both trips start the inner loop, and only the second waits for its result. */
TEST(a_loop_that_a_trip_did_without_starts_afresh) {
    assert_runs(onnx("input x f32 20; input n i64; weight yes bool scalar 1;"
                     "weight zero i64 scalar 0; weight two i64 scalar 2;"
                     "graph inner; input j i64; input d bool; input u f32 20; v = Add u u;"
                     "output d v; end;"
                     "graph both; a = Add s s; b = Loop n _ s body={inner}; output a b; end;"
                     "graph neither; output s s; end;"
                     "graph first; output p; end; graph second; output q; end;"
                     "graph outer; input i i64; input c bool; input s f32 20;"
                     "p,q = If yes then_branch={both} else_branch={neither}; e = Equal i zero;"
                     "t = If e then_branch={first} else_branch={second}; output c t; end;"
                     "y = Loop two _ x body={outer}; output y"),
                RUNS("f32 20 1 ...; i64 scalar 3", "f32 20 16 ..."));
}

TEST(a_body_may_take_the_trip_and_the_condition_as_lists) {
    assert_runs(onnx("input n i64; graph b; input i i64 1; input c bool 1; output c i c; end;"
                     "trips,conditions = Loop n _ body={b}; output trips conditions"),
                RUNS("i64 scalar 3", "i64 3x1 0 1 2; bool 3x1 1 1 1"));
}

TEST(a_state_may_grow) {
    assert_runs(
        onnx("input x f32 1; input n i64; graph b; input i i64; input c bool; input s f32 m;"
             "u = Add s x; t = Concat x u axis=0; output c t; end;"
             "y = Loop n _ x body={b}; output y"),
        RUNS("f32 1 2; i64 scalar 3", "f32 4 2 4 6 8"));
}

/* This is too long to unroll whole. */
TEST(a_long_scan_sums_every_row) {
    assert_runs(
        onnx("input x f32 n 2; weight none f32 2 0 0; graph b; input s f32 2; input r f32 2;"
             "t = Add s r; output t t; end;"
             "y,sums = Scan none x body={b} num_scan_inputs=1;"
             "total = ReduceSum sums keepdims=0; output y total"),
        RUNS("f32 3x2 1 ...", "f32 2 3 3; f32 scalar 12", "f32 600x2 1 ...",
             "f32 2 600 600; f32 scalar 360600"));
}

TEST(a_loop_that_never_ends_is_stopped) {
    weft_model *model =
        onnx("input x f32 1; graph b; input i i64; input c bool; input s f32 1; output c s; end;"
             "y = Loop _ _ x body={b}; output y");
    arrays given = arrays_of("f32 1"), got = {0};
    weft_graph *graph;
    assert_ok(weft_model_graph(model, shared_context, NULL, &graph));
    graph->most_calls = 100; /* the real limit takes seconds to reach */
    assert_fails(run_graph(shared_context, graph, &given, 1, &got), WEFT_UNSUPPORTED,
                 "loops have not ended after 100 trips");
    weft_graph_release(graph);
    arrays_free(&given);
    weft_model_release(model);
}

TEST(a_loop_that_does_not_fit_its_body_is_refused) {
    weft_model *model;
    assert_refused(script_parse("input x f32 1; graph b; input i i64; output i; end;"
                                "y = Loop _ _ x body={b}; output y",
                                &model),
                   "its body has other inputs or outputs");
}

#define IF(then, otherwise) WEFT_LIST(92, then, otherwise)
#define WHILE(condition, body) WEFT_LIST(93, condition, body)
#define AXIS_0                                                                                     \
    { "axis", "i32 1 0", STORED }

/* The halves become floats before the branch, and are read after it. */
TEST(the_device_may_choose_a_subgraph) {
    assert_runs(
        tflite(SUBGRAPHS(
            TENSORS({"x", "f32 20"}, AXIS_0, {"zero", "f32 scalar 0", STORED},
                    {"halves", "f16 20 3 ...", STORED}, NODE("w", "f32 20", "DEQUANTIZE", "halves"),
                    NODE("sum", "f32 scalar", "SUM", "x axis"),
                    NODE("c", "bool scalar", "GREATER", "sum zero"),
                    NODE("y", "f32 20", "IF", "c x", IF(1, 2)), NODE("z", "f32 20", "MUL", "y w")),
            TENSORS({"a", "f32 20"}, NODE("b", "f32 20", "NEG", "a")),
            TENSORS({"a", "f32 20"}, NODE("b", "f32 20", "ADD", "a a")))),
        RUNS("f32 20 1 ...", "f32 20 -3 ...", "f32 20 -1 ...", "f32 20 -6 ..."));
}

#define STATES                                                                                     \
    {"i", "i32 scalar"}, {"s", "f32 20"}, {                                                        \
        "step", "f32 20"                                                                           \
    }
#define ADDING_LOOP(...)                                                                           \
    SUBGRAPHS(TENSORS({"x", "f32 20"}, {"first", "i32 scalar 0", STORED},                          \
                      NODE("trips", "i32 scalar", "WHILE", "first x x", WHILE(1, 2)),              \
                      ALSO("y", "f32 20"), ALSO("same", "f32 20"), OUTPUTS("trips y")),            \
              TENSORS(STATES, __VA_ARGS__),                                                        \
              TENSORS(STATES, {"one", "i32 scalar 1", STORED},                                     \
                      NODE("j", "i32 scalar", "ADD", "i one"),                                     \
                      NODE("t", "f32 20", "ADD", "s step"), OUTPUTS("j t step")))

TEST(a_while_that_counts_is_unrolled_in_parts) {
    assert_runs(tflite(ADDING_LOOP({"count", "i32 scalar 500", STORED},
                                   NODE("c", "bool scalar", "LESS", "i count"))),
                RUNS("f32 20 1 ...", "i32 scalar 500; f32 20 501 ..."));
}

TEST(the_device_may_end_a_while) {
    assert_runs(tflite(ADDING_LOOP(AXIS_0, {"limit", "f32 scalar 100", STORED},
                                   NODE("sum", "f32 scalar", "SUM", "s axis"),
                                   NODE("c", "bool scalar", "LESS", "sum limit"))),
                RUNS("f32 20 1 ...", "i32 scalar 4; f32 20 5 ...", "f32 20 7 ...",
                     "i32 scalar 0; f32 20 7 ...", "f32 20 2 ...", "i32 scalar 2; f32 20 6 ..."));
}

TEST(subgraphs_that_call_themselves_or_do_not_fit_are_refused) {
    weft_model *model;
    const tflite_tensor *calling_itself =
        TENSORS({"c", "bool scalar"}, NODE("y", "bool scalar", "IF", "c c", IF(0, 0)));
    assert_refused(tflite_parse(calling_itself, &model), "would grow");
    assert_refused(
        tflite_parse(TENSORS({"c", "bool scalar"}, NODE("y", "bool scalar", "IF", "c", IF(0, 0))),
                     &model),
        "other inputs or outputs");
    assert_refused(tflite_parse(TENSORS({"c", "bool scalar"},
                                        NODE("y", "bool scalar", "IF", "c c", IF(7, -1))),
                                &model),
                   "damaged");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shape_may_come_from_the_device),
        cmocka_unit_test(the_device_may_choose_a_branch),
        cmocka_unit_test(a_loop_makes_as_many_trips_as_it_is_given),
        cmocka_unit_test(the_device_may_end_a_loop),
        cmocka_unit_test(loops_nest),
        cmocka_unit_test(a_loop_that_a_trip_did_without_starts_afresh),
        cmocka_unit_test(a_body_may_take_the_trip_and_the_condition_as_lists),
        cmocka_unit_test(a_state_may_grow),
        cmocka_unit_test(a_long_scan_sums_every_row),
        cmocka_unit_test(a_loop_that_never_ends_is_stopped),
        cmocka_unit_test(a_loop_that_does_not_fit_its_body_is_refused),
        cmocka_unit_test(the_device_may_choose_a_subgraph),
        cmocka_unit_test(a_while_that_counts_is_unrolled_in_parts),
        cmocka_unit_test(the_device_may_end_a_while),
        cmocka_unit_test(subgraphs_that_call_themselves_or_do_not_fit_are_refused),
    };
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
