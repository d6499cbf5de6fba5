/* The struct behind a weft_graph, and the calls that the files of this folder and the graph tuner
 * share. graph.c makes a graph and checks its tensors, recording.c builds one from op calls,
 * executable_cache.c compiles it, running.c runs it, and inspection.c times and traces it. */
#ifndef WEFT_GRAPH_STATE_H
#define WEFT_GRAPH_STATE_H

#include "graph/executable/executable.h"
#include "graph/graph.h"
#include "graph/passes/passes.h"

struct weft_graph {
    weft_context *context;
    weft_pass_options passes;
    weft_graph_source source;
    weft_executable *executable; /* the most recently used; `older` links the rest of the cache */
    weft_widenings widenings;    /* what runs have shown about the nodes that halves don't suit */
    weft_workspace workspace;
    bool keeps_originals; /* as in an executable, since a step has needed them to fall back */
    uint64_t evictions;
    weft_hash_table facts; /* what its nets have learned of its constants */
    weft_tensor **outputs; /* during a run: the outputs that were given, and those allocated */
};

/* Refuses NULL arguments, and counts that are not the graph's. */
weft_status weft_graph_check_counts(const weft_graph *graph, const void *inputs, int input_count,
                                    const void *outputs, int output_count);
/* Checks that the caller's tensors are usable, and that no output overlaps another of them.
 * `outputs` may be NULL, and so may each output. */
weft_status weft_graph_check_tensors(const weft_graph *graph, weft_tensor *const *inputs,
                                     weft_tensor *const *outputs);
/* Makes `graph->executable` the executable for those tensors, and compiles one if the cache has
 * none. */
weft_status weft_graph_select(weft_graph *graph, weft_tensor *const *inputs,
                              weft_tensor *const *outputs);
/* Searches the cache for an executable that fits those inputs and, unless `outputs` is NULL, those
 * outputs. `*found` becomes the list's pointer to that executable, or the NULL that ends the
 * list. */
weft_status weft_graph_find_in_cache(weft_graph *graph, weft_tensor *const *inputs,
                                     weft_tensor *const *outputs, weft_executable ***found);
/* Records the net, runs the passes and calls weft_executable_create(), for which it fills in
 * `context` and `recorded_values`. The executable is not put in the cache: the caller owns it. */
weft_status weft_graph_compile(weft_graph *graph, weft_compilation compilation,
                               weft_executable **executable);
/* Runs the graph into temporary outputs, so that every value for which halves don't suit those
 * inputs has been widened to f32. */
weft_status weft_graph_settle(weft_graph *graph, weft_tensor *const *inputs);
/* Releases every executable in the cache, and the workspace. */
void weft_graph_clear_cache(weft_graph *graph);

#endif
