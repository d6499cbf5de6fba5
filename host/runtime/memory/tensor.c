#include "runtime/memory/tensor.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/type.h"
#include "runtime/memory/aliases.h"
#include "runtime/memory/host_access.h"
#include "runtime/memory/packed.h"
#include "runtime/memory/pool.h"

weft_status weft_description_check(const weft_description *description) {
    WEFT_TRY(weft_type_check(description->type, description->quantization));
    return weft_layout_check(&description->shape, description->layout);
}

weft_status weft_tensor_check_real(const weft_tensor *tensor) {
    if (!tensor->symbol)
        return weft_fork_check();
    return WEFT_REFUSE("a graph's tensor has no values; give real ones to weft_graph_run()");
}

weft_status weft_tensor_check_writable(const weft_tensor *tensor) {
    WEFT_TRY(weft_tensor_check_real(tensor));
    if (!tensor->buffer->is_read_only)
        return weft_view_copy_check_write(tensor);
    return WEFT_REFUSE("a kernel would write memory that was created with CL_MEM_READ_ONLY");
}

weft_status weft_tensor_from_model(const weft_tensor *model, weft_tensor **tensor) {
    weft_tensor *made = malloc(sizeof *made);
    if (!made) {
        if (model->buffer->references == 0)
            weft_pool_return(model->context, model->buffer);
        return WEFT_NO_HOST_MEMORY();
    }
    *made = *model;
    *tensor = made;
    model->buffer->references++;
    model->context->references++;
    return WEFT_OK;
}

weft_status weft_tensor_allocate(weft_context *context, const weft_description *description,
                                 weft_tensor **tensor) {
    WEFT_TRY(weft_fork_check());
    weft_tensor model = {.context = context,
                         .view = weft_view_dense(&description->shape, description->layout),
                         .type = description->type,
                         .quantization = description->quantization,
                         .layout = description->layout};
    int element_bytes = weft_type_of(model.type)->bytes;
    weft_storage storage = {(size_t)(weft_view_end(&model.view) * element_bytes)};
    if (model.layout == WEFT_IMAGE)
        storage.sides =
            weft_image_sides(model.type, &description->shape, context->device.image_side);
    if (storage.sides.width)
        model.view = weft_image_view(&description->shape);
    weft_context_lock(context);
    weft_status status = weft_pool_take(context, storage, &model.buffer);
    if (!status)
        status = weft_tensor_from_model(&model, tensor);
    weft_context_unlock(context);
    return status;
}

weft_status weft_tensor_create(weft_context *context, weft_type type, weft_shape shape,
                               weft_layout layout, weft_tensor **tensor) {
    if (!context || !tensor)
        return WEFT_REFUSE("the context or the place for the new tensor is NULL");
    *tensor = NULL;
    weft_description description = {type, shape, layout ? layout : WEFT_NCHW, {0}};
    WEFT_TRY(weft_description_check(&description));
    return weft_tensor_allocate(context, &description, tensor);
}

/* Several layouts can describe one view, and then the parent's is kept. */
static weft_layout layout_of(const weft_view *view, weft_layout parents) {
    weft_layout own = weft_view_is_dense(view, parents) ? parents : weft_view_layout(view);
    return own == WEFT_STRIDED ? parents : own;
}

weft_status weft_tensor_share(const weft_tensor *parent, const weft_view *view,
                              weft_tensor **tensor) {
    WEFT_TRY(weft_fork_check());
    weft_context_lock(parent->context);
    weft_tensor model = *parent;
    model.view = *view;
    model.layout =
        weft_buffer_is_image(parent->buffer) ? WEFT_IMAGE : layout_of(view, parent->layout);
    model.mapping = NULL;
    weft_status status = weft_tensor_from_model(&model, tensor);
    weft_context_unlock(parent->context);
    return status;
}

static void release_buffer(const weft_tensor *tensor) {
    weft_recorder *recorder = weft_tensor_recorder(tensor);
    if (recorder) {
        recorder->release(recorder);
        return;
    }
    weft_view_copy_forget(tensor->buffer);
    weft_packed_drop(tensor->context, tensor->buffer);
    weft_pool_return(tensor->context, tensor->buffer);
}

void weft_tensor_release(weft_tensor *tensor) {
    if (!tensor || weft_is_forked)
        return;
    weft_context *context = tensor->context;
    if (tensor->mapping)
        weft_host_abandon(tensor);
    weft_context_lock(context);
    if (--tensor->buffer->references == 0)
        release_buffer(tensor);
    weft_context_unlock(context);
    free(tensor);
    weft_context_release(context);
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
    weft_sides own = weft_image_sides(tensor->type, shape, TEXELS_PER_ROW),
               all = tensor->buffer->sides;
    if (own.width != all.width || own.height != all.height)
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
    bool fell_back = tensor->layout == WEFT_IMAGE && !weft_buffer_is_image(tensor->buffer);
    weft_layout layout = !weft_tensor_lies_as(tensor, tensor->layout) ? WEFT_STRIDED
                         : fell_back                                  ? WEFT_NCHW4C
                                                                      : tensor->layout;
    return (weft_description){tensor->type, tensor->view.shape, layout, tensor->quantization};
}

bool weft_tensor_shares_buffer(const weft_tensor *a, const weft_tensor *b) {
    return !a->symbol && a->buffer->memory == b->buffer->memory;
}
