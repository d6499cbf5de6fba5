/* The --page file of `weft tune`, one HTML page. A trial is the check and timing of one variant
 * with some knobs set, and a search is all the trials for one launch of an op. Each trial is a dot
 * on a horizontal strip, placed by the logarithm of its ratio: its time over the default's. */
#include <math.h>

#include "cli/page/embedded.h"
#include "cli/page/fields.h"
#include "cli/page/markup.h"
#include "cli/page/page.h"
#include "cli/tune/findings.h"

enum { MOST_TICKS = 6 };

/* Trials with a higher ratio than this pile up at the strip's end, which leaves room for those that
 * matter. */
static const double slowest_shown = 8;

/* A search's timed trials, and the log2 of the ratios at the two ends of its strips. */
typedef struct {
    FILE *file;
    json_t *trials;
    double lowest, highest;
} plot;

/* Which trials a strip has: a variant's, or those with one value of one of its knobs. */
typedef struct {
    const char *variant, *knob;
    double value;
} group;

static double ratio_of(const json_t *trial) {
    return weft_field_number(trial, "ratio");
}

static const json_t *knob_of(const json_t *trial, const char *knob) {
    return json_object_get(json_object_get(trial, "knobs"), knob);
}

static bool is_in(const json_t *trial, group which) {
    const json_t *value = which.knob ? knob_of(trial, which.knob) : NULL;
    return weft_field_is(trial, "variant", which.variant) &&
           (!which.knob || (value && json_number_value(value) == which.value));
}

/* Returns the lowest ratio among the group's trials, and counts them. */
static double best_in(const plot *chart, group which, int *count) {
    const json_t *trial;
    double best = INFINITY;
    *count = 0;
    WEFT_FOR_EACH(trial, chart->trials) {
        *count += is_in(trial, which);
        best = is_in(trial, which) ? fmin(best, ratio_of(trial)) : best;
    }
    return best;
}

/* Moves the group on to its knob's next higher value; false if there is none. */
static bool next_value(const plot *chart, group *which) {
    const json_t *trial;
    double next = INFINITY;
    WEFT_FOR_EACH(trial, chart->trials) {
        const json_t *value = knob_of(trial, which->knob);
        if (value && weft_field_is(trial, "variant", which->variant) &&
            json_number_value(value) > which->value)
            next = fmin(next, json_number_value(value));
    }
    which->value = next;
    return isfinite(next);
}

/* Where a ratio lies along a strip, from 0 at its left end to 100. */
static double percent_of(const plot *chart, double ratio) {
    return 100 * (log2(fmin(ratio, slowest_shown)) - chart->lowest) /
           (chart->highest - chart->lowest);
}

static void write_strip(const plot *chart, group which) {
    const json_t *trial;
    weft_markup_new(chart->file,
                    which.knob ? json_pack("{sI}", "label", (json_int_t)which.value)
                               : json_pack("{ss}", "label", which.variant),
                    "<li><code>{label}</code><span class=\"strip\">");
    fprintf(chart->file, "<u style=\"left:%.1f%%\"></u>", percent_of(chart, 1));
    WEFT_FOR_EACH(trial, chart->trials) {
        if (!is_in(trial, which))
            continue;
        fprintf(chart->file, "<i class=\"%s%s\" style=\"left:%.1f%%\"",
                json_is_true(json_object_get(trial, "default")) ? "usual " : "",
                json_is_true(json_object_get(trial, "chosen")) ? "chosen" : "",
                percent_of(chart, ratio_of(trial)));
        weft_markup(chart->file, trial,
                    " title=\"{choice}: {ms} ms, {ratio:fixed} of the default\"></i>");
    }
    int count;
    double best = best_in(chart, which, &count);
    fprintf(chart->file, "</span><small>%d tried, best %.2f</small></li>\n", count, best);
}

/* Writes the scale under a list of strips, and ends the list. In log2 of the ratio, the ticks are a
 * power of two apart. */
static void write_axis(const plot *chart) {
    double step = exp2(ceil(log2((chart->highest - chart->lowest) / MOST_TICKS)));
    fputs("<li><code></code><span class=\"strip axis\">", chart->file);
    for (int tick = (int)ceil(chart->lowest / step); tick * step <= chart->highest; tick++)
        fprintf(chart->file, "<small style=\"left:%.1f%%\">%.2f</small>",
                percent_of(chart, exp2(tick * step)), exp2(tick * step));
    fputs("</span></li>\n</ol>\n", chart->file);
}

/* A knob's effect: the best time at its worst value, over the best time at its best value. It is 0
 * if only one value was tried. A group's value starts at -1, which is below every knob's. */
static double effect_of(const plot *chart, const char *variant, const char *knob) {
    double least = INFINITY, most = 0;
    int values = 0, count;
    for (group which = {variant, knob, -1}; next_value(chart, &which); values++) {
        least = fmin(least, best_in(chart, which, &count));
        most = fmax(most, best_in(chart, which, &count));
    }
    return values > 1 ? most / least : 0;
}

/* Writes a plot for each knob that had an effect, the strongest first, and deletes it from
 * `knobs`. */
