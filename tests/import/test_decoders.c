/* A decoder's steps, of which most only lengthen the executable of the step before. */
#include <math.h>
#include <stdio.h>

#include "base/integers.h"
#include "graph/state.h"
#include "import/scratch.h"
#include "import/script.h"
#include "support/device.h"

enum { WIDTH = 16, PACKED = 4 * WIDTH, LONGEST = 70 };
enum { QKV, MASK, KEYS, VALUES, INPUTS, OUTPUTS = 3 };

/* As ONNX Runtime GenAI builds a layer, with two heads of queries on one of keys. The tables hold
 * 0, 1, 2 and so on, so every position turns by other factors. */
#define LAYER                                                                                      \
    "input qkv f32 b n 64; input mask i64 b t; input keys f32 b 1 p 16; input values f32 b 1 p "   \
    "16;"                                                                                          \
    "weight one i64 1 1; weight axis i64 scalar 1; weight cos f32 70x8; weight sin f32 70x8;"      \
    "sums = ReduceSum mask one keepdims=0; less = Sub sums one; lasts = Cast less to=6;"           \
    "sizes = Shape mask; size = Gather sizes axis; total = Cast size to=6;"                        \
    "y,k,v = com.microsoft.GroupQueryAttention qkv _ _ keys values lasts total cos sin "           \
    "num_heads=2 kv_num_heads=1 do_rotary=1 scale=0.000001 local_window_size=20;"

static weft_graph *graph_of_script(const char *script, const char *skipped_passes) {
    weft_model *model;
    weft_graph *graph;
    assert_ok(script_parse(script, &model));
    assert_ok(weft_model_graph(model, shared_context,
                               WEFT_GRAPH_OPTIONS(.skipped_passes = skipped_passes), &graph));
    weft_model_release(model);
    return graph;
}

typedef struct {
    weft_tensor *cache[2];
    int length;
} text;

static text empty_text(void) {
    text made = {0};
    for (int side = 0; side < 2; side++)
        assert_ok(weft_tensor_create(shared_context, WEFT_F32, WEFT_SHAPE(1, 1, 0, WIDTH),
                                     WEFT_NCHW, &made.cache[side]));
    return made;
}

/* Adds `count` tokens to the text, and gives the first two numbers of the last one's result. The
 * mask's first `padding` places are 0. */
static void step(weft_graph *graph, text *so_far, int count, int padding, float *result) {
    static float numbers[LONGEST * PACKED];
    int64_t mask[LONGEST];
    for (int at = 0; at < count * PACKED; at++)
        numbers[at] = sinf((float)(so_far->length * PACKED + at) * 0.37F);
    so_far->length += count;
    for (int at = 0; at < so_far->length; at++)
        mask[at] = at >= padding;
    weft_tensor *inputs[INPUTS] = {[KEYS] = so_far->cache[0], so_far->cache[1]};
    weft_tensor *outputs[OUTPUTS] = {0};
    assert_ok(weft_tensor_from_data(shared_context, numbers,
                                    &(weft_description){WEFT_F32, WEFT_SHAPE(1, count, PACKED)},
                                    &inputs[QKV]));
    assert_ok(weft_tensor_from_data(shared_context, mask,
                                    &(weft_description){WEFT_I64, WEFT_SHAPE(1, so_far->length)},
                                    &inputs[MASK]));
    assert_ok(weft_graph_run(graph, inputs, INPUTS, outputs, OUTPUTS));
    assert_ok(weft_tensor_read(outputs[0], numbers, WEFT_NCHW));
    memcpy(result, numbers + (ptrdiff_t)(count - 1) * 2 * WIDTH, 2 * sizeof *result);
    RELEASE(inputs[QKV], inputs[MASK], inputs[KEYS], inputs[VALUES], outputs[0]);
    so_far->cache[0] = outputs[1];
    so_far->cache[1] = outputs[2];
}

/* Two texts of different lengths take turns, and the last step of one has a padded mask. Without
 * `prune`, the nodes on the mask stay, so each length is compiled. Returns the compilations. */
static int compare_with_compiled_steps(const char *script) {
    weft_graph *graphs[] = {graph_of_script(script, NULL), graph_of_script(script, "prune")};
    text texts[2][2] = {{empty_text(), empty_text()}, {empty_text(), empty_text()}};
    for (int turn = 0; turn < 100; turn++) {
        float results[2][2];
        for (int side = 0; side < 2; side++)
            step(graphs[side], &texts[side][turn % 2], turn == 1 ? 9 : 1, turn == 99 ? 2 : 0,
                 results[side]);
        assert_true(isfinite(results[0][0]));
        assert_memory_equal(results[0], results[1], sizeof *results);
    }
    int compilations = (int)graphs[0]->compilations;
    assert_in_range(graphs[1]->compilations, 50, 100);
    for (int side = 0; side < 2; side++) {
        RELEASE(texts[side][0].cache[0], texts[side][0].cache[1], texts[side][1].cache[0],
                texts[side][1].cache[1]);
        weft_graph_release(graphs[side]);
    }
    return compilations;
}

/* Two prompts, the pasts of 1 and of more, a larger capacity, and the padded mask. */
TEST(a_step_is_compiled_only_for_a_new_capacity) {
    assert_int_equal(compare_with_compiled_steps(LAYER "output y k v"), 6);
}

TEST(a_step_that_depends_on_its_length_in_another_way_is_compiled_each_time) {
    const char *const scripts[] = {
        LAYER "length = Cast size to=1; z = Div y length; output z k v",
        LAYER "mean = ReduceMean v keepdims=0; z = Add y mean; output z k v",
        LAYER "mean = ReduceSum keys keepdims=0; z = Add y mean; output z k v"};
    for (int index = 0; index < WEFT_LENGTH(scripts); index++)
        assert_in_range(compare_with_compiled_steps(scripts[index]), 50, 100);
}

/* The model's likeliest token is the sum of the text so far, modulo 64. */
TEST(the_example_in_c_gives_each_step_the_cache_of_all_before_it) {
    write_file("adder.onnx",
               script_bytes("input ids i64 1 n; input mask i64 1 t; input past f32 1 1 p d;"
                            "weight classes i64 scalar 64; weight levels f32 2 0 1;"
                            "weight heads i64 1 1; weight positions i64 scalar 2;"
                            "codes = OneHot ids classes levels; keys = Unsqueeze codes heads;"
                            "present = Concat past keys axis=2;"
                            "text = ArgMax present axis=3 keepdims=0; sums = CumSum text positions;"
                            "joined = Squeeze sums heads; chosen = Mod joined classes;"
                            "logits = OneHot chosen classes levels; output logits present"));
    char printed[24] = "";
    // NOLINTNEXTLINE(cert-env33-c): the test is of a program
    FILE *program = popen("'" WEFT_EXAMPLES "/generate' adder.onnx 1 2 | sed -n 1,7p", "r");
    assert_non_null(program);
    assert_true(fread(printed, 1, sizeof printed - 1, program) > 0);
    pclose(program);
    assert_string_equal(printed, "3\n6\n12\n24\n48\n32\n0\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_is_compiled_only_for_a_new_capacity),
        cmocka_unit_test(a_step_that_depends_on_its_length_in_another_way_is_compiled_each_time),
        cmocka_unit_test_setup_teardown(the_example_in_c_gives_each_step_the_cache_of_all_before_it,
                                        enter_scratch, leave_scratch),
    };
    return cmocka_run_group_tests(tests, open_shared_cpu_context, close_shared_context);
}
