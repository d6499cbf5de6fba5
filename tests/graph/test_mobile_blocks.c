/* The passes `separable` and `excite`: which blocks they fuse under each profile, and that each
 * step gives what the nodes that it stands for do. For quantized nodes that means the same bits. */
#include "base/integers.h"
#include "harness/checks/graph_check.h"
#include "harness/device/device_case.h"
#include "script.h"
#include "support/device.h"

typedef struct {
    const char *profile, *script, *steps;
    weft_type precision;
    const char *skipped;
} example;

static weft_tensor *random_tensor(weft_context *context, const weft_description *description) {
    weft_operand operand = {.description = *description};
    operand.description.layout = WEFT_NHWC;
    weft_tensor *placed;
    assert_ok(weft_operand_fill(&operand, (weft_data_kind){0}, 1));
    assert_ok(weft_place_operand(context, &operand, &operand.array, &placed));
    weft_array_free(&operand.array);
    return placed;
}

static void check(const example *row) {
    weft_context *context = open_with_profile(row->profile);
    weft_net *net = net_of(row->script);
    weft_graph *graph = graph_of(
        context, WEFT_GRAPH_OPTIONS(.precision = row->precision, .skipped_passes = row->skipped),
        row->script);
    weft_tensor *x = random_tensor(context, &net->inputs[0]->description), *y = NULL;
    weft_graph_verdict verdict;
    assert_ok(weft_graph_check(context, graph, row->precision, &x, &y, &verdict));
    weft_text failure = {0}, steps = {0};
    weft_graph_verdict_describe(&verdict, &failure);
    if (!weft_verdict_passes(&verdict.verdict))
        FAIL("%s\n%s", failure.text, row->script);
    weft_graph_report report = weft_graph_describe(graph);
    for (int step = 0; step < report.step_count; step++) {
        weft_text_add(&steps, "%s%s", step ? " " : "", report.steps[step].ops);
        if (strstr(report.steps[step].ops, "separable") || strstr(report.steps[step].ops, "excite"))
            assert_string_not_equal(report.steps[step].variant, "general");
    }
    assert_string_equal(steps.text, row->steps);
    weft_tensor_release(x);
    weft_tensor_release(y);
    weft_graph_release(graph);
    weft_net_release(net);
    weft_context_release(context);
}

/* The block lies between two pools, which nothing fuses with. */
#define AROUND(shape, block)                                                                       \
    "i = input " shape "; x = max_pool2d i kernel=1;" block "; z = max_pool2d y kernel=1; output " \
    "z"
#define POOLED(steps) "max_pool2d " steps " max_pool2d"
#define RESIDUAL_BLOCK                                                                             \
    "d = conv2d x 12x1x3x3 12 padding=1 groups=12; a = hardswish d; p = conv2d a 12x12x1x1;"       \
    "y = add p x"

TEST(a_depthwise_layer_joins_the_pointwise_one_after_it) {
    static const example examples[] = {
        {"cpu", AROUND("2x12x9x11", RESIDUAL_BLOCK), POOLED("separable_conv2d+add")},
        {"adreno", AROUND("1x12x55x57", RESIDUAL_BLOCK), POOLED("separable_conv2d+add"), WEFT_F16},
        {"cpu",
         AROUND("1x20x21x23:u8:scale=0.05:zero=120",
                "d = conv2d x 20x1x3x3:i8:scale=0.002 20:i32 20 stride=2 padding=0,0,1,1 groups=20 "
                "then=clip:min=0:max=6 to=u8:scale=0.03:zero=9;"
                "y = conv2d d 40x20x1x1:i8:scale=0.002 40:i32 40 to=u8:scale=0.05:zero=100"),
         POOLED("separable_conv2d")},
        {"cpu", AROUND("2x12x9x11", RESIDUAL_BLOCK), POOLED("conv2d+hardswish conv2d+add"),
         .skipped = "separable"},
        {"cpu",
         AROUND("2x12x9x11", "d = conv2d x 12x1x3x3 12 padding=1 groups=12 then=clip:min=0:max=5;"
                             "y = conv2d d 12x12x1x1 12"),
         POOLED("conv2d+clip conv2d")},
        {"cpu",
         AROUND("2x12x9x11", "d = conv2d x 12x1x3x3 12 padding=1 groups=12;"
                             "p = conv2d d 12x12x1x1 12; y = add p d"),
         POOLED("conv2d conv2d+add")},
    };
    for (int index = 0; index < WEFT_LENGTH(examples); index++)
        check(&examples[index]);
}

#define GATES                                                                                      \
    "h = conv2d m 5x24x1x1 5; r = relu h; g = conv2d r 24x5x1x1; s = hardsigmoid g slope=0.2;"

TEST(a_squeeze_and_excitation_block_becomes_one_op) {
    static const example examples[] = {
        {"cpu", AROUND("2x24x40x45", "m = mean x axes=2,3 keepdims=1;" GATES "y = mul s x"),
         POOLED("squeeze_excite")},
        {"nvidia",
         AROUND("1x24x9x9", "m = adaptive_avg_pool2d x size=1; f = flatten m start=1;"
                            "h = linear f 5x24 5 then=silu; g = linear h 24x5 24 then=sigmoid;"
                            "s = reshape g shape=1,24,1,1; y = mul x s"),
         POOLED("squeeze_excite")},
        {"cpu", AROUND("1x24x9x9", "m = amax x axes=2,3 keepdims=1;" GATES "y = mul s x"),
         POOLED("amax conv2d+relu conv2d+hardsigmoid mul")},
    };
    for (int index = 0; index < WEFT_LENGTH(examples); index++)
        check(&examples[index]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_depthwise_layer_joins_the_pointwise_one_after_it),
        cmocka_unit_test(a_squeeze_and_excitation_block_becomes_one_op),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
