/* weft bench: prints each op's share, which is its speed over that of a plain copy of as many
 * bytes. A model goes to model/bench.c. */
#include "cli/arguments/cases.h"
#include "cli/model/verbs.h"
#include "cli/print/results.h"
#include "harness/timing/geometric_mean.h"

typedef struct {
    const weft_command *command;
    weft_case_list list;
    weft_context *context;
    weft_geometric_mean shares;
    weft_exit result;
} bench_state;

static void print_json(const bench_state *bench, const weft_case *test_case,
                       const weft_timing *timing) {
    json_t *object = weft_json_case(bench->context, test_case, timing->variant);
    weft_json_add_result(object, &test_case->call.output);
    weft_json_add_timing(object, timing);
    weft_print_json(object);
}

static void print_heading(bool is_first) {
    if (!is_first)
        weft_print("\n");
    weft_print("%6s %9s %9s %7s %8s %8s  %-10s %s\n", "share", "ms", "copy ms", "GB/s", "GFLOP/s",
               "host us", "variant", "case");
}

static void print_row(const weft_case *test_case, const weft_timing *timing) {
    /* A view moves nothing, so it has no speed to compare. */
    if (timing->launches)
        weft_print("%6.2f %9.3f %9.3f %7.1f", weft_timing_relative_to_copy(timing),
                   timing->median_ms, timing->copy_ms,
                   (double)timing->bytes / timing->median_ms * 1e-6);
    else
        weft_print("%6s %9.3f %9.3f %7s", "-", timing->median_ms, timing->copy_ms, "-");
    if (timing->flops > 0)
        weft_print(" %8.1f", weft_timing_gflops(timing));
    else
        weft_print(" %8s", "-");
    weft_print(" %8.1f  %-10s %s\n", timing->host_us, timing->variant, test_case->text.text);
}

static weft_status bench_case(bench_state *bench, weft_case *test_case) {
    const weft_command *command = bench->command;
    weft_timing timing;
    WEFT_TRY(weft_case_fill(test_case));
    WEFT_TRY(weft_bench(bench->context, test_case, command->variant, weft_command_runs(command),
                        &timing));
    if (command->json)
        print_json(bench, test_case, &timing);
    else
        print_row(test_case, &timing);
    if (timing.launches)
        weft_geometric_mean_add(&bench->shares, weft_timing_relative_to_copy(&timing));
    return WEFT_OK;
}

static weft_status check_models(const bench_state *bench) {
    if (bench->command->trace && bench->list.count > 1)
        return WEFT_REFUSE("--trace is of one model; give just that one");
    for (int index = 0; index < bench->list.count; index++)
        if (bench->list.models[index])
            WEFT_TRY(weft_model_bench_check(bench->list.models[index]));
    return WEFT_OK;
}

static void bench_each(bench_state *bench) {
    const weft_command *command = bench->command;
    bool has_heading = false;
    for (int index = 0; index < bench->list.count; index++) {
        weft_case *test_case = &bench->list.cases[index];
        weft_model_case *model = bench->list.models[index];
        const char *text = model ? model->text.text : test_case->text.text;
        if (!model && !has_heading && !command->json)
            print_heading(index == 0);
        has_heading = !model;
        weft_progress(index, bench->list.count, text);
        weft_status status =
            model ? weft_model_bench(model, bench->context) : bench_case(bench, test_case);
        weft_exit result = weft_complain(command->cases ? weft_error_about(text, status) : status);
        bench->result = result > bench->result ? result : bench->result;
        weft_cases_drop(&bench->list, index);
    }
}

static weft_status carry_out(bench_state *bench) {
    const weft_command *command = bench->command;
    WEFT_TRY(weft_cases_gather(command, &bench->list));
    WEFT_TRY(check_models(bench));
    WEFT_TRY(weft_command_open(command, WEFT_BENCH, &bench->context));
    if (!command->json)
        weft_print("%s, profile %s\n", weft_context_device_name(bench->context),
                   weft_context_profile_name(bench->context));
    bench_each(bench);
    if (!command->json && bench->shares.count > 1)
        weft_print("%6.2f is the geometric mean of %d shares, and %.2f the lowest\n",
                   weft_geometric_mean_of(&bench->shares), bench->shares.count,
                   bench->shares.lowest);
    return WEFT_OK;
}

weft_exit weft_verb_bench(const weft_command *command) {
    bench_state bench = {.command = command};
    weft_exit result = weft_complain(carry_out(&bench));
    weft_context_release(bench.context);
    weft_cases_free(&bench.list);
    return result ? result : bench.result;
}
