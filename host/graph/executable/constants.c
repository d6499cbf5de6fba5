/* Uploads an executable's constants. A constant is identified by a digest of its bytes, so a
 * graph's executables share one copy of each weight, whatever shapes they are compiled for and
 * whichever pass computed the weight. */
#include "graph/executable/executable.h"

static weft_status upload(weft_context *context, const weft_value *value, weft_tensor **tensor) {
    WEFT_TRY(weft_tensor_allocate(context, &value->description, tensor));
    weft_status status = weft_tensor_write(*tensor, value->data, WEFT_NCHW);
    if (status)
        weft_tensor_release(*tensor);
    return status;
}

static weft_status share_or_upload(const weft_executable *executable, const weft_value *value,
                                   weft_digest key, weft_tensor **tensor) {
    for (const weft_executable *other = executable->older; other; other = other->older) {
        const weft_tensor *found = weft_hash_table_find(&other->constants, key);
        if (found)
            return weft_tensor_create_view(found, &found->view, tensor);
    }
    return upload(executable->context, value, tensor);
}

weft_status weft_executable_constant(weft_executable *executable, const weft_value *value,
                                     weft_buffer **buffer) {
    weft_digest key = weft_digest_of(value->data, weft_value_bytes(value));
    weft_tensor *tensor = weft_hash_table_find(&executable->constants, key);
    if (!tensor) {
        WEFT_TRY(share_or_upload(executable, value, key, &tensor));
        weft_status status = weft_hash_table_add(&executable->constants, key, tensor);
        if (status) {
            weft_tensor_release(tensor);
            return status;
        }
        executable->report.constant_bytes += weft_value_bytes(value);
    }
    *buffer = tensor->buffer;
    return WEFT_OK;
}
