/* The table of TensorFlow Lite's ops, and what their translations read a node with. */
#ifndef WEFT_IMPORT_TFLITE_OP_H
#define WEFT_IMPORT_TFLITE_OP_H

#include "import/integer_list.h"
#include "import/lowerings/lowerings.h"
#include "import/tflite/axis_order.h"
#include "import/tflite/parsed_model.h"

/* A node with its inputs' values. */
typedef struct {
    const weft_tflite_parsed_model *parsed;
    const weft_tflite_node *node;
    int input_count, output_count;
    weft_permuted x;       /* the first input */
    weft_permuted *inputs; /* up to the most that the op takes; one that is left out holds NULL */
    weft_permuted *outputs;
    const weft_tflite_tensor *result; /* the first output, as it is declared */
    const char *target_op;            /* its row's */
} weft_tflite_call;

/* How a translation gets its quantized inputs. */
typedef enum {
    WEFT_TFLITE_DEQUANTIZE_PER_CHANNEL, /* as they are, but in f32 where their scales go by channel
                                         */
    WEFT_TFLITE_KEEP_QUANTIZED,         /* all as they are */
    WEFT_TFLITE_DEQUANTIZE,             /* in f32, since it takes several steps */
} weft_tflite_input_mode;

enum { WEFT_TFLITE_MOST_NAMED_INPUTS = 4, WEFT_TFLITE_MANY = INT32_MAX };

typedef struct {
    int kind; /* the number of the options' table in the schema */
    /* "name:kind" in the table's order, parted by spaces. The kind is flag, byte, int, int=1,
     * float, ints, none for one that must be absent, or the names of the values from 0, as
     * "SAME|VALID". */
    const char *fields;
} weft_tflite_options;

struct weft_tflite_op {
    const char *name;
    int fewest_inputs, most_inputs;
    /* Gives the first output, and sets any others. Each is then given its declared type: floats are
     * quantized, and bytes keep their values under the declared scale. */
    weft_permuted (*translate)(weft_builder *b, const weft_tflite_call *call);
    const char
        *target_op; /* tells the ops that share a translation apart; mostly one of Weft's ops */
    weft_tflite_options options;
    weft_tflite_input_mode input_mode;
};

#define WEFT_TFLITE_ACTIVATION "activation:NONE|RELU|RELU_N1_TO_1|RELU6"
#define WEFT_TFLITE_WINDOW "padding:SAME|VALID stride_w:int stride_h:int"

/* Each is ended by a NULL name. */
extern const weft_tflite_op weft_tflite_unary[], weft_tflite_arithmetic[],
    weft_tflite_conversions[], weft_tflite_indexing[], weft_tflite_concat_split[],
    weft_tflite_pad[], weft_tflite_conv_matmul[], weft_tflite_reductions[], weft_tflite_pools[],
    weft_tflite_resize[], weft_tflite_space_to_depth[], weft_tflite_shapes[];

/* 0 if the op has no such option. */
double weft_tflite_real_option(const weft_tflite_call *call, const char *name);
int64_t weft_tflite_option(const weft_tflite_call *call, const char *name);

/* The values of an input, which the host must be able to work out. Empty after a failure. */
weft_integer_list weft_tflite_integers(weft_builder *b, const weft_tflite_call *call, int input,
                                       const char *role);
/* The same, and it fails unless there are that many. */
weft_integer_list weft_tflite_n_integers(weft_builder *b, const weft_tflite_call *call, int input,
                                         const char *role, int count);
int64_t weft_tflite_integer(weft_builder *b, const weft_tflite_call *call, int input,
                            const char *role);
/* Of the option that is a list. */
weft_integer_list weft_tflite_list_option(weft_builder *b, const weft_tflite_call *call);
void weft_tflite_check_table_length(weft_builder *b, int64_t count);
/* A vector of i32 for the caller to fill in; NULL after a failure. */
int32_t *weft_tflite_table(weft_builder *b, int64_t count, weft_value **value);

const weft_tflite_tensor *weft_tflite_input(const weft_tflite_call *call, int input);
/* A vector of f32; NULL unless the tensor's scales go by channel. */
weft_value *weft_tflite_scales(weft_builder *b, const weft_tflite_tensor *tensor);
bool weft_tflite_has_one_zero_point(const weft_tflite_tensor *tensor);
/* An input as it is stored, in f32 if it is quantized. */
weft_permuted weft_tflite_dequantized(weft_builder *b, const weft_tflite_call *call, int input);
weft_value *weft_relabelled(weft_builder *b, weft_value *x, weft_quantization quantization);

static inline bool weft_has_scale(const weft_value *x) {
    return weft_is_quantized(x->description.quantization);
}

/* The node's last step, which gives its result's scale and applies its fused activation. */
weft_value *weft_tflite_last_op(weft_builder *b, const weft_tflite_call *call, const char *op,
                                weft_value *const *inputs, int input_count,
                                const weft_argument *arguments);
weft_permuted weft_tflite_round_like(weft_builder *b, weft_value *y, const weft_value *x);
/* Top, left, bottom and right, for windows of that reach over N,C,H,W, and the node's strides. */
weft_list weft_tflite_padding(weft_builder *b, const weft_tflite_call *call, weft_shape planes,
                              int64_t height, int64_t width);
weft_list weft_tflite_strides(const weft_tflite_call *call);

#endif
