/* The --csv file of `weft tune`: a line for each trial, with a column for every knob that any trial
 * has. A trial is the check and timing of one variant with some knobs set, and a search is all the
 * trials for one launch of an op. */
#include "base/integers.h"
#include "cli/files/visible.h"
#include "cli/page/fields.h"
#include "cli/tune/findings.h"

/* Writes a cell, quoted if it has a comma or a quote. A spreadsheet runs a cell that starts like a
 * formula, unless an apostrophe is before it. */
static void write_text(FILE *file, const char *text) {
    const char *quote = strpbrk(text, ",\"") ? "\"" : "";
    char first = text[strspn(text, " ")];
    fprintf(file, "%s%s", quote, first && strchr("=+-@", first) ? "'" : "");
    while (*text) {
        if (*text == '"')
            fputc('"', file);
        text = weft_visible_put(file, text);
    }
    fputs(quote, file);
}

static void write_field(FILE *file, const json_t *value) {
    const char *text = json_string_value(value);
    if (json_is_number(value))
        fprintf(file, "%.6g", json_number_value(value));
    else if (json_is_boolean(value))
        fputc(json_is_true(value) ? '1' : '0', file);
    else if (text)
        write_text(file, text);
}

static const char *const trial_columns[] = {"choice", "variant", "outcome", "ms",    "default_ms",
                                            "ratio",  "default", "chosen",  "reason"};

/* The keys of `knobs` are the names of the knobs' columns. */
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
