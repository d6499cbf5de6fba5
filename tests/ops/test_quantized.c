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

static const char looked_up[] =
    "conv2d 1x3x19x23:nhwc" SIGNED
    " 21x3x5x5:u8:scale=0.001:zero=99 21:i32 21 256:u8:scale=0.2:zero=90:view padding=2" RESULT;

static const char *const roundings[] = {"twice", "once"};

static void fill_rounded(const char *line, int rounding, weft_case *test_case) {
    weft_text whole = {0};
    weft_text_add(&whole, "%s rounding=%s", line, roundings[rounding]);
    fill_case(whole.text, test_case);
}

enum { WEIGHTS = 1, BIAS, SCALES };

/* Every third channel gets a bias at an end of int32, and a scale that keeps its results in range.
 */
static void push_biases_to_the_ends(weft_case *test_case) {
    const weft_call *call = &test_case->call;
    if (call->input_count <= SCALES)
        return;
    float step = call->output.quantization.scale != 0 ? call->output.quantization.scale : 1;
    float unit = call->inputs[0].quantization.scale * call->inputs[WEIGHTS].quantization.scale;
    for (int channel = 0; channel < call->inputs[BIAS].shape.size[0]; channel += 3) {
        ((int32_t *)test_case->inputs[BIAS].array.data)[channel] =
            channel % 2 ? INT32_MIN : INT32_MAX;
        ((float *)test_case->inputs[SCALES].array.data)[channel] = 0x1p-31F * 9.5F * step / unit;
    }
}

static void assert_exact(weft_context *context, const char *line, const char *variant) {
    for (int rounding = 0; rounding < WEFT_LENGTH(roundings); rounding++) {
        weft_case test_case;
        fill_rounded(line, rounding, &test_case);
        push_biases_to_the_ends(&test_case);
        assert_true(passes_check(context, &test_case, variant));
        weft_case_free(&test_case);
    }
}

TEST(every_variant_is_exact) {
    const struct {
        const char *profile, *variant, *lines[6];
    } trials[] = {
        {"cpu", "tile", {grouped, by_channel, spread, long_sums, looked_up}},
        {"cpu", "depthwise", {depthwise, multiplied}},
        {"cpu", "direct", {depthwise, looked_up}},
        {"tiny", "general", {grouped, long_sums}},
        {"tiny", "registers", {grouped, by_channel, spread, long_sums, looked_up}},
        {"nvidia", "registers", {long_sums}},
        {"tiny", "slices", {depthwise, multiplied}},
    };
    for (int index = 0; index < WEFT_LENGTH(trials); index++) {
        weft_context *context = open_with_profile(trials[index].profile);
        for (const char *const *line = trials[index].lines; *line; line++)
            assert_exact(context, *line, trials[index].variant);
        weft_context_release(context);
    }
}

/* A result of 8 bits hides most bits of a multiplier, unless the sums are as large as it is small.
 */
static void assert_rescales(const char *variant, int rounding, weft_random *random, double from,
                            double to) {
    enum { COLUMNS = 400 };
    weft_text line = {0};
    weft_text_add(&line, "linear 3x1:i8:scale=%.9g %dx1:i8:scale=1 %d:i32 %d to=i8:scale=%.9g",
                  from, COLUMNS, COLUMNS, COLUMNS, to);
    weft_case test_case;
    fill_rounded(line.text, rounding, &test_case);
    memset(test_case.inputs[WEIGHTS].array.data, 0, COLUMNS);
    for (int column = 0; column < COLUMNS; column++) {
        float *scale = (float *)test_case.inputs[SCALES].array.data + column;
        *scale = column % 8 ? *scale : 1;
        double multiplier = (double)test_case.call.inputs[0].quantization.scale * *scale /
                            test_case.call.output.quantization.scale;
        double tie = (double)weft_random_between(random, -130, 130) + 0.5;
        weft_element_store(WEFT_I32, test_case.inputs[BIAS].array.data, column,
                           tie / multiplier + (double)weft_random_between(random, -2, 2));
    }
    assert_true(passes_check(shared_context, &test_case, variant));
    weft_case_free(&test_case);
}

static void assert_all_rescale(weft_random *random, double from, double to) {
    for (int rounding = 0; rounding < WEFT_LENGTH(roundings); rounding++) {
        assert_rescales("general", rounding, random, from, to);
        assert_rescales("tile", rounding, random, from, to);
    }
}

TEST(sums_beside_a_tie_round_as_the_reference_does) {
    weft_random random = {.seed = 6};
    for (int power = -36; power < 36; power++) {
        double from = ldexp(1 + weft_random_fraction(&random), power);
        double to = 1 + weft_random_fraction(&random);
        assert_all_rescale(&random, from, to);
    }
}

/* Only a multiplier with few bits leaves a product exactly half way. */
TEST(sums_on_a_tie_round_as_the_reference_does) {
    weft_random random = {.seed = 7};
    for (int eighths = 1; eighths < 8; eighths++)
        assert_all_rescale(&random, eighths, 8);
}

