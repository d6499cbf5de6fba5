/* Tuning a graph: the layout of its features, then its steps, and then a trial of the whole. */
#include <stdlib.h>

#include "base/timing.h"
#include "tuning/course.h"

static const double share_for_layouts = 0.25, no_slower = 0.99;

weft_status weft_course_compile(const weft_course *course, weft_style style,
                                weft_routine **routine) {
    return weft_graph_compile(course->graph, course->inputs, course->outputs, &style,
                              course->untuned, routine);
}

static weft_status queue_run(void *arena, void *routine) {
    const weft_course *course = arena;
    return weft_routine_run(routine, course->inputs, course->outputs);
}

weft_contest weft_course_contest(weft_course *course) {
    return (weft_contest){course->graph->context, queue_run, course, 1, {{course->untuned}}};
}

static weft_status run_once(weft_course *course, weft_routine *routine) {
    WEFT_TRY(queue_run(course, routine));
    return weft_context_finish(course->graph->context);
}

static weft_status make_outputs(weft_course *course, weft_description *results) {
    const weft_graph_source *source = &course->graph->source;
    WEFT_TRY(weft_graph_infer(course->graph, course->inputs, source->input_count, results,
                              source->output_count));
    for (int index = 0; index < source->output_count; index++) {
        results[index].layout = WEFT_NCHW;
        if (!course->outputs[index])
            WEFT_TRY(weft_tensor_allocate(course->graph->context, &results[index],
                                          &course->outputs[index]));
    }
    return WEFT_OK;
}

/* The steps to tune are those that later runs will have, after these inputs have widened some. */
static weft_status settle(weft_course *course, weft_style untuned) {
    weft_routine_release(course->untuned);
    course->untuned = NULL;
    weft_status status = weft_graph_settle(course->graph, course->inputs);
    weft_graph_forget(course->graph);
    WEFT_TRY(status);
    return weft_course_compile(course, untuned, &course->untuned);
}

/* It gives the style that the graph has had until now. */
static weft_status prepare(weft_course *course, weft_style *last_style) {
    weft_graph *graph = course->graph;
    weft_description *results = calloc((size_t)graph->source.output_count + 1, sizeof *results);
    weft_status status = results ? make_outputs(course, results) : WEFT_NO_HOST_MEMORY();
    free(results);
    WEFT_TRY(status);
    weft_graph_forget(graph);
    weft_style untuned = {graph->context->profile.feature_layout};
    WEFT_TRY(weft_course_compile(course, untuned, &course->untuned));
    if (course->untuned->sites)
        WEFT_TRY(settle(course, untuned));
    weft_text_add(&course->name, "%s", course->untuned->name);
    course->finding.name = course->name.text;
    *last_style = weft_style_for(graph->context, course->name.text);
    return run_once(course, course->untuned);
}

static weft_status tune_steps(weft_course *course, weft_layout features, double end_ms) {
    if (features == course->untuned->style.features)
        return weft_course_tune_steps(course, course->untuned, end_ms);
    weft_routine *routine;
    WEFT_TRY(weft_course_compile(course, (weft_style){features}, &routine));
    weft_status status = weft_course_tune_steps(course, routine, end_ms);
    weft_routine_release(routine);
    return status;
}

static weft_status enter(weft_course *course, weft_style style, weft_contest *contest) {
    weft_routine *routine;
    WEFT_TRY(weft_course_compile(course, style, &routine));
    contest->contenders[contest->count++].entrant = routine;
    return run_once(course, routine);
}

/* Steps that are faster alone may not be in each other's company, with other data in the caches.
 * Then the graph is told to go without them. */
static weft_status judge_whole(weft_course *course, weft_layout features, weft_style last_style,
                               weft_contest *contest) {
    WEFT_TRY(enter(course, (weft_style){features, true}, contest));
    if (features != course->untuned->style.features)
        WEFT_TRY(enter(course, (weft_style){features}, contest));
    if (last_style.features != features && last_style.is_tuned)
        WEFT_TRY(enter(course, last_style, contest));
    int winner;
    WEFT_TRY(weft_contest_decide(contest, &winner));
    if (!winner && contest->contenders[1].ratio < no_slower)
        winner = 1; /* each of its steps has already beaten the noise */
    if (course->has_wrong_default)
        winner = 1;
    weft_text choice =
        weft_style_text(((weft_routine *)contest->contenders[winner].entrant)->style);
    course->finding.choice = choice.text;
    course->finding.gain =
        (weft_tuning_gain){contest->contenders[0].ms, contest->contenders[winner].ms};
    weft_status status = weft_sweep_decide(course->sweep, &course->finding, 0);
    if (!status)
        status = weft_sweep_conclude(course->sweep, &course->finding);
    course->finding.choice = NULL;
    return status;
}

static weft_status tune(weft_course *course) {
    const weft_sweep *sweep = course->sweep;
    weft_style last_style;
    WEFT_TRY(prepare(course, &last_style));
    if (course->untuned->report.step_count == 0)
        return WEFT_OK;
    weft_layout features = last_style.features;
    double now = weft_now_ms();
    if (!weft_sweep_is_by_hand(sweep))
        WEFT_TRY(weft_course_choose_layout(course, now + share_for_layouts * (sweep->end_ms - now),
                                           &features));
    WEFT_TRY(tune_steps(course, features, sweep->end_ms));
    weft_contest contest = weft_course_contest(course);
    weft_status status = judge_whole(course, features, last_style, &contest);
    for (int who = 1; who < contest.count; who++)
        weft_routine_release(contest.contenders[who].entrant);
    return status;
}

weft_status weft_sweep_graph(weft_graph *graph, weft_tensor *const *inputs, int input_count,
                             weft_tensor *const *outputs, int output_count,
                             const weft_tuning_options *options, weft_finding_reader *on_finding,
                             weft_tuning_gain *gain) {
    WEFT_TRY(weft_graph_check_counts(graph, inputs, input_count, outputs, output_count));
    WEFT_TRY(weft_graph_check_tensors(graph, inputs, outputs));
    weft_tensor **all = calloc((size_t)output_count + 1, sizeof(weft_tensor *));
    if (!all)
        return WEFT_NO_HOST_MEMORY();
    memcpy((void *)all, (const void *)outputs, (size_t)output_count * sizeof(weft_tensor *));
    weft_sweep sweep;
    weft_course course = {&sweep, graph, inputs, all};
    weft_status status = weft_sweep_start(graph->context, options, on_finding, &sweep);
    if (!status)
        status = tune(&course);
    weft_routine_release(course.untuned);
    weft_sweep_end(&sweep);
    for (int index = 0; index < output_count; index++)
        if (!outputs[index])
            weft_tensor_release(all[index]);
    free((void *)all);
    if (gain)
        *gain = course.finding.gain;
    return status;
}

weft_status weft_graph_tune(weft_graph *graph, weft_tensor *const *inputs, int input_count,
                            weft_tensor *const *outputs, int output_count,
                            const weft_tuning_options *options, weft_tuning_gain *gain) {
    return weft_sweep_graph(graph, inputs, input_count, outputs, output_count, options, NULL, gain);
}
