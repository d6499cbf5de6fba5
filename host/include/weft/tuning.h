/* Tuning: a search for the kernels that are fastest on this device. What it finds goes to the
 * context and to its tuning file, and ops and graphs use it from then on. Nothing else tunes.
 * Other work on the device meanwhile does no harm but to the timings. */
#ifndef WEFT_TUNING_H
#define WEFT_TUNING_H

#include <weft/graph.h>
#include <weft/ops.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Valid, with its text, only during the call that is given it. */
typedef struct {
    const char *task;    /* the case that is being tuned */
    double seconds;      /* so far */
    double seconds_left; /* of the budget; the search may end sooner */
    int trials;          /* so far */
} weft_tuning_progress;

typedef struct {
    size_t struct_size;
    double budget_seconds; /* no trial starts after it; 0 for 300 */
    const char *variant;   /* only this one is tried against the default */
    const char *knobs;     /* a sweep by hand, as in "rows=4,8 shares=1,2,4" */
    /* Called before each trial. False ends the search as the budget does. */
    bool (*on_progress)(const weft_tuning_progress *progress, void *user_data);
    void *user_data;
} weft_tuning_options;

#define WEFT_TUNING_OPTIONS(...) WEFT_SIZED_(weft_tuning_options, __VA_ARGS__)

/* Timed in turns. The two are equal if the default stays, and 0 if there is no launch to tune. */
typedef struct {
    double untuned_ms, tuned_ms;
} weft_tuning_gain;

/* Tunes the call that weft_run() would make of these arguments, on tensors of its own that lie as
 * these do. `options` and `gain` may be NULL, here and below. It fails as that call would, or
 * if the tuning file is damaged, is of a later format (WEFT_UNSUPPORTED) or can't be written
 * (WEFT_DEVICE_ERROR). A candidate that fails is only passed over. */
weft_status weft_tune(const char *op, weft_tensor *const *inputs, int input_count,
                      const weft_argument *arguments, const weft_result *result,
                      const weft_tuning_options *options, weft_tuning_gain *gain);
/* Tunes the run that weft_graph_run() would make. It writes the outputs that are given, and leaves
 * the others NULL. Other graphs keep what they have compiled. It fails as that run would, or as
 * weft_tune() does. */
weft_status weft_graph_tune(weft_graph *graph, weft_tensor *const *inputs, int input_count,
                            weft_tensor *const *outputs, int output_count,
                            const weft_tuning_options *options, weft_tuning_gain *gain);

/* The tunings that hold for this context, as text that the caller gives to weft_tunings_free(). */
weft_status weft_tunings_export(weft_context *context, char **text);
/* NULL is ignored. */
void weft_tunings_free(char *text);
/* Takes exports, one after another, from any devices. All go to the tuning file, if the context has
 * one. `used`, which may be NULL, gets the number that hold for this context. A bad line, or a
 * tuning file that weft_tune() would refuse, fails the call before any tuning is taken. */
weft_status weft_tunings_import(weft_context *context, const char *text, int *used);

#ifdef __cplusplus
}
#endif

#endif