/* Of a linear layer with one row of 255s, and weights of 127 and of -128 in turn. */
static void assert_sums_to(weft_context *context, const char *variant, int terms,
                           const char *biases, int power, const char *expected) {
    weft_text line = {0};
    weft_text_add(&line, "linear 1x%d:u8:scale=1 4x%d:i8:scale=1 4:i32 to=i8:scale=%.17g", terms,
                  terms, ldexp(1, power));
    for (int rounding = 0; rounding < WEFT_LENGTH(roundings); rounding++) {
        weft_case test_case;
        fill_rounded(line.text, rounding, &test_case);
        memset(test_case.inputs[0].array.data, 255, (size_t)terms);
        for (int64_t row = 0; row < 4; row++)
            memset(weft_array_at(&test_case.inputs[WEIGHTS].array, row * terms),
                   row % 2 ? 128 : 127, (size_t)terms);
        spell_array(&test_case.inputs[BIAS].array, biases);
        assert_true(passes_check(context, &test_case, variant));
        weft_tensor *inputs[SCALES], *y;
        for (int input = 0; input < SCALES; input++) {
            const weft_array *array = &test_case.inputs[input].array;
            inputs[input] = tensor_of(context, array->type, array->shape, WEFT_NCHW, NULL);
            assert_ok(weft_tensor_write(inputs[input], array->data, WEFT_NCHW));
            assert_ok(weft_tensor_set_quantization(inputs[input],
                                                   test_case.call.inputs[input].quantization));
        }
        assert_ok(weft_run(
            "linear", inputs, SCALES, WEFT_ARGUMENTS(WEFT_WORD("rounding", roundings[rounding])),
            WEFT_RESULT(.type = WEFT_I8, .quantization = test_case.call.output.quantization), &y));
        assert_holds(y, expected);
        RELEASE(inputs[0], inputs[WEIGHTS], inputs[BIAS], y);
        weft_case_free(&test_case);
    }
}

TEST(a_sum_past_int32_does_not_wrap) {
    static const char ends[] = "2147483647 -2147483648 -2147483648 2147483647";
    static const char *const ways[][2] = {
        {"cpu", "tile"}, {"tiny", "registers"}, {"nvidia", "general"}};
    for (int index = 0; index < WEFT_LENGTH(ways); index++) {
        weft_context *context = open_with_profile(ways[index][0]);
        const char *variant = ways[index][1];
        assert_sums_to(context, variant, 30000, ends, 25, "93 -93 -35 35");
        assert_sums_to(context, variant, 30000, ends, 32, "1 -1 0 0");
        assert_sums_to(context, variant, 30000, ends, -2, "127 -128 -128 127");
        assert_sums_to(context, variant, 200000, ends, 27, "64 -65 32 -33");
        assert_sums_to(context, variant, 200000, "0 0 -2147483648 0", 33, "1 -1 1 -1");
        assert_sums_to(context, variant, 70000, "0 0 -2147483648 2147483647", 21,
                       "127 -128 57 -65");
        assert_true(line_passes(
            context, "conv2d 1x9000x3x3" UNSIGNED " 70x9000x3x3" SIGNED " 70:i32 padding=1 to=f32",
            variant));
        weft_context_release(context);
    }
}

TEST(a_product_of_bytes_fills_a_result_of_16_bits) {
    assert_true(line_passes(shared_context,
                            "linear 9x40" UNSIGNED " 20x40" SIGNED
                            " 20:i32 to=u16:scale=0.0002:zero=28000",
                            "general"));
}

TEST(other_mixes_are_refused) {
    const char *const refusals[][2] = {
        {"linear 2x3:i8 4x3:i8", "give it its scale"},
        {"linear 2x3 4x3" SIGNED, "don't mix"},
        {"linear 2x3" SIGNED " 4x3" SIGNED " 4", "must be i32"},
        {"linear 2x3" SIGNED " 4x3" SIGNED " 4:i32 4:f16", "must be f32"},
        {"linear 2x3" SIGNED " 4x3" SIGNED " 4:i32 3", "scales is 3"},
        {"linear 2x3 4x3 4 4", "scales go with quantized"},
        {"linear 2x3" SIGNED " 4x3" SIGNED " 4:i32 4 255" SIGNED, "256 entries"},
        {"linear 2x3" SIGNED " 4x3" SIGNED " 4:i32 4 256" UNSIGNED, "the result's type"},
        {"dynamic_matmul 2x3" SIGNED " 3x4" SIGNED " 4 4 2", "must be plain"},
        {"dynamic_matmul 2x3:u8 3x4" SIGNED " 4 4 3", "lowest and highest"},
        {"convert 2x3 wrap=1 to=i32", "for plain integers"},
        {"convert 2x3:i64 wrap=1 to=bool", "for plain integers"},
        {"convert 2x3:i32 wrap=1 to=i8 then=relu", "can't follow wrap=1"},
        {"relabel 2x3", "i16 or u16"},
    };
    for (int index = 0; index < WEFT_LENGTH(refusals); index++) {
        weft_case test_case;
        assert_ok(weft_case_parse_line(refusals[index][0], &test_case));
        assert_refused(weft_case_bind(&test_case), refusals[index][1]);
        weft_case_free(&test_case);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_is_exact),
        cmocka_unit_test(sums_beside_a_tie_round_as_the_reference_does),
        cmocka_unit_test(sums_on_a_tie_round_as_the_reference_does),
        cmocka_unit_test(a_sum_past_int32_does_not_wrap),
        cmocka_unit_test(a_product_of_bytes_fills_a_result_of_16_bits),
        cmocka_unit_test(other_mixes_are_refused),
    };
    return cmocka_run_group_tests(tests, open_shared_cpu_context, close_shared_context);
}
