/* The state of translating a parsed TensorFlow Lite model into one net. translate.c visits the
 * nodes, values.c translates an ordinary one, control.c takes an IF or a WHILE through its
 * subgraphs, and segments.c ends a net where it has to wait for the device and starts the next one
 * from there. */
#ifndef WEFT_IMPORT_TFLITE_TRANSLATOR_H
#define WEFT_IMPORT_TFLITE_TRANSLATOR_H

#include "import/tflite/op.h"

/* How far the translation of one subgraph has come. */
typedef struct {
    bool is_under_way;
    int next_node;
    int64_t first_work; /* for a loop's body: the translator's work when it came to the loop */
} weft_tflite_progress;

typedef struct {
    const weft_tflite_subgraph *main_graph;
    weft_net *net;
    weft_permuted *values;           /* by the tensors' keys */
    weft_tflite_progress *subgraphs; /* by their numbers */
    int64_t visits;                  /* to nodes, so far */
    bool must_wait;                  /* the node in hand can't go on in this net */
    bool is_too_long;                /* the reason is only that an unrolled loop has grown long */
} weft_tflite_translator;

/* The number of the tensor at that place of a list of inputs or outputs. */
static inline int weft_tflite_number_at(weft_flatbuffer_vector numbers, int index) {
    return (int)weft_flatbuffer_integer_at(numbers, index);
}

static inline weft_permuted *weft_tflite_slot(const weft_tflite_translator *t,
                                              const weft_tflite_subgraph *graph, int number) {
    return &t->values[graph->first_key + number];
}

/* A tensor's value in the net. A constant joins the net at its first use. `held` is NULL if the
 * tensor depends on a node that could not be translated, or if one of its sizes awaits the device,
 * which also sets `must_wait`. */
weft_permuted weft_tflite_value_of(weft_tflite_translator *t, weft_builder *b,
                                   const weft_tflite_subgraph *graph, int number);
/* Gives a tensor its value, converted to the type and the quantization that the file declares. */
void weft_tflite_assign(weft_tflite_translator *t, weft_builder *b,
                        const weft_tflite_subgraph *graph, int number, weft_permuted value);
/* Translates a node that has no subgraphs. */
void weft_tflite_translate_op(weft_tflite_translator *t, weft_builder *b,
                              const weft_tflite_subgraph *graph, const weft_tflite_node *node);

/* Takes an IF or a WHILE a step further. Returns the subgraph whose nodes come next, after which it
 * must be called again, or NULL if the node is done or must wait. */
const weft_tflite_subgraph *weft_tflite_advance(weft_tflite_translator *t, weft_builder *b,
                                                const weft_tflite_subgraph *graph,
                                                const weft_tflite_node *node);
/* Whether that input of a subgraph only repeats a tensor that outlives the subgraph's run. */
bool weft_tflite_is_borrowed(const weft_tflite_subgraph *subgraph, int input);
/* Gives each such input its value. */
void weft_tflite_borrow_inputs(weft_tflite_translator *t, weft_builder *b,
                               const weft_tflite_subgraph *subgraph);

weft_status weft_tflite_hand_over(weft_tflite_translator *t);
weft_status weft_tflite_take_over(weft_tflite_translator *t);

#endif
