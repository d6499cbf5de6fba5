/* Counts what a graph must not do at a new shape: read weights, upload them, build programs, or
 * keep more memory. */
#include <math.h>
#include <stdlib.h>

#include "base/integers.h"
#include "base/random.h"
#include "graph/ir/constants.h"
#include "harness/checks/graph_check.h"
#include "script.h"
#include "support/device.h"

enum { WIDTH = 64, WORDS = 1030, MATRIX_BYTES = sizeof(float) * WIDTH * WIDTH };

/* Attention, between layers whose weights are transposed, shifted and scaled by the passes. The
 * first two layers share theirs. */
static const char attention[] =
    "x = input 1x64; q = matmul x w; a = matmul x w; b = add a bias; k = relu b; t = permute k "
    "axes=1,0; s = matmul q t; p = softmax s; c = matmul p q; d = matmul c w2; y = mul d bias; "
    "output y";
/* A table that tokens are looked up in, and that the last layer multiplies by. */
static const char tied[] = "ids = input 1:i32; x = gather table ids axis=0; t = permute table "
                           "axes=1,0; y = matmul x t; output y";

static int64_t elements_read;

static weft_status read_weights(weft_net *net, const weft_recipe *recipe, int64_t first,
                                int64_t count, void *elements) {
    (void)net;
    elements_read += count;
    for (int64_t at = 0; at < count; at++)
        ((float *)elements)[at] = (float)sin((double)(first + at) * recipe->numbers[0]) / 8;
    return WEFT_OK;
}

static weft_status add_weights(script *state, const char *name, weft_shape shape) {
    weft_recipe recipe = {read_weights, .goes_by_element = true, .numbers = {state->count + 0.7}};
    state->names[state->count] = name;
    return weft_net_derive(state->net, &recipe, &(weft_description){WEFT_F32, shape},
                           &state->values[state->count++]);
}

/* Records a script whose input has an open length, and whose weights count their reads. */
static weft_status record(void *text, weft_net *net) {
    script state = {net};
    net->inputs[0]->open_axes = 1;
    WEFT_TRY(add_weights(&state, "w", WEFT_SHAPE(WIDTH, WIDTH)));
    WEFT_TRY(add_weights(&state, "w2", WEFT_SHAPE(WIDTH, WIDTH)));
    WEFT_TRY(add_weights(&state, "bias", WEFT_SHAPE(WIDTH)));
    WEFT_TRY(add_weights(&state, "table", WEFT_SHAPE(WORDS, WIDTH)));
    return script_add_all(&state, text);
}

static void keep(void *text) {
    (void)text;
}

static weft_graph *open_graph(weft_context *context, const char *text, weft_type precision) {
    weft_graph *graph;
    assert_ok(weft_graph_from_source(context, WEFT_GRAPH_OPTIONS(.precision = precision),
                                     (weft_graph_source){(void *)text, 1, 1, record, keep},
                                     &graph));
    return graph;
}

static weft_tensor *unwritten(weft_context *context, int64_t length, int64_t width) {
    weft_tensor *x;
    assert_ok(weft_tensor_create(context, WEFT_F32, WEFT_SHAPE(length, width), WEFT_NCHW, &x));
    return x;
}

static void prepare_at(weft_context *context, weft_graph *graph, int64_t length) {
    weft_tensor *x = unwritten(context, length, WIDTH);
    assert_ok(weft_graph_prepare(graph, &x, 1, &(weft_tensor *){NULL}, 1));
    RELEASE(x);
}

static void assert_right(weft_context *context, weft_graph *graph, weft_type precision,
                         weft_tensor *x, weft_tensor *y) {
    weft_graph_verdict verdict;
    assert_ok(weft_graph_check(context, graph, precision, &x, &y, &verdict));
    assert_true(weft_verdict_passes(&verdict.verdict));
    RELEASE(x, y);
}

