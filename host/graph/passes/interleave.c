/* The `interleave` pass merges a concat of G equal inputs and a channel_shuffle of G groups.
 * Together they give out[n, c*G + g] = input_g[n, c], which is one concat along a new axis after
 * the channels, and a reshape. The memory plan can then have each input written straight to its
 * final place. */
#include "graph/passes/pass.h"
#include "ops/core/typed.h"

/* Whether each of the concat's inputs is exactly one of the shuffle's groups of channels. */
static bool joins_groups(const weft_node *concat, int64_t groups) {
    const weft_shape *whole = weft_shape_of(concat->output);
    for (int index = 0; index < concat->input_count; index++)
        if (weft_shape_of(concat->inputs[index])->size[1] * groups != whole->size[1])
            return false;
    return concat->input_count == groups && groups > 1 && whole->rank < WEFT_MAX_RANK &&
           weft_value_count(concat->output) > 0;
}

weft_status weft_pass_interleave(weft_net *net, weft_node *node) {
    const weft_node *concat = weft_made_only_by(node->inputs[0], "concat");
    if (!weft_node_is(node, "channel_shuffle") || !concat ||
        !joins_groups(concat, weft_arguments_integer(&node->arguments, "groups")))
        return WEFT_OK;
    weft_view part = weft_view_dense(weft_shape_of(concat->inputs[0]), WEFT_NCHW);
    weft_shape with_new_axis = weft_view_insert_axis(&part, 2).shape;
    weft_value *parts[WEFT_KERNEL_INPUTS], *joined;
    for (int index = 0; index < concat->input_count; index++)
        WEFT_TRY(weft_net_reshape(net, concat->inputs[index], with_new_axis, &parts[index]));
    const weft_description *whole = &node->output->description;
    WEFT_TRY(weft_net_call(
        net, "concat", parts, concat->input_count, WEFT_ARGUMENTS(WEFT_NUMBERS("axis", 2)),
        WEFT_RESULT(.type = whole->type, .quantization = whole->quantization), &joined));
    return weft_net_rewrite(net, node, "reshape", &joined, 1,
                            WEFT_ARGUMENTS(weft_shape_argument("shape", &whole->shape)));
}
