/* The `shuffles` pass recognises reshape, permute, reshape as one shuffle op. It has no list of
 * spellings. It tries each shuffle, and tests whether that moves every element to the same
 * place. */
#include "base/integers.h"
#include "graph/passes/pass.h"

/* A movement as nested loops that visit the target in row-major order: each loop's size, and its
 * stride in the source. Loops of size 1 are dropped and neighbours are merged where they can be, so
 * that equal movements have equal loops. */
typedef struct {
    int count;
    int64_t size[WEFT_MOVEMENT_PARTS], stride[WEFT_MOVEMENT_PARTS];
} source_loops;

static source_loops loops_of(const weft_call *call) {
    weft_movement movement = call->op->movement(call);
    source_loops loops = {0};
    for (int place = 0; place < movement.part_count; place++) {
        int part = movement.order[place];
        int64_t size = movement.size[part], stride = weft_movement_source_stride(&movement, part);
        if (size == 1)
            continue;
        bool continues = loops.count > 0 && loops.stride[loops.count - 1] == size * stride;
        loops.count += !continues;
        loops.size[loops.count - 1] = continues ? loops.size[loops.count - 1] * size : size;
        loops.stride[loops.count - 1] = stride;
    }
    return loops;
}

static bool are_equal(const source_loops *a, const source_loops *b) {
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

/* Looks for a shuffle by that factor which turns x into y's shape and moves the elements as
 * `permute` does. If there is one, it is left in `replacement`. */
static bool find_shuffle(const weft_call *permute, int64_t factor, weft_value *x,
                         const weft_value *y, weft_node *replacement) {
    source_loops wanted = loops_of(permute);
    for (int index = 0; index < WEFT_LENGTH(shuffles); index++) {
        const weft_argument arguments[] = {
            WEFT_NUMBERS(shuffles[index].parameter, (double)factor),
            WEFT_WORD(shuffles[index].mode ? "mode" : NULL, shuffles[index].mode),
            {NULL}};
        weft_call call;
        if (weft_node_describe(shuffles[index].op, 1, arguments, NULL, replacement) != WEFT_OK)
            return false;
        replacement->inputs[replacement->input_count++] = x;
        if (weft_node_bind(replacement, &call) != WEFT_OK ||
            !weft_shape_equal(&call.output.shape, weft_shape_of(y)))
            continue;
        source_loops candidate = loops_of(&call);
        if (are_equal(&candidate, &wanted))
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
    weft_node replacement;
    /* A shuffle's factor must be one of the sizes that the first reshape splits the axes into. */
    for (int axis = 0; axis < parts->rank; axis++)
        if (parts->size[axis] > 1 &&
            find_shuffle(&call, parts->size[axis], split->inputs[0], node->output, &replacement))
            return weft_net_replace(net, node, &replacement);
    return WEFT_OK;
}
