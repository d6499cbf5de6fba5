/* The `matrix` variant and its proof, on the emulated instructions in tests/emulation.
 *
 * `test_ops_matrix_engines ROUNDS SEED` runs that many random cases on each engine instead. */
#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "harness/cases/random_case.h"
#include "runtime/context.h"
#include "support/device.h"

typedef struct {
    const char *line;
    int launches; /* with those that pack the weights and add up the splits */
} route;

/* Each case must reach the variant by the profile's own choice. A single core takes the tile that
 * wastes least, so the sizes choose the tile. */
static void follow(const char *engine, const route *routes, int count) {
    weft_context *context = open_with_engine(test_options(), engine);
    context->device.compute_units = 1;
    for (const route *next = routes; next < routes + count; next++) {
        uint64_t before = statistics_of(context).launches;
        assert_true(line_passes(context, next->line, NULL));
        assert_string_equal(statistics_of(context).last_variant, "matrix");
        assert_int_equal(statistics_of(context).launches - before, next->launches);
    }
    weft_context_release(context);
}

#define FOLLOW(engine, ...)                                                                        \
    follow(engine, (const route[]){__VA_ARGS__}, WEFT_COUNT_OF_(route, __VA_ARGS__))

/* A result of f32 shows errors that rounding to a half would hide. */
TEST(mma_with_16_terms) {
    FOLLOW("-DMMA_TERMS=16",
           {"conv2d 2x24x11x11:f16:nhwc 122x24x3x3:f16 122:f16 padding=1 then=relu to=nhwc:f32", 2},
           /* The engine alone would lose more than the bound allows over a sum this long. */
           {"matmul 16x40000:f16:value=0.1 40000x16:f16:value=0.3 to=f32", 2});
}

TEST(mma_with_8_terms) {
    FOLLOW("-DMMA_TERMS=8",
           {"conv2d 1x14x21x23:f16:extreme 38x7x3x2:f16 groups=2 stride=2 padding=2 "
            "dilation=2 to=nchw8c",
            2});
}

TEST(matrix_mad_with_8_lanes) {
    FOLLOW("-DMAD_LANES=8", {"matmul 2x3x61x70:f16:mixed 2x3x70x50:f16:extreme to=f32", 1});
}

TEST(matrix_mad_with_16_lanes) {
    FOLLOW("-DMAD_LANES=16", {"linear 29x601:f16:view 50x601:f16 50:f16 to=f32", 3});
}

/* Where the engine is not used, `general` takes over, since it is the quickest to compile. */
static weft_options without_tiled_variants(void) {
    weft_options options = test_options();
    options.avoided_variants = "shared,registers";
    return options;
}

TEST(other_products_are_left_to_other_variants) {
    static const char *const lines[] = {"matmul 15x64:f16 64x64:f16", "matmul 64x64:f16 64x64"};
    weft_context *context = open_with_engine(without_tiled_variants(), "-DMMA_TERMS=16");
    for (int index = 0; index < WEFT_LENGTH(lines); index++) {
        assert_true(line_passes(context, lines[index], NULL));
        assert_string_equal(statistics_of(context).last_variant, "general");
    }
    weft_context_release(context);
}

static void expect_refusal(const char *engine) {
    weft_text notes = {0};
    weft_options options = without_tiled_variants();
    options.on_note = keep_note;
    options.user_data = &notes;
    weft_context *context = open_with_engine(options, engine);
    assert_true(line_passes(context, "matmul 32x32:f16 32x32:f16", NULL));
    assert_string_equal(statistics_of(context).last_variant, "general");
    assert_non_null(strstr(notes.text, "the matrix engine"));
    assert_non_null(strstr(notes.text, "got a wrong answer"));
    weft_context_release(context);
}

TEST(a_faulty_engine_gives_way_to_the_portable_kernel) {
    expect_refusal("-DMMA_TERMS=16 -DSWAPS_LANES");
    expect_refusal("-DMMA_TERMS=16 -DFLUSHES_DENORMALS");
    expect_refusal("-DMMA_TERMS=16 -DSATURATES");
    expect_refusal("-DMMA_TERMS=16 -DLOSES_A_BIT");
}

static const char *engine_of(const char *extensions, int capability, int subgroup_size) {
    const char *options = weft_features[WEFT_MATRIX_ENGINE].options_for(&(weft_abilities){
        extensions, .nvidia_capability = capability, .intel_subgroup_size = subgroup_size});
    return options ? options : "none";
}

TEST(each_gpu_gets_its_own_instruction) {
    const char *intel = "cl_intel_subgroup_matrix_multiply_accumulate";
    assert_string_equal(engine_of("", 70, 0), "none");
    assert_string_equal(engine_of("", 75, 0), "-DMMA_TERMS=8");
    assert_string_equal(engine_of("", 80, 0), "-DMMA_TERMS=16");
    assert_string_equal(engine_of("cl_intel_subgroups", 0, 8), "none");
    assert_string_equal(engine_of(intel, 0, 32), "none");
    assert_non_null(strstr(engine_of(intel, 0, 8), "-DMAD_LANES=8"));
    assert_non_null(strstr(engine_of(intel, 0, 16), "-DMAD_LANES=16"));
}

static int rounds;
static uint64_t seed;

/* The number of compute units varies the tile and the split of K. */
static bool next_case_passes(weft_context *context, weft_random *random) {
    static const char *const ops[] = {"conv2d", "conv2d", "linear", "matmul"};
    const weft_op *op;
    assert_ok(weft_op_find(ops[weft_random_between(random, 0, WEFT_LENGTH(ops) - 1)], &op));
    context->device.compute_units = weft_random_one_in(random, 2) ? 1 : 100;
    for (;;) {
        weft_case test_case;
        assert_ok(weft_case_draw(op, random, &test_case));
        const weft_call *call = &test_case.call;
        bool suits = weft_call_has_half_terms(call) && weft_shape_count(&call->output.shape) > 0 &&
                     weft_shape_count(&call->inputs[0].shape) > 0;
        bool passes =
            suits && !weft_case_fill(&test_case) && passes_check(context, &test_case, "matrix");
        weft_case_free(&test_case);
        if (suits)
            return passes;
    }
}

TEST(random_cases) {
    static const char *const engines[] = {"-DMMA_TERMS=16", "-DMMA_TERMS=8", "-DMAD_LANES=8",
                                          "-DMAD_LANES=16"};
    weft_random random = {.seed = seed};
    int failures = 0;
    for (int index = 0; index < WEFT_LENGTH(engines); index++) {
        weft_context *context = open_with_engine(test_options(), engines[index]);
        for (int round = 0; round < rounds; round++)
            failures += !next_case_passes(context, &random);
        weft_context_release(context);
    }
    assert_int_equal(failures, 0);
}

int main(int count, char **words) {
    const struct CMUnitTest random_tests[] = {cmocka_unit_test(random_cases)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mma_with_16_terms),
        cmocka_unit_test(mma_with_8_terms),
        cmocka_unit_test(matrix_mad_with_8_lanes),
        cmocka_unit_test(matrix_mad_with_16_lanes),
        cmocka_unit_test(other_products_are_left_to_other_variants),
        cmocka_unit_test(a_faulty_engine_gives_way_to_the_portable_kernel),
        cmocka_unit_test(each_gpu_gets_its_own_instruction),
    };
    if (count != 3)
        return cmocka_run_group_tests(tests, NULL, NULL);
    rounds = (int)strtol(words[1], NULL, 10);
    seed = strtoull(words[2], NULL, 10);
    return cmocka_run_group_tests(random_tests, NULL, NULL);
}
