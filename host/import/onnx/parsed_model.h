/* An ONNX model once it is read: nodes and the tensors between them, with every name resolved.
 * The branches of an If and the bodies of functions are nodes of the one list too. */
#ifndef WEFT_IMPORT_ONNX_PARSED_MODEL_H
#define WEFT_IMPORT_ONNX_PARSED_MODEL_H

#include <onnx.pb-c.h>

#include "import/format.h"

enum { WEFT_ONNX_NEWEST_OPSET = 29 };

typedef WeftOnnx__Attribute weft_onnx_attribute;
typedef struct weft_onnx_node weft_onnx_node;
typedef struct weft_onnx_op weft_onnx_op;

/* Its type is WEFT_DEFAULT_TYPE if it is none, or one that Weft can't hold. */
typedef struct {
    weft_type type;
    weft_shape shape;
    const void *data;
} weft_onnx_constant;

typedef struct {
    int number;
    weft_onnx_node *producer;
    const WeftOnnx__Tensor *stored; /* decoded when it is first read */
    weft_onnx_constant constant;
    bool is_read;
} weft_onnx_tensor;

typedef enum {
    WEFT_ONNX_UNSUPPORTED,
    WEFT_ONNX_OP,
    WEFT_ONNX_CALL, /* its inputs are the outputs of the function's body */
    WEFT_ONNX_IF,   /* its inputs are the condition, and then the outputs of each branch */
} weft_onnx_role;

struct weft_onnx_node {
    weft_onnx_node *next;
    int number;
    const char *name, *op_name;
    weft_onnx_role role;
    const weft_onnx_op *op;
    int opset;
    bool is_nested; /* it is translated only if another node needs it */
    int input_count, output_count, attribute_count;
    weft_onnx_tensor **inputs, **outputs; /* NULL for one that is left out */
    weft_onnx_attribute *attributes;
    weft_onnx_constant constant; /* of its attribute that is a tensor */
};

/* The model's inputs are the tensors with the first numbers. */
typedef struct {
    weft_onnx_node *first;
    int node_count, tensor_count;
    weft_onnx_tensor **outputs;
} weft_onnx_parsed_model;

typedef struct {
    const WeftOnnx__Model *source;
    const char *path;
    weft_heap *heap;
    ProtobufCAllocator allocator;
    weft_unsupported_list *unsupported;
    weft_onnx_parsed_model *parsed;
    int opset;
    const char **input_names; /* of the graph's inputs that are not weights */
    int input_count;
    size_t most_bytes;                 /* of the heap, as functions unfold */
    const weft_data_file **data_files; /* the model's list */
} weft_onnx_reader;

/* Files a status of WEFT_UNSUPPORTED among the findings, and names the place in any other. */
weft_status weft_onnx_note(weft_onnx_reader *reader, const char *op, const char *place,
                           weft_status status);
/* The order that the model's functions are in, for bsearch(). */
int weft_onnx_compare_functions(const void *left, const void *right);
bool weft_onnx_is_standard(const char *domain);
/* Of the standard's ops; `otherwise` if the list has none. */
int weft_onnx_opset(WeftOnnx__Opset *const *opsets, size_t count, int otherwise);

/* WEFT_UNSUPPORTED for one that Weft lacks. */
weft_status weft_onnx_type(int64_t element, weft_type *type);
weft_status weft_onnx_decode(weft_onnx_reader *reader, const WeftOnnx__Tensor *stored,
                             weft_onnx_constant *constant);

bool weft_onnx_has_doubles(const WeftOnnx__Tensor *stored);
/* A tensor of doubles, as floats. */
weft_status weft_onnx_decode_doubles(weft_onnx_reader *reader, const WeftOnnx__Tensor *stored,
                                     weft_onnx_constant *constant);

/* Makes the program's nodes and tensors. */
weft_status weft_onnx_resolve_scopes(weft_onnx_reader *reader);
/* Finds a node's row and checks the node against it. If all is well, that gives it its role. */
weft_status weft_onnx_check_node(weft_onnx_reader *reader, const char *domain,
                                 weft_onnx_node *node);
/* NULL if it has none of that name. */
const weft_onnx_attribute *weft_onnx_find_attribute(const weft_onnx_node *node, const char *name);

weft_status weft_onnx_translate(const weft_model *model, weft_translation *translation);

#endif
