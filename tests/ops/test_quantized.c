/* Quantized products, which every variant must get bit for bit. */
#include <math.h>

#include "base/integers.h"
#include "base/random.h"
#include "support/device.h"

#define SIGNED ":i8:scale=0.05:zero=-20"
#define UNSIGNED ":u8:scale=0.05:zero=140"
#define RESULT " to=u8:scale=0.1:zero=110"

static const char grouped[] =
    "conv2d 2x14x7x9:nchw" UNSIGNED " 38x7x3x2:u8:scale=0.0004:zero=90:variable 38:i32 groups=2 "
    "padding=1,0,2,1 then=relu" RESULT ":nchw8c";
static const char by_channel[] = "conv2d 1x22x9x11:nchw4c:view" SIGNED
                                 " 70x22x3x3:i8:scale=0.0001 70:i32 70 padding=1 stride=2" RESULT;
static const char spread[] = "conv_transpose2d 1x9x5x4:nhwc" SIGNED
                             " 9x5x3x3:i8:scale=0.0003:zero=5 5:i32 5 stride=2 padding=1 to=f16";
static const char long_sums[] =
    "linear 3x30001" UNSIGNED " 9x30001:i8:scale=0.00001:zero=-3 9:i32 9" RESULT;
static const char depthwise[] =
    "conv2d 1x19x9x23:nhwc" UNSIGNED " 19x1x3x3:u8:scale=0.001:zero=99 19:i32 19 padding=1 "
    "groups=19 then=clip:min=-1:max=6" RESULT;
static const char multiplied[] =
    "conv2d 1x5x9x9:nchw" SIGNED " 15x1x5x5:i8:scale=0.001 padding=2 groups=5 then=tanh";

TEST(every_variant_is_exact) {
    const struct {
        const char *profile, *variant, *lines[5];
    } trials[] = {
        {"cpu", "tile", {grouped, by_channel, spread, long_sums}},
        {"cpu", "depthwise", {depthwise, multiplied}},
        {"tiny", "general", {grouped, long_sums}},
        {"tiny", "registers", {grouped, by_channel, spread, long_sums}},
        {"nvidia", "registers", {long_sums}},
        {"tiny", "slices", {depthwise, multiplied}},
    };
    for (int index = 0; index < WEFT_LENGTH(trials); index++) {
        weft_context *context = open_with_profile(trials[index].profile);
        for (const char *const *line = trials[index].lines; *line; line++)
            assert_true(line_passes(context, *line, trials[index].variant));
        weft_context_release(context);
    }
}

/* A result of 8 bits hides most bits of a multiplier, unless the sums are as large as it is small.
 */
static void assert_rescales(const char *variant, weft_random *random, double from, double to) {
    enum { COLUMNS = 400, BIAS = 2, SCALES };
    weft_text line = {0};
    weft_text_add(&line, "linear 3x1:i8:scale=%.9g %dx1:i8:scale=1 %d:i32 %d to=i8:scale=%.9g",
                  from, COLUMNS, COLUMNS, COLUMNS, to);
    weft_case trial;
    assert_ok(weft_case_parse_line(line.text, &trial));
    assert_ok(weft_case_bind(&trial));
    assert_ok(weft_case_fill(&trial));
    memset(trial.inputs[1].array.data, 0, COLUMNS);
    for (int column = 0; column < COLUMNS; column++) {
        float *scale = (float *)trial.inputs[SCALES].array.data + column;
        *scale = column % 8 ? *scale : 1;
        double multiplier = (double)trial.call.inputs[0].quantization.scale * *scale /
                            trial.call.output.quantization.scale;
        double tie = (double)weft_random_between(random, -130, 130) + 0.5;
        weft_element_store(WEFT_I32, trial.inputs[BIAS].array.data, column,
                           tie / multiplier + (double)weft_random_between(random, -2, 2));
    }
    assert_true(passes_check(shared_context, &trial, variant));
    weft_case_free(&trial);
}

TEST(sums_beside_a_tie_round_as_the_reference_does) {
    weft_random random = {.seed = 6};
    for (int power = -36; power < 36; power++) {
        double from = ldexp(1 + weft_random_fraction(&random), power);
        double to = 1 + weft_random_fraction(&random);
        assert_rescales("general", &random, from, to);
        assert_rescales("tile", &random, from, to);
    }
}

/* Only a multiplier with few bits leaves a product exactly half way. */
TEST(sums_on_a_tie_round_as_the_reference_does) {
    weft_random random = {.seed = 7};
    for (int eighths = 1; eighths < 8; eighths++) {
        assert_rescales("general", &random, eighths, 8);
        assert_rescales("tile", &random, eighths, 8);
    }
}

TEST(other_mixes_are_refused) {
    const char *const refusals[][2] = {
        {"linear 2x3:i8 4x3:i8", "give it its scale"},
        {"linear 2x3 4x3" SIGNED, "don't mix"},
        {"linear 2x3" SIGNED " 4x3" SIGNED " 4", "must be i32"},
        {"linear 2x3" SIGNED " 4x3" SIGNED " 4:i32 4:f16", "must be f32"},
        {"linear 2x3" SIGNED " 4x3" SIGNED " 4:i32 3", "scales is 3"},
        {"linear 2x3 4x3 4 4", "scales go with quantized"},
        {"relabel 2x3", "i8 or u8"},
    };
    for (int index = 0; index < WEFT_LENGTH(refusals); index++) {
        weft_case trial;
        assert_ok(weft_case_parse_line(refusals[index][0], &trial));
        assert_refused(weft_case_bind(&trial), refusals[index][1]);
        weft_case_free(&trial);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_is_exact),
        cmocka_unit_test(sums_beside_a_tie_round_as_the_reference_does),
        cmocka_unit_test(sums_on_a_tie_round_as_the_reference_does),
        cmocka_unit_test(other_mixes_are_refused),
    };
    return cmocka_run_group_tests(tests, open_shared_cpu_context, close_shared_context);
}
