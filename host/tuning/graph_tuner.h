/* A graph with the tensors to tune it for, on which routines of any style can run. */
#ifndef WEFT_TUNING_GRAPH_TUNER_H
#define WEFT_TUNING_GRAPH_TUNER_H

#include "graph/state.h"
#include "tuning/paired_timing.h"
#include "tuning/sweep.h"

enum { WEFT_LAYOUT_COUNT = WEFT_LAST_LAYOUT - WEFT_FIRST_LAYOUT + 1 };

typedef struct {
    weft_sweep *sweep;
    weft_graph *graph;
    weft_tensor *const *inputs;
    weft_tensor **outputs;
    weft_executable *untuned; /* as it runs with no tunings at all */
    weft_text name;
    weft_candidate layouts[WEFT_LAYOUT_COUNT]; /* the profile's first */
    bool has_layouts_left;
    bool has_wrong_default; /* in a step, so the graph can't go without its tunings */
    weft_finding finding;
} weft_graph_tuner;

/* The caller releases it. It is then compiled, but has not run. */
weft_status weft_graph_tuner_compile(const weft_graph_tuner *graph_tuner, weft_style style,
                                     weft_executable **executable);
/* Of whole runs, with the untuned routine as the one to beat. */
weft_paired_timing weft_graph_tuner_paired_timing(weft_graph_tuner *graph_tuner);

/* Tries the other layouts of the features until `end_ms`, and gives the best that is known. */
weft_status weft_graph_tuner_choose_layout(weft_graph_tuner *graph_tuner, double end_ms,
                                           weft_layout *best);
/* Searches each distinct step of a routine, the costliest first, until `end_ms`. */
weft_status weft_graph_tuner_tune_steps(weft_graph_tuner *graph_tuner, weft_executable *executable,
                                        double end_ms);

#endif
