/* A variant is right at every value of its knobs, or declines. To try more than CI does:
 *
 *     test_tuning_knobs PROFILE TRIALS SEED
 */
#include <stdlib.h>

#include "base/integers.h"
#include "harness/cases/random_case.h"
#include "harness/device/device_case.h"
#include "ops/dispatch/choice.h"
#include "support/device.h"
#include "tuning/fixture.h"

enum { MOST_DRAWS = 300, MOST_TURNS = 8 };

/* Some knobs come up only for tensors that are larger than random cases have. */
static const char *const large_cases[] = {
    "add 2x37x33x41:nhwc 2x37x33x41:nhwc",
    "mul 2x48x29x31:nhwc 2x48x1x1 to=nchw",
    "convert 3x70x21x23:f16:nchw16c to=nhwc:f32",
    "pixel_shuffle 1x36x45x51:nhwc factor=3 to=nchw",
    "pad 2x21x40x47 pads=0,0,1,2,0,0,3,1",
    "mean 3x50x31x29:nhwc axes=2,3",
    "sum 7x9001 axes=1",
    "softmax 130x531 axis=1",
    "max_pool2d 2x40x45x47:nhwc kernel=3 stride=2 padding=1",
    "concat 2x19x40x41:nhwc 2x30x40x41 axis=1",
    "conv2d 1x40x19x23:nhwc 70x40x3x3 70 padding=1 then=relu",
    "conv2d 2x24x17x17:nchw4c 50x24x1x1 to=nhwc",
    "conv2d 1x12x21x19:image 20x12x3x3 stride=2",
    "conv2d 1x40x23x29:nhwc 40x1x5x5 40 padding=2 groups=40",
    "conv2d 1x8x96x112:nhwc 24x8x3x3 padding=1",
    "linear 3x1100 130x1100 130",
    "matmul 2x75x90:f16 2x90x67:f16",
};

static const char *profile;
static int trials = 12;
static uint64_t seed;

static bool plans(weft_context *context, const weft_problem *problem, const weft_choice *choice,
                  weft_knobs *knobs) {
    weft_problem tuned = *problem;
    *knobs = (weft_knobs){choice->settings};
    tuned.knobs = knobs;
    tuned.is_forced = true;
    return weft_sequence_sketch(context, choice->variant, &tuned, &(weft_sketch){0});
}

/* Turns knobs at random, one after another, since a knob's value may bring up other knobs. Returns
 * false if the variant declines the problem or no knob could be set. */
static bool turn_knobs(weft_context *context, const weft_problem *problem, weft_random *random,
                       weft_choice *choice) {
    weft_knobs knobs, next;
    if (!plans(context, problem, choice, &knobs))
        return false;
    for (int turn = 0; turn < MOST_TURNS && knobs.count; turn++) {
        const weft_knob *knob = &knobs.knobs[weft_random_between(random, 0, knobs.count - 1)];
        weft_choice turned = *choice;
        weft_settings_set(&turned.settings, knob->name,
                          knob->values[weft_random_between(random, 0, knob->value_count - 1)]);
        if (plans(context, problem, &turned, &next)) {
            *choice = turned;
            knobs = next;
        }
    }
    return choice->settings.count > 0;
}

static bool is_right(const weft_subject *subject, const weft_choice *choice) {
    weft_fixture fixture;
    weft_kernel_sequence sequence;
    bool passes = false;
    assert_ok(weft_fixture_create(subject, &fixture));
    weft_status status = weft_choice_prepare(fixture.context, choice, &fixture.problem, &sequence);
    if (!status)
        status = weft_fixture_check(&fixture, &sequence, &passes);
    passes |= status == WEFT_UNSUPPORTED; /* the built kernel can't run in such work-groups */
    if (!passes)
        print_error("%s\n  by %s: %s\n", weft_problem_name(&fixture.problem).text,
                    weft_choice_text(choice).text, weft_last_error());
    weft_fixture_release(&fixture);
    return passes;
}

