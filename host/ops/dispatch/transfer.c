/* Reads and writes tensors, with the host's data in any layout. If that layout is not the tensor's,
 * the bytes are transferred unchanged to or from a staging tensor, and a kernel on the transfer's
 * queue reorders them. That need of a kernel is why this is not in host/runtime. */
#include <stdlib.h>

#include "ops/dispatch/dispatch.h"
#include "runtime/memory/aliases.h"
#include "runtime/memory/growth.h"
#include "runtime/memory/host_access.h"

struct weft_transfer {
    cl_event event;
    weft_tensor *tensor; /* keeps the context alive */
    bool is_read;
    weft_check_set checks; /* for a read: the pending reports of faults that could spoil the data */
};

/* Transfers `data` to or from the tensor by way of `staging`, which has the host's layout. */
static weft_status copy_through(weft_tensor *tensor, weft_tensor *staging, weft_queue direction,
                                void *data, cl_event *event) {
    if (direction == WEFT_DOWNLOAD)
        WEFT_TRY(weft_dispatch_copy(tensor, staging, direction));
    WEFT_TRY(weft_host_copy(staging, direction, data, event));
    weft_status status =
        direction == WEFT_UPLOAD ? weft_dispatch_copy(staging, tensor, direction) : WEFT_OK;
    if (status)
        weft_host_wait(tensor->context, *event); /* a failed call must not go on reading `data` */
    return status;
}

/* Queues a transfer in that direction. `event` completes when the host's `data` is no longer in
 * use. */
static weft_status start_copy(weft_tensor *tensor, weft_queue direction, void *data,
                              weft_layout layout, cl_event *event) {
    if (!tensor || (!data && weft_shape_count(&tensor->view.shape) > 0))
        return WEFT_REFUSE("the tensor or the host's data is NULL");
    WEFT_TRY(weft_tensor_check_has_data(tensor));
    if (direction == WEFT_UPLOAD) {
        WEFT_TRY(weft_view_copy_check_write(tensor));
        WEFT_TRY(weft_tensor_detach(tensor));
    }
    weft_description host = weft_tensor_describe(tensor);
    /* The host has no images, so there `image` means nchw4c. The default is nchw. */
    host.layout = layout == WEFT_IMAGE ? WEFT_NCHW4C : layout ? layout : WEFT_NCHW;
    WEFT_TRY(weft_description_check(&host));
    if (weft_tensor_lies_as(tensor, host.layout))
        return weft_host_copy(tensor, direction, data, event);
    if (direction == WEFT_UPLOAD)
        WEFT_TRY(weft_tensor_make_writable(tensor));
    weft_tensor *staging;
    WEFT_TRY(weft_tensor_allocate(tensor->context, &host, &staging));
    weft_status status = copy_through(tensor, staging, direction, data, event);
    weft_tensor_release(staging);
    return status;
}

static weft_status copy_and_wait(weft_tensor *tensor, weft_queue direction, void *data,
                                 weft_layout layout) {
    cl_event event;
    WEFT_TRY(start_copy(tensor, direction, data, layout, &event));
    if (direction == WEFT_UPLOAD)
        return weft_host_wait(tensor->context, event);
    weft_check_set checks = weft_host_checks_of(tensor);
    return weft_host_await_read(tensor->context, event, &checks);
}

static weft_status start_transfer(weft_tensor *tensor, weft_queue direction, void *data,
                                  weft_layout layout, weft_transfer **result) {
    if (!tensor || !result)
        return WEFT_REFUSE("the tensor or the place for the transfer is NULL");
    weft_transfer *transfer = *result = calloc(1, sizeof *transfer);
    if (!transfer)
        return WEFT_NO_HOST_MEMORY();
    weft_status status = weft_tensor_create_view(tensor, &tensor->view, &transfer->tensor);
    if (!status)
        status = start_copy(tensor, direction, data, layout, &transfer->event);
    transfer->is_read = direction == WEFT_DOWNLOAD;
    if (!status && transfer->is_read)
        transfer->checks = weft_host_checks_of(tensor);
    if (status) {
        weft_tensor_release(transfer->tensor);
        free(transfer);
        *result = NULL;
    }
    return status;
}

weft_status weft_tensor_write(weft_tensor *tensor, const void *data, weft_layout layout) {
    return copy_and_wait(tensor, WEFT_UPLOAD, (void *)data, layout);
}

weft_status weft_tensor_read(weft_tensor *tensor, void *data, weft_layout layout) {
    return copy_and_wait(tensor, WEFT_DOWNLOAD, data, layout);
}

weft_status weft_tensor_start_write(weft_tensor *tensor, const void *data, weft_layout layout,
                                    weft_transfer **transfer) {
    return start_transfer(tensor, WEFT_UPLOAD, (void *)data, layout, transfer);
}

weft_status weft_tensor_start_read(weft_tensor *tensor, void *data, weft_layout layout,
                                   weft_transfer **transfer) {
    return start_transfer(tensor, WEFT_DOWNLOAD, data, layout, transfer);
}

weft_status weft_tensor_from_data(weft_context *context, const void *data,
                                  const weft_description *description, weft_tensor **tensor) {
    if (!description)
        return WEFT_REFUSE("the description is NULL");
    WEFT_TRY(weft_tensor_create(context, description->type, description->shape, description->layout,
                                tensor));
    weft_status status = weft_tensor_set_quantization(*tensor, description->quantization);
    if (!status)
        status = weft_tensor_write(*tensor, data, description->layout);
    if (status) {
        weft_tensor_release(*tensor);
        *tensor = NULL;
    }
    return status;
}

weft_status weft_transfer_wait(weft_transfer *transfer) {
    if (!transfer)
        return WEFT_OK;
    weft_context *context = transfer->tensor->context;
    weft_status status = transfer->is_read
                             ? weft_host_await_read(context, transfer->event, &transfer->checks)
                             : weft_host_wait(context, transfer->event);
    weft_tensor_release(transfer->tensor);
    free(transfer);
    return status;
}
