/* A parsed ONNX model: nodes and the tensors between them, with every name resolved to a pointer.
 * The nodes in the branches of an If and in the bodies of called functions are in the same list as
 * those of the main graph.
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
} weft_onnx_constant;

typedef struct {
    int number;                     /* from 0, among the model's tensors */
    weft_onnx_node *producer;       /* NULL for an input or a weight */
    const WeftOnnx__Tensor *stored; /* a weight as the file has it */
    weft_onnx_constant constant;    /* `stored`, decoded when its first reader is found */
    bool is_read;                   /* a node or an output refers to it */
} weft_onnx_tensor;

typedef enum {
    WEFT_ONNX_UNSUPPORTED,
    WEFT_ONNX_OP,   /* an ordinary node, with a row in the op table */
    WEFT_ONNX_CALL, /* a function's call; its `inputs` are the results of the function's body */
    WEFT_ONNX_IF,   /* its `inputs` are the condition, and then the results of each branch */
} weft_onnx_role;

struct weft_onnx_node {
    weft_onnx_node *next;
    int number;
    const char *name, *op_name;
    weft_onnx_role role;
    const weft_onnx_op *op;
    int opset;
    bool is_nested; /* it is in a branch or a function, and is translated only on demand */
    int input_count, output_count, attribute_count;
    weft_onnx_tensor **inputs, **outputs; /* NULL for one that is left out */
    weft_onnx_attribute *attributes;
    weft_onnx_constant constant; /* its tensor attribute, decoded, if it has one */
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

bool weft_onnx_has_doubles(const WeftOnnx__Tensor *stored);
/* Decodes a tensor of doubles into floats. */
weft_status weft_onnx_decode_doubles(weft_onnx_reader *reader, const WeftOnnx__Tensor *stored,
                                     weft_onnx_constant *constant);

/* Creates the nodes and tensors of the reader's parsed model. */
weft_status weft_onnx_resolve_scopes(weft_onnx_reader *reader);
/* Finds the node's row in the op table, and checks the node against it. The node's role stays
 * WEFT_ONNX_UNSUPPORTED unless it passes. */
weft_status weft_onnx_check_node(weft_onnx_reader *reader, const char *domain,
                                 weft_onnx_node *node);
/* NULL if the node has no attribute of that name. */
const weft_onnx_attribute *weft_onnx_find_attribute(const weft_onnx_node *node, const char *name);

/* The `translate` of weft_onnx_format. */
weft_status weft_onnx_translate(const weft_model *model, weft_translation *translation);

#endif
