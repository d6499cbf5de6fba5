/* Resizing a picture on the host. */
#ifndef WEFT_CLI_FILES_SCALING_H
#define WEFT_CLI_FILES_SCALING_H

#include "verify/array.h"

/* Resizes one axis of an f32 array with a triangle filter. When enlarging, that is linear
 * interpolation. When shrinking, the filter widens so that every sample counts, which is how
 * models' training pictures are usually resized. */
weft_status weft_array_resize_axis(weft_array *array, int axis, int64_t size);

#endif
