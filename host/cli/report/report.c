/* weft report: the checks and the benchmarks on one device, as files for a bug report. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "cli/print/results.h"
#include "cli/report/accuracy.h"
#include "cli/report/folder.h"
#include "cli/report/speed.h"
#include "cli/report/summary.h"
#include "runtime/probe.h"

enum { DEFAULT_BUDGET_SECONDS = 240 };

typedef struct {
    const weft_command *command;
    int budget_seconds;
    double start_ms;
    weft_report_folder folder;
    weft_report_lists lists;
    weft_context *context;
    weft_failures failures;
    weft_accuracy accuracy;
    json_t *benchmarks, *report;
} reporter;

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static json_t *settings_json(const reporter *now) {
    const char *avoided = variable("WEFT_AVOID");
    return json_pack("{sI si si so? sb}", "seed", (json_int_t)now->command->seed, "runs",
                     weft_command_runs(now->command), "budget_seconds", now->budget_seconds,
                     "avoided", avoided ? weft_json_text(avoided) : NULL, "replaced_kernels",
                     variable("WEFT_KERNEL_DIR") != NULL);
}

static json_t *report_json(const reporter *now) {
    char date[16] = "";
    struct tm today;
    if (gmtime_r(&(time_t){time(NULL)}, &today))
        strftime(date, sizeof date, "%Y-%m-%d", &today);
    json_t *device = weft_json_device(weft_context_device(now->context),
                                      weft_context_profile_name(now->context));
    return json_pack("{ss ss sf so so sO so sO}", "weft", WEFT_VERSION, "date", date, "seconds",
                     (weft_now_ms() - now->start_ms) * 1e-3, "settings", settings_json(now),
                     "device", device, "failures", now->failures.list, "checks",
                     weft_accuracy_json(&now->accuracy), "benchmarks", now->benchmarks);
}

/* The checks are mostly compilation, which can fill any budget. So they get half of it, and then
 * whatever the benchmarks leave. */
static weft_status measure(reporter *now) {
    const weft_series *series = &now->accuracy.series;
    double budget_ms = now->budget_seconds * 1e3, end = now->start_ms + budget_ms;
    WEFT_TRY(weft_accuracy_start(now->command, now->context, &now->failures, &now->accuracy));
    weft_note("checking the ops; the report takes up to about %d s", now->budget_seconds);
    WEFT_TRY(weft_accuracy_advance(&now->accuracy, end - budget_ms / 2));
    weft_note("timing the benchmarks");
    now->benchmarks =
        weft_speed_measure(now->command, now->context, &now->lists, end, &now->failures);
    if (series->done < series->total && weft_now_ms() < end)
        weft_note("checking more cases in the time that is left");
    return weft_accuracy_advance(&now->accuracy, end);
}

static void print_result(const reporter *now) {
    if (now->command->json) {
        weft_print_json(json_incref(now->report));
        return;
    }
    weft_summary_print(now->report);
    weft_print("wrote %s and %s\n", now->folder.outputs[WEFT_REPORT_PAGE].path,
               now->folder.outputs[WEFT_REPORT_JSON].path);
}

static weft_status carry_out(reporter *now) {
    const weft_command *command = now->command;
    if (command->words.count)
        return WEFT_REFUSE("report takes no '%s'; give its folder as -o, and cases as --cases",
                           command->words.words[0]);
    WEFT_TRY(weft_command_check_for_ops(command));
    WEFT_TRY(weft_report_folder_plan(
        command->outputs.count ? command->outputs.words[0] : "weft-report", &now->folder));
    WEFT_TRY(weft_report_lists_gather(command, &now->lists));
    WEFT_TRY(weft_command_open(command, WEFT_REPORT, &now->context));
    now->start_ms = weft_now_ms();
    WEFT_TRY(measure(now));
    now->report = report_json(now);
    if (!now->report)
        return WEFT_NO_HOST_MEMORY();
    WEFT_TRY(weft_report_folder_write(&now->folder, now->report));
    print_result(now);
    return WEFT_OK;
}

weft_exit weft_verb_report(const weft_command *command) {
    reporter now = {.command = command,
                    .budget_seconds =
                        command->budget > 0 ? (int)ceil(command->budget) : DEFAULT_BUDGET_SECONDS,
                    .failures = {json_array()}};
    weft_exit result = weft_complain(carry_out(&now));
    json_decref(now.report);
    json_decref(now.benchmarks);
    json_decref(now.failures.list);
    weft_accuracy_free(&now.accuracy);
    weft_context_release(now.context);
    weft_report_lists_free(&now.lists);
    return result ? result : now.failures.result;
}