static weft_tensor *waves(weft_context *context, int64_t length) {
    weft_array array;
    weft_tensor *x = unwritten(context, length, WIDTH);
    assert_ok(weft_array_create(WEFT_F32, WEFT_SHAPE(length, WIDTH), &array));
    for (int64_t at = 0; at < length * WIDTH; at++)
        weft_element_store(WEFT_F32, array.data, at, cos((double)at));
    assert_ok(weft_tensor_write(x, array.data, WEFT_NCHW));
    weft_array_free(&array);
    return x;
}

static void check_new_lengths(const char *profile, weft_type precision) {
    weft_context *context = open_with_profile(profile);
    weft_graph *graph = open_graph(context, attention, precision);
    for (int64_t length = 1; length <= 128; length = length == 1 ? 16 : length * 8)
        prepare_at(context, graph, length);
    weft_statistics before = statistics_of(context);
    elements_read = 0;
    for (int64_t length = 1; length <= 512; length++)
        prepare_at(context, graph, length);
    weft_statistics after = statistics_of(context);
    assert_int_equal(elements_read, 0);
    assert_int_equal(after.uploaded_bytes, before.uploaded_bytes);
    assert_int_equal(after.compilations, before.compilations);
    assert_int_equal(after.launches, before.launches);
    /* Two packed matrices, two biases and a placeholder. */
    size_t matrices_bytes = precision == WEFT_F16 ? MATRIX_BYTES : 2 * MATRIX_BYTES;
    assert_in_range(weft_graph_describe(graph).constant_bytes, MATRIX_BYTES,
                    matrices_bytes + 2 * sizeof(float) * WIDTH + 1);
    const int64_t lengths[] = {2, 3, 16, 49, 131};
    for (int index = 0; index < WEFT_LENGTH(lengths); index++)
        assert_right(context, graph, precision, waves(context, lengths[index]),
                     unwritten(context, lengths[index], WIDTH));
    weft_graph_release(graph);
    assert_int_equal(statistics_of(context).used_bytes, 0);
    weft_context_release(context);
}

TEST(a_new_length_reads_uploads_and_builds_nothing_on_a_processor) {
    check_new_lengths("cpu", WEFT_F32);
}

TEST(a_new_length_reads_uploads_and_builds_nothing_on_a_phone) {
    check_new_lengths("adreno", WEFT_F16);
}

/* A norm, a gated layer and a layer with a residual, for a product and a way to get its weights. */
#define GATED_BLOCK(weights, product)                                                              \
    "x = input 1x64;" weights "n = rms_norm x bias; g = " product " n a; s = silu g; u = " product \
    " n b; m = mul s u; d = " product " m c; y = add d x; output y"

/* Many rows take two more launches, for the norm and the gate, and read the same packed weights. */
static void check_gated_block(const char *profile, const char *text) {
    weft_context *context = open_with_profile(profile);
    weft_graph *graph = open_graph(context, text, WEFT_F32);
    const int64_t lengths[] = {128, 16, 1, 2, 48, 49};
    weft_statistics before = {0};
    for (int index = 0; index < WEFT_LENGTH(lengths); index++) {
        int64_t length = lengths[index];
        assert_right(context, graph, WEFT_F32, waves(context, length),
                     unwritten(context, length, WIDTH));
        assert_int_equal(weft_graph_describe(graph).step_count, length > 48 ? 4 : 2);
        weft_statistics after = statistics_of(context);
        assert_true(index < 3 || after.compilations == before.compilations);
        assert_true(index < 1 || after.used_bytes < before.used_bytes + WIDTH * WIDTH / 2);
        before = after;
    }
    weft_graph_release(graph);
    weft_context_release(context);
}

TEST(a_few_rows_take_their_norm_and_gate_along_and_share_a_prompts_weights) {
    check_gated_block("cpu", GATED_BLOCK("a = mul w 64; b = mul w2 64; c = mul w w2;", "linear"));
    check_gated_block("nvidia", GATED_BLOCK("a = pack_blocks 64x64:u8 64x2; b = pack_blocks "
                                            "64x64:i8 64x2; c = pack_blocks 64x64:i8 64x2;",
                                            "block_linear"));
}

