/* A graph is ops that are recorded once, compiled for their inputs' shapes, and run many times.
 *
 * An op is recorded, and not run, if one of its inputs is a graph's input or was made from one.
 * Such tensors can be described and released, and have no values. Any other input is taken as a
 * constant, with the values that it has then. One thread at a time may use a graph. */
#ifndef WEFT_GRAPH_H
#define WEFT_GRAPH_H

#include <weft/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_graph weft_graph;

typedef struct {
    size_t struct_size;
    weft_type precision;        /* WEFT_F16 stores weights and activations as halves */
    const char *skipped_passes; /* as in "fuse,shuffles" */
    bool dequantize;            /* computes in f32 what is quantized between inputs and outputs */
} weft_graph_options;

#define WEFT_GRAPH_OPTIONS(...) WEFT_SIZED_(weft_graph_options, __VA_ARGS__)

/* NULL options are the defaults; a pass that does not exist is refused. The caller releases the
 * graph, which keeps its context alive. */
weft_status weft_graph_create(weft_context *context, const weft_graph_options *options,
                              weft_graph **graph);
/* Runs in flight go on, and their outputs stay valid. NULL is ignored. */
void weft_graph_release(weft_graph *graph);

/* Adds an input, and gives a tensor that stands for it, which the caller releases. The shape is an
 * example: a run may bring any that the recorded ops take. Before its first use, it can be given a
 * scale with weft_tensor_set_quantization(). Once a graph has run, all recording is refused. */
weft_status weft_graph_input(weft_graph *graph, weft_type type, weft_shape shape, weft_tensor **x);
/* Adds an output. `y` stays the caller's. A tensor of another graph is refused. */
weft_status weft_graph_output(weft_graph *graph, weft_tensor *y);

/* Describes the outputs that a run on these inputs would make, or refuses the inputs as it would.
 * It compiles nothing. */
weft_status weft_graph_infer(weft_graph *graph, weft_tensor *const *inputs, int input_count,
                             weft_description *outputs, int output_count);
/* Queues a run, on inputs in any layout. An output that is NULL is made, in WEFT_NCHW, for the
 * caller to release. Any other is written as it lies, and may not overlap an input or another.
 * Tensors whose count, types or shapes don't fit are refused, and a model's op that Weft can't run
 * at these shapes is WEFT_UNSUPPORTED. After a failure a given output may be partly written.
 *
 * Only the device can see an index outside its axis, or a number that halves can't hold. If the
 * graph may meet either, its first run on tensors of a new kind waits as the next call does. After
 * a later run, the read of an output fails and names the node. Halves are then widened, and the
 * next run is right. */
weft_status weft_graph_run(weft_graph *graph, weft_tensor *const *inputs, int input_count,
                           weft_tensor **outputs, int output_count);
/* The same, but if the graph may meet such a fault, it waits for the run. A bad index fails the
 * call itself. Halves that can't hold their numbers are widened, and the run is repeated. */
weft_status weft_graph_run_checked(weft_graph *graph, weft_tensor *const *inputs, int input_count,
                                   weft_tensor **outputs, int output_count);

#ifdef __cplusplus
}
#endif

#endif
