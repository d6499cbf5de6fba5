/* Computes the views of the named layouts, and answers questions about any view. A view is a shape
 * with a stride for each axis and an offset, in elements. One axis may be blocked: its elements lie
 * side by side in blocks, and its stride leads from one block to the next. */
#include "layouts/view.h"

#include "base/error.h"
#include "base/integers.h"
#include "base/type.h"

static const struct {
    const char *name;
    int block;
} layouts[] = {
    [WEFT_NCHW] = {"nchw", 1},        [WEFT_NHWC] = {"nhwc", 1},
    [WEFT_NCHW4C] = {"nchw4c", 4},    [WEFT_NCHW8C] = {"nchw8c", 8},
    [WEFT_NCHW16C] = {"nchw16c", 16}, [WEFT_IMAGE] = {"image", 4},
    [WEFT_STRIDED] = {"strided", 1},
};

const char *weft_layout_name(weft_layout layout) {
    return layouts[layout].name;
}

weft_status weft_layout_check(const weft_shape *shape, weft_layout layout) {
    if ((int)layout < WEFT_FIRST_LAYOUT || (int)layout > WEFT_LAST_LAYOUT)
        return WEFT_REFUSE("%d is not a dense layout; give one from WEFT_NCHW to WEFT_IMAGE",
                           (int)layout);
    WEFT_TRY(weft_shape_check(shape));
    if (layouts[layout].block <= 1)
        return WEFT_OK;
    weft_view view = weft_view_dense(shape, layout);
    weft_shape padded = weft_view_padded_shape(&view);
    if (weft_shape_check(&padded) != WEFT_OK)
        return WEFT_FAIL(WEFT_UNSUPPORTED,
                         "with the lanes that pad it, %s in %s is past the limit of %d elements; "
                         "use nchw or nhwc",
                         weft_shape_text(shape).text, layouts[layout].name, WEFT_MAX_ELEMENTS);
    return WEFT_OK;
}

size_t weft_dense_bytes(weft_type type, weft_shape shape, weft_layout layout) {
    layout = layout ? layout : WEFT_NCHW;
    if (weft_type_check(type, (weft_quantization){0}) || weft_layout_check(&shape, layout))
        return 0;
    weft_view view = weft_view_dense(&shape, layout);
    return (size_t)(weft_view_end(&view) * weft_type_of(type)->bytes);
}

weft_view weft_view_dense(const weft_shape *shape, weft_layout layout) {
    weft_view view = {.block = 1, .block_axis = -1};
    for (int axis = 0; axis < shape->rank; axis++)
        weft_shape_append(&view.shape, shape->size[axis]);
    bool has_channels = shape->rank >= 2, channels_last = has_channels && layout == WEFT_NHWC;
    if (has_channels && layouts[layout].block > 1) {
        view.block = layouts[layout].block;
        view.block_axis = 1;
    }
    /* The innermost elements are a pixel's channels in nhwc, and else a block, which may be one
     * element. The other axes follow from the last to the first. An empty axis counts as 1, so that
     * no stride is 0. */
    int64_t stride = channels_last ? weft_max(shape->size[1], 1) : view.block;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        bool is_nhwc_channel = channels_last && axis == 1;
        view.stride[axis] = is_nhwc_channel ? 1 : stride;
        stride *= is_nhwc_channel ? 1 : weft_max(weft_view_steps(&view, axis), 1);
    }
    return view;
}

bool weft_view_is_dense(const weft_view *view, weft_layout layout) {
    weft_view dense = weft_view_dense(&view->shape, layout);
    dense.offset = view->offset;
    return weft_view_equal(view, &dense);
}

weft_layout weft_view_layout(const weft_view *view) {
    for (int layout = WEFT_FIRST_LAYOUT; layout < WEFT_IMAGE; layout++)
        if (weft_view_is_dense(view, (weft_layout)layout))
            return (weft_layout)layout;
    return WEFT_STRIDED;
}

bool weft_view_equal(const weft_view *a, const weft_view *b) {
    if (!weft_shape_equal(&a->shape, &b->shape))
        return false;
    if (weft_shape_count(&a->shape) == 0)
        return true;
    if (a->offset != b->offset || a->block != b->block || a->block_axis != b->block_axis)
        return false;
    for (int axis = 0; axis < a->shape.rank; axis++)
        if (weft_view_steps(a, axis) > 1 && a->stride[axis] != b->stride[axis])
            return false;
    return true;
}

