/* An index outside its axis fails the reads of what it has spoiled, and nothing else. */
#include "support/device.h"

/* Gathers two elements of {0, 1, 2, 3, 4}. */
static weft_tensor *gathered(weft_type type, const char *indices, const weft_argument *arguments) {
    weft_tensor *inputs[] = {ramp(shared_context, WEFT_SHAPE(5), WEFT_NCHW),
                             tensor_of(shared_context, type, WEFT_SHAPE(2), WEFT_NCHW, indices)},
                *y;
    assert_ok(weft_run("gather", inputs, 2, arguments, NULL, &y));
    RELEASE(inputs[0], inputs[1]);
    return y;
}

static weft_status read_two(weft_tensor *y) {
    float values[2];
    return weft_tensor_read(y, values, WEFT_NCHW);
}

TEST(the_read_names_the_op_and_the_index) {
    weft_tensor *past = gathered(WEFT_I32, "4 5", NULL), *before = gathered(WEFT_I32, "-6 0", NULL);
    weft_tensor *wide = gathered(WEFT_I64, "4294967297 0", NULL);
    weft_tensor *negative = gathered(WEFT_I32, "-1 0", WEFT_ARGUMENTS(WEFT_NUMBERS("from_end", 0)));
    assert_refused(read_two(past), "gather", "index 5 is outside axis 0", "5 elements");
    assert_refused(read_two(before), "index -6");
    assert_refused(read_two(wide), "index 4294967297");
    assert_refused(read_two(negative), "index -1");
    assert_refused(read_two(past), "index 5");
    assert_ok(weft_context_finish(shared_context));
    RELEASE(past, before, wide, negative);
}

TEST(a_tuples_bad_index_is_named_with_its_own_axis) {
    weft_tensor *x = ramp(shared_context, WEFT_SHAPE(2, 1), WEFT_NCHW), *picked, *updated;
    weft_tensor *updates = ramp(shared_context, WEFT_SHAPE(2), WEFT_NCHW);
    weft_tensor *tuples =
        tensor_of(shared_context, WEFT_I32, WEFT_SHAPE(2, 2), WEFT_NCHW, "1 0 0 1");
    assert_ok(weft_gather_nd(x, tuples, 0, NULL, &picked));
    assert_ok(weft_scatter_nd(x, tuples, updates, WEFT_SCATTER_REPLACE, NULL, &updated));
    assert_refused(read_two(picked), "gather_nd", "index 1 is outside axis 1");
    assert_refused(read_two(updated), "scatter_nd", "index 1 is outside axis 1");
    RELEASE(x, updates, tuples, picked, updated);
}

TEST(a_position_outside_the_rotary_tables_is_named) {
    weft_tensor *x = ramp(shared_context, WEFT_SHAPE(1, 2), WEFT_NCHW), *y;
    weft_tensor *table = ramp(shared_context, WEFT_SHAPE(3, 1), WEFT_NCHW);
    weft_tensor *position =
        tensor_of(shared_context, WEFT_I64, WEFT_SHAPE(1), WEFT_NCHW, "4294967297");
    assert_ok(weft_rotary_embedding(x, table, table, position, false, 0, NULL, &y));
    assert_refused(read_two(y), "rotary_embedding", "index 4294967297", "3 elements");
    RELEASE(x, table, position, y);
}

TEST(zero_can_be_asked_for) {
    weft_tensor *y = gathered(WEFT_I32, "-1 5", WEFT_ARGUMENTS(WEFT_WORD("outside", "zero")));
    assert_holds(y, "4 0");
    weft_tensor_release(y);
}

TEST(only_what_follows_from_a_bad_index_is_spoiled) {
    weft_tensor *bad = gathered(WEFT_I32, "1 9", NULL), *good = gathered(WEFT_I32, "1 -5", NULL),
                *sum;
    weft_transfer *transfer;
    float values[2] = {7, 8};
    void *mapping;
    assert_ok(weft_add(good, bad, NULL, &sum));
    assert_holds(good, "1 0");
    assert_ok(weft_tensor_start_read(sum, (float[2]){0}, WEFT_NCHW, &transfer));
    assert_refused(weft_transfer_wait(transfer), "index 9");
    assert_refused(weft_tensor_map(bad, &mapping), "index 9");
    assert_ok(weft_tensor_write(bad, values, WEFT_NCHW));
    assert_ok(weft_add(good, bad, WEFT_RESULT(.into = sum), NULL));
    assert_holds(sum, "8 8");
    RELEASE(bad, good, sum);
}

