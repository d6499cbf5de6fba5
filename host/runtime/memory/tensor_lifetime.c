/* Creating and releasing tensors. Each tensor holds a reference to its buffer and one to its
 * context, so handles can be released in any order. */
#include <stdlib.h>

#include "base/type.h"
#include "runtime/memory/aliases.h"
#include "runtime/memory/host_access.h"
#include "runtime/memory/packed.h"
#include "runtime/memory/pool.h"
#include "runtime/memory/tensor.h"

weft_status weft_tensor_from_prototype(const weft_tensor *prototype, weft_tensor **tensor) {
    weft_tensor *made = malloc(sizeof *made);
    if (!made) {
        if (prototype->buffer->references == 0)
            weft_pool_return(prototype->context, prototype->buffer);
        return WEFT_NO_HOST_MEMORY();
    }
    *made = *prototype;
    *tensor = made;
    prototype->buffer->references++;
    prototype->context->references++;
    return WEFT_OK;
}

static weft_status allocate(weft_context *context, const weft_description *description,
                            bool is_roomy, weft_tensor **tensor) {
    WEFT_TRY(weft_fork_check());
    weft_tensor prototype = {.context = context,
                             .view = weft_view_dense(&description->shape, description->layout),
                             .type = description->type,
                             .quantization = description->quantization,
                             .layout = description->layout};
    int element_bytes = weft_type_of(prototype.type)->bytes;
    weft_storage storage = {(size_t)(weft_view_end(&prototype.view) * element_bytes)};
    if (prototype.layout == WEFT_IMAGE)
        storage.sides =
            weft_image_sides(prototype.type, &description->shape, context->device.image_side);
    if (storage.sides.width)
        prototype.view = weft_image_view(&description->shape);
    else if (is_roomy)
        storage.bytes = weft_pool_roomy_bytes(context, storage.bytes);
    weft_context_lock(context);
    weft_status status = weft_pool_take(context, storage, &prototype.buffer);
    if (!status)
        status = weft_tensor_from_prototype(&prototype, tensor);
    weft_context_unlock(context);
    return status;
}

weft_status weft_tensor_allocate(weft_context *context, const weft_description *description,
                                 weft_tensor **tensor) {
    return allocate(context, description, false, tensor);
}

weft_status weft_tensor_allocate_roomy(weft_context *context, const weft_description *description,
                                       weft_tensor **tensor) {
    return allocate(context, description, true, tensor);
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

/* The layout of a view. It is the parent's if that describes the view too, or if none does. */
static weft_layout layout_of(const weft_view *view, weft_layout parent_layout) {
    weft_layout layout =
        weft_view_is_dense(view, parent_layout) ? parent_layout : weft_view_layout(view);
    return layout == WEFT_STRIDED ? parent_layout : layout;
}

weft_status weft_tensor_create_view(const weft_tensor *parent, const weft_view *view,
                                    weft_tensor **tensor) {
    WEFT_TRY(weft_fork_check());
    weft_context_lock(parent->context);
    weft_tensor prototype = *parent;
    prototype.view = *view;
    prototype.layout =
        weft_buffer_is_image(parent->buffer) ? WEFT_IMAGE : layout_of(view, parent->layout);
    prototype.mapping = NULL;
    weft_status status = weft_tensor_from_prototype(&prototype, tensor);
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
