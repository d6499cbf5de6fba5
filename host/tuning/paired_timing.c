/* Times contenders in rounds, each of which takes one sample of every contender, so that a
 * disturbance affects them alike. Contender 0 is the baseline, and a `ratio` is a time over the
 * baseline's. A screening is a quick look at one contender, and a decision takes enough rounds to
 * tell a gain from noise. */
#include "tuning/paired_timing.h"

#include <math.h>

#include "base/error.h"
#include "base/system/timing.h"

enum { SCREENING_ROUNDS = 7, FEWEST_ROUNDS = 9, MOST_ROUNDS = 61, MOST_REPEATS = 64 };

/* A sample is a burst of runs, as in a model, of about `sample_ms`: one run alone would mostly time
 * the device's start from idle. The other two times limit a screening and a decision, once their
 * fewest rounds are done. */
static const double sample_ms = 2, screening_ms = 300, deciding_ms = 1000;
/* A winner must save this share of the baseline's time. A screening ends early if its contender
 * takes `clear_loss` times as long as the best candidate. */
static const double least_gain = 0.02, clear_loss = 1.3;

typedef struct {
    int repeats; /* the runs in a sample */
    int rounds;
    double times[WEFT_MOST_CONTENDERS][MOST_ROUNDS];
} sample_table;

static weft_status sample(const weft_paired_timing *paired_timing, int index, int repeats,
                          double *ms) {
    double start = weft_now_ms();
    for (int repeat = 0; repeat < repeats; repeat++)
        WEFT_TRY(
            paired_timing->queue(paired_timing->data, paired_timing->contenders[index].runnable));
    WEFT_TRY(weft_context_finish(paired_timing->context));
    *ms = (weft_now_ms() - start) / repeats;
    return WEFT_OK;
}

/* Runs the baseline, to learn how many runs make a sample. A short run is timed again, since the
 * first time is mostly the device's start from idle. */
static weft_status warm_up(const weft_paired_timing *paired_timing, sample_table *samples) {
    double ms;
    WEFT_TRY(sample(paired_timing, 0, 1, &ms));
    if (ms < 10 * sample_ms)
        WEFT_TRY(sample(paired_timing, 0, 2, &ms));
    *samples = (sample_table){(int)fmin(ceil(sample_ms / ms), MOST_REPEATS)};
    return WEFT_OK;
}

/* Each round starts with the next contender, so that none always has the same place. */
static weft_status play_round(const weft_paired_timing *paired_timing, sample_table *samples) {
    for (int turn = 0; turn < paired_timing->count; turn++) {
        int index = (turn + samples->rounds) % paired_timing->count;
        WEFT_TRY(sample(paired_timing, index, samples->repeats,
                        &samples->times[index][samples->rounds]));
    }
    samples->rounds++;
    return WEFT_OK;
}

/* Fills in the contenders' results. To count as faster, one must win two standard deviations more
 * rounds than a fair coin would: n / 2 + sqrt(n) of n. */
static void rate(weft_paired_timing *paired_timing, sample_table samples) {
    for (int index = 0; index < paired_timing->count; index++) {
        double ratios[MOST_ROUNDS];
        int wins = 0;
        for (int round = 0; round < samples.rounds; round++) {
            ratios[round] = samples.times[index][round] / samples.times[0][round];
            wins += ratios[round] < 1;
        }
        weft_contender *contender = &paired_timing->contenders[index];
        contender->ratio = weft_median(ratios, samples.rounds);
        contender->is_faster = contender->ratio <= 1 - least_gain &&
                               wins >= samples.rounds / 2.0 + sqrt(samples.rounds);
    }
    double first_ms = weft_median(samples.times[0], samples.rounds);
    for (int index = 0; index < paired_timing->count; index++)
        paired_timing->contenders[index].ms = paired_timing->contenders[index].ratio * first_ms;
}

weft_status weft_paired_timing_screen(weft_paired_timing *paired_timing, double best_ratio) {
    sample_table samples;
    WEFT_TRY(warm_up(paired_timing, &samples));
    double end = weft_now_ms() + screening_ms, lowest = INFINITY;
    while (samples.rounds < SCREENING_ROUNDS) {
        WEFT_TRY(play_round(paired_timing, &samples));
        lowest = fmin(lowest,
                      samples.times[1][samples.rounds - 1] / samples.times[0][samples.rounds - 1]);
        if (samples.rounds >= 2 && (lowest > clear_loss * best_ratio || weft_now_ms() > end))
            break;
    }
    rate(paired_timing, samples);
    return WEFT_OK;
}

weft_status weft_paired_timing_decide(weft_paired_timing *paired_timing, int *winner) {
    sample_table samples;
    WEFT_TRY(warm_up(paired_timing, &samples));
    double end = weft_now_ms() + deciding_ms;
    int most = paired_timing->count > 1 ? MOST_ROUNDS : FEWEST_ROUNDS;
    while (samples.rounds < FEWEST_ROUNDS || (samples.rounds < most && weft_now_ms() < end))
        WEFT_TRY(play_round(paired_timing, &samples));
    rate(paired_timing, samples);
    *winner = 0;
    for (int index = 1; index < paired_timing->count; index++)
        if (paired_timing->contenders[index].is_faster &&
            paired_timing->contenders[index].ratio < paired_timing->contenders[*winner].ratio)
            *winner = index;
    return WEFT_OK;
}
