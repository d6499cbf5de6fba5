/* Permutes a model's tensors only when a reader needs another order of axes. A weft_permuted is
 * such a tensor: `held` is the net's value for it, and axis k of that value is the model's axis
 * `order.axes[k]`. */
#include "import/tflite/axis_order.h"

bool weft_is_in_model_order(weft_permuted x) {
    for (int axis = 0; axis < weft_rank(x.held); axis++)
        if (x.order.axes[axis] != axis)
            return false;
    return true;
}

weft_shape weft_model_sizes(weft_permuted x) {
    weft_shape held = weft_sizes(x.held), shape = {held.rank};
    for (int axis = 0; axis < held.rank; axis++)
        shape.size[x.order.axes[axis]] = held.size[axis];
    return shape;
}

int weft_held_axis(weft_builder *b, weft_permuted x, int64_t axis) {
    int wanted = weft_build_axis(b, weft_rank(x.held), axis), at = 0;
    while (!b->status && x.order.axes[at] != wanted)
        at++;
    return at;
}

weft_value *weft_in_order(weft_builder *b, weft_permuted x, weft_axis_order order) {
    weft_list axes = {weft_rank(x.held)};
    bool moves = false;
    for (int axis = 0; axis < axes.count; axis++) {
        axes.values[axis] = weft_held_axis(b, x, order.axes[axis]);
        moves |= axes.values[axis] != axis;
    }
    return moves ? WEFT_APPLY(b, "permute", x.held, {"axes", axes}) : x.held;
}

weft_value *weft_in_model_order(weft_builder *b, weft_permuted x) {
    return weft_in_order(b, x, WEFT_MODEL_ORDER);
}

weft_value *weft_in_nchw(weft_builder *b, weft_permuted x) {
    weft_shape shape = weft_model_sizes(x);
    if (shape.rank != 4)
        return WEFT_MALFORMED(b, "an input is %s, and needs four axes",
                              weft_shape_text(&shape).text);
    return weft_in_order(b, x, WEFT_NCHW_ORDER);
}

weft_permuted weft_reshaped(weft_builder *b, weft_permuted x, weft_shape shape) {
    weft_shape sizes = weft_model_sizes(x);
    if (weft_shape_equal(&sizes, &shape))
        return x;
    return weft_from_model_order(weft_as_shape(b, weft_in_model_order(b, x), shape));
}

weft_permuted weft_with_axis(weft_builder *b, weft_permuted x, int64_t axis) {
    weft_shape sizes = weft_model_sizes(x), shape = {0};
    if (sizes.rank == WEFT_MAX_RANK)
        return weft_from_model_order(WEFT_LACKING(b, "more than %d axes", WEFT_MAX_RANK));
    int added = weft_build_axis(b, sizes.rank + 1, axis);
    for (int at = 0; at <= sizes.rank; at++)
        weft_shape_append(&shape, at == added ? 1 : sizes.size[at - (at > added)]);
    return weft_reshaped(b, x, shape);
}

weft_permuted weft_without_axes(weft_builder *b, weft_permuted x, unsigned axes) {
    weft_shape sizes = weft_model_sizes(x), shape = {0};
    for (int axis = 0; axis < sizes.rank; axis++)
        if (!(axes >> axis & 1))
            weft_shape_append(&shape, sizes.size[axis]);
    return weft_reshaped(b, x, shape);
}

/* The order of the largest input that has the full rank, is not a constant and is permuted, since
 * that input would cost most to move. If there is none, it is the model's order. */
static weft_axis_order choose_order(const weft_permuted *inputs, int count, int rank) {
    const weft_permuted *largest = NULL;
    for (const weft_permuted *x = inputs; x < inputs + count; x++)
        if (weft_rank(x->held) == rank && !weft_is_in_model_order(*x) && !x->held->is_constant &&
            (!largest || weft_value_count(x->held) > weft_value_count(largest->held)))
            largest = x;
    return largest ? largest->order : WEFT_MODEL_ORDER;
}

/* Puts axes of size 1 in front of x until it has that rank. */
static weft_permuted with_rank(weft_builder *b, weft_permuted x, int rank) {
    weft_shape sizes = weft_model_sizes(x), shape = {0};
    while (shape.rank < rank)
        weft_shape_append(&shape, weft_shape_size_from_end(&sizes, rank - shape.rank));
    return weft_reshaped(b, x, shape);
}

weft_axis_order weft_align_orders(weft_builder *b, const weft_permuted *inputs, int count,
                                  weft_value **held) {
    int rank = 0;
    for (int index = 0; index < count; index++)
        rank = (int)weft_max(rank, weft_rank(inputs[index].held));
    weft_axis_order order = choose_order(inputs, count, rank);
    bool is_model_order = memcmp(&order, &WEFT_MODEL_ORDER, sizeof order) == 0;
    for (int index = 0; index < count; index++) {
        weft_permuted x = inputs[index];
        /* Broadcasting lines up the last axes, which is right only in the model's order. In any
         * other, an input that is not a scalar first gets the full rank. */
        bool needs_axes = !is_model_order && weft_rank(x.held) > 0;
        held[index] = weft_in_order(b, needs_axes ? with_rank(b, x, rank) : x, order);
    }
    return order;
}
