/* Memory plans, made and simulated on the host: where values lie, and what is launched. */
#include "base/integers.h"
#include "graph/memory/planning.h"
#include "graph/passes/passes.h"
#include "plan_simulation.h"
#include "random_scripts.h"
#include "script.h"
#include "support/planning.h"

static const weft_device device = {.largest_allocation = 1 << 30, .image_side = 16384};

/* Runs the passes on the script's net, plans its memory and simulates the plan. The caller's
 * tensors get layouts from `random`, or are row-major if that is NULL. The test must release the
 * plan's net. */
static weft_memory_plan plan_for(const char *text, const char *profile_name,
                                 const weft_device *limits, const weft_graph_options *options,
                                 weft_random *random) {
    weft_net *net = net_of(text);
    weft_pass_options passes;
    assert_ok(weft_passes_choose(options, &passes));
    if (weft_passes_run_early(net, &passes) != WEFT_OK ||
        weft_passes_run(net, &passes, NULL) != WEFT_OK)
        FAIL("%s: %s", text, weft_last_error());
    int count = net->input_count + net->output_count;
    weft_signature *tensors = weft_net_allocate(net, sizeof *tensors * (size_t)count);
    for (int index = 0; index < count; index++) {
        const weft_value *value =
            index < net->input_count ? net->inputs[index] : net->outputs[index - net->input_count];
        tensors[index] = weft_signature_of_new(&value->description);
        if (random)
            tensors[index].view =
                weft_view_dense(&value->description.shape,
                                (weft_layout)weft_random_between(random, WEFT_NCHW, WEFT_NCHW16C));
    }
    const weft_profile *profile;
    weft_memory_plan plan;
    assert_ok(weft_profile_find(profile_name, &profile));
    assert_ok(weft_memory_plan_create(net, profile, limits, tensors, &plan));
    if (!simulate_plan(&plan))
        FAIL("a value is lost under %s in %s", profile_name, text);
    return plan;
}

TEST(no_value_is_lost_in_any_random_net) {
    const char *profiles[] = {"cpu", "nvidia", "adreno", "mali"};
    const char *skipped[] = {"", "", "fuse", "prune,fold,simplify,shuffles,hoist"};
    for (uint64_t seed = 0; seed < 1500; seed++) {
        weft_random random = {seed};
        weft_text text = random_script(&random);
        weft_graph_options options =
            *WEFT_GRAPH_OPTIONS(.precision = weft_random_one_in(&random, 4) ? WEFT_F16 : WEFT_F32,
                                .dequantize = weft_random_one_in(&random, 4),
                                .skipped_passes = skipped[weft_random_between(&random, 0, 3)]);
        weft_net_release(plan_for(text.text, profiles[seed % 4], &device, &options, &random).net);
    }
}

/* All the branches are alive at once, which is more than a period of the interval index lists. */
TEST(no_value_is_lost_when_hundreds_are_alive) {
    enum { BRANCHES = 600 };
    for (const char **profile = (const char *[]){"cpu", "adreno", NULL}; *profile; profile++) {
        weft_net *net = net_of("x = input 1x4x3x3; y = conv2d x 4x4x1x1; output y");
        weft_value *branches[BRANCHES], *sum = net->outputs[0];
        for (int index = 0; index < BRANCHES; index++)
            assert_ok(weft_net_call(net, "softmax", &sum, 1,
                                    WEFT_ARGUMENTS(WEFT_NUMBERS("axis", 1)), NULL,
                                    &branches[index]));
        for (int index = BRANCHES - 1; index >= 0; index--)
            assert_ok(weft_net_call(net, "matmul", (weft_value *[]){sum, branches[index]}, 2, NULL,
                                    NULL, &sum));
        assert_ok(weft_net_output(net, sum));
        weft_memory_plan plan;
        assert_ok(plan_net(net, paper_context(*profile), &plan));
        assert_true(simulate_plan(&plan));
        weft_net_release(net);
    }
}

#define IMAGE "x = input 1x8x16x16; "
#define CONVOLVED IMAGE "c = conv2d x 8x8x1x1; "

