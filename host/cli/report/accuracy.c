/* Runs the random checks of `weft report`, and keeps for each op its counts and its worst result. A
 * result's share of the bound is its error over the largest error that a right kernel can make. */
#include "cli/report/accuracy.h"

#include <math.h>
#include <stdlib.h>

#include "cli/arguments/variants.h"
#include "cli/print/repeat.h"
#include "cli/print/results.h"

struct weft_op_record {
    json_int_t passed, failed;
    json_t *worst; /* NULL until a check gives a result */
    double worst_rank;
};

static weft_op_record *record_of(const weft_accuracy *accuracy, const weft_op *op) {
    int index = 0;
    while (weft_op_at(index) != op)
        index++;
    return &accuracy->records[index];
}

/* Orders results from the best to the worst, so that the report can show each op's worst. A pass
 * ranks by its share of the bound, from 0 to 1, and a failure ranks above that. A pass that took no
 * kernel, such as a view, says the least and ranks lowest. */
static double rank_of(const weft_check_result *checked) {
    if (!weft_verdict_passes(&checked->verdict))
        return 2 + weft_verdict_share_of_bound(&checked->verdict);
    return weft_op_has_variant(checked->test_case->op, checked->variant)
               ? weft_verdict_share_of_bound(&checked->verdict)
               : -1;
}

static void keep_if_worst(weft_op_record *record, const weft_check_result *checked,
                          const char *repeat) {
    const weft_verdict *verdict = &checked->verdict;
    if (record->worst && rank_of(checked) <= record->worst_rank)
        return;
    json_decref(record->worst);
    record->worst_rank = rank_of(checked);
    record->worst = json_pack("{so so so ss so}", "error", weft_json_number(verdict->error),
                              "allowed", weft_json_number(verdict->allowed), "share_of_bound",
                              weft_json_number(weft_verdict_share_of_bound(verdict)), "variant",
                              checked->variant, "repeat", weft_json_text(repeat));
}

static void add_failure(weft_failures *failures, const weft_check_result *checked,
                        const char *repeat) {
    weft_text message = {0};
    if (checked->status == WEFT_OK)
        weft_verdict_describe(&checked->verdict, &checked->test_case->call.output.shape, &message);
    else
        weft_text_add(&message, "%s", weft_last_error());
    weft_exit result = checked->status ? weft_exit_of(checked->status) : WEFT_EXIT_MISMATCH;
    weft_failures_add(failures, &(weft_failure){"check", checked->test_case, checked->variant,
                                                result, message.text, repeat});
}

static void record_result(void *owner, const weft_check_result *checked) {
    weft_accuracy *accuracy = owner;
    weft_op_record *record = record_of(accuracy, checked->test_case->op);
    weft_text repeat =
        weft_repeat_command(accuracy->command, "check", checked->test_case, checked->variant);
    bool passes = checked->status == WEFT_OK && weft_verdict_passes(&checked->verdict);
    record->passed += passes;
    record->failed += !passes;
    if (!passes)
        add_failure(accuracy->failures, checked, repeat.text);
    if (checked->status == WEFT_OK)
        keep_if_worst(record, checked, repeat.text);
}

weft_status weft_accuracy_start(const weft_command *command, weft_context *context,
                                weft_failures *failures, weft_accuracy *accuracy) {
    *accuracy =
        (weft_accuracy){.command = command,
                        .series = weft_command_series(command),
                        .checker = {.context = context,
                                    .all_variants = true,
                                    .may_skip = true,
                                    .is_random = true,
                                    .record = record_result,
                                    .owner = accuracy},
                        .failures = failures,
                        .records = calloc((size_t)weft_op_count(), sizeof *accuracy->records)};
    return accuracy->records ? WEFT_OK : WEFT_NO_HOST_MEMORY();
}

weft_status weft_accuracy_advance(weft_accuracy *accuracy, double deadline) {
    while (accuracy->series.done < accuracy->series.total && weft_now_ms() < deadline)
        WEFT_TRY(weft_checker_run_next(&accuracy->checker, &accuracy->series));
    return WEFT_OK;
}

json_t *weft_accuracy_json(const weft_accuracy *accuracy) {
    const weft_series *series = &accuracy->series;
    json_t *ops = json_array();
    json_int_t passed = 0, failed = 0;
    for (int index = 0; index < weft_op_count(); index++) {
        const weft_op_record *record = &accuracy->records[index];
        passed += record->passed;
        failed += record->failed;
        if (weft_series_includes(series, weft_op_at(index)))
            json_array_append_new(ops, json_pack("{ss sI sI sO?}", "op", weft_op_at(index)->name,
                                                 "passed", record->passed, "failed", record->failed,
                                                 "worst", record->worst));
    }
    return json_pack("{sI sI sI sI sI so}", "cases", (json_int_t)series->total, "left_out",
                     (json_int_t)(series->total - series->done), "passed", passed, "failed", failed,
                     "unsuited", (json_int_t)accuracy->checker.skipped, "ops", ops);
}

void weft_accuracy_free(weft_accuracy *accuracy) {
    for (int index = 0; accuracy->records && index < weft_op_count(); index++)
        json_decref(accuracy->records[index].worst);
    free(accuracy->records);
}
