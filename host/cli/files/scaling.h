/* Resizing a picture on the host. */
#ifndef WEFT_CLI_FILES_SCALING_H
#define WEFT_CLI_FILES_SCALING_H

#include "verify/array.h"

/* Gives one axis of an f32 array a new size, by a triangle filter. To enlarge, that is bilinear.
 * To shrink, it widens so that every sample counts, as the pictures that models learn from do. */
weft_status weft_array_scale(weft_array *array, int axis, int64_t size);

#endif
