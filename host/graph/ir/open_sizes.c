/* Follows the open sizes from a node's inputs to its output. */
#include "graph/ir/open_sizes.h"

#include <math.h>

#include "base/attention.h"
#include "base/integers.h"
#include "ops/core/open_sizes.h"

static bool is_open(const weft_value *value, int axis) {
    return value->open_axes >> axis & 1;
}

static bool is_op(const weft_node *node, const char *name) {
    return strcmp(node->op->name, name) == 0;
}

static bool is_resize(const weft_node *node) {
    return is_op(node, "resize") || is_op(node, "resize3d");
}

static bool is_matmul(const weft_node *node) {
    return is_op(node, "matmul") || is_op(node, "dynamic_matmul");
}

int weft_count_open_axes(const weft_value *value) {
    int count = 0;
    for (int axis = 0; axis < weft_rank(value); axis++)
        count += is_open(value, axis) && weft_shape_of(value)->size[axis] > 1;
    return count;
}

int64_t weft_typical_count(const weft_value *value) {
    int64_t count = 1;
    for (int axis = 0; axis < weft_rank(value); axis++) {
        int64_t size = weft_shape_of(value)->size[axis];
        count = weft_multiply(count, is_open(value, axis) && size > 1 ? WEFT_TYPICAL_SIZE : size);
    }
    return count;
}

/* With the last axes lined up, an axis is open if it is so in an input. If another input has it
 * fixed, at the output's size, then no other size would fit. */
static unsigned lined_up(const weft_node *node) {
    const weft_shape *shape = weft_shape_of(node->output);
    unsigned open = 0, fixed = 0;
    for (weft_value *const *input = node->inputs; input < node->inputs + node->input_count;
         input++) {
        int shift = shape->rank - weft_rank(*input);
        for (int axis = (int)weft_max(shift, 0); axis < shape->rank; axis++) {
            int64_t size = weft_shape_of(*input)->size[axis - shift];
            /* A matmul's inputs share an axis that its output lacks. */
            if (is_matmul(node) && axis == shape->rank - 1 - (input > node->inputs))
                continue;
            if (is_open(*input, axis - shift))
                open |= 1U << axis;
            else if (size > 1 && size == shape->size[axis])
                fixed |= 1U << axis;
        }
    }
    return open & ~fixed;
}

/* Whether a reshape's output axis, which spans the row-major strides from `inner` up to `outer`, is
 * open. That is so if it overlaps an open axis of x. An axis of size 1 spans nothing, and goes by
 * the axes of size 1 that x has in the same place. */
static bool overlaps_open_axis(const weft_value *x, int64_t inner, int64_t outer) {
    int64_t stride = 1;
    for (int axis = weft_rank(x) - 1; axis >= 0; stride *= weft_shape_of(x)->size[axis--]) {
        int64_t end = stride * weft_shape_of(x)->size[axis];
        bool overlaps = inner == outer ? stride == inner && end == outer
                                       : end > stride && stride < outer && inner < end;
        if (overlaps && is_open(x, axis))
            return true;
    }
    return false;
}

static unsigned reshaped(const weft_value *x, const weft_shape *shape) {
    unsigned open = 0;
    int64_t stride = 1;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        /* The sizes of an empty tensor may have any product. */
        int64_t end = weft_value_count(x) ? stride * shape->size[axis] : 1;
        open |= (unsigned)(shape->size[axis] == 0 ||
                           (weft_value_count(x) && overlaps_open_axis(x, stride, end)))
                << axis;
        stride = end;
    }
    return open;
}

/* The axes whose size the node has changed, counted from the last. */
static unsigned resized(const weft_node *node) {
    const weft_shape *x = weft_shape_of(node->inputs[0]), *y = weft_shape_of(node->output);
    unsigned changed = 0;
    for (int axis = 0; axis < y->rank; axis++)
        changed |= (unsigned)(weft_shape_size_from_end(x, y->rank - axis) != y->size[axis]) << axis;
    return changed;
}

/* Asks the op itself: doubles each open size, and sees which of the output's sizes change. */
static unsigned by_trial(const weft_node *node, const weft_call *call) {
    weft_call trial;
    weft_call_copy_all_but_inputs(&trial, call);
    trial.output.shape = WEFT_SCALAR;
    for (int index = 0; index < call->input_count; index++) {
        trial.inputs[index] = call->inputs[index];
        int64_t *size = trial.inputs[index].shape.size;
        for (int axis = 0; axis < weft_rank(node->inputs[index]); axis++)
            if (is_open(node->inputs[index], axis))
                size[axis] = 2 * weft_max(size[axis], 1);
        if (weft_shape_check(&trial.inputs[index].shape))
            return lined_up(node);
    }
    if (node->op->infer(&trial) || trial.output.shape.rank != call->output.shape.rank)
        return lined_up(node);
    unsigned open = 0;
    for (int axis = 0; axis < call->output.shape.rank; axis++)
        open |= (unsigned)(trial.output.shape.size[axis] != call->output.shape.size[axis]) << axis;
    return open;
}

/* The queries' positions and the values' features go to the result, and the keys' positions don't.
 */
static unsigned attended(const weft_node *node) {
    int rank = weft_rank(node->output);
    unsigned open = 0;
    for (int index = WEFT_QUERIES; index <= WEFT_VALUES; index++) {
        const weft_value *input = node->inputs[index];
        unsigned dropped = (index == WEFT_QUERIES  ? 2U
                            : index == WEFT_VALUES ? 1U
                                                   : 3U)
                           << (rank - 2);
        open |= input->open_axes << (rank - weft_rank(input)) & ~dropped;
    }
    return open;
}

