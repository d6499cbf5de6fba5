/* The layouts once more, as plain loops on the host. They share nothing with layouts/ or the
 * kernels, so a fault in those can't cancel itself out in a check. */
#ifndef WEFT_VERIFY_PACKING_H
#define WEFT_VERIFY_PACKING_H

#include "verify/array.h"

/* Channels per block; 1 if a tensor of that shape has no blocks in that layout. */
int weft_packed_block(const weft_shape *shape, weft_layout layout);
/* Elements and padding lanes together. */
int64_t weft_packed_count(const weft_shape *shape, weft_layout layout);

/* Leaves the padding lanes of `packed` as they are. */
void weft_pack(const weft_array *array, weft_layout layout, void *packed);
/* Fills an array that has been created. Returns the number of padding lanes that are not zero. */
int64_t weft_unpack(const void *packed, weft_layout layout, weft_array *array);

#endif
