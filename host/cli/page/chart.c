/* Draws one list of a report's benchmarks as an HTML bar chart. A bar is a case's GFLOP/s, or its
 * share: its speed over that of a plain copy of as many bytes. */
#include "cli/page/chart.h"

#include <math.h>

#include "cli/page/fields.h"
#include "cli/page/markup.h"

/* What a chart's bars measure: the JSON field of a case, and the markup patterns for a bar's figure
 * and for the chart's caption. */
typedef struct {
    const char *field, *figure, *caption;
    double mark; /* the value at which a reference line crosses the bars; 0 for none */
} measure;

static const measure shares = {
    "share", "{share:fixed}",
    "<p>Share of a copy: the line is at 1, the speed of a plain copy of as many bytes. "
    "Geometric mean <b>{geometric_mean:fixed}</b>, lowest {lowest:fixed}.</p>\n",
    1};
static const measure products = {"gflops", "{gflops}",
                                 "<p>GFLOP/s, by the multiplications in each op's definition. "
                                 "Geometric mean <b>{geometric_mean}</b>, lowest {lowest}.</p>\n",
                                 0};

/* The value that a full-width bar stands for. It is at least a quarter past the reference line, so
 * that charts of shares look alike. */
static double full_bar_value(const json_t *cases, const measure *by) {
    double scale = 1.25 * by->mark;
    for (size_t index = 0; index < json_array_size(cases); index++)
        scale = fmax(scale, weft_field_number(json_array_get(cases, index), by->field));
    return scale;
}

static void write_bar(FILE *file, const json_t *row, const measure *by, double scale) {
    weft_markup_new(file, json_pack("{sf}", "part", weft_field_number(row, by->field) / scale),
                    "<span class=\"bar\"><i style=\"width:{part:percent}\"></i>");
    if (by->mark > 0)
        weft_markup_new(file, json_pack("{sf}", "part", by->mark / scale),
                        "<u style=\"left:{part:percent}\"></u>");
    fputs("</span><b>", file);
    weft_markup(file, row, by->figure);
    weft_markup(file, row, "</b><small>{median_ms} ms, {variant}</small>");
}

static void write_row(FILE *file, const json_t *row, const measure *by, double scale) {
    weft_markup(file, row, "<li><code>{case}</code>");
    if (weft_field_is(row, "outcome", "failed"))
        fputs("<em class=\"bad\">failed: see Failures</em>", file);
    else if (weft_field_is(row, "outcome", "skipped"))
        weft_markup(file, row, "<em>skipped: {reason}</em>");
    else if (weft_field_is(row, "outcome", "left_out"))
        weft_markup(file, row, "<em>left out: {reason}</em>");
    else if (weft_field_number(row, "launches") == 0)
        fputs("<em>no kernel ran, so it has no speed</em>", file);
    else
        write_bar(file, row, by, scale);
    fputs("</li>\n", file);
}

void weft_chart_write(FILE *file, const json_t *list) {
    const measure *by = weft_field_is(list, "measure", products.field) ? &products : &shares;
    const json_t *cases = json_object_get(list, "cases");
    double scale = full_bar_value(cases, by);
    weft_markup(file, list, "<h3>{title}</h3>\n");
    if (json_is_number(json_object_get(list, "geometric_mean")))
        weft_markup(file, list, by->caption);
    fputs("<ol class=\"chart\">\n", file);
    for (size_t index = 0; index < json_array_size(cases); index++)
        write_row(file, json_array_get(cases, index), by, scale);
    fputs("</ol>\n", file);
}