/* Four heads of queries share two of keys and values, and all are slices of the input. */
static const char grouped_heads[] =
    "x = input 1x64; r = reshape x shape=-1,8,8; h = permute r axes=1,0,2; q = slice h starts=0 "
    "stops=4; k = slice h starts=4 stops=6; v = slice h starts=6 stops=8; a = attention q k v "
    "causal=last; p = permute a axes=1,0,2; j = reshape p shape=-1,32; y = layer_norm j; output y";

TEST(attention_joins_its_heads_with_no_launch_and_one_program_at_all_lengths) {
    const char *profiles[] = {"cpu", "adreno"};
    for (int index = 0; index < WEFT_LENGTH(profiles); index++) {
        weft_context *context = open_with_profile(profiles[index]);
        weft_graph *graph = open_graph(context, grouped_heads, WEFT_F32);
        assert_right(context, graph, WEFT_F32, waves(context, 70),
                     unwritten(context, 70, WIDTH / 2));
        assert_int_equal(weft_graph_describe(graph).step_count, 2);
        weft_statistics before = statistics_of(context);
        for (int64_t length = 2; length <= 2000; length += 1 + length / 8)
            prepare_at(context, graph, length);
        assert_int_equal(statistics_of(context).compilations, before.compilations);
        weft_graph_release(graph);
        weft_context_release(context);
    }
}

TEST(a_prepared_graph_has_nothing_left_to_do_in_its_first_run) {
    weft_graph *graph = open_graph(shared_context, attention, WEFT_F32);
    weft_tensor *x = waves(shared_context, 20), *y = NULL;
    assert_ok(weft_graph_prepare(graph, &x, 1, &y, 1));
    assert_null(y);
    weft_statistics before = statistics_of(shared_context);
    assert_ok(weft_graph_run(graph, &x, 1, &y, 1));
    weft_statistics after = statistics_of(shared_context);
    assert_int_equal(after.compilations, before.compilations);
    assert_int_equal(after.allocations, before.allocations);
    assert_int_equal(after.uploaded_bytes, before.uploaded_bytes);
    assert_int_equal(after.launches - before.launches, weft_graph_describe(graph).step_count);
    assert_refused(weft_graph_prepare(graph, &x, 1, &x, 1), "overlaps");
    RELEASE(x, y);
    weft_graph_release(graph);
}

static int recordings;

static weft_status record_and_count(void *text, weft_net *net) {
    recordings++;
    return record(text, net);
}

/* How many of ten rounds' runs through that many lengths had to be planned, after the first round.
 */
static int plans_for(int lengths) {
    weft_graph *graph;
    weft_graph_source source = {(void *)attention, 1, 1, record_and_count, keep};
    assert_ok(weft_graph_from_source(shared_context, NULL, source, &graph));
    recordings = -lengths;
    for (int run = 0; run < 11 * lengths; run++)
        prepare_at(shared_context, graph, 2 + run % lengths);
    weft_graph_release(graph);
    return recordings;
}

TEST(one_shape_too_many_does_not_empty_the_cache) {
    assert_int_equal(plans_for(9), 0);
    assert_int_equal(plans_for(32), 0);
    assert_in_range(plans_for(33), 1, 10 * 33 / 4);
}

/* Adds a constant of the input's shape to it. */
static weft_status record_open_table(void *text, weft_net *net) {
    script state = {net};
    net->inputs[0]->open_axes = 1;
    WEFT_TRY(add_weights(&state, "table", net->inputs[0]->description.shape));
    state.values[0]->open_axes = 1;
    state.values[0]->open_elements = 1;
    return script_add_all(&state, text);
}