/* Returns the number of failures, 0 or 1, or -1 if the variant has no knobs to try on this case. */
static int try_case(weft_context *context, weft_case *test_case, const weft_variant *variant,
                    weft_random *random) {
    const weft_call *call = &test_case->call;
    if (call->op->launch && call->input_count > WEFT_KERNEL_INPUTS)
        return -1;
    for (int input = -1; input < call->input_count; input++)
        if (weft_shape_count(input < 0 ? &call->output.shape : &call->inputs[input].shape) == 0)
            return -1;
    weft_device_case stage;
    weft_tensor *output;
    assert_ok(weft_case_fill(test_case));
    assert_ok(weft_device_case_create(context, test_case, NULL, &stage));
    assert_ok(weft_tensor_allocate(context, &call->output, &output));
    weft_subject subject = weft_subject_of_call(call, stage.inputs, output);
    weft_choice choice = {variant};
    int failures =
        turn_knobs(context, &subject.problem, random, &choice) ? !is_right(&subject, &choice) : -1;
    weft_tensor_release(output);
    weft_device_case_release(&stage);
    return failures;
}

static void draw_case(weft_random *random, const weft_variant *family, weft_case *test_case) {
    const char *line = large_cases[weft_random_between(random, 0, WEFT_LENGTH(large_cases) - 1)];
    assert_ok(bind_case(line, test_case));
    if (test_case->op->variants == family)
        return;
    weft_case_free(test_case);
    const weft_op *op;
    do
        op = weft_op_at((int)weft_random_between(random, 0, weft_op_count() - 1));
    while (op->variants != family);
    assert_ok(weft_case_draw(op, random, test_case));
}

static int try_variant(weft_context *context, const weft_variant *family,
                       const weft_variant *variant, weft_random *random) {
    bool wants_large = weft_random_one_in(random, 2);
    int failures = -1;
    for (int draw = 0; draw < MOST_DRAWS && failures < 0 && !variant->call_library; draw++) {
        weft_case test_case;
        draw_case(random, family, &test_case);
        if (!wants_large || test_case.seed == 0 || draw > MOST_DRAWS / 2)
            failures = try_case(context, &test_case, variant, random);
        weft_case_free(&test_case);
    }
    return failures;
}

static bool is_first_of_its_family(int index) {
    for (int earlier = 0; earlier < index; earlier++)
        if (weft_op_at(earlier)->variants == weft_op_at(index)->variants)
            return false;
    return true;
}

/* The variants take turns. A short run leaves out `general`, whose knobs are the same everywhere.
 */
static void check_profile(const char *name) {
    weft_context *context = open_with_profile(name);
    weft_random random = {.seed = seed};
    int done = 0, failures = 0;
    for (int round = 0; round < trials && done < trials; round++) {
        for (int index = 0; index < weft_op_count(); index++) {
            const weft_variant *family = weft_op_at(index)->variants;
            for (const weft_variant *variant = family;
                 is_first_of_its_family(index) && variant->name && done < trials; variant++) {
                bool sits_out = strcmp(variant->name, "general") == 0 && round % 3 != 2;
                int result = sits_out ? -1 : try_variant(context, family, variant, &random);
                done += result >= 0;
                failures += result > 0;
            }
        }
    }
    weft_context_release(context);
    assert_int_equal(failures, 0);
    assert_int_equal(done, trials);
}

/* 192 rows fill a block, and would be rounded up to 196. */
TEST(a_block_has_room_for_rows_that_do_not_divide_it) {
    const char *line = "conv2d 1x4x96x128:nhwc 16x4x1x1";
    weft_context *context = open_with_profile("cpu");
    weft_case test_case;
    weft_device_case stage;
    weft_tensor *output;
    weft_choice choice;
    fill_case(line, &test_case);
    assert_ok(weft_device_case_create(context, &test_case, NULL, &stage));
    assert_ok(weft_tensor_allocate(context, &test_case.call.output, &output));
    assert_true(weft_choice_parse(test_case.op, "tile rows=7 shares=1", &choice));
    weft_subject subject = weft_subject_of_call(&test_case.call, stage.inputs, output);
    assert_true(is_right(&subject, &choice));
    weft_tensor_release(output);
    weft_device_case_release(&stage);
    weft_case_free(&test_case);
    weft_context_release(context);
}

TEST(random_knobs_give_right_results) {
    check_profile(profile ? profile : "cpu");
    if (!profile)
        check_profile("nvidia");
}

int main(int argc, char **argv) {
    if (argc == 4) {
        profile = argv[1];
        trials = (int)strtol(argv[2], NULL, 10);
        seed = strtoull(argv[3], NULL, 10);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_has_room_for_rows_that_do_not_divide_it),
        cmocka_unit_test(random_knobs_give_right_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
