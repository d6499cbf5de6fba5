/* The ops that move blocks of pixels to or from the channel axis or the batch axis. A tensor's
 * `held` is the net's value for it, whose axis k is the model's axis `order.axes[k]`. */
#include <string.h>

#include "import/tflite/op.h"

enum { N, C, H, W };

static weft_permuted shuffle_depth(weft_builder *b, const weft_tflite_call *call) {
    return weft_from_nchw(
        WEFT_APPLY(b, call->target_op, weft_in_nchw(b, call->x),
                   WEFT_NUMBERS("block", weft_tflite_real_option(call, "block_size"))));
}

static weft_list list_of(weft_integer_list given) {
    weft_list list = {0};
    for (; list.count < given.count; list.count++)
        list.values[list.count] = (double)given.values[list.count];
    return list;
}

/* SPACE_TO_BATCH_ND and BATCH_TO_SPACE_ND. A picture is done in N,C,H,W, since a convolution
 * usually stands between the two. */
static weft_permuted shuffle_batch(weft_builder *b, const weft_tflite_call *call) {
    const char *argument_name =
        strcmp(call->target_op, "space_to_batch_nd") == 0 ? "paddings" : "crops";
    weft_integer_list block = weft_tflite_integers(b, call, 1, "the block");
    int rank = weft_rank(call->x.held);
    if (block.count >= rank)
        return weft_from_model_order(
            WEFT_MALFORMED(b, "it blocks %d axes of %d", block.count, rank));
    weft_list widths = list_of(weft_tflite_n_integers(b, call, 2, argument_name, 2 * block.count));
    bool is_picture = rank == 4 && block.count == 2;
    weft_axis_order order = is_picture ? WEFT_NCHW_ORDER : WEFT_MODEL_ORDER;
    return (weft_permuted){WEFT_APPLY(b, call->target_op, weft_in_order(b, call->x, order),
                                      {"block", list_of(block)}, {argument_name, widths},
                                      WEFT_NUMBERS("axis", is_picture ? H : 1)),
                           order};
}

/* Name, fewest and most inputs, translation, target_op, options as {their table's number in the
 * schema's BuiltinOptions, its fields}, and which inputs are dequantized first. */
const weft_tflite_op weft_tflite_space_to_depth[] = {
    {"BATCH_TO_SPACE_ND", 3, 3, shuffle_batch, "batch_to_space_nd"},
    {"DEPTH_TO_SPACE", 1, 1, shuffle_depth, "depth_to_space", {94, "block_size:int"}},
    {"SPACE_TO_BATCH_ND", 3, 3, shuffle_batch, "space_to_batch_nd"},
    {"SPACE_TO_DEPTH", 1, 1, shuffle_depth, "space_to_depth", {19, "block_size:int"}},
    {NULL},
};
