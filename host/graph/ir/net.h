/* A net is a graph for one set of input shapes: values, and the nodes that make them, in an order
 * that they can run in. It knows nothing of a device, and owns all that it hands out. */
#ifndef WEFT_GRAPH_IR_NET_H
#define WEFT_GRAPH_IR_NET_H

#include "base/digest.h"
#include "base/heap.h"
#include "base/type.h"
#include "ops/core/op.h"
#include "reference/reference.h"

enum { WEFT_MAX_VALUES = 200000 };

typedef struct weft_node weft_node;

/* What a value's readers need of it: see graph/passes/needs.h. */
typedef struct {
    /* At 1 it must stay f32. Each more keeps the inputs of one more product before it f32 too. */
    int depth;
    bool is_exact;  /* a comparison or a rounding reads it, so the least error may show */
    bool is_output; /* it is moved into one as it is, and keeps its type */
} weft_need;

typedef struct weft_value {
    weft_description description; /* its layout means nothing */
    int number;                   /* from 0, in the order that they were made */
    const char *name;             /* of an input or an output; may be NULL */
    weft_node *producer;          /* NULL for an input and for a constant that was given */
    const void *data;             /* its elements in row-major order, once they are known */
    int readers;                  /* the inputs of nodes and the outputs of the net that it is */
    bool is_input;
    bool is_constant; /* no input has a say in it */
    bool is_knowable; /* none has but those small enough to be shapes, axes or parameters */
    bool
        may_stay_wide; /* it is converted to halves only to have its op's type, not to be rounded */
    weft_need need;
} weft_value;

struct weft_node {
    const weft_op *op, *then;
    weft_arguments arguments, then_arguments;
    weft_type asked_type; /* what a weft_result said, if anything */
    weft_quantization asked_quantization;
    int input_count; /* the chain's too */
    weft_value *inputs[WEFT_KERNEL_INPUTS], *output;
    bool is_on_host;     /* it is shape arithmetic */
    const char *sources; /* the names of what it stands for */
    weft_epilogue epilogue;
    weft_node *shuffle; /* fused into its store, and no longer in the net */
    weft_node *previous, *next;
    bool
        amplifies; /* it multiplies by a constant so large that an underflow before it would show */
    /* These are set by graph/passes/widening.h. The last two are as in a call. */
    weft_digest key;
    bool lacked_range, lacked_digits, measures_peak;
    bool is_compared, needs_floats;
    weft_node *waiting; /* while it is evaluated: the node that needs it */
};

typedef struct {
    weft_node *first, *last;
    int value_count, input_count, output_count;
    weft_value **inputs, **outputs;
    const char *source; /* the name that new nodes take; it must live as long as the net */
    weft_node *place;   /* new nodes go before this one; NULL is the end */
    /* Reads an input's elements, for weft_net_know(). NULL where there are none to read. */
    weft_status (*fetch)(void *fetcher, int input, void *data);
    void *fetcher;
    bool lacks_values; /* a call has failed only because there was no `fetch` */
    /* A small file must not take the host's memory or time. Both count in bytes, made or read. */
    double allowance, spent;
    weft_heap heap;
} weft_net;

weft_status weft_net_create(weft_net **net);
/* NULL is ignored. */
void weft_net_release(weft_net *net);
/* Zeroed memory that lives as long as the net. NULL, with a message, if there is none. */
void *weft_net_allocate(weft_net *net, size_t bytes);
/* WEFT_UNSUPPORTED if that is past the allowance. */
weft_status weft_net_spend(weft_net *net, double bytes);

/* One that nothing makes yet. */
weft_status weft_net_value(weft_net *net, const weft_description *description, weft_value **value);
weft_status weft_net_input(weft_net *net, const weft_description *description, weft_value **value);
weft_status weft_net_output(weft_net *net, weft_value *value);
/* A constant, of row-major elements that live as long as the net. */
weft_status weft_net_borrow(weft_net *net, weft_type type, weft_shape shape, const void *data,
                            weft_value **value);
/* A constant of zeros, for the caller to fill in. */
weft_status weft_net_blank(weft_net *net, weft_type type, weft_shape shape, void **data,
                           weft_value **value);
/* A constant of rank 0. */
weft_status weft_net_scalar(weft_net *net, weft_type type, double number, weft_value **value);

/* As weft_run(), but a concat takes any number of inputs, and a result's layout counts for nothing.
 * Arithmetic in i64 is shape arithmetic: it is worked out at once, or is WEFT_UNSUPPORTED if an
 * input is not knowable. */
weft_status weft_net_call(weft_net *net, const char *op, weft_value *const *inputs, int input_count,
                          const weft_argument *arguments, const weft_result *result,
                          weft_value **y);

/* Works out the value's `data` on the host, or is WEFT_UNSUPPORTED if it is not knowable. The net
 * then holds only for the values of the inputs that this has read. */
weft_status weft_net_know(weft_net *net, weft_value *value);

/* Adds a node that is like `model` but for its inputs' shapes, and its output. */
weft_status weft_net_add(weft_net *net, const weft_node *model, weft_value **y);

static inline const weft_shape *weft_shape_of(const weft_value *value) {
    return &value->description.shape;
}

/* A copy, to change. */
static inline weft_shape weft_sizes(const weft_value *value) {
    return value->description.shape;
}

static inline int weft_rank(const weft_value *value) {
    return value->description.shape.rank;
}

static inline weft_type weft_value_type(const weft_value *value) {
    return value->description.type;
}

static inline bool weft_is_float(const weft_value *value) {
    return weft_type_of(weft_value_type(value))->is_float;
}

static inline int64_t weft_value_count(const weft_value *value) {
    return weft_shape_count(&value->description.shape);
}

size_t weft_value_bytes(const weft_value *value);

/* A node that is in no net, and has no inputs yet. */
weft_status weft_node_describe(const char *op, int input_count, const weft_argument *arguments,
                               const weft_result *given, weft_node *model);
/* The node's own call, without its chain and its shuffle. */
weft_status weft_node_bind(const weft_node *node, weft_call *call);

/* With its chain. */
weft_status weft_node_bind_fused(const weft_node *node, weft_call *call);
/* Of running it on the host, as weft_net_spend() counts. */
double weft_node_cost(const weft_node *node);
/* Runs the node on the CPU reference, on row-major inputs. */
weft_status weft_node_evaluate(const weft_node *node, const void *const *inputs,
                               weft_expected *expected);

#endif
