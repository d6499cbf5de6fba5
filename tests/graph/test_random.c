/* Runs seeded random graphs with all their passes, and compares them with the reference of their
 * unfused nodes. `test_graph_random COUNT SEED` runs COUNT graphs from that seed on. */
#include <stdlib.h>

#include "base/integers.h"
#include "harness/checks/graph_check.h"
#include "harness/device/device_case.h"
#include "random_scripts.h"
#include "script.h"
#include "support/device.h"

static int graph_count = 24;
static uint64_t first_seed = 0;

typedef struct {
    weft_context *context;
    weft_random random;
    weft_text layouts;
} graph_trial;

/* Makes a tensor of random data in a random layout, at times as a view, and notes the layout for a
 * failure's message. */
static weft_tensor *place(graph_trial *test_case, const weft_description *tensor) {
    weft_operand operand = {.description = *tensor};
    operand.description.layout =
        (weft_layout)weft_random_between(&test_case->random, WEFT_NCHW, WEFT_IMAGE);
    operand.is_view = weft_random_one_in(&test_case->random, 5);
    weft_text_add(&test_case->layouts, " %d%s", operand.description.layout,
                  operand.is_view ? "v" : "");
    weft_tensor *placed;
    assert_ok(
        weft_operand_fill(&operand, (weft_data_kind){0}, weft_random_bits(&test_case->random)));
    assert_ok(weft_place_operand(test_case->context, &operand, &operand.array, &placed));
    weft_array_free(&operand.array);
    return placed;
}

typedef struct {
    const char *text;
    unsigned open_axes; /* of every input */
} open_script;

static weft_status record_with_open_axes(void *data, weft_net *net) {
    const open_script *source = data;
    for (int index = 0; index < net->input_count; index++)
        net->inputs[index]->open_axes = source->open_axes % (1U << weft_rank(net->inputs[index]));
    return script_record((void *)source->text, net);
}

static void keep(void *data) {
    (void)data;
}

/* Returns the number of the net's nodes minus the number of the executable's steps. */
static int check_graph(weft_context *context, uint64_t seed) {
    graph_trial test_case = {context, {seed}};
    weft_text text = random_script(&test_case.random);
    weft_type precision = weft_random_one_in(&test_case.random, 4) ? WEFT_F16 : WEFT_F32;
    weft_net *net = net_of(text.text);
    /* In half of each profile's graphs, some axes count as open. */
    open_script source = {text.text, seed / 4 % 2 ? (unsigned)(seed * 7 % 15 + 1) : 0};
    weft_graph *graph;
    assert_ok(
        weft_graph_from_source(context, WEFT_GRAPH_OPTIONS(.precision = precision),
                               (weft_graph_source){&source, net->input_count, net->output_count,
                                                   record_with_open_axes, keep},
                               &graph));
    weft_tensor *inputs[MOST_NAMES], *outputs[MOST_NAMES];
    for (int index = 0; index < net->input_count; index++)
        inputs[index] = place(&test_case, &net->inputs[index]->description);
    for (int index = 0; index < net->output_count; index++)
        outputs[index] = place(&test_case, &net->outputs[index]->description);

    weft_graph_verdict verdict;
    weft_text failure = {0};
    if (weft_graph_check(context, graph, precision, inputs, outputs, &verdict) != WEFT_OK)
        weft_text_add(&failure, "%s", weft_last_error());
    else if (!weft_verdict_passes(&verdict.verdict))
        weft_graph_verdict_describe(&verdict, &failure);
    if (failure.length)
        FAIL("seed %d, %s, layouts%s: %s\n%s", (int)seed, weft_type_of(precision)->name,
             test_case.layouts.text, failure.text, text.text);

    int saved = -weft_graph_describe(graph).step_count;
    for (const weft_node *node = net->first; node; node = node->next)
        saved++;
    release_tensors(inputs, net->input_count);
    release_tensors(outputs, net->output_count);
    weft_net_release(net);
    weft_graph_release(graph);
    return saved;
}

TEST(fused_graphs_give_what_their_nodes_do) {
    const char *profiles[] = {"cpu", "nvidia", "adreno", "tiny"};
    int saved = 0;
    for (int index = 0; index < graph_count; index++) {
        uint64_t seed = first_seed + (uint64_t)index;
        weft_context *context = open_with_profile(profiles[seed % WEFT_LENGTH(profiles)]);
        saved += check_graph(context, seed);
        assert_int_equal(statistics_of(context).used_bytes, 0);
        weft_context_release(context);
    }
    assert_true(graph_count == 1 || saved > graph_count);
}

int main(int count, char **words) {
    if (count == 3) {
        graph_count = (int)strtol(words[1], NULL, 10);
        first_seed = strtoull(words[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(fused_graphs_give_what_their_nodes_do)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
