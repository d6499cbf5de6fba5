/* Names a net, by a digest of its ops, shapes and strides, and finds the style that the tunings
 * keep under that name. A style is the layout of the feature maps, and whether the steps use their
 * tunings. */
#include "graph/executable/style.h"

#include <inttypes.h>

static void mix_tensor(weft_digest *digest, const weft_description *tensor, int64_t number) {
    weft_digest_add(digest, (int64_t[]){tensor->type, number}, 2 * sizeof(int64_t));
    weft_digest_add(digest, tensor->shape.size,
                    (size_t)tensor->shape.rank * sizeof *tensor->shape.size);
}

static void mix_op(weft_digest *digest, const weft_op *op) {
    if (op)
        weft_digest_add(digest, op->name, strlen(op->name));
}

/* The weights' values are left out of the digest, so a model keeps its tuning when it is
 * retrained. */
static void mix_node(weft_digest *digest, const weft_node *node) {
    mix_op(digest, node->op);
    mix_op(digest, node->then);
    mix_op(digest, node->shuffle ? node->shuffle->op : NULL);
    for (int step = 0; step < node->epilogue.step_count; step++)
        mix_op(digest, node->epilogue.steps[step].op);
    for (int input = 0; input < node->input_count; input++)
        mix_tensor(digest, &node->inputs[input]->description, node->inputs[input]->number);
    mix_tensor(digest, &node->output->description, node->output->number);
}

weft_text weft_net_name(const weft_net *net, const weft_signature *tensors) {
    enum { SHOWN_INPUTS = 4 };
    weft_digest digest = {0};
    int nodes = 0;
    for (const weft_node *node = net->first; node; node = node->next, nodes++)
        mix_node(&digest, node);
    weft_text name = {0};
    weft_text_add(&name, "graph");
    for (int index = 0; index < net->input_count + net->output_count; index++) {
        const weft_view *view = &tensors[index].view;
        weft_digest_add(&digest, view->stride, (size_t)view->shape.rank * sizeof *view->stride);
        if (index < net->input_count && index < SHOWN_INPUTS)
            weft_text_add(&name, " %s", weft_shape_text(&view->shape).text);
    }
    weft_text_add(&name, " nodes=%d digest=%016" PRIx64, nodes, digest.low);
    return name;
}

weft_text weft_style_text(weft_style style) {
    weft_text text = {0};
    weft_text_add(&text, "features=%s%s", weft_layout_name(style.features),
                  style.is_tuned ? "" : " untuned");
    return text;
}

/* Leaves `style` unchanged if the text is not that of any style. */
static void parse(const char *text, weft_style *style) {
    for (int layout = WEFT_FIRST_LAYOUT; layout <= WEFT_LAST_LAYOUT; layout++) {
        for (int is_tuned = 0; is_tuned < 2; is_tuned++) {
            weft_style each = {(weft_layout)layout, is_tuned};
            if (strcmp(weft_style_text(each).text, text) == 0)
                *style = each;
        }
    }
}

weft_style weft_style_for(weft_context *context, const char *name) {
    weft_style style = {context->profile.feature_layout, true};
    weft_context_lock(context);
    const char *text = weft_tunings_find(context, name);
    if (text)
        parse(text, &style);
    weft_context_unlock(context);
    return style;
}
