/* Runs the demo's steps through the harness of `weft check` and `weft bench`, and paints their
 * results on sheets. A step is one call of an op, written as text (a case). */
#include "steps.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "harness/checks/judge.h"
#include "harness/timing/bench.h"
#include "pictures.h"

enum { TIMED_RUNS = 9 };

void demo_print_columns(void) {
    printf("%-5s %8s %8s %9s  %s\n", "check", "error", "ms", "of a copy", "case");
}

void demo_heading(const demo *tour, const char *heading) {
    if (tour->status == WEFT_OK)
        printf("%s\n", heading);
    fflush(stdout);
}

static void print_row(const weft_case *test_case, const weft_verdict *verdict,
                      const weft_timing *timing) {
    printf("%5s %8.2g %8.3f ", weft_verdict_passes(verdict) ? "ok" : "FAIL", verdict->error,
           timing->median_ms);
    if (timing->launches)
        printf("%9.2f", weft_timing_relative_to_copy(timing));
    else
        printf("%9s", "a view");
    printf("  %s\n", test_case->text.text);
    fflush(stdout);
}

/* Makes a bound case from the pattern, with the next input's shape for each @, and with copies of
 * the inputs' elements. */
static weft_status prepare(const char *pattern, const weft_array *const *inputs,
                           weft_case *test_case) {
    weft_text line = {0};
    for (int input = 0; *pattern; pattern++) {
        if (*pattern == '@')
            weft_text_add(&line, "%s", weft_shape_text(&inputs[input++]->shape).text);
        else
            weft_text_add(&line, "%c", *pattern);
    }
    WEFT_TRY(weft_case_parse_line(line.text, test_case));
    for (int input = 0; inputs[input]; input++) {
        weft_array *copy = &test_case->inputs[input].array;
        WEFT_TRY(weft_array_create(inputs[input]->type, inputs[input]->shape, copy));
        memcpy(copy->data, inputs[input]->data, weft_array_bytes(copy));
    }
    return weft_case_bind(test_case);
}

/* Runs the case, times it, compares it with the reference, and prints its row. */
static weft_status measure(demo *tour, const weft_case *test_case, weft_outcome *outcome) {
    weft_timing timing;
    weft_expected expected;
    WEFT_TRY(weft_execute(tour->context, test_case, NULL, WEFT_ALLOCATED, outcome));
    WEFT_TRY(weft_bench(tour->context, test_case, NULL, TIMED_RUNS, &timing));
    WEFT_TRY(weft_case_expect(NULL, test_case, &expected));
    weft_verdict verdict = weft_judge(test_case, outcome, &expected);
    weft_expected_free(&expected);
    tour->mismatches += !weft_verdict_passes(&verdict);
    print_row(test_case, &verdict, &timing);
    return WEFT_OK;
}

const weft_array *demo_step(demo *tour, const weft_array *const *inputs, const char *format, ...) {
    weft_array *result = &tour->results[tour->step_count++];
    if (tour->status != WEFT_OK)
        return result;
    char pattern[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(pattern, sizeof pattern, format, arguments);
    va_end(arguments);

    weft_case test_case;
    weft_outcome outcome = {0};
    tour->status = prepare(pattern, inputs, &test_case);
    if (tour->status == WEFT_OK)
        tour->status = measure(tour, &test_case, &outcome);
    *result = outcome.values;
    weft_array_free(&outcome.packed);
    weft_case_free(&test_case);
    return result;
}

void demo_show(demo *tour, const char *name, const char *caption, int columns,
               const weft_array *const *panels) {
    if (tour->status != WEFT_OK)
        return;
    weft_array *sheet = &tour->sheets[tour->sheet_count];
    weft_output *file = &tour->files[tour->sheet_count++];
    *file = (weft_output){.write = weft_png_write, .array = sheet};
    weft_text_add(&tour->captions, "  %-22s %s\n", name, caption);
    tour->status = weft_output_name(file, tour->folder, name);
    if (tour->status == WEFT_OK)
        tour->status = sheet_paint(columns, panels, sheet);
}

void demo_release(demo *tour) {
    for (int sheet = 0; sheet < tour->sheet_count; sheet++)
        weft_array_free(&tour->sheets[sheet]);
    for (int step = 0; step < tour->step_count; step++)
        weft_array_free(&tour->results[step]);
    weft_context_release(tour->context);
}
