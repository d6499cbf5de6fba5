/* The op table. The API, the command's parser and help, and the random checks all work from it.
 * An op's reference is found by its name, in host/reference. */
#ifndef WEFT_OPS_CORE_OP_H
#define WEFT_OPS_CORE_OP_H

#include "base/call.h"
#include "base/text/text.h"
#include "layouts/movement.h"

/* A family's ops share their kernels. Each has a folder of its name in host/ops and cl_kernels. */
typedef enum {
    WEFT_FAMILY_ELEMENTWISE = 1,
    WEFT_FAMILY_MOVEMENT,
    WEFT_FAMILY_REDUCE,
    WEFT_FAMILY_POOL,
    WEFT_FAMILY_NORM,
    WEFT_FAMILY_RESAMPLE,
    WEFT_FAMILY_INDEX,
    WEFT_FAMILY_GEMM,
} weft_family;

/* Which elements share their statistics in an op of the norm family. */
typedef enum {
    WEFT_OVER_ONE_AXIS = 1,   /* those along the argument `axis`, as in softmax */
    WEFT_OVER_LAST_AXES,      /* those along `axis` and every later axis, as in layer_norm */
    WEFT_OVER_CHANNEL_GROUPS, /* one of `groups` runs of channels, with all later axes */
} weft_norm_axes;

/* Which types an op takes, and which it gives unless another is asked for. Inputs are all floats
 * (f16 with f32 gives f32), all one plain integer type, or all quantized; a quantized result takes
 * the first input's type, scale and zero point. */
typedef enum {
    WEFT_MOVES,     /* any type, i64 and bool too, and keeps it */
    WEFT_RELABELS,  /* i8 or u8, whose bytes it keeps under the scale that is asked for, or none */
    WEFT_QUANTIZES, /* floats, to the quantized type that is asked for */
    WEFT_DEQUANTIZES,     /* a quantized type, to f32; any scales are floats */
    WEFT_KEEPS_INTEGERS,  /* plain integers stay what they are */
    WEFT_MAKES_FRACTIONS, /* plain integers give f32 */
    WEFT_SUMS,            /* plain integers give i64 */
    WEFT_FINDS_INDICES,   /* gives i64 */
    WEFT_FLOATS_ONLY,
    WEFT_MULTIPLIES, /* floats; or quantized types, with a bias in i32 and scales in f32 */
    WEFT_TESTS,      /* takes bool too, and gives it */
    WEFT_SELECTS,    /* a bool, and then what it chooses from, which may be bool too */
    WEFT_LOOKS_UP,   /* moves any type, by indices in i32 or i64 */
} weft_arithmetic;

typedef struct weft_buffer weft_buffer;
typedef struct weft_product weft_product;
typedef struct weft_problem weft_problem;
typedef struct weft_launch weft_launch;
typedef struct weft_sources weft_sources;

typedef struct {
    const char *name;
    /* Describes the kernel to run, or returns false if the variant does not suit the job. */
    bool (*plan)(const weft_problem *problem, weft_launch *launch);
    /* Of a variant that calls another library: queues that, before its own kernel if it has one. */
    weft_status (*call_library)(weft_context *context, const weft_problem *problem,
                                weft_buffer *const *buffers);
} weft_variant;

struct weft_op {
    const char *name, *summary;
    weft_family family;
    const char *input_names; /* for help: "x mean var [weight bias]" */
    int fewest_inputs, most_inputs;
    const weft_parameter *parameters; /* may be NULL */
    weft_arithmetic arithmetic;
    const char *function;      /* its name in the kernels, if that is not its own */
    bool is_elementwise;       /* it may write over an input */
    bool is_activation;        /* it can be fused as another op's `then` */
    bool has_steps;            /* the least change in an input can make its result jump */
    bool channels_first;       /* it finds C, H and W by their places, not by axis numbers */
    unsigned positive_inputs;  /* bit k: random data for input k must be positive */
    bool scatters_channels;    /* its movement's parts are N, three digits of C, H and W */
    bool has_channel_weights;  /* its second input, if that is a vector, lies along axis 1 */
    bool has_weights;          /* its second input is a constant in a model, and so in a case */
    bool broadcasts;           /* its result's shape is its inputs', broadcast as in NumPy */
    bool concatenates;         /* it joins any number of inputs along its argument `axis` */
    bool is_transposed;        /* it is a convolution that spreads each input over a window */
    bool indexes_each_element; /* an index picks one element, and not a whole slice */
    bool sums_to_shape;        /* it reduces the axes that its argument `shape` lacks */
    weft_norm_axes norm_axes;
    /* Of an op that magnifies the rounding of its first two inputs to halves: how far back each
     * must stay f32, as the `depth` of a need in graph/ir/net.h. */
    int f32_depths[2];

    /* Checks shapes and arguments, and sets the output's shape. */
    weft_status (*infer)(weft_call *call);
    /* Ended by a NULL name. "general" suits every job and is among them. */
    const weft_variant *variants;
    /* Of a product: how many multiplications it is defined by, and its form for the variants. */
    double (*count_terms)(const weft_call *call);
    bool (*product)(const weft_problem *problem, weft_product *product);
    /* Of an op that only moves data: its recipe. */
    weft_movement (*movement)(const weft_call *call);
    /* Of a view op: the result as a view of the input, if strides can express it. */
    bool (*share)(const weft_call *call, const weft_view *input, weft_view *result);
    /* Of an op of the gather family: where each element comes from. */
    const weft_sources *sources;
    /* Of an op that may have more inputs than a kernel: runs in place of weft_dispatch(). */
    weft_status (*launch)(const weft_call *call, weft_tensor *const *inputs, weft_tensor *output);
};

static inline const char *weft_op_function(const weft_op *op) {
    return op->function ? op->function : op->name;
}

/* Whether the second input is a vector along the channels, where broadcasting would put it along
 * another axis. */
static inline bool weft_goes_by_channel(const weft_call *call) {
    return call->op->has_channel_weights && call->inputs[0].shape.rank > 2 &&
           call->inputs[1].shape.rank == 1;
}

int weft_op_count(void);
const weft_op *weft_op_at(int index);
weft_status weft_op_find(const char *name, const weft_op **op);

/* NULL if the op has none of that name. */
const weft_variant *weft_variant_find(const weft_op *op, const char *name);
weft_text weft_variant_names(const weft_op *op);

/* Checks a call as weft_run() would. Its messages start with the op's name. */
weft_status weft_call_bind(const char *op, const weft_description *inputs, int input_count,
                           const weft_argument *arguments, const weft_result *result,
                           weft_call *call);

#endif
