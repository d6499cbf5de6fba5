/* The order of a search and the verdict of a final, on made-up times. Nothing is compiled. */
#include <math.h>
#include <unistd.h>

#include "base/random.h"
#include "harness/device/device_case.h"
#include "support/device.h"
#include "tuning/paired_timing.h"
#include "tuning/space.h"
#include "tuning/subject.h"

#define CONVOLUTION "conv2d 1x64x28x28:nhwc 64x64x3x3 padding=1"

typedef struct {
    weft_case test_case;
    weft_device_case stage;
    weft_tensor *output;
    weft_subject subject;
    weft_sweep sweep;
    weft_space space;
} searched_case;

static void start(searched_case *tuned, const char *profile, const char *line,
                  const weft_tuning_options *options) {
    weft_context *context = open_with_profile(profile);
    fill_case(line, &tuned->test_case);
    assert_ok(weft_device_case_create(context, &tuned->test_case, NULL, &tuned->stage));
    assert_ok(weft_tensor_allocate(context, &tuned->test_case.call.output, &tuned->output));
    tuned->subject =
        weft_subject_of_call(&tuned->test_case.call, tuned->stage.inputs, tuned->output);
    assert_ok(weft_sweep_start(context, options, NULL, &tuned->sweep));
    assert_ok(weft_space_create(&tuned->sweep, &tuned->subject.problem, &tuned->space));
}

static void end(searched_case *tuned) {
    assert_int_equal(statistics_of(tuned->stage.context).compilations, 0);
    weft_space_release(&tuned->space);
    weft_sweep_end(&tuned->sweep);
    weft_tensor_release(tuned->output);
    weft_device_case_release(&tuned->stage);
    weft_context_release(tuned->stage.context);
    weft_case_free(&tuned->test_case);
}

static double value_of(const weft_candidate *candidate, const char *name) {
    for (int index = 0; index < candidate->knobs.count; index++)
        if (strcmp(candidate->knobs.knobs[index].name, name) == 0)
            return weft_candidate_value(candidate, &candidate->knobs.knobs[index]);
    return 1024;
}

/* The made-up time is least, 1, at rows=2 and parts=4, and grows with each knob's distance from
 * there. */
static double made_up_ms(const weft_candidate *candidate) {
    return 1 + 0.1 * fabs(log2(value_of(candidate, "rows") / 2)) +
           0.1 * fabs(log2(value_of(candidate, "parts") / 4));
}

/* Searches to the end, and returns the number of trials. */
static int search(searched_case *tuned) {
    int trials = 0;
    for (int next; (next = weft_space_next(&tuned->space, NULL, 0)) != WEFT_NO_CANDIDATE;) {
        assert_true(trials > 0 || next == 0);
        weft_candidate *candidate = &tuned->space.candidates[next];
        assert_int_equal(candidate->outcome, WEFT_UNTRIED);
        candidate->outcome = WEFT_TIMED;
        candidate->ms = made_up_ms(candidate);
        candidate->default_ms = made_up_ms(tuned->space.candidates);
        candidate->order = ++trials;
    }
    return trials;
}

TEST(a_large_space_is_searched_downhill_and_not_all_over) {
    searched_case tuned;
    start(&tuned, "nvidia", CONVOLUTION, NULL);
    assert_false(tuned.space.is_fully_listed);
    assert_true(made_up_ms(tuned.space.candidates) > 1.1);
    assert_in_range(search(&tuned), 10, 100);
    int leader;
    assert_int_equal(weft_space_leaders(&tuned.space, 1, &leader), 1);
    assert_true(tuned.space.candidates[leader].ms == 1);
    end(&tuned);
}

/* Under `tiny`, groups of 128 and more are those of 64. */
TEST(a_small_space_is_tried_whole_and_each_launch_once) {
    searched_case tuned;
    start(&tuned, "tiny", "neg 5000", WEFT_TUNING_OPTIONS(.variant = "general"));
    assert_true(tuned.space.is_fully_listed);
    assert_int_equal(search(&tuned), 1 + 3);
    end(&tuned);
}

TEST(what_breaks_a_limit_of_the_device_is_dropped_from_a_sweep_by_hand) {
    searched_case tuned;
    start(&tuned, "tiny", CONVOLUTION,
          WEFT_TUNING_OPTIONS(.variant = "registers", .knobs = "down=4,128 across=4,64 layers=1"));
    assert_in_range(search(&tuned), 1, 3);
    for (int index = 0; index < tuned.space.count; index++)
        assert_true(value_of(&tuned.space.candidates[index], "down") *
                            value_of(&tuned.space.candidates[index], "across") <=
                        64 ||
                    !tuned.space.candidates[index].is_wanted);
    end(&tuned);
}

/* Stands for a run: it sleeps for that many microseconds, and at random up to half as many more. */
static weft_status dawdle(void *random, void *microseconds) {
    usleep((useconds_t)(*(int *)microseconds * (1 + 0.5 * weft_random_fraction(random))));
    return WEFT_OK;
}

static int winner_among(int first, int second, int third) {
    weft_paired_timing paired_timing = {
        shared_context, dawdle, &(weft_random){0}, 3, {{&first}, {&second}, {&third}}};
    int winner;
    assert_ok(weft_paired_timing_decide(&paired_timing, &winner));
    return winner;
}

TEST(a_final_is_won_by_a_clear_gain_and_not_by_a_lucky_round) {
    assert_int_equal(winner_among(6000, 8000, 1000), 2);
    assert_int_equal(winner_among(4000, 4600, 5000), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_space_is_searched_downhill_and_not_all_over),
        cmocka_unit_test(a_small_space_is_tried_whole_and_each_launch_once),
        cmocka_unit_test(what_breaks_a_limit_of_the_device_is_dropped_from_a_sweep_by_hand),
        cmocka_unit_test(a_final_is_won_by_a_clear_gain_and_not_by_a_lucky_round),
    };
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
