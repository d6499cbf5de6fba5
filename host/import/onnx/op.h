/* The table of ONNX's ops, and what their translations read a node with. */
#ifndef WEFT_IMPORT_ONNX_OP_H
#define WEFT_IMPORT_ONNX_OP_H

#include "import/integer_list.h"
#include "import/lowerings/lowerings.h"
#include "import/onnx/parsed_model.h"

/* A node with its inputs' values. */
typedef struct {
    const weft_onnx_node *node;
    int input_count;
    weft_value *x;       /* the first input */
    weft_value **inputs; /* NULL for one that is left out, up to the most that the op takes */
    weft_value **outputs;
    const char *target_op; /* its row's */
} weft_onnx_call;

/* What the first input may be. */
typedef enum {
    WEFT_ONNX_ANY,
    WEFT_ONNX_FLOATS,
    WEFT_ONNX_WIDENED, /* floats. It takes several steps, so halves are f32 in between */
} weft_onnx_types;

enum { WEFT_ONNX_MOST_NAMED_INPUTS = 5, WEFT_ONNX_MANY = INT32_MAX };

struct weft_onnx_op {
    const char *name;
    int since; /* the first opset in which it means what it does in opset 7, or has it at all */
    int fewest_inputs, most_inputs;
    /* Gives the first output, and sets any others. One that it leaves out is unsupported. */
    weft_value *(*translate)(weft_builder *b, const weft_onnx_call *call);
    weft_onnx_types types;
    /* "name:kind", parted by spaces. The kind is int, ints, float, floats, string, tensor, graph,
     * type, or the supported values, as "0|1" or "DCR|CRD". A final '!' makes it required. */
    const char *attributes;
    const char
        *target_op; /* tells the ops that share a translation apart; mostly one of Weft's ops */
};

/* Each is ended by a NULL name. */
extern const weft_onnx_op weft_onnx_activations[], weft_onnx_arithmetic[], weft_onnx_constants[],
    weft_onnx_einsum[], weft_onnx_indexing[], weft_onnx_logic[], weft_onnx_movement[],
    weft_onnx_norms[], weft_onnx_pools[], weft_onnx_conv_matmul[], weft_onnx_quantization[],
    weft_onnx_reductions[], weft_onnx_resize[], weft_onnx_shapes[], weft_onnx_softmax[];

int64_t weft_onnx_integer(const weft_onnx_call *call, const char *name, int64_t otherwise);
double weft_onnx_real(const weft_onnx_call *call, const char *name, double otherwise);
const char *weft_onnx_string(const weft_onnx_call *call, const char *name, const char *otherwise);
bool weft_onnx_string_is(const weft_onnx_call *call, const char *name, const char *word);
/* From the attribute, or from the input that later opsets made of it; -1 if there is none. */
weft_integer_list weft_onnx_integers(weft_builder *b, const weft_onnx_call *call, const char *name,
                                     int input);
/* The attribute `axis` of the first input, from 0. */
int weft_onnx_axis(weft_builder *b, const weft_onnx_call *call, int64_t otherwise);
/* The same as a list, from 0; every axis if none is given. */
weft_shape weft_onnx_axis_list(weft_builder *b, weft_integer_list axes, int rank);
bool weft_onnx_output_is_read(const weft_onnx_call *call, int output);

/* The op `word` on the inputs as they are. */
weft_value *weft_onnx_direct(weft_builder *b, const weft_onnx_call *call);

#endif
