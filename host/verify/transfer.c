/* Moves arrays between the host and dense tensors through a mapping, so that no kernel takes part.
 * Whatever is not an element gets poison, a bit pattern that shows a stray read or a missing
 * write. */
#include "verify/transfer.h"

#include "base/error.h"
#include "runtime/memory/growth.h"
#include "verify/packing.h"
#include "verify/poison.h"

weft_status weft_place_array(weft_context *context, const weft_array *array, weft_layout layout,
                             weft_tensor **tensor) {
    WEFT_TRY(weft_tensor_create(context, array->type, array->shape, layout, tensor));
    int64_t count = weft_packed_count(&array->shape, layout);
    if (count == 0)
        return WEFT_OK;
    void *packed;
    WEFT_TRY(weft_tensor_map(*tensor, &packed));
    weft_fill_poison(array->type, packed, count);
    if (array->data)
        weft_pack(array, layout, packed);
    return weft_tensor_unmap(*tensor);
}

weft_status weft_place_poison(weft_context *context, weft_type type, int64_t count,
                              weft_tensor **tensor) {
    return weft_place_array(context, &(weft_array){type, WEFT_SHAPE(count), NULL}, WEFT_NCHW,
                            tensor);
}

weft_status weft_fetch_array(weft_tensor *tensor, weft_array *array) {
    weft_description description = weft_tensor_describe(tensor);
    WEFT_TRY(weft_array_create(description.type, description.shape, array));
    /* Mapping would move a growing tensor, which a graph may be about to use again. */
    if (description.layout == WEFT_STRIDED || weft_tensor_capacity(tensor) ||
        weft_array_bytes(array) == 0)
        return weft_tensor_read(tensor, array->data, WEFT_NCHW);
    void *packed;
    WEFT_TRY(weft_tensor_map(tensor, &packed));
    weft_unpack(packed, description.layout, array);
    return weft_tensor_unmap(tensor);
}
