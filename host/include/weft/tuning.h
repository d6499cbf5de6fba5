/* Tuning: a search for the kernels that are fastest on this device. What it finds goes to the
 * context and to its tuning file, and ops and graphs use it from then on. No other call tunes.
 * Other commands may run on the device meanwhile, but they disturb the timings. */
#ifndef WEFT_TUNING_H
#define WEFT_TUNING_H

#include <weft/graph.h>
#include <weft/ops.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What on_progress is told. The struct and its text are valid only during that call. */
typedef struct {
    const char *task;    /* the case that is being tuned */
    double seconds;      /* so far */
    double seconds_left; /* of the budget; the search may end sooner */
    int trials;          /* so far */
} weft_tuning_progress;

typedef struct {
    size_t struct_size;
    /* No trial starts after this, but that of the case's winner from before the driver or the
     * kernels changed. 0 stands for 300. */
    double budget_seconds;
    const char *variant; /* if set, only this variant is tried against the default */
    const char *knobs;   /* if set, only these are tried, as in "rows=4,8 shares=1,2,4" */
    /* This is called before each trial. If it returns false, no more trials start. */
    bool (*on_progress)(const weft_tuning_progress *progress, void *user_data);
    void *user_data;
} weft_tuning_options;

#define WEFT_TUNING_OPTIONS(...) WEFT_SIZED_(weft_tuning_options, __VA_ARGS__)

/* The times of one run, measured in turns. The two are equal if the default stays, and 0 if there
 * is no launch to tune. */
typedef struct {
    double untuned_ms, tuned_ms;
} weft_tuning_gain;

/* Tunes the call that weft_run() would make of these arguments. It works on temporary tensors with
 * the same layouts, and changes none of the caller's. `options` and `gain` may be NULL, here and
 * below. It fails as that call would, or if the tuning file is damaged, is of a later format
 * (WEFT_UNSUPPORTED) or can't be written (WEFT_DEVICE_ERROR). A candidate that fails is only passed
 * over. */
weft_status weft_tune(const char *op, weft_tensor *const *inputs, int input_count,
                      const weft_argument *arguments, const weft_result *result,
                      const weft_tuning_options *options, weft_tuning_gain *gain);
/* Tunes the run that weft_graph_run() would make. It writes the outputs that are given, and leaves
 * the others NULL. Other graphs keep what they have compiled. It fails as that run would, or as
 * weft_tune() does. */
weft_status weft_graph_tune(weft_graph *graph, weft_tensor *const *inputs, int input_count,
                            weft_tensor *const *outputs, int output_count,
                            const weft_tuning_options *options, weft_tuning_gain *gain);

/* Gives the tunings that this context uses as text, which the caller frees with
 * weft_tunings_free(). */
weft_status weft_tunings_export(weft_context *context, char **text);
/* NULL is ignored. */
void weft_tunings_free(char *text);
/* Imports one export, or several joined together, from any devices. All their tunings go to the
 * tuning file, if the context has one. `used`, which may be NULL, gets the number that apply to
 * this context. A bad line, or a tuning file that weft_tune() would refuse, fails the call before
 * any tuning is taken. */
weft_status weft_tunings_import(weft_context *context, const char *text, int *used);

#ifdef __cplusplus
}
#endif

#endif
