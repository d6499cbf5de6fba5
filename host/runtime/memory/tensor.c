/* Checks a tensor, describes it, and changes its settings; tensor_lifetime.c creates and releases
 * it. A real tensor is one that has data, unlike those that stand for values while a graph is
 * recorded. */
#include "runtime/memory/tensor.h"

#include "base/error.h"
#include "base/type.h"
#include "runtime/memory/aliases.h"
#include "runtime/memory/growth.h"
#include "runtime/memory/packed.h"

weft_status weft_description_check(const weft_description *description) {
    WEFT_TRY(weft_type_check(description->type, description->quantization));
    return weft_layout_check(&description->shape, description->layout);
}

weft_status weft_tensor_check_has_data(const weft_tensor *tensor) {
    if (!tensor->symbol)
        return weft_fork_check();
    return WEFT_REFUSE("a graph's tensor has no values; give real ones to weft_graph_run()");
}

weft_status weft_tensor_check_writable(const weft_tensor *tensor) {
    WEFT_TRY(weft_tensor_check_has_data(tensor));
    if (!tensor->buffer->is_read_only)
        return weft_view_copy_check_write(tensor);
    return WEFT_REFUSE("a kernel would write memory that was created with CL_MEM_READ_ONLY");
}

weft_status weft_tensor_set_quantization(weft_tensor *tensor, weft_quantization quantization) {
    if (!tensor)
        return WEFT_REFUSE("the tensor is NULL");
    WEFT_TRY(weft_type_check(tensor->type, quantization));
    tensor->quantization = quantization;
    return WEFT_OK;
}

weft_status weft_tensor_set_constant(weft_tensor *tensor, bool is_constant) {
    if (!tensor)
        return WEFT_REFUSE("the tensor is NULL");
    WEFT_TRY(weft_fork_check());
    weft_context_lock(tensor->context);
    tensor->is_constant = is_constant;
    weft_packed_drop(tensor->context, tensor->buffer);
    weft_context_unlock(tensor->context);
    return WEFT_OK;
}

static bool is_whole_image(const weft_tensor *tensor) {
    const weft_shape *shape = &tensor->view.shape;
    weft_sides needed = weft_image_sides(tensor->type, shape, TEXELS_PER_ROW),
               actual = tensor->buffer->sides;
    if (needed.width != actual.width || needed.height != actual.height)
        return false;
    weft_view whole = weft_image_view(shape);
    return weft_view_equal(&tensor->view, &whole);
}

bool weft_tensor_lies_as(const weft_tensor *tensor, weft_layout layout) {
    if (!weft_buffer_is_image(tensor->buffer) || weft_shape_count(&tensor->view.shape) == 0)
        return weft_view_is_dense(&tensor->view, layout);
    return (layout == WEFT_IMAGE || layout == WEFT_NCHW4C) && is_whole_image(tensor);
}

weft_description weft_tensor_describe(const weft_tensor *tensor) {
    /* A tensor that was asked for as an image, and could not be one, lies in a buffer as nchw4c. */
    bool fell_back = tensor->layout == WEFT_IMAGE && !weft_buffer_is_image(tensor->buffer);
    /* A growing tensor becomes dense as soon as a caller could tell the difference. */
    bool is_dense = weft_tensor_capacity(tensor) || weft_tensor_lies_as(tensor, tensor->layout);
    weft_layout layout = !is_dense ? WEFT_STRIDED : fell_back ? WEFT_NCHW4C : tensor->layout;
    return (weft_description){tensor->type, tensor->view.shape, layout, tensor->quantization};
}

bool weft_tensors_are_same(const weft_tensor *a, const weft_tensor *b) {
    return a->buffer == b->buffer && a->type == b->type &&
           weft_quantization_equal(a->quantization, b->quantization) &&
           weft_shape_count(&a->view.shape) > 0 && weft_view_equal(&a->view, &b->view);
}

bool weft_tensor_shares_buffer(const weft_tensor *a, const weft_tensor *b) {
    return !a->symbol && a->buffer->memory == b->buffer->memory;
}
