/* A parsed ONNX model: nodes and the tensors between them, with every name resolved to a pointer.
 * The nodes in the branches of an If and in the bodies of loops and called functions are in the
 * same list as those of the main graph.
 *
 * reader.c makes a parsed model from a file, with the help of wire.c, scopes.c, check_node.c and
 * tensors.c. translate.c turns it into a net. The WeftOnnx__ types are generated from onnx.proto.
 */
#ifndef WEFT_IMPORT_ONNX_PARSED_MODEL_H
#define WEFT_IMPORT_ONNX_PARSED_MODEL_H

#include "import/format.h"
#include "import/onnx/wire.h"

enum { WEFT_ONNX_NEWEST_OPSET = 29 };

typedef WeftOnnx__Attribute weft_onnx_attribute;
typedef struct weft_onnx_node weft_onnx_node;
typedef struct weft_onnx_op weft_onnx_op;

/* The decoded elements of a weight or an attribute. The type is WEFT_DEFAULT_TYPE, which is 0, if
 * there is no constant or Weft can't hold it. */
typedef struct {
    weft_type type;
    weft_shape shape;
    weft_stored_bytes elements;
    /* 2 or 4 for a type such as int4, which Weft holds as i8 or u8. `elements` are then packed. */
    int narrow_bits;
} weft_onnx_constant;

typedef struct weft_onnx_tensor {
    int number;                       /* from 0, among the model's tensors */
    weft_onnx_node *producer;         /* NULL for an input or a weight */
    const WeftOnnx__Tensor *stored;   /* a weight as the file has it */
    weft_onnx_constant constant;      /* `stored`, decoded when its first reader is found */
    struct weft_onnx_tensor *widened; /* a weight such as int4, for the ops that take that type */
    bool is_read;                     /* a node or an output refers to it */
    bool varies;                      /* it is a part of a loop's state */
} weft_onnx_tensor;

/* An output of a loop that has a row from each trip. */
typedef struct {
    weft_port row;                       /* as the file declares it */
    weft_onnx_tensor earlier_rows, rows; /* from earlier segments, and from this one */
} weft_onnx_stack;

/* A list of the tensors that a loop's body reads from outside it. */
typedef struct weft_onnx_capture {
    const struct weft_onnx_capture *next;
    const weft_onnx_tensor *tensor;
} weft_onnx_capture;

/* The body of a Loop takes the trip's number, the condition and the states. It gives the next
 * condition, the next states and a row for each stack. That of a Scan takes the states and a slice
 * of each scanned input, and gives the next states and the rows. */
typedef struct {
    int state_count, stack_count, scanned_count; /* the last is 0 in a Loop */
    int argument_count, result_count;
    weft_onnx_tensor **arguments, **results;
    weft_onnx_tensor **states; /* among the arguments */
    weft_onnx_tensor *trip;    /* its number, from 0 */
    weft_onnx_tensor goes_on;  /* whether that trip takes place */
    bool takes_list[2];        /* a Loop's body takes the trip, or the condition, with one axis */
    weft_onnx_stack *stacks;
    const weft_onnx_capture *captures;
    /* The body's nodes, with those of its branches and functions, but not of its loops' bodies. */
    const weft_onnx_node *first_node;
} weft_onnx_loop;

typedef enum {
    WEFT_ONNX_UNSUPPORTED,
    WEFT_ONNX_OP,   /* an ordinary node, with a row in the op table */
    WEFT_ONNX_CALL, /* a function's call; its `inputs` are the results of the function's body */
    WEFT_ONNX_IF,   /* its `inputs` are the condition, and then the results of each branch */
    WEFT_ONNX_LOOP, /* a Loop or a Scan */
} weft_onnx_role;

struct weft_onnx_node {
    weft_onnx_node *next;
    int number;
    const char *name, *op_name;
    weft_onnx_role role;
    const weft_onnx_op *op;
    int opset;
    uint32_t fresh_seed; /* for a random op that has none; it differs each time a file is read */
    bool is_nested;      /* it is in a branch or a body, and is translated only on demand */
    int input_count, output_count, attribute_count;
    weft_onnx_tensor **inputs, **outputs; /* NULL for one that is left out */
    weft_onnx_attribute *attributes;
    weft_onnx_constant constant;        /* its tensor attribute, decoded, if it has one */
    weft_onnx_loop *loop;               /* NULL unless it is a loop */
    const weft_onnx_node *next_in_body; /* of the innermost loop around it */
    bool is_spare;                      /* so far, nothing that the user has named needs it */
    weft_onnx_node *next_wanted;
};

