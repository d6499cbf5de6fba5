/* Seeded random graphs, compiled with their passes, against the reference of their unfused nodes.
 * `test_graph_random COUNT SEED` runs others, and more of them. */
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
} trial;

static weft_tensor *place(trial *own, const weft_description *tensor) {
    weft_operand operand = {.description = *tensor};
    operand.description.layout =
        (weft_layout)weft_random_between(&own->random, WEFT_NCHW, WEFT_IMAGE);
    operand.is_view = weft_random_one_in(&own->random, 5);
    weft_text_add(&own->layouts, " %d%s", operand.description.layout, operand.is_view ? "v" : "");
    weft_tensor *placed;
    assert_ok(weft_operand_fill(&operand, (weft_data_kind){0}, weft_random_bits(&own->random)));
    assert_ok(weft_place_operand(own->context, &operand, &operand.array, &placed));
    weft_array_free(&operand.array);
    return placed;
}

/* Returns how many nodes the launches are fewer by. */
static int check_graph(weft_context *context, uint64_t seed) {
    trial own = {context, {seed}};
    weft_text text = random_script(&own.random);
    weft_type precision = weft_random_one_in(&own.random, 4) ? WEFT_F16 : WEFT_F32;
    weft_graph *graph = graph_of(context, WEFT_GRAPH_OPTIONS(.precision = precision), text.text);
    weft_net *net = net_of(text.text);
    weft_tensor *inputs[MOST_NAMES], *outputs[MOST_NAMES];
    for (int index = 0; index < net->input_count; index++)
        inputs[index] = place(&own, &net->inputs[index]->description);
    for (int index = 0; index < net->output_count; index++)
        outputs[index] = place(&own, &net->outputs[index]->description);

    weft_graph_verdict verdict;
    weft_text problem = {0};
    if (weft_graph_check(context, graph, precision, inputs, outputs, &verdict) != WEFT_OK)
        weft_text_add(&problem, "%s", weft_last_error());
    else if (!weft_verdict_passes(&verdict.verdict))
        weft_graph_verdict_describe(&verdict, &problem);
    if (problem.length)
        FAIL("seed %d, %s, layouts%s: %s\n%s", (int)seed, weft_type_of(precision)->name,
             own.layouts.text, problem.text, text.text);

    int spared = -weft_graph_describe(graph).step_count;
    for (const weft_node *node = net->first; node; node = node->next)
        spared++;
    release_tensors(inputs, net->input_count);
    release_tensors(outputs, net->output_count);
    weft_net_release(net);
    weft_graph_release(graph);
    return spared;
}

TEST(fused_graphs_give_what_their_nodes_do) {
    const char *profiles[] = {"cpu", "nvidia", "adreno", "tiny"};
    int spared = 0;
    for (int index = 0; index < graph_count; index++) {
        uint64_t seed = first_seed + (uint64_t)index;
        weft_context *context = open_with_profile(profiles[seed % WEFT_LENGTH(profiles)]);
        spared += check_graph(context, seed);
        assert_int_equal(statistics_of(context).used_bytes, 0);
        weft_context_release(context);
    }
    assert_true(graph_count == 1 || spared > graph_count);
}

int main(int count, char **words) {
    if (count == 3) {
        graph_count = (int)strtol(words[1], NULL, 10);
        first_seed = strtoull(words[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(fused_graphs_give_what_their_nodes_do)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