TEST(views_and_concats_cost_no_launch) {
    const struct {
        const char *script;
        int tasks;
    } examples[] = {
        {CONVOLVED "p = permute c axes=0,2,3,1; y = reshape p shape=1,256,8; output y", 1},
        {CONVOLVED "f = flatten c start=1; y = linear f 4x2048; output y", 2},
        {CONVOLVED "d = conv2d x 4x8x1x1; y = concat c d axis=1; output y", 2},
        {CONVOLVED "d = conv2d x 8x8x1x1; j = concat c d axis=1; s = channel_shuffle j groups=2;"
                   "y = conv2d s 4x16x1x1; output y",
         3},
        {CONVOLVED "h = slice c starts=0,4 stops=1,8; y = conv2d h 4x4x1x1; output y", 2},
        {CONVOLVED "j = concat c x axis=1; y = relu j; output y", 3},
        {CONVOLVED "output c c x", 3},
    };
    const char *profiles[] = {"cpu", "nvidia", "adreno"};
    for (int index = 0; index < WEFT_LENGTH(examples) * WEFT_LENGTH(profiles); index++) {
        const char *text = examples[index / 3].script;
        weft_memory_plan plan = plan_for(text, profiles[index % 3], &device, NULL, NULL);
        if (plan.task_count != examples[index / 3].tasks)
            FAIL("%d tasks under %s for %s", plan.task_count, profiles[index % 3], text);
        weft_net_release(plan.net);
    }
}

static const char five_layers[] = CONVOLVED "d = conv2d c 8x8x1x1; e = conv2d d 8x8x1x1;"
                                            "f = conv2d e 8x8x1x1; y = conv2d f 8x8x1x1;"
                                            "output y";
enum { LAYER_BYTES = 8 * 16 * 16 * 4 };

TEST(successive_layers_need_room_for_two_in_the_devices_layout) {
    const struct {
        const char *profile;
        weft_layout layout;
    } examples[] = {{"nvidia", WEFT_NHWC}, {"mali", WEFT_NCHW4C}, {"adreno", WEFT_IMAGE}};
    for (int index = 0; index < WEFT_LENGTH(examples); index++) {
        weft_memory_plan plan = plan_for(five_layers, examples[index].profile, &device, NULL, NULL);
        assert_int_equal(plan.live_bytes, 2 * (size_t)LAYER_BYTES);
        assert_int_equal(weft_memory_plan_bytes(&plan), plan.live_bytes);
        assert_true(weft_view_is_dense(&plan.tasks[1].place.view, examples[index].layout));
        assert_int_equal(plan.tasks[1].place.block->is_image, examples[index].layout == WEFT_IMAGE);
        weft_net_release(plan.net);
    }
}

TEST(the_arena_spans_buffers_where_one_would_be_too_large) {
    const weft_device small = {.largest_allocation = LAYER_BYTES};
    weft_memory_plan plan = plan_for(five_layers, "adreno", &small, NULL, NULL);
    assert_int_equal(plan.chunk_count, 2);
    assert_int_equal(weft_memory_plan_bytes(&plan), 2 * (size_t)LAYER_BYTES);
    weft_net_release(plan.net);
}

TEST(an_elementwise_op_writes_over_an_input_that_dies) {
    weft_memory_plan plan = plan_for(CONVOLVED "m = mean c axes=2,3 keepdims=1; g = mul c m;"
                                               "y = conv2d g 8x8x1x1; output y",
                                     "nvidia", &device, NULL, NULL);
    assert_ptr_equal(plan.tasks[2].place.block, plan.tasks[0].place.block);
    weft_net_release(plan.net);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_value_is_lost_in_any_random_net),
        cmocka_unit_test(no_value_is_lost_when_hundreds_are_alive),
        cmocka_unit_test(views_and_concats_cost_no_launch),
        cmocka_unit_test(successive_layers_need_room_for_two_in_the_devices_layout),
        cmocka_unit_test(the_arena_spans_buffers_where_one_would_be_too_large),
        cmocka_unit_test(an_elementwise_op_writes_over_an_input_that_dies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
