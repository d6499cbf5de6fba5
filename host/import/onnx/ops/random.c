/* The ops that draw random numbers. The standard leaves the numbers themselves open. */
#include "import/derived.h"
#include "import/onnx/op.h"

static weft_type dtype_or(weft_builder *b, const weft_onnx_call *call, weft_type type) {
    if (!b->status && weft_onnx_integer(call, "dtype", 0))
        b->status = weft_onnx_type(weft_onnx_integer(call, "dtype", 0), &type);
    return type;
}

/* Each call gets a seed of its own, from the node's and from the call's place in the net. Otherwise
 * two nodes without a seed, or two trips of an unrolled loop, would draw the same numbers. */
static weft_argument seed_of(weft_builder *b, const weft_onnx_call *call) {
    const double parts[] = {weft_onnx_real(call, "seed", call->node->fresh_seed),
                            b->net->random_node_count};
    return (weft_argument)WEFT_NUMBERS(
        "seed", (double)(weft_digest_of(parts, sizeof parts).low % INT32_MAX));
}

static weft_value *floats_of_shape(weft_builder *b, weft_shape shape, unsigned open_axes) {
    weft_value *zero = weft_scalar(b, WEFT_F32, 0);
    return weft_with_open_axes(weft_expanded(b, zero, shape), open_axes);
}

/* What gives a random op of Weft's its shape: x itself if that will do. */
static weft_value *floats_like(weft_builder *b, weft_value *x) {
    return weft_value_type(x) == WEFT_F32 ? x : floats_of_shape(b, weft_sizes(x), x->open_axes);
}

/* The Like ops have an input, and the others the attribute `shape`. */
static weft_value *draw(weft_builder *b, const weft_onnx_call *call, const char *op,
                        weft_argument first, weft_argument second) {
    weft_type type = dtype_or(b, call, call->x ? weft_value_type(call->x) : WEFT_F32);
    if (!b->status && !weft_type_of(type)->is_float)
        return WEFT_MALFORMED(b, "it gives floats, and not %s", weft_type_of(type)->name);
    weft_value *like =
        call->x ? floats_like(b, call->x)
                : floats_of_shape(
                      b, weft_integers_as_shape(b, weft_onnx_integers(b, call, "shape", -1)), 0);
    return weft_as_result_type(b, WEFT_APPLY(b, op, like, first, second, seed_of(b, call)), type);
}

static weft_argument attribute_as(const weft_onnx_call *call, const char *name,
                                  const char *parameter, double otherwise) {
    return (weft_argument)WEFT_NUMBERS(parameter, weft_onnx_real(call, name, otherwise));
}

static weft_value *random_normal(weft_builder *b, const weft_onnx_call *call) {
    return draw(b, call, "random_normal", attribute_as(call, "mean", "mean", 0),
                attribute_as(call, "scale", "deviation", 1));
}

static weft_value *random_uniform(weft_builder *b, const weft_onnx_call *call) {
    return draw(b, call, "random_uniform", attribute_as(call, "low", "low", 0),
                attribute_as(call, "high", "high", 1));
}

static weft_value *bernoulli(weft_builder *b, const weft_onnx_call *call) {
    weft_value *chance = WEFT_APPLY(b, "random_uniform", floats_like(b, call->x), seed_of(b, call));
    return weft_as_type(b, weft_binary(b, "less", chance, call->x),
                        dtype_or(b, call, weft_value_type(call->x)));
}

/* The largest of the logits plus Gumbel noise, -log(-log(u)), is at each class with that class's
 * probability. u stays above 0, so that the noise is finite and only a logit can rule out a class.
 */
static weft_value *multinomial(weft_builder *b, const weft_onnx_call *call) {
    weft_shape x = weft_sizes(call->x);
    int64_t samples = weft_onnx_integer(call, "sample_size", 1);
    if (x.rank != 2 || samples < 0)
        return WEFT_MALFORMED(b, "it takes a matrix, and a sample_size that is not negative");
    unsigned open_axes = (call->x->open_axes & 1) | (call->x->open_axes & 2) << 1;
    weft_value *like = floats_of_shape(b, WEFT_SHAPE(x.size[0], samples, x.size[1]), open_axes);
    weft_value *noise =
        WEFT_APPLY(b, "random_uniform", like, WEFT_NUMBERS("low", 0x1p-32), seed_of(b, call));
    noise = weft_unary(b, "log", weft_unary(b, "neg", weft_unary(b, "log", noise)));
    weft_value *logits = weft_as_shape(b, call->x, WEFT_SHAPE(x.size[0], 1, x.size[1]));
    weft_value *classes =
        WEFT_APPLY(b, "argmax", weft_binary(b, "sub", logits, noise), WEFT_NUMBERS("axis", 2));
    return weft_as_type(b, classes, dtype_or(b, call, WEFT_I32));
}

#define SEEDED "dtype:type seed:float "
#define NORMAL SEEDED "mean:float scale:float"
#define UNIFORM SEEDED "low:float high:float"

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_random[] = {
    {"RandomNormal", 1, 0, 0, random_normal, .attributes = NORMAL " shape:ints!"},
    {"RandomNormalLike", 1, 1, 1, random_normal, .attributes = NORMAL},
    {"RandomUniform", 1, 0, 0, random_uniform, .attributes = UNIFORM " shape:ints!"},
    {"RandomUniformLike", 1, 1, 1, random_uniform, .attributes = UNIFORM},
    {"Bernoulli", 15, 1, 1, bernoulli, WEFT_ONNX_FLOATS, "dtype:type seed:float"},
    {"Multinomial", 7, 1, 1, multinomial, WEFT_ONNX_FLOATS, SEEDED "sample_size:int"},
    {NULL},
};
