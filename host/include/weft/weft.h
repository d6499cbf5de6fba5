/* Weft: layout-aware tensor ops on OpenCL. This header needs no OpenCL types.
 *
 * A call that can fail returns a status and leaves a message for weft_last_error(). Handles that
 * a call hands out belong to the caller, who may release them in any order, with work in flight.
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