TEST(a_wait_reports_a_fault_once_even_if_the_result_is_gone) {
    weft_tensor_release(gathered(WEFT_I32, "1 9", NULL));
    weft_tensor_release(gathered(WEFT_I32, "1 8", NULL));
    assert_refused(weft_context_finish(shared_context), "index 9");
    assert_ok(weft_context_finish(shared_context));
}

TEST(a_fault_is_not_lost_among_many_gathers) {
    weft_tensor *total = gathered(WEFT_I32, "1 9", NULL);
    weft_tensor *x = ramp(shared_context, WEFT_SHAPE(5), WEFT_NCHW), *term;
    weft_tensor *indices = tensor_of(shared_context, WEFT_I32, WEFT_SHAPE(2), WEFT_NCHW, "1 2");
    for (int turn = 0; turn < 200; turn++) {
        assert_ok(weft_gather(x, indices, 0, NULL, &term));
        assert_ok(weft_add(total, term, WEFT_RESULT(.into = total), NULL));
        weft_tensor_release(term);
    }
    assert_refused(read_two(total), "index 9");
    assert_ok(weft_context_finish(shared_context));
    RELEASE(total, x, indices);
}

static weft_graph *gather_graph(void) {
    weft_graph *graph;
    weft_tensor *table = ramp(shared_context, WEFT_SHAPE(5), WEFT_NCHW), *indices, *y;
    assert_ok(weft_graph_create(shared_context, NULL, &graph));
    assert_ok(weft_graph_input(graph, WEFT_I32, WEFT_SHAPE(2), &indices));
    assert_ok(weft_gather_elements(table, indices, 0, NULL, &y));
    assert_ok(weft_graph_output(graph, y));
    RELEASE(table, indices, y);
    return graph;
}

TEST(a_graph_fails_its_first_run_or_the_read_after_a_later_one) {
    weft_graph *graph = gather_graph();
    weft_tensor *bad = tensor_of(shared_context, WEFT_I32, WEFT_SHAPE(2), WEFT_NCHW, "7 0"),
                *y = NULL;
    weft_tensor *good = tensor_of(shared_context, WEFT_I32, WEFT_SHAPE(2), WEFT_NCHW, "3 0");
    assert_refused(weft_graph_run(graph, &bad, 1, &y, 1), "gather_elements", "index 7");
    assert_null(y);
    assert_ok(weft_graph_run(graph, &good, 1, &y, 1));
    assert_refused(weft_graph_run_checked(graph, &bad, 1, &y, 1), "index 7");
    assert_ok(weft_graph_run(graph, &good, 1, &y, 1));
    assert_holds(y, "3 0");
    assert_ok(weft_graph_run(graph, &bad, 1, &y, 1));
    weft_graph_release(graph);
    assert_refused(read_two(y), "gather_elements", "index 7");
    RELEASE(bad, good, y);
}

TEST(a_graph_passes_on_the_fault_of_its_input) {
    weft_graph *graph = gather_graph();
    weft_tensor *bad = gathered(WEFT_I32, "1 9", NULL), *indices, *y = NULL;
    assert_ok(weft_convert(bad, WEFT_RESULT(.type = WEFT_I32), &indices));
    assert_ok(weft_graph_run(graph, &indices, 1, &y, 1));
    assert_refused(read_two(y), "index 9");
    weft_graph_release(graph);
    RELEASE(bad, indices, y);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_read_names_the_op_and_the_index),
        cmocka_unit_test(a_tuples_bad_index_is_named_with_its_own_axis),
        cmocka_unit_test(a_position_outside_the_rotary_tables_is_named),
        cmocka_unit_test(zero_can_be_asked_for),
        cmocka_unit_test(only_what_follows_from_a_bad_index_is_spoiled),
        cmocka_unit_test(a_wait_reports_a_fault_once_even_if_the_result_is_gone),
        cmocka_unit_test(a_fault_is_not_lost_among_many_gathers),
        cmocka_unit_test(a_graph_fails_its_first_run_or_the_read_after_a_later_one),
        cmocka_unit_test(a_graph_passes_on_the_fault_of_its_input),
    };
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
