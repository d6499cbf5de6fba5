/* The state of a sweep over a graph, which its stages share: layouts.c chooses the layout of the
 * features, steps.c tunes the steps, and graph.c runs both and then judges the whole. A style
 * (graph/executable/style.h) is a layout of the features, with or without the steps' tunings. */
#ifndef WEFT_TUNING_GRAPH_TUNER_H
#define WEFT_TUNING_GRAPH_TUNER_H

#include "graph/state.h"
#include "tuning/paired_timing.h"
#include "tuning/sweep.h"

enum { WEFT_LAYOUT_COUNT = WEFT_LAST_LAYOUT - WEFT_FIRST_LAYOUT + 1 };

typedef struct {
    weft_sweep *sweep;
    weft_segment_call *call;  /* a graph of several segments is tuned as so many graphs */
    double end_ms;            /* of this segment's share of the budget */
    weft_executable *untuned; /* the graph as it runs with no tunings at all */
    weft_text name;           /* the graph's, as a case */
    weft_candidate layouts[WEFT_LAYOUT_COUNT]; /* the profile's layout is the first */
    bool has_layouts_left;                     /* the time ran out before each was tried */
    bool has_wrong_default; /* a step's default is wrong, so the graph needs its tunings */
    weft_finding finding;
} weft_graph_tuner;

/* Compiles the graph in that style, but does not run it. The caller releases the executable. */
weft_status weft_graph_tuner_compile(weft_graph_tuner *graph_tuner, weft_style style,
                                     weft_executable **executable);
/* Starts a paired timing of whole runs, with the untuned executable as the baseline. */
weft_paired_timing weft_graph_tuner_paired_timing(weft_graph_tuner *graph_tuner);

/* Tries the layouts other than the profile's until `end_ms`, and gives the best that is known. */
weft_status weft_graph_tuner_choose_layout(weft_graph_tuner *graph_tuner, double end_ms,
                                           weft_layout *best);
/* Searches each distinct step of the executable, the costliest first, until `end_ms`. */
weft_status weft_graph_tuner_tune_steps(weft_graph_tuner *graph_tuner, weft_executable *executable,
                                        double end_ms);

#endif
