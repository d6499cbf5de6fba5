/* The `upsampling` pass moves a 1x1 convolution above the resizes that enlarge its input, where it
 * has fewer pixels to compute. The one mixes only channels and the other only pixels, so
 *
 *   conv(concat(resize(a), b), w) = resize(conv(a, w_a)) + conv(b, w_b)
 *
 * where w_a and w_b are the weights for the channels of a and of b. The heads of segmentation
 * networks, such as SegFormer's, spend most of their time in such a convolution. */
#include "base/product_inputs.h"
#include "graph/ir/open_sizes.h"
#include "graph/passes/pass.h"

enum { N, C };
/* The rewrite adds launches, which this many spared multiplications are worth. */
enum { FEWEST_SPARED_TERMS = 1 << 26 };

static int64_t channels_of(const weft_value *value) {
    return weft_sizes(value).size[C];
}

static bool is_pointwise(const weft_node *node) {
    if (!weft_node_is(node, "conv2d") || !weft_is_float(node->output) ||
        weft_rank(node->output) != 4 || !weft_is_known_float(node->inputs[WEIGHTS]) ||
        node->inputs[WEIGHTS]->producer || node->inputs[WEIGHTS]->open_elements)
        return false;
    return weft_value_count(node->inputs[WEIGHTS]) ==
               channels_of(node->output) * channels_of(node->inputs[X]) &&
           weft_numbers_are_all(node, "padding", 0) && weft_numbers_are_all(node, "stride", 1) &&
           weft_numbers_are_all(node, "groups", 1);
}

/* Whether a part of the convolution's input is enlarged for it alone, and the resize would not get
 * many more channels by coming after it. */
static bool is_enlarged(const weft_value *part, const weft_node *conv) {
    const weft_node *resize = weft_made_only_by(part, "resize");
    return resize && weft_is_float(part) && weft_value_count(part) > 0 &&
           3 * weft_value_count(resize->inputs[0]) <= weft_value_count(part) &&
           channels_of(conv->output) <= 2 * channels_of(part);
}

/* Adds the convolution of x, which stands for the input's channels from `first` on. Only the first
 * part's has the bias. */
static weft_status convolve_part(weft_net *net, weft_node conv, weft_value *x, int64_t first,
                                 weft_value **y) {
    double start = (double)first, stop = (double)(first + channels_of(x));
    WEFT_TRY(
        weft_net_call(net, "slice", &conv.inputs[WEIGHTS], 1,
                      WEFT_ARGUMENTS(WEFT_NUMBERS("starts", 0, start),
                                     WEFT_NUMBERS("stops", (double)channels_of(conv.output), stop)),
                      NULL, &conv.inputs[WEIGHTS]));
    WEFT_TRY(weft_net_freeze(net, conv.inputs[WEIGHTS]->producer));
    conv.inputs[X] = x;
    conv.input_count = first == 0 ? conv.input_count : BIAS;
    return weft_net_add(net, &conv, y);
}

/* `parts` make up the convolution's input. A resize keeps a constant as it is, so the first part
 * can have the bias whether it is enlarged or not. */
static weft_status rewrite(weft_net *net, weft_node *conv, weft_value *const *parts, int count) {
    weft_value *sum = NULL, *term = conv->output;
    int64_t first = 0;
    for (int index = 0; index < count; first += channels_of(parts[index++])) {
        const weft_node *resize = is_enlarged(parts[index], conv) ? parts[index]->producer : NULL;
        WEFT_TRY(
            convolve_part(net, *conv, resize ? resize->inputs[0] : parts[index], first, &term));
        if (resize) {
            weft_node moved = *resize;
            moved.inputs[0] = term;
            WEFT_TRY(weft_net_add(net, &moved, &term));
        }
        if (sum)
            WEFT_TRY(weft_net_call(net, "add", WEFT_VALUES(sum, term), NULL, NULL, &term));
        sum = term;
    }
    weft_node *last = term->producer;
    WEFT_TRY(weft_net_replace(net, conv, last));
    weft_net_remove(net, last);
    return WEFT_OK;
}

weft_status weft_pass_upsampling(weft_net *net, weft_node *node) {
    if (!is_pointwise(node))
        return WEFT_OK;
    const weft_node *concat = weft_made_only_by(node->inputs[X], "concat");
    weft_value *const *parts = concat ? concat->inputs : node->inputs;
    int count = concat ? concat->input_count : 1, others = 0;
    int64_t channels = 0, moved = 0;
    for (int index = 0; index < count; index++) {
        if (channels_of(parts[index]) == 0)
            return WEFT_OK;
        channels += channels_of(parts[index]);
        moved += is_enlarged(parts[index], node) ? channels_of(parts[index]) : 0;
        others += !is_enlarged(parts[index], node);
    }
    const weft_shape *y = weft_shape_of(node->output);
    int64_t typical = weft_typical_pixels(node);
    double pixels = (double)(typical ? typical : weft_shape_product(y, C + 1, y->rank));
    bool pays = 0.75 * pixels * (double)(moved * y->size[C]) >= FEWEST_SPARED_TERMS;
    return pays && others <= 1 && channels == channels_of(node->inputs[X])
               ? rewrite(net, node, parts, count)
               : WEFT_OK;
}
