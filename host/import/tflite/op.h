/* How a TensorFlow Lite op is defined. Each op has a row, a weft_tflite_op, and a function that
 * translates a node into Weft's ops. Both are in one of the files of ops/. The functions declared
 * here read a node's options and inputs for a translation, and do the steps that several share.
 *
 * A translation need not return after a failure, since its builder then adds nothing more. */
#ifndef WEFT_IMPORT_TFLITE_OP_H
#define WEFT_IMPORT_TFLITE_OP_H

#include "import/integer_list.h"
#include "import/lowerings/lowerings.h"
#include "import/tflite/axis_order.h"
#include "import/tflite/parsed_model.h"

/* What a translation gets: a node, and the net's values for its inputs. */
typedef struct {
    const weft_tflite_subgraph *parsed;
    const weft_tflite_node *node;
    int input_count, output_count;
    weft_permuted x;        /* the first input */
    weft_permuted *inputs;  /* as many as the op can take; `held` is NULL in an absent one */
    weft_permuted *outputs; /* for the translation to set, from the second on */
    const weft_tflite_tensor *result; /* the first output, as it is declared */
    const char *target_op;            /* from the op's row */
} weft_tflite_call;

/* Which quantized inputs are converted to f32 before a translation gets them. */
typedef enum {
    WEFT_TFLITE_DEQUANTIZE_PER_CHANNEL, /* those with a scale for each channel */
    WEFT_TFLITE_KEEP_QUANTIZED,         /* none, since the op handles weights itself */
    WEFT_TFLITE_DEQUANTIZE,             /* all, for an op that takes several steps */
} weft_tflite_input_mode;

/* A call's `inputs` has at least WEFT_TFLITE_MOST_NAMED_INPUTS entries. WEFT_TFLITE_MANY is the
 * `most_inputs` of a variadic op. */
enum { WEFT_TFLITE_MOST_NAMED_INPUTS = 4, WEFT_TFLITE_MANY = INT32_MAX };

enum { WEFT_TFLITE_FLEXBUFFER = -1 };

/* Describes the table that holds an op's options in the file. */
typedef struct {
    /* The table's number in the schema's union BuiltinOptions. A custom op has 0 if its options are
     * a struct, or WEFT_TFLITE_FLEXBUFFER if they are a map, whose keys are the fields' names. */
    int kind;
    /* The table's fields in order, as "name:kind" separated by spaces. The kind is flag, byte, int,
     * int=N or flag=1 (whose default is that number), float, ints, none (for a field that must be
     * absent), or the names of an enum's supported values from 0, such as "SAME|VALID". */
    const char *fields;
} weft_tflite_options;

struct weft_tflite_op {
    const char *name;
    int fewest_inputs, most_inputs;
    /* Returns the first output, and sets any others in the call. translate.c then converts each to
     * its declared type. It quantizes floats, but gives bytes of the right type their declared
     * scale without changing them. It is NULL for IF and WHILE, which are in control.c. */
    weft_permuted (*translate)(weft_builder *b, const weft_tflite_call *call);
    const char *target_op; /* the name of one of Weft's ops, for a `translate` that rows share */
    weft_tflite_options options;
    weft_tflite_input_mode input_mode;
    /* The inputs that are variable tensors, ended by 0. The op also gives them as its last outputs,
     * and one that is still all zeros is absent from its inputs (states.c). */
    int states[5];
};

static inline int weft_tflite_state_count(const weft_tflite_op *op) {
    int count = 0;
    while (op->states[count])
        count++;
    return count;
}

/* Fields that several tables of options have. */
#define WEFT_TFLITE_ACTIVATION "activation:NONE|RELU|RELU_N1_TO_1|RELU6"
#define WEFT_TFLITE_WINDOW "padding:SAME|VALID stride_w:int stride_h:int"

/* The rows of each file in ops/, ended by a NULL name. nodes.c lists these arrays too. */
extern const weft_tflite_op weft_tflite_unary[], weft_tflite_arithmetic[],
    weft_tflite_conversions[], weft_tflite_indexing[], weft_tflite_concat_split[],
    weft_tflite_pad[], weft_tflite_conv_matmul[], weft_tflite_reductions[], weft_tflite_pools[],
    weft_tflite_resize[], weft_tflite_space_to_depth[], weft_tflite_control[], weft_tflite_shapes[];
extern const weft_tflite_op weft_tflite_search[], weft_tflite_detection[];
extern const weft_tflite_op weft_tflite_recurrent[];

/* These two return an option's value, or 0 if the op's row has no option of that name. */
double weft_tflite_real_option(const weft_tflite_call *call, const char *name);
int64_t weft_tflite_option(const weft_tflite_call *call, const char *name);
bool weft_tflite_has_option(const weft_tflite_call *call, const char *name);

/* The elements of an int32 or int64 input, which must be knowable. `role` names it in a message. */
weft_integer_list weft_tflite_integers(weft_builder *b, const weft_tflite_call *call, int input,
                                       const char *role);
/* Like weft_tflite_integers(), but it fails unless the input has exactly `count` elements. */
weft_integer_list weft_tflite_n_integers(weft_builder *b, const weft_tflite_call *call, int input,
                                         const char *role, int count);
/* The element of an input that has exactly one, or 0 after a failure. */
int64_t weft_tflite_integer(weft_builder *b, const weft_tflite_call *call, int input,
                            const char *role);
/* The node's option of the kind `ints`. */
weft_integer_list weft_tflite_list_option(weft_builder *b, const weft_tflite_call *call);
/* Fails the builder if a table of that many indices is too long to make. */
void weft_tflite_check_table_length(weft_builder *b, int64_t count);
/* Sets `value` to a constant vector of i32, whose length is checked as above. Returns its elements
 * for the caller to fill in, or NULL after a failure. */
int32_t *weft_tflite_table(weft_builder *b, int64_t count, weft_value **value);

/* The file's declaration of one of the node's inputs. */
const weft_tflite_tensor *weft_tflite_input(const weft_tflite_call *call, int input);
/* The tensor's scales as a vector of f32, or NULL unless it has a scale for each channel. */
weft_value *weft_tflite_scales(weft_builder *b, const weft_tflite_tensor *tensor);
/* An input in f32 if it is quantized, and else unchanged. */
weft_permuted weft_tflite_dequantized(weft_builder *b, const weft_tflite_call *call, int input);
/* The same bytes as x, under another scale and zero point. */
weft_value *weft_relabelled(weft_builder *b, weft_value *x, weft_quantization quantization);

/* Like weft_build(), for the last op of a node's translation. It also applies the node's fused
 * activation and, if the op computes on bytes, the result's scale. */
weft_value *weft_tflite_last_op(weft_builder *b, const weft_tflite_call *call, const char *op,
                                weft_value *const *inputs, int input_count,
                                const weft_argument *arguments);
/* Wraps y, an N,C,H,W average or interpolation of x. If x holds integers without a scale, y is
 * rounded first, since the conversion to the declared type would truncate it. */
weft_permuted weft_tflite_round_like(weft_builder *b, weft_value *y, const weft_value *x);
/* The padding that the node's options give a window over an N,C,H,W or N,C,D,H,W input of that
 * shape: all that before the spatial axes, and then all that after them. The window spans `extents`
 * elements along them. */
weft_list weft_tflite_padding(weft_builder *b, const weft_tflite_call *call, weft_shape x,
                              weft_list extents);
/* The node's strides and dilations along the depth, if its op has one, the height and the width. */
weft_list weft_tflite_strides(const weft_tflite_call *call);
weft_list weft_tflite_dilations(const weft_tflite_call *call);

#endif
