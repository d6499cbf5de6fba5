/* The closing table of a sweep, and its trials as CSV. */
#include "base/integers.h"
#include "cli/console.h"
#include "cli/page/fields.h"
#include "cli/tune/findings.h"

static const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static int count_trials(const json_t *tuned_case) {
    return (int)(weft_field_number(tuned_case, "timed") + weft_field_number(tuned_case, "wrong") +
                 weft_field_number(tuned_case, "failed"));
}

static void print_row(const json_t *row, int trials, const char *indent) {
    weft_print("%10.3f %9.3f %6.2fx %6d%c %s%s", weft_field_number(row, "untuned_ms"),
               weft_field_number(row, "tuned_ms"), weft_field_number(row, "speedup"), trials,
               json_is_true(json_object_get(row, "complete")) ? ' ' : '+', indent,
               text_of(row, "case"));
    if (weft_field_number(row, "uses") > 1)
        weft_print(" (%.0f steps)", weft_field_number(row, "uses"));
    weft_print("  ->  %s\n", text_of(row, "choice"));
}

static void print_steps(const json_t *searches) {
    const json_t *search;
    int unchanged = 0, unreached = 0;
    WEFT_FOR_EACH(search, searches) {
        if (weft_field_number(search, "uses") == 0)
            continue;
        if (!text_of(search, "choice"))
            unreached++;
        else if (weft_field_is(search, "choice", WEFT_DEFAULT_CHOICE))
            unchanged++;
        else
            print_row(search, (int)json_array_size(json_object_get(search, "trials")), "  ");
    }
    if (unchanged || unreached)
        weft_print("%39sother kinds of step: %d left as they were, %d not reached\n", "", unchanged,
                   unreached);
}

void weft_tuning_print_table(const json_t *cases) {
    const json_t *each;
    bool has_more = false;
    weft_print("%10s %9s %7s %6s  %s\n", "before ms", "after ms", "gain", "trials", "case");
    WEFT_FOR_EACH(each, cases) {
        const json_t *searches = json_object_get(each, "searches");
        bool is_complete = json_is_true(json_object_get(each, "complete"));
        if (text_of(each, "choice"))
            print_row(each, count_trials(each), "");
        else
            weft_print("%10s %9s %7s %6d%c %s  (%s)\n", "-", "-", "-", 0, is_complete ? ' ' : '+',
                       text_of(each, "case"),
                       is_complete ? "no single launch to tune" : "not reached");
        if (json_array_size(searches) > 1)
            print_steps(searches);
        has_more |= !is_complete;
    }
    if (has_more)
        weft_print("+ There is more to try. The same command goes on from here.\n");
}

static void write_field(FILE *file, const json_t *value) {
    const char *text = json_string_value(value);
    if (json_is_number(value))
        fprintf(file, "%.6g", json_number_value(value));
    else if (json_is_boolean(value))
        fputc(json_is_true(value) ? '1' : '0', file);
    else if (text && !strpbrk(text, ",\"\r\n"))
        fputs(text, file);
    else if (text) {
        fputc('"', file);
        for (; *text; text++)
            fprintf(file, *text == '"' ? "\"%c" : "%c", *text);
        fputc('"', file);
    }
}

static const char *const trial_columns[] = {"choice", "variant", "outcome", "ms",    "default_ms",
                                            "ratio",  "default", "chosen",  "reason"};

static void write_trials(FILE *file, const json_t *tuned_case, const json_t *search,
                         json_t *knobs) {
    const json_t *trial, *unused;
    const char *knob;
    WEFT_FOR_EACH(trial, json_object_get(search, "trials")) {
        write_field(file, json_object_get(tuned_case, "case"));
        fputc(',', file);
        write_field(file, json_object_get(search, "case"));
        for (int column = 0; column < WEFT_LENGTH(trial_columns); column++) {
            fputc(',', file);
            write_field(file, json_object_get(trial, trial_columns[column]));
        }
        json_object_foreach(knobs, knob, unused) {
            fputc(',', file);
            write_field(file, json_object_get(json_object_get(trial, "knobs"), knob));
        }
        fputc('\n', file);
    }
}

void weft_tuning_write_csv(FILE *file, const json_t *cases) {
    const json_t *each, *search, *trial, *unused;
    const char *knob;
    json_t *knobs = json_object();
    WEFT_FOR_EACH(each, cases)
        WEFT_FOR_EACH(search, json_object_get(each, "searches"))
            WEFT_FOR_EACH(trial, json_object_get(search, "trials"))
                json_object_update(knobs, json_object_get(trial, "knobs"));
    fputs("case,launch", file);
    for (int column = 0; column < WEFT_LENGTH(trial_columns); column++)
        fprintf(file, ",%s", trial_columns[column]);
    json_object_foreach(knobs, knob, unused)
        fprintf(file, ",%s", knob);
    fputc('\n', file);
    WEFT_FOR_EACH(each, cases)
        WEFT_FOR_EACH(search, json_object_get(each, "searches"))
            write_trials(file, each, search, knobs);
    json_decref(knobs);
}
