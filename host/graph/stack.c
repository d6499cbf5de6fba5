/* A stack's buffer doubles whenever it is full, so a row is copied twice on average. */
#include "graph/stack.h"

#include "base/error.h"
#include "ops/dispatch/dispatch.h"

static weft_shape with_rows(const weft_tensor *tensor, int64_t count) {
    weft_shape shape = tensor->view.shape;
    shape.size[0] = count;
    return shape;
}

/* Makes a view of `count` rows of the stack's buffer, from the row `first` on. */
static weft_status view_rows(const weft_tensor *stack, int64_t first, int64_t count,
                             weft_tensor **rows) {
    weft_shape shape = with_rows(stack, count);
    weft_view view = weft_view_dense(&shape, WEFT_NCHW);
    view.offset = first * weft_shape_product(&shape, 1, shape.rank);
    return weft_tensor_create_view(stack, &view, rows);
}

static weft_status write_rows(const weft_tensor *stack, int64_t first, weft_tensor *rows) {
    weft_tensor *place;
    WEFT_TRY(view_rows(stack, first, rows->view.shape.size[0], &place));
    weft_status status = weft_dispatch_copy(rows, place, WEFT_COMPUTE);
    weft_tensor_release(place);
    return status;
}

/* Moves the stack into a buffer that holds at least `count` rows. */
static weft_status grow(weft_tensor **stack, int64_t *room, int64_t count) {
    weft_tensor *old = *stack, *grown;
    weft_description description = {old->type, with_rows(old, 2 * count), WEFT_NCHW,
                                    old->quantization};
    if (weft_shape_check(&description.shape))
        description.shape = with_rows(old, count);
    WEFT_TRY(weft_tensor_allocate(old->context, &description, &grown));
    *stack = grown;
    *room = description.shape.size[0];
    weft_status status = write_rows(grown, 0, old);
    weft_tensor_release(old);
    return status;
}

weft_status weft_stack_append(weft_tensor **stack, int64_t *room, weft_tensor *rows) {
    int64_t used = (*stack)->view.shape.size[0], count = used + rows->view.shape.size[0];
    weft_shape earlier = with_rows(*stack, 1), later = with_rows(rows, 1);
    if (!weft_shape_equal(&earlier, &later) || (*stack)->type != rows->type)
        return WEFT_REFUSE(
            "a loop gives %s on one trip and %s on another, or another type, so they "
            "can't be stacked",
            weft_shape_text(&earlier).text, weft_shape_text(&later).text);
    if (count > *room)
        WEFT_TRY(grow(stack, room, count));
    WEFT_TRY(write_rows(*stack, used, rows));
    weft_tensor *longer;
    WEFT_TRY(view_rows(*stack, 0, count, &longer));
    weft_tensor_release(*stack);
    *stack = longer;
    return WEFT_OK;
}
