#include "runtime/tensor.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/type.h"
#include "runtime/packed.h"
#include "runtime/pool.h"

weft_status weft_description_check(const weft_description *description) {
    WEFT_TRY(weft_type_check(description->type, description->quantization));
    return weft_layout_check(&description->shape, description->layout);
}

weft_status weft_tensor_from_model(const weft_tensor *model, weft_tensor **tensor) {
    *tensor = malloc(sizeof **tensor);
    if (!*tensor) {
        if (model->buffer->references == 0)
            weft_pool_return(model->context, model->buffer);
        return WEFT_NO_HOST_MEMORY();
    }
    **tensor = *model;
    model->buffer->references++;
    model->context->references++;
    return WEFT_OK;
}

weft_status weft_tensor_allocate(weft_context *context, const weft_description *description,
                                 weft_tensor **tensor) {
    weft_tensor model = {.context = context,
                         .view = weft_view_dense(&description->shape, description->layout),
                         .type = description->type,
                         .quantization = description->quantization,
                         .layout = description->layout};
    size_t bytes = (size_t)(weft_view_end(&model.view) * weft_type_of(model.type)->bytes);
    weft_context_lock(context);
    weft_status status = weft_pool_take(context, bytes, &model.buffer);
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
    if (weft_view_is_dense(view, parents))
        return parents;
    for (int layout = WEFT_FIRST_LAYOUT; layout <= WEFT_LAST_LAYOUT; layout++)
        if (weft_view_is_dense(view, (weft_layout)layout))
            return (weft_layout)layout;
    return parents;
}

weft_status weft_tensor_share(const weft_tensor *parent, const weft_view *view,
                              weft_tensor **tensor) {
    weft_context_lock(parent->context);
    weft_tensor model = *parent;
    model.view = *view;
    model.layout = layout_of(view, parent->layout);
    model.mapping = NULL;
    weft_status status = weft_tensor_from_model(&model, tensor);
    weft_context_unlock(parent->context);
    return status;
}

void weft_tensor_release(weft_tensor *tensor) {
    if (!tensor)
        return;
    weft_context *context = tensor->context;
    if (tensor->mapping)
        weft_tensor_unmap(tensor);
    weft_context_lock(context);
    if (--tensor->buffer->references == 0) {
        weft_packed_drop(context, tensor->buffer);
        weft_pool_return(context, tensor->buffer);
    }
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
    weft_context_lock(tensor->context);
    tensor->is_constant = is_constant;
    weft_packed_drop(tensor->context, tensor->buffer);
    weft_context_unlock(tensor->context);
    return WEFT_OK;
}

weft_description weft_tensor_describe(const weft_tensor *tensor) {
    bool is_dense = weft_view_is_dense(&tensor->view, tensor->layout);
    return (weft_description){tensor->type, tensor->view.shape,
                              is_dense ? tensor->layout : WEFT_STRIDED, tensor->quantization};
}

bool weft_tensor_shares_buffer(const weft_tensor *a, const weft_tensor *b) {
    return a->buffer->memory == b->buffer->memory;
}