/* The model's input k is the tensor with the number k. The main graph's nodes come first in the
 * list. */
typedef struct {
    weft_onnx_node *first;
    int node_count, tensor_count;
    weft_onnx_tensor **outputs;
} weft_onnx_parsed_model;

/* The state of reading one file. */
typedef struct {
    const WeftOnnx__Model *source;
    weft_model_file *file;
    weft_heap *heap;
    ProtobufCAllocator allocator; /* allocates from `heap` */
    weft_unsupported_list *unsupported;
    weft_onnx_parsed_model *parsed;
    int opset;
    const char **input_names; /* of the graph's inputs that are not weights */
    int input_count;
    uint64_t most_bytes;               /* the limit on the heap while functions are inlined */
    const weft_data_file **data_files; /* the head of the model's list */
    /* The user has named the outputs, so a node of the main graph is read only once something needs
     * it. `wanted` is a stack of those that are still to be read. */
    bool stops_early;
    weft_onnx_node *wanted;
} weft_onnx_reader;

/* Handles the status of reading a node, or a tensor if `op` is NULL. WEFT_UNSUPPORTED joins the
 * reader's list and becomes WEFT_OK. Any other failure gets the name `place` in its message. */
weft_status weft_onnx_note(weft_onnx_reader *reader, const char *op, const char *place,
                           weft_status status);
/* Orders functions by name, domain and overload, for qsort() and bsearch(). */
int weft_onnx_compare_functions(const void *left, const void *right);
/* Whether that is the domain of ONNX's standard ops. */
bool weft_onnx_is_standard(const char *domain);
/* The version that the list gives for the standard domain, or `otherwise` if it has none. */
int weft_onnx_opset(WeftOnnx__Opset *const *opsets, size_t count, int otherwise);

/* Maps ONNX's number for an element type to Weft's type, or returns WEFT_UNSUPPORTED. */
weft_status weft_onnx_type(int64_t element, weft_type *type);
/* Checks a stored tensor and finds its elements, which may be in an external file. */
weft_status weft_onnx_decode(weft_onnx_reader *reader, const WeftOnnx__Tensor *stored,
                             weft_onnx_constant *constant);

/* Whether the type is int4, uint4, int2 or uint2. weft_onnx_decode() refuses those. */
bool weft_onnx_is_narrow(const WeftOnnx__Tensor *stored);
weft_status weft_onnx_decode_narrow(weft_onnx_reader *reader, const WeftOnnx__Tensor *stored,
                                    weft_onnx_constant *constant);

bool weft_onnx_has_doubles(const WeftOnnx__Tensor *stored);
/* Decodes a tensor of doubles into floats. */
weft_status weft_onnx_decode_doubles(weft_onnx_reader *reader, const WeftOnnx__Tensor *stored,
                                     weft_onnx_constant *constant);

/* Reads an input or an output of a graph. An output's type follows from the nodes, so a file may
 * leave it out. */
weft_status weft_onnx_read_port(const WeftOnnx__Port *source, bool is_input, weft_port *port);
/* Checks a loop's body against its node, and makes the node's `loop`. The arguments and the results
 * are left for the body's scope to fill in. */
weft_status weft_onnx_describe_loop(weft_onnx_reader *reader, const WeftOnnx__Graph *body,
                                    weft_onnx_node *node);
/* Creates the nodes and tensors of the reader's parsed model. */
weft_status weft_onnx_resolve_scopes(weft_onnx_reader *reader);
/* Finds the node's row in the op table, and checks the node against it. The node's role stays
 * WEFT_ONNX_UNSUPPORTED unless it passes. */
weft_status weft_onnx_check_node(weft_onnx_reader *reader, weft_onnx_node *node);
/* NULL if the node has no attribute of that name. */
const weft_onnx_attribute *weft_onnx_find_attribute(const weft_onnx_node *node, const char *name);

/* The `translate` of weft_onnx_format. */
weft_status weft_onnx_translate(const weft_model *model, weft_translation *translation);

#endif