static unsigned follow_inputs(const weft_node *node, const weft_call *call) {
    unsigned any = 0;
    for (int index = 0; index < node->input_count; index++)
        any |= node->inputs[index]->open_axes;
    if (!any)
        return 0;
    /* The arguments of these ops are sizes, and would not suit a trial. */
    if (is_op(node, "reshape"))
        return reshaped(node->inputs[0], weft_shape_of(node->output));
    if (is_op(node, "slice") || is_op(node, "expand") || is_resize(node) || node->op->broadcasts ||
        node->op->is_activation)
        return lined_up(node);
    /* Nor would batch axes that broadcast. */
    if (is_matmul(node) && weft_rank(node->inputs[0]) > 1 && weft_rank(node->inputs[1]) > 1)
        return lined_up(node);
    return node->op->family == WEFT_FAMILY_ATTENTION ? attended(node) : by_trial(node, call);
}

/* The axes whose sizes the node's own arguments make open. An importer slices one axis at a time,
 * which is the last that `starts` lists, and that counts even where the slice takes all of it. */
static unsigned follow_arguments(const weft_node *node) {
    if (!node->has_open_arguments || is_op(node, "reshape"))
        return 0;
    if (is_op(node, "slice"))
        return 1U << weft_arguments_list(&node->arguments, "starts")->count >> 1;
    if (is_op(node, "argsort")) {
        int rank = weft_rank(node->output);
        return 1U << (weft_arguments_integer(&node->arguments, "axis") + rank) % rank;
    }
    bool takes_sizes = is_op(node, "expand") || is_resize(node) || is_op(node, "pad");
    return takes_sizes ? resized(node) : 0;
}

/* The index of the one element that the node picks from a vector, or -1. */
static int64_t picked_element(const weft_node *node, const weft_call *call) {
    const weft_value *x = node->inputs[0];
    if (weft_rank(x) != 1 || weft_value_count(node->output) != 1 || node->has_open_arguments)
        return -1;
    if (node->op->arithmetic == WEFT_LOOKS_UP) {
        const weft_value *indices = node->inputs[1];
        if (!indices->data || indices->open_elements)
            return -1;
        int64_t index = weft_element_load_integer(weft_value_type(indices), indices->data, 0);
        return index < 0 ? index + weft_value_count(x) : index;
    }
    weft_view whole = weft_view_dense(weft_shape_of(x), WEFT_NCHW), part;
    return node->op->as_view && node->op->as_view(call, &whole, &part) ? part.offset : -1;
}

/* Exported models take each size out of a tensor's shape, and most of those are fixed. So a single
 * element is followed exactly, and any other result is open as a whole. */
static unsigned find_open_elements(const weft_node *node, const weft_call *call) {
    unsigned any = node->output->open_axes;
    for (int index = 0; index < node->input_count; index++)
        any |= node->inputs[index]->open_elements;
    if (!any && !node->has_open_arguments)
        return 0;
    int64_t picked = node->output->is_knowable ? picked_element(node, call) : -1;
    bool is_fixed =
        picked >= 0 && picked < WEFT_MAX_RANK && !(node->inputs[0]->open_elements >> picked & 1);
    return is_fixed ? 0 : WEFT_ALL_OPEN;
}

static double open_count(const weft_value *value) {
    double count = 1;
    for (int axis = 0; axis < weft_rank(value); axis++)
        count *= is_open(value, axis) ? (double)weft_max(weft_shape_of(value)->size[axis], 1) : 1;
    return count;
}

/* A stride is taken at its word, since the sizes of a small picture are rounded too far to tell. */
static int find_doublings(const weft_node *node) {
    const weft_value *x = node->inputs[0];
    for (int index = 1; index < node->input_count; index++)
        if (__builtin_popcount(node->inputs[index]->open_axes) > __builtin_popcount(x->open_axes))
            x = node->inputs[index];
    const weft_list *stride = weft_arguments_list(&node->arguments, "stride");
    const double *sides = stride->values + node->op->is_3d; /* the height's and the width's */
    double growth = stride->count >= 2 ? pow(sides[0] * sides[1], node->op->is_transposed ? 1 : -1)
                                       : open_count(node->output) / open_count(x);
    return x->doublings + (int)lround(log2(growth));
}

int64_t weft_typical_pixels(const weft_node *node) {
    const double typical_input = 224 * 224; /* the size that most networks are designed for */
    const double typical_depth = 8;         /* a clip of 16 frames, halved once */
    const weft_value *y = node->output;
    if (node->op->family != WEFT_FAMILY_GEMM || !node->op->channels_first || !y->open_axes)
        return 0;
    int rank = weft_rank(y);
    if (node->shuffle)
        y = node->shuffle->inputs[0];
    bool has_open_height = is_open(y, rank - 2), has_open_width = is_open(y, rank - 1);
    double pixels = (has_open_height ? 1 : (double)weft_shape_of(y)->size[rank - 2]) *
                    (has_open_width ? 1 : (double)weft_shape_of(y)->size[rank - 1]);
    /* With one open side, the doublings count both sides' strides. */
    if (has_open_height && has_open_width)
        pixels = ldexp(typical_input, y->doublings);
    else if (has_open_height || has_open_width)
        pixels *= sqrt(ldexp(typical_input, y->doublings));
    if (node->op->is_3d)
        pixels *= is_open(y, rank - 3) ? typical_depth : (double)weft_shape_of(y)->size[rank - 3];
    return (int64_t)fmin(fmax(pixels, 1), 0x1p20);
}

void weft_node_find_open_sizes(const weft_node *node, const weft_call *call) {
    node->output->open_axes = follow_inputs(node, call) | follow_arguments(node);
    node->output->doublings = node->output->open_axes ? find_doublings(node) : 0;
    node->output->open_elements = find_open_elements(node, call);
}
