#include "cli/report/speed.h"

#include <stdlib.h>

#include "cli/page/privacy.h"
#include "cli/print/repeat.h"
#include "cli/print/results.h"
#include "harness/timing/budget.h"
#include "harness/timing/geometric_mean.h"

typedef enum { TIMED, SKIPPED, LEFT_OUT, FAILED, OUTCOME_COUNT } outcome;

static const char *const outcome_names[OUTCOME_COUNT] = {"timed", "skipped", "left_out", "failed"};

typedef struct {
    const weft_command *command;
    weft_context *context;
    weft_failures *failures;
    int done, total; /* of all the lists */
} timekeeper;

typedef struct {
    const weft_report_list *list;
    json_t *rows;
    int counts[OUTCOME_COUNT];
    weft_tally speeds;
} sheet;

static json_t *add_row(sheet *onto, const weft_case *trial, outcome what, const char *reason) {
    json_t *row = json_pack("{so ss so*}", "case", weft_json_text(trial->text.text), "outcome",
                            outcome_names[what], "reason", reason ? weft_json_text(reason) : NULL);
    onto->counts[what]++;
    return json_array_append_new(onto->rows, row) == 0 ? row : NULL;
}

static void add_timed(sheet *onto, const weft_case *trial, const weft_paced *paced) {
    const weft_timing *timing = &paced->timing;
    json_t *row = add_row(onto, trial, TIMED, NULL);
    json_object_update_new(row,
                           json_pack("{ss si}", "variant", timing->variant, "runs", paced->runs));
    weft_json_add_timing(row, timing);
    double speed =
        onto->list->is_of_products ? weft_timing_gflops(timing) : weft_timing_share(timing);
    /* A view moves nothing, so it has no speed to compare. */
    if (timing->launches && speed > 0)
        weft_tally_add(&onto->speeds, speed);
}

static void add_left_out(sheet *onto, const weft_case *trial, double call_ms) {
    weft_text reason = {0};
    weft_text_add(&reason, "no time was left");
    if (call_ms > 0)
        weft_text_add(&reason, " after a call of %.0f ms", call_ms);
    add_row(onto, trial, LEFT_OUT, reason.text);
}

static void add_failed(const timekeeper *keeper, sheet *onto, const weft_case *trial,
                       weft_status status) {
    weft_text repeat = weft_repeat_command(keeper->command, "bench", trial, NULL);
    weft_failures_add(keeper->failures,
                      &(weft_failure){"benchmark", trial, NULL, weft_exit_of(status),
                                      weft_last_error(), repeat.text});
    add_row(onto, trial, FAILED, NULL);
}

static void time_case(timekeeper *keeper, sheet *onto, weft_case *trial, weft_deadlines deadlines) {
    weft_progress(keeper->done++, keeper->total, trial->text.text);
    weft_paced paced;
    weft_status status = weft_bench_paced(keeper->context, trial,
                                          weft_command_runs(keeper->command), deadlines, &paced);
    if (status == WEFT_OUT_OF_MEMORY)
        add_row(onto, trial, SKIPPED, weft_without_paths(weft_last_error(), getenv("HOME")).text);
    else if (status != WEFT_OK)
        add_failed(keeper, onto, trial, status);
    else if (paced.runs == 0)
        add_left_out(onto, trial, paced.call_ms);
    else
        add_timed(onto, trial, &paced);
    weft_case_free(trial);
}

static json_t *sheet_json(const sheet *filled) {
    const weft_report_list *list = filled->list;
    const weft_tally *speeds = &filled->speeds;
    json_t *object =
        json_pack("{ss ss ss so? so?}", "name", list->name, "title", list->title, "measure",
                  list->is_of_products ? "gflops" : "share", "geometric_mean",
                  speeds->count ? weft_json_number(weft_tally_mean(speeds)) : NULL, "lowest",
                  speeds->count ? weft_json_number(speeds->lowest) : NULL);
    for (int what = 0; what < OUTCOME_COUNT; what++)
        json_object_set_new(object, outcome_names[what], json_integer(filled->counts[what]));
    json_object_set_new(object, "cases", filled->rows);
    return object;
}

/* When `some` of the cases that are left must end, if they are to have an even part of the time. */
static double even_deadline(double deadline, int some, int left) {
    double now = weft_now_ms();
    return now + (deadline - now) * some / left;
}

static json_t *time_list(timekeeper *keeper, weft_report_list *list, double deadline) {
    sheet filled = {.list = list, .rows = json_array()};
    int count = list->cases.count;
    for (int index = 0; index < count; index++)
        time_case(keeper, &filled, &list->cases.cases[index],
                  (weft_deadlines){even_deadline(deadline, 1, count - index), deadline});
    return sheet_json(&filled);
}

json_t *weft_speed_measure(const weft_command *command, weft_context *context,
                           weft_report_lists *all, double deadline, weft_failures *failures) {
    timekeeper keeper = {command, context, failures};
    for (int index = 0; index < WEFT_MOST_LISTS; index++)
        keeper.total += all->lists[index].cases.count;
    json_t *lists = json_array();
    for (weft_report_list *list = all->lists; list < all->lists + WEFT_MOST_LISTS; list++) {
        if (list->cases.count == 0)
            continue;
        double end = even_deadline(deadline, list->cases.count, keeper.total - keeper.done);
        json_array_append_new(lists, time_list(&keeper, list, end));
    }
    return lists;
}
