/* Recognises reshape, permute, reshape as a shuffle. Rather than know each spelling, it asks
 * whether a shuffle moves every element to the same place. */
#include "base/integers.h"
#include "graph/passes/pass.h"

/* A movement as the sizes of the target's digits, and their strides in the source. It has no digit
 * of size 1 and no two that could be one, so that equal movements have equal digits. */
typedef struct {
    int count;
    int64_t size[WEFT_MOVEMENT_PARTS], stride[WEFT_MOVEMENT_PARTS];
} digits;

static digits digits_of(const weft_call *call) {
    weft_movement movement = call->op->movement(call);
    digits all = {0};
    for (int place = 0; place < movement.part_count; place++) {
        int part = movement.order[place];
        int64_t size = movement.size[part], stride = weft_movement_source_stride(&movement, part);
        if (size == 1)
            continue;
        bool continues = all.count > 0 && all.stride[all.count - 1] == size * stride;
        all.count += !continues;
        all.size[all.count - 1] = continues ? all.size[all.count - 1] * size : size;
        all.stride[all.count - 1] = stride;
    }
    return all;
}

static bool are_equal(const digits *a, const digits *b) {
    return a->count == b->count && memcmp(a->size, b->size, sizeof a->size) == 0 &&
           memcmp(a->stride, b->stride, sizeof a->stride) == 0;
}

static const struct {
    const char *op, *parameter, *mode;
} shuffles[] = {
    {"pixel_shuffle", "factor"},   {"depth_to_space", "block", "dcr"},
    {"pixel_unshuffle", "factor"}, {"space_to_depth", "block", "dcr"},
    {"channel_shuffle", "groups"},
};

/* Leaves in `model` the shuffle by that factor that does what the permute does to x, if any. */
static bool find_shuffle(const weft_call *permute, int64_t factor, weft_value *x,
                         const weft_value *y, weft_node *model) {
    digits wanted = digits_of(permute);
    for (int index = 0; index < WEFT_LENGTH(shuffles); index++) {
        const weft_argument arguments[] = {
            WEFT_NUMBERS(shuffles[index].parameter, (double)factor),
            WEFT_WORD(shuffles[index].mode ? "mode" : NULL, shuffles[index].mode),
            {NULL}};
        weft_call call;
        if (weft_node_describe(shuffles[index].op, 1, arguments, NULL, model) != WEFT_OK)
            return false;
        model->inputs[model->input_count++] = x;
        if (weft_node_bind(model, &call) != WEFT_OK ||
            !weft_shape_equal(&call.output.shape, weft_shape_of(y)))
            continue;
        digits own = digits_of(&call);
        if (are_equal(&own, &wanted))
            return true;
    }
    return false;
}

weft_status weft_pass_shuffles(weft_net *net, weft_node *node) {
    const weft_node *permute = weft_made_only_by(node->inputs[0], "permute");
    const weft_node *split = permute ? weft_made_by(permute->inputs[0], "reshape") : NULL;
    if (!weft_node_is(node, "reshape") || !split || weft_value_count(node->output) == 0)
        return WEFT_OK;
    weft_call call;
    WEFT_TRY(weft_node_bind(permute, &call));
    const weft_shape *parts = weft_shape_of(split->output);
    weft_node model;
    for (int axis = 0; axis < parts->rank; axis++)
        if (parts->size[axis] > 1 &&
            find_shuffle(&call, parts->size[axis], split->inputs[0], node->output, &model))
            return weft_net_replace(net, node, &model);
    return WEFT_OK;
}
