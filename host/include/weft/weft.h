/* Weft: layout-aware tensor ops on OpenCL. This header needs no OpenCL types. It has all but model
 * files, which are in <weft/model.h>, and a caller's own OpenCL objects, in <weft/opencl.h>.
 *
 * Ownership. A handle that a call hands out is the caller's, to release in any order and with work
 * in flight. What a call is given stays the caller's, and is not needed once it returns, unless its
 * comment says otherwise.
 *
 * Failure. A call that returns a status leaves a message for weft_last_error() when it fails, and
 * hands out nothing. Any may give WEFT_INVALID_ARGUMENT, as for a NULL that is not allowed, or
 * WEFT_OUT_OF_MEMORY, any that uses a device WEFT_DEVICE_ERROR, and any that takes a `struct_size`
 * of a later Weft WEFT_UNSUPPORTED; its comment names the other causes. A call that returns no
 * status can't fail, and its handles must not be NULL unless it releases them.
 */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include <weft/context.h>
#include <weft/graph.h>
#include <weft/ops.h>
#include <weft/tensor.h>
#include <weft/tuning.h>
#include <weft/types.h>

#endif