int64_t weft_view_address(const weft_view *view, const int64_t *index) {
    int64_t address = view->offset;
    for (int axis = 0; axis < view->shape.rank; axis++) {
        if (axis == view->block_axis)
            address += index[axis] / view->block * view->stride[axis] + index[axis] % view->block;
        else
            address += index[axis] * view->stride[axis];
    }
    return address;
}

/* An axis has one step for each multiple of its stride that is used: for each element, or for each
 * block if it is blocked. With a single step, its stride does not matter. */
int64_t weft_view_steps(const weft_view *view, int axis) {
    int64_t size = view->shape.size[axis];
    return axis == view->block_axis ? weft_divide_up(size, view->block) : size;
}

int weft_view_innermost_axis(const weft_view *view) {
    int innermost = view->block_axis;
    for (int axis = 0; axis < view->shape.rank && view->block_axis < 0; axis++)
        if (view->shape.size[axis] > 1 &&
            (innermost < 0 || view->stride[axis] < view->stride[innermost]))
            innermost = axis;
    return innermost < 0 ? 0 : innermost;
}

/* The distance between neighbours. An axis of size 1 may as well be outermost. */
static int64_t spacing(const weft_view *view, int axis) {
    return axis == view->block_axis      ? 0
           : view->shape.size[axis] == 1 ? INT64_MAX
                                         : view->stride[axis];
}

void weft_view_memory_order(const weft_view *view, int *order) {
    for (int axis = 0; axis < view->shape.rank; axis++) {
        int place = axis;
        for (; place > 0 && spacing(view, order[place - 1]) < spacing(view, axis); place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
}

/* Whether aligned vectors of `lanes` elements along `lane_axis` can load and store the view. Such a
 * vector must lie within a block or a contiguous axis, and the offset and every stride that leads
 * to another vector must be multiples of `lanes`. */
bool weft_view_lies_in_runs(const weft_view *view, int lane_axis, int lanes) {
    bool is_blocked = view->block_axis == lane_axis;
    for (int axis = 0; axis < view->shape.rank; axis++)
        if ((is_blocked || axis != lane_axis) && weft_view_steps(view, axis) > 1 &&
            view->stride[axis] % lanes != 0)
            return false;
    bool is_contiguous = view->block_axis < 0 && view->stride[lane_axis] == 1 &&
                         view->shape.size[lane_axis] % lanes == 0;
    return view->offset % lanes == 0 && (is_blocked ? view->block % lanes == 0 : is_contiguous);
}

weft_shape weft_view_padded_shape(const weft_view *view) {
    weft_shape padded = view->shape;
    if (view->block_axis >= 0)
        padded.size[view->block_axis] = weft_round_up(padded.size[view->block_axis], view->block);
    return padded;
}

int weft_view_padding_lanes(const weft_view *view) {
    int axis = view->block_axis;
    return axis < 0 ? 0 : (int)(weft_view_padded_shape(view).size[axis] - view->shape.size[axis]);
}

/* The length of a range that holds all the view's addresses modulo `period`, from its first address
 * on. An axis whose stride is a multiple of the period adds nothing to it. With a period of 0 it is
 * the view's whole length. The period and the result are in bytes, or in elements if `element_size`
 * is 1. */
static int64_t length_in_period(const weft_view *view, int64_t element_size, int64_t period) {
    int64_t length = view->block * element_size;
    for (int axis = 0; axis < view->shape.rank; axis++) {
        int64_t stride = view->stride[axis] * element_size;
        if (period == 0 || stride % period != 0)
            length += (weft_view_steps(view, axis) - 1) * stride;
    }
    return length;
}

int64_t weft_view_end(const weft_view *view) {
    return view->offset + (weft_shape_count(&view->shape) ? length_in_period(view, 1, 0) : 0);
}

bool weft_view_may_overlap(const weft_view *a, int a_bytes, const weft_view *b, int b_bytes) {
    int64_t a_start = a->offset * a_bytes, a_end = weft_view_end(a) * a_bytes;
    int64_t b_start = b->offset * b_bytes, b_end = weft_view_end(b) * b_bytes;
    if (weft_max(a_start, b_start) >= weft_min(a_end, b_end))
        return false;
    /* Slices of one parent can interleave. They are disjoint if their addresses are disjoint modulo
     * one of the strides: within that period, a ends before b starts, and b ends before a starts
     * again. */
    for (int axis = 0; axis < a->shape.rank; axis++) {
        int64_t period = a->stride[axis] * a_bytes;
        if (period == 0)
            continue;
        int64_t gap = ((b_start - a_start) % period + period) % period;
        if (length_in_period(a, a_bytes, period) <= gap &&
            gap + length_in_period(b, b_bytes, period) <= period)
            return false;
    }
    return true;
}
