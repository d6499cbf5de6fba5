/* The state of translating a parsed ONNX model into one net. translate.c visits the nodes, loops.c
 * takes a Loop or a Scan through its trips, and liveness.c finds what the outputs still need. */
#ifndef WEFT_IMPORT_ONNX_TRANSLATOR_H
#define WEFT_IMPORT_ONNX_TRANSLATOR_H

#include "graph/ir/handover.h"
#include "import/derived.h"
#include "import/onnx/op.h"

/* How far the translation of one node has come. A node that is done may still have no values for
 * its outputs: it is unsupported, or it awaits the device, or one of its inputs does. */
typedef struct {
    enum { WEFT_ONNX_UNSEEN, WEFT_ONNX_WAITING, WEFT_ONNX_DONE } state;
    const weft_onnx_node *waiter; /* the node to return to once this one is done */
    int next_input;               /* the inputs before this one need no more waiting */
    /* The input that an If or a call passes on as its first output. For an If it is 0 until the
     * branch is chosen, and -1 if none can be. */
    int first_passed;
    bool is_static; /* its results follow from weights and attributes alone */
    /* For a loop. */
    bool is_in_trip;
    int next_result; /* as `next_input`, among the results of its body */
    int first_value; /* the net's `value_count` when the loop was entered, plus 1 */
} weft_onnx_progress;

typedef struct {
    const weft_model *model;
    const weft_onnx_parsed_model *parsed;
    weft_net *net;
    weft_value **values;       /* by the tensors' numbers */
    weft_onnx_progress *nodes; /* by the nodes' numbers */
} weft_onnx_translator;

/* A tensor's value in the net, or NULL if it has none that a node can read. A weight joins the net
 * at its first use. */
static inline weft_value *weft_onnx_value_of(weft_onnx_translator *t, weft_builder *b,
                                             const weft_onnx_tensor *tensor) {
    if (!tensor)
        return NULL;
    const weft_onnx_constant *constant = &tensor->constant;
    weft_value **value = &t->values[tensor->number];
    if (!*value && constant->type) {
        weft_value *created =
            constant->narrow_bits
                ? weft_widened(b, constant->type, constant->shape, &constant->elements,
                               constant->narrow_bits)
                : weft_stored(b, constant->type, constant->shape, &constant->elements);
        *value = b->status ? NULL : created;
    }
    return *value && !(*value)->cut ? *value : NULL;
}

/* The next producer of `tensors`, from `*next` up to `end`, that must be translated, or NULL. */
static inline const weft_onnx_node *weft_onnx_first_needed(const weft_onnx_translator *t,
                                                           weft_onnx_tensor *const *tensors,
                                                           int *next, int end) {
    for (; *next < end; ++*next) {
        const weft_onnx_tensor *tensor = tensors[*next];
        if (tensor && tensor->producer && !t->values[tensor->number] &&
            t->nodes[tensor->producer->number].state != WEFT_ONNX_DONE)
            return tensor->producer;
    }
    return NULL;
}

/* Translates as many trips of a loop as the host can decide on. It returns NULL when it is done, or
 * a node that must be translated first. The loop's inputs have been translated. */
const weft_onnx_node *weft_onnx_advance_loop(weft_onnx_translator *t, weft_builder *b,
                                             const weft_onnx_node *node);

/* What must still be done, and kept, to compute the model's outputs. */
typedef struct {
    bool *is_needed; /* by the nodes' numbers */
    int live_count;
    weft_live_value *live;
} weft_onnx_remainder;

weft_status weft_onnx_find_remainder(const weft_onnx_translator *t, weft_onnx_remainder *remainder);

#endif
