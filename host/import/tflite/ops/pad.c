/* The ops that pad a tensor, with a constant or with its mirror image. A tensor's `held` is the
 * net's value for it, whose axis k is the model's axis `order.axes[k]`. */
#include <inttypes.h>

#include "import/tflite/op.h"

/* Reorders the model's pairs of pads to the order in which x's axes are held. */
static weft_list held_pads(weft_builder *b, weft_permuted x, weft_integer_list given) {
    weft_list pads = {given.count};
    for (int index = 0; index < given.count; index++) {
        int64_t width = given.values[2 * x.order.axes[index / 2] + index % 2];
        if (width < 0)
            WEFT_MALFORMED(b, "it pads by %" PRId64, width);
        pads.values[index] = (double)width;
    }
    return pads;
}

static weft_integer_list read_pads(weft_builder *b, const weft_tflite_call *call) {
    return weft_tflite_n_integers(b, call, 1, "the paddings", 2 * weft_rank(call->x.held));
}

/* Padding of only the spatial axes is most likely meant for a convolution. It is done with the
 * channels first, so that a pass can fold it into that convolution. */
static weft_permuted pad(weft_builder *b, const weft_tflite_call *call) {
    weft_integer_list given = read_pads(b, call);
    const int64_t *width = given.values;
    weft_permuted x = call->x;
    int rank = given.count / 2;
    /* The first pair of widths is N's, and the last is C's. */
    if ((rank == 4 || rank == 5) && weft_is_in_model_order(x) &&
        !(width[0] | width[1] | width[given.count - 2] | width[given.count - 1])) {
        weft_axis_order order = rank == 4 ? WEFT_NCHW_ORDER : WEFT_NCDHW_ORDER;
        x = (weft_permuted){weft_in_order(b, x, order), order};
    }
    if (given.count == 0)
        return x;
    return weft_permuted_like(x,
                              weft_padded(b, x.held, held_pads(b, x, given), call->inputs[2].held));
}

/* SYMMETRIC padding along one axis, which repeats the edge: b a | a b c | c b. */
static weft_value *mirrored(weft_builder *b, weft_value *x, int axis, int64_t before,
                            int64_t after) {
    int64_t size = weft_sizes(x).size[axis];
    if (before > size || after > size)
        return WEFT_MALFORMED(b, "it mirrors more than the %" PRId64 " elements of an axis", size);
    weft_value *table;
    int32_t *indices = weft_tflite_table(b, before + size + after, &table);
    for (int64_t at = -before; indices && at < size + after; at++)
        indices[before + at] = (int32_t)(at < 0 ? -1 - at : at < size ? at : 2 * size - 1 - at);
    return weft_gather_or_zero(b, x, table, axis);
}

/* REFLECT is the mode `reflect` of Weft's op. SYMMETRIC by at most one element is its mode
 * `replicate`, and by more it is a gather. */
static weft_permuted mirror_pad(weft_builder *b, const weft_tflite_call *call) {
    weft_permuted x = call->x;
    weft_list pads = held_pads(b, x, read_pads(b, call));
    bool is_symmetric = weft_tflite_option(call, "mode"), pads_at_most_one = true;
    for (int index = 0; index < pads.count; index++)
        pads_at_most_one &= pads.values[index] <= 1;
    if (pads.count > 0 && (!is_symmetric || pads_at_most_one))
        return weft_permuted_like(
            x, WEFT_APPLY(b, "pad", x.held, {"pads", pads},
                          WEFT_WORD("mode", is_symmetric ? "replicate" : "reflect")));
    for (int index = 0; index < pads.count; index += 2)
        if (pads.values[index] + pads.values[index + 1] > 0)
            x.held = mirrored(b, x.held, index / 2, (int64_t)pads.values[index],
                              (int64_t)pads.values[index + 1]);
    return x;
}

/* Name, fewest and most inputs, translation, target_op, options as {their table's number in the
 * schema's BuiltinOptions, its fields}, and which inputs are dequantized first. */
const weft_tflite_op weft_tflite_pad[] = {
    {"MIRROR_PAD", 2, 2, mirror_pad, .options = {77, "mode:REFLECT|SYMMETRIC"}},
    {"PAD", 2, 3, pad},
    {"PADV2", 2, 3, pad},
    {NULL},
};
