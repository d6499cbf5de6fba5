/* How an ONNX op is defined. Each op has a row, a weft_onnx_op, and a function that translates a
 * node into Weft's ops. Both are in one of the files of ops/, and docs/onnx.md says how to add
 * them. The functions declared here read a node's attributes for a translation.
 *
 * A translation need not return after a failure, since its builder then adds nothing more. */
#ifndef WEFT_IMPORT_ONNX_OP_H
#define WEFT_IMPORT_ONNX_OP_H

#include "import/integer_list.h"
#include "import/lowerings/lowerings.h"
#include "import/onnx/parsed_model.h"

/* What a translation gets: a node, and the net's values for its inputs. */
typedef struct {
    const weft_onnx_node *node;
    int input_count;
    weft_value *x;         /* the first input */
    weft_value **inputs;   /* NULL for one that is left out, up to the most that the op takes */
    weft_value **outputs;  /* for the translation to set, from the second on */
    const char *target_op; /* from the op's row */
} weft_onnx_call;

/* The types that an op's first input may have. */
typedef enum {
    WEFT_ONNX_ANY,
    WEFT_ONNX_FLOATS,
    WEFT_ONNX_WIDENED, /* floats; halves are converted to f32, and the first output back */
} weft_onnx_types;

/* A call's `inputs` has at least WEFT_ONNX_MOST_NAMED_INPUTS entries. WEFT_ONNX_MANY is the
 * `most_inputs` of a variadic op. */
enum { WEFT_ONNX_MOST_NAMED_INPUTS = 9, WEFT_ONNX_MANY = INT32_MAX };

struct weft_onnx_op {
    const char *name; /* after its domain and a dot, unless that is the standard one */
    int since; /* the oldest opset in which the op exists and means what `translate` makes of it */
    int fewest_inputs, most_inputs;
    /* Returns the first output, and sets any others in the call. If the model reads an output that
     * stays NULL, the node is unsupported. */
    weft_value *(*translate)(weft_builder *b, const weft_onnx_call *call);
    weft_onnx_types types;
    /* The supported attributes, as "name:kind" separated by spaces. The kind is int, ints, float,
     * floats, string, strings, tensor, graph, type (an element type's number), or a list of the
     * supported values, such as "0|1" or "DCR|CRD". A final '!' makes the attribute required. */
    const char *attributes;
    const char *target_op; /* the name of one of Weft's ops, for a `translate` that rows share */
};

/* The rows of each file in ops/, ended by a NULL name. check_node.c lists these arrays too. */
extern const weft_onnx_op weft_onnx_activations[], weft_onnx_arithmetic[], weft_onnx_constants[],
    weft_onnx_einsum[], weft_onnx_indexing[], weft_onnx_search[], weft_onnx_logic[],
    weft_onnx_movement[], weft_onnx_norms[], weft_onnx_pools[], weft_onnx_conv_matmul[],
    weft_onnx_quantization[], weft_onnx_recurrent[], weft_onnx_reductions[], weft_onnx_resize[],
    weft_onnx_random[], weft_onnx_shapes[], weft_onnx_softmax[], weft_onnx_warps[];
extern const weft_onnx_op weft_onnx_rotary[], weft_onnx_attention[], weft_onnx_multi_head[];
extern const weft_onnx_op weft_onnx_fused[], weft_onnx_quantized_products[],
    weft_onnx_quantized_operators[];
extern const weft_onnx_op weft_onnx_signals[];
extern const weft_onnx_op weft_onnx_blocks[];
extern const weft_onnx_op weft_onnx_group_query[];

/* These three return an attribute's value, or `otherwise` if the node does not have it. An integer
 * is clamped by weft_clamp_parameter(). */
int64_t weft_onnx_integer(const weft_onnx_call *call, const char *name, int64_t otherwise);
double weft_onnx_real(const weft_onnx_call *call, const char *name, double otherwise);
const char *weft_onnx_string(const weft_onnx_call *call, const char *name, const char *otherwise);
/* Whether the node has a string attribute with that value. */
bool weft_onnx_string_is(const weft_onnx_call *call, const char *name, const char *word);
/* A list of integers from the attribute `name`, or from the input that replaced the attribute in
 * later opsets. `input` is that input's index, or -1 if the op has none. */
weft_integer_list weft_onnx_integers(weft_builder *b, const weft_onnx_call *call, const char *name,
                                     int input);
/* The attribute `axis`, as an axis of the first input in [0, rank). */
int weft_onnx_axis(weft_builder *b, const weft_onnx_call *call, int64_t otherwise);
/* The listed axes, each in [0, rank), as the sizes of a shape. A list that is not given stands for
 * all axes. It fails if an axis is named twice. */
weft_shape weft_onnx_axis_list(weft_builder *b, weft_integer_list axes, int rank);
/* The bits that the file gives an input of i8 or u8: 8, or fewer for a type such as int4. */
static inline int weft_onnx_input_bits(const weft_onnx_call *call, int input) {
    int bits = call->inputs[input] ? call->node->inputs[input]->constant.narrow_bits : 0;
    return bits ? bits : 8;
}
/* Whether anything in the model reads the node's output of that index. */
bool weft_onnx_output_is_read(const weft_onnx_call *call, int output);

/* The translation of an op that is one of Weft's: it applies `target_op` to the required inputs. */
weft_value *weft_onnx_direct(weft_builder *b, const weft_onnx_call *call);
/* Translates `node` as the op of that name in `table`, with other inputs. The op reads the node's
 * attributes and its opset, so a caller may pass a changed copy of its own node. */
weft_value *weft_onnx_translate_as(weft_builder *b, const weft_onnx_node *node,
                                   const weft_onnx_op *table, const char *name,
                                   weft_value *const *inputs, int input_count);

#endif
