#include "tuning/paired_timing.h"

#include <math.h>

#include "base/error.h"
#include "base/system/timing.h"

enum { SCREENING_ROUNDS = 7, FEWEST_ROUNDS = 9, MOST_ROUNDS = 61, MOST_REPEATS = 64 };

/* A sample is a burst of runs, as in a model: one run alone would mostly time waking the device. */
static const double sample_ms = 2, screening_ms = 300, deciding_ms = 1000;
static const double least_gain = 0.02, clear_loss = 1.3;

typedef struct {
    int repeats, rounds;
    double times[WEFT_MOST_CONTENDERS][MOST_ROUNDS];
} score;

static weft_status sample(const weft_paired_timing *paired_timing, int who, int repeats,
                          double *ms) {
    double start = weft_now_ms();
    for (int repeat = 0; repeat < repeats; repeat++)
        WEFT_TRY(
            paired_timing->queue(paired_timing->arena, paired_timing->contenders[who].entrant));
    WEFT_TRY(weft_context_finish(paired_timing->context));
    *ms = (weft_now_ms() - start) / repeats;
    return WEFT_OK;
}

static weft_status warm_up(const weft_paired_timing *paired_timing, score *sheet) {
    double ms;
    WEFT_TRY(sample(paired_timing, 0, 1, &ms));
    if (ms < 10 * sample_ms)
        WEFT_TRY(sample(paired_timing, 0, 2, &ms));
    *sheet = (score){(int)fmin(ceil(sample_ms / ms), MOST_REPEATS)};
    return WEFT_OK;
}

/* Each round starts with the next contender. */
static weft_status play_round(const weft_paired_timing *paired_timing, score *sheet) {
    for (int turn = 0; turn < paired_timing->count; turn++) {
        int who = (turn + sheet->rounds) % paired_timing->count;
        WEFT_TRY(sample(paired_timing, who, sheet->repeats, &sheet->times[who][sheet->rounds]));
    }
    sheet->rounds++;
    return WEFT_OK;
}

/* The wins must be two standard deviations above those of a coin. */
static void rate(weft_paired_timing *paired_timing, score sheet) {
    for (int who = 0; who < paired_timing->count; who++) {
        double ratios[MOST_ROUNDS];
        int wins = 0;
        for (int round = 0; round < sheet.rounds; round++) {
            ratios[round] = sheet.times[who][round] / sheet.times[0][round];
            wins += ratios[round] < 1;
        }
        weft_contender *contender = &paired_timing->contenders[who];
        contender->ratio = weft_median(ratios, sheet.rounds);
        contender->is_faster =
            contender->ratio <= 1 - least_gain && wins >= sheet.rounds / 2.0 + sqrt(sheet.rounds);
    }
    double first_ms = weft_median(sheet.times[0], sheet.rounds);
    for (int who = 0; who < paired_timing->count; who++)
        paired_timing->contenders[who].ms = paired_timing->contenders[who].ratio * first_ms;
}

weft_status weft_paired_timing_screen(weft_paired_timing *paired_timing, double best_ratio) {
    score sheet;
    WEFT_TRY(warm_up(paired_timing, &sheet));
    double end = weft_now_ms() + screening_ms, lowest = INFINITY;
    while (sheet.rounds < SCREENING_ROUNDS) {
        WEFT_TRY(play_round(paired_timing, &sheet));
        lowest = fmin(lowest, sheet.times[1][sheet.rounds - 1] / sheet.times[0][sheet.rounds - 1]);
        if (sheet.rounds >= 2 && (lowest > clear_loss * best_ratio || weft_now_ms() > end))
            break;
    }
    rate(paired_timing, sheet);
    return WEFT_OK;
}

weft_status weft_paired_timing_decide(weft_paired_timing *paired_timing, int *winner) {
    score sheet;
    WEFT_TRY(warm_up(paired_timing, &sheet));
    double end = weft_now_ms() + deciding_ms;
    int most = paired_timing->count > 1 ? MOST_ROUNDS : FEWEST_ROUNDS;
    while (sheet.rounds < FEWEST_ROUNDS || (sheet.rounds < most && weft_now_ms() < end))
        WEFT_TRY(play_round(paired_timing, &sheet));
    rate(paired_timing, sheet);
    *winner = 0;
    for (int who = 1; who < paired_timing->count; who++)
        if (paired_timing->contenders[who].is_faster &&
            paired_timing->contenders[who].ratio < paired_timing->contenders[*winner].ratio)
            *winner = who;
    return WEFT_OK;
}
