/* A routine is a graph compiled for one set of tensors: steps that are ready to be queued. */
#ifndef WEFT_GRAPH_EXECUTABLE_EXECUTABLE_H
#define WEFT_GRAPH_EXECUTABLE_EXECUTABLE_H

#include "graph/executable/report.h"
#include "graph/executable/style.h"
#include "graph/memory/plan.h"
#include "ops/dispatch/prepared_op.h"

typedef struct {
    weft_prepared_op *prepared_op;
    int operand_count;
    int slots[1 + WEFT_KERNEL_INPUTS]; /* of the output and the inputs */
    weft_view output;
} weft_step;

/* The values of an input that the net was recorded for. */
typedef struct {
    size_t bytes; /* 0 if it was not read */
    int64_t data[WEFT_MAX_LIST];
} weft_assumption;

/* Its buffers are in slots: the caller's inputs and outputs, its pieces, and its constants. The
 * last two pieces are the steps' scratch memory and their status buffer, if they need those. */
typedef struct weft_executable {
    weft_context *context;
    int input_count, output_count, piece_count, slot_count;
    weft_signature *tensors;
    weft_assumption *assumptions;
    weft_description *results; /* what it makes of each output that is not given */
    weft_storage *pieces;
    weft_buffer **slots;
    weft_hash_table constants; /* of tensors, by their contents */
    weft_step *steps;
    weft_step_report *reports;
    weft_graph_report report;
    weft_sites *sites; /* NULL if no step reports faults */
    bool has_run;
    bool is_outdated; /* its graph has since widened a tensor */
    char *name;       /* of its net */
    weft_style style;
    struct weft_executable *older;
} weft_executable;

/* Takes a net that the passes have been over. `outputs` has NULL for each that is not given.
 * Constants are shared with `older` and the routines behind it. With no style, the tunings say. */
weft_status weft_executable_create(weft_context *context, weft_net *net, int recorded_values,
                                   weft_tensor *const *inputs, weft_tensor *const *outputs,
                                   const weft_style *style, weft_executable *older,
                                   weft_executable **executable);
/* NULL is ignored. */
void weft_executable_release(weft_executable *executable);

static inline weft_buffer **weft_executable_pieces(const weft_executable *executable) {
    return executable->slots + executable->input_count + executable->output_count;
}

enum { WEFT_SCRATCH_FROM_END = 2, WEFT_STATUS_FROM_END = 1 };

static inline weft_buffer *weft_executable_status(const weft_executable *executable) {
    return weft_executable_pieces(executable)[executable->piece_count - WEFT_STATUS_FROM_END];
}

/* The constant on the device. It has the routine's life. */
weft_status weft_executable_constant(weft_executable *executable, const weft_value *value,
                                     weft_buffer **buffer);
/* Makes a step of each of the plan's tasks. */
weft_status weft_executable_add_steps(weft_executable *executable, const weft_memory_plan *plan,
                                      int recorded_values);

/* Takes its pieces from the pool, unless it has them, and the tensors for the next run. */
weft_status weft_executable_acquire_memory(weft_executable *executable, weft_tensor *const *inputs,
                                           weft_tensor *const *outputs);
/* Gives its pieces back, for another routine to use. */
void weft_executable_release_memory(weft_executable *executable);
/* Queues one step of a routine that is awake. It needs the context's lock. */
weft_status weft_executable_run_step(weft_executable *executable, int index);
/* The same for every step. */
weft_status weft_executable_run_steps(weft_executable *executable);
/* Wakes it and queues every step. No one looks at what they report. */
weft_status weft_executable_run(weft_executable *executable, weft_tensor *const *inputs,
                                weft_tensor *const *outputs);

#endif