TEST(few_shapes_are_kept_if_each_has_a_large_constant) {
    enum { LENGTH = 8192, TABLE_BYTES = sizeof(float) * LENGTH * WIDTH };
    weft_graph *graph;
    weft_graph_source source = {"x = input 1x64; y = add x table; output y", 1, 1,
                                record_open_table, keep};
    assert_ok(weft_graph_from_source(shared_context, NULL, source, &graph));
    for (int less = 0; less < 20; less++)
        prepare_at(shared_context, graph, LENGTH - less);
    assert_in_range(statistics_of(shared_context).used_bytes, 7 * TABLE_BYTES, 8 * TABLE_BYTES);
    weft_graph_release(graph);
}

TEST(memory_stays_flat_at_random_lengths) {
    weft_graph *graph = open_graph(shared_context, attention, WEFT_F32);
    weft_random random = {1};
    weft_statistics settled = {0};
    for (int run = 0; run < 3000; run++) {
        weft_tensor *x = unwritten(shared_context, weft_random_between(&random, 2, 60), WIDTH);
        weft_tensor *y = NULL;
        assert_ok(weft_graph_run(graph, &x, 1, &y, 1));
        RELEASE(x, y);
        settled = run == 1000 ? statistics_of(shared_context) : settled;
    }
    assert_int_equal(statistics_of(shared_context).allocations, settled.allocations);
    assert_int_equal(statistics_of(shared_context).peak_bytes, settled.peak_bytes);
    weft_graph_release(graph);
}

TEST(a_table_that_is_also_a_layers_weights_is_held_once) {
    const char *profiles[] = {"cpu", "adreno"};
    for (int index = 0; index < WEFT_LENGTH(profiles); index++) {
        weft_context *context = open_with_profile(profiles[index]);
        weft_graph *graph = open_graph(context, tied, WEFT_F32);
        assert_right(context, graph, WEFT_F32,
                     tensor_of(context, WEFT_I32, WEFT_SHAPE(3), WEFT_NCHW, "1029 0 17"),
                     unwritten(context, 3, WORDS));
        assert_int_equal(weft_graph_describe(graph).constant_bytes,
                         weft_round_up(WORDS, 16) * WIDTH * sizeof(float));
        weft_graph_release(graph);
        weft_context_release(context);
    }
}

TEST(the_general_variant_steps_in_where_no_packed_copy_fits) {
    weft_text notes = {0};
    weft_options options = test_options();
    options.profile = "cpu";
    options.memory_limit = MATRIX_BYTES + MATRIX_BYTES / 2;
    options.on_note = keep_note;
    options.user_data = &notes;
    options.strict = false;
    unsetenv("WEFT_STRICT");
    weft_context *context = open_context(options);
    weft_graph *graph = open_graph(context, "x = input 1x64; y = matmul x w; output y", WEFT_F32);
    assert_right(context, graph, WEFT_F32, waves(context, 2), unwritten(context, 2, WIDTH));
    assert_string_equal(weft_graph_describe(graph).steps[0].variant, "general");
    assert_non_null(strstr(notes.text, "'tile' failed"));
    weft_graph_release(graph);
    weft_context_release(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_length_reads_uploads_and_builds_nothing_on_a_processor),
        cmocka_unit_test(a_new_length_reads_uploads_and_builds_nothing_on_a_phone),
        cmocka_unit_test(a_few_rows_take_their_norm_and_gate_along_and_share_a_prompts_weights),
        cmocka_unit_test(attention_joins_its_heads_with_no_launch_and_one_program_at_all_lengths),
        cmocka_unit_test(a_prepared_graph_has_nothing_left_to_do_in_its_first_run),
        cmocka_unit_test(one_shape_too_many_does_not_empty_the_cache),
        cmocka_unit_test(few_shapes_are_kept_if_each_has_a_large_constant),
        cmocka_unit_test(memory_stays_flat_at_random_lengths),
        cmocka_unit_test(a_table_that_is_also_a_layers_weights_is_held_once),
        cmocka_unit_test(the_general_variant_steps_in_where_no_packed_copy_fits),
    };
    return cmocka_run_group_tests(tests, open_shared_cpu_context, close_shared_context);
}