static void write_knobs(const plot *chart, const char *variant, json_t *knobs) {
    for (;;) {
        const char *knob, *strongest = NULL;
        const json_t *unused;
        double effect = 0;
        json_object_foreach(knobs, knob, unused) {
            if (effect_of(chart, variant, knob) > effect) {
                effect = effect_of(chart, variant, knob);
                strongest = knob;
            }
        }
        if (!strongest)
            return;
        weft_markup_new(
            chart->file,
            json_pack("{ss ss sf}", "knob", strongest, "variant", variant, "effect", effect),
            "<h4>{knob} <small>of {variant}: {effect:fixed}&times; between its best "
            "value and its worst</small></h4>\n<ol class=\"strips\">\n");
        for (group which = {variant, strongest, -1}; next_value(chart, &which);)
            write_strip(chart, which);
        write_axis(chart);
        json_object_del(knobs, strongest);
    }
}

static void write_plots(FILE *file, const json_t *trials) {
    plot chart = {file, json_array()};
    json_t *variants = json_object(), *trial, *knobs; /* each variant's knobs, by its name */
    const char *variant;
    WEFT_FOR_EACH(trial, trials) {
        if (!weft_field_is(trial, "outcome", "timed"))
            continue;
        json_array_append(chart.trials, trial);
        chart.lowest = fmin(chart.lowest, log2(ratio_of(trial)));
        chart.highest = fmax(chart.highest, log2(fmin(ratio_of(trial), slowest_shown)));
        variant = json_string_value(json_object_get(trial, "variant"));
        if (!json_object_get(variants, variant))
            json_object_set_new(variants, variant, json_object());
        json_object_update(json_object_get(variants, variant), json_object_get(trial, "knobs"));
    }
    double margin = 0.05 + 0.03 * (chart.highest - chart.lowest);
    chart.lowest -= margin;
    chart.highest += margin;
    if (json_array_size(chart.trials)) {
        fputs("<h4>All trials</h4>\n<ol class=\"strips\">\n", file);
        json_object_foreach(variants, variant, knobs)
            write_strip(&chart, (group){variant});
        write_axis(&chart);
    }
    json_object_foreach(variants, variant, knobs)
        write_knobs(&chart, variant, knobs);
    json_decref(variants);
    json_decref(chart.trials);
}

static void write_search(FILE *file, const json_t *search, bool is_open) {
    const json_t *trials = json_object_get(search, "trials"), *trial;
    fprintf(file, "<details%s><summary>", is_open ? " open" : "");
    weft_markup(file, search, "<code>{case}</code>");
    fprintf(file, "<span class=\"bar\"><i style=\"width:%.1f%%\"></i></span>",
            100 / fmax(weft_field_number(search, "speedup"), 1));
    weft_markup(
        file, search,
        "<b>{speedup:fixed}&times;</b><small>{untuned_ms} to {tuned_ms} ms</small></summary>\n"
        "<div><p>Chosen: <code class=\"good\">{choice}</code>.");
    if (weft_field_number(search, "uses") > 1)
        weft_markup(file, search, " The model has {uses} such steps.");
    fputs(json_is_true(json_object_get(search, "complete")) ? "</p>\n"
                                                            : " There is more to try.</p>\n",
          file);
    write_plots(file, trials);
    WEFT_FOR_EACH(trial, trials)
        if (!weft_field_is(trial, "outcome", "timed"))
            weft_markup(file, trial,
                        "<p><code>{choice}</code> <b class=\"bad\">{outcome}</b> "
                        "<small>{reason}</small></p>\n");
    fputs("</div></details>\n", file);
}

static void write_case(FILE *file, const json_t *tuned_case) {
    const json_t *searches = json_object_get(tuned_case, "searches"), *search;
    weft_markup(file, tuned_case, "<h2>{case}</h2>\n");
    if (!json_array_size(searches)) {
        fputs("<p><em>Nothing was tuned.</em></p>\n", file);
        return;
    }
    weft_markup(file, tuned_case,
                "<ul class=\"tiles\">\n<li><b>{untuned_ms}</b><small>ms before</small></li>\n"
                "<li><b>{tuned_ms}</b><small>ms after</small></li>\n"
                "<li><b>{speedup:fixed}&times;</b><small>as fast</small></li>\n"
                "<li><b>{timed}</b><small>timed; {wrong} wrong, {failed} failed, {skipped} "
                "skipped</small></li>\n</ul>\n");
    WEFT_FOR_EACH(search, searches)
        if (json_is_string(json_object_get(search, "choice")))
            write_search(file, search, search == json_array_get(searches, 0));
}

void weft_tuning_write_page(FILE *file, const json_t *cases) {
    const json_t *first = json_array_get(cases, 0), *each;
    weft_page_write_head(file, first, "Weft sweep: {device}",
                         weft_report_file("host/cli/tune/style.css"));
    weft_markup(
        file, first,
        "<body>\n<p class=\"kicker\">Weft sweep, profile {profile}</p>\n<h1>{device}</h1>\n"
        "<p>Each dot is a trial, placed by its time over the default's: left is faster. The "
        "ring is the default, and the <span class=\"good\">green</span> dot was chosen. A "
        "knob's strips show the same trials by its value, whatever the other knobs were: one knob "
        "may move others. "
        "Trials are short, so the times before and after come from a longer final.</p>\n");
    WEFT_FOR_EACH(each, cases)
        write_case(file, each);
    fputs("</body>\n</html>\n", file);
}
