/* Moves arrays between the host and the device for a check. The elements go through a mapping and
 * the plain loops of packing.h, because weft_tensor_write() and weft_tensor_read() may run the very
 * kernels that are being checked. */
#ifndef WEFT_VERIFY_TRANSFER_H
#define WEFT_VERIFY_TRANSFER_H

#include <weft/weft.h>

#include "verify/array.h"

/* Creates a dense tensor of the array's elements, with poison in its padding lanes. An array whose
 * `data` is NULL gives a tensor that is all poison. Release the tensor even after a failure. */
weft_status weft_place_array(weft_context *context, const weft_array *array, weft_layout layout,
                             weft_tensor **tensor);
/* Creates a tensor of one axis that is all poison. */
weft_status weft_place_poison(weft_context *context, weft_type type, int64_t count,
                              weft_tensor **tensor);
/* Copies any tensor into a new array. A strided view can't be mapped, so the library reads it. Free
 * the array even after a failure. */
weft_status weft_fetch_array(weft_tensor *tensor, weft_array *array);

#endif
