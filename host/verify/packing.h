/* Converts between row-major arrays and the dense layouts, with plain loops on the host. These
 * share no code with layouts/ or the kernels, so that a fault there can't cancel itself out in a
 * check. */
#ifndef WEFT_VERIFY_PACKING_H
#define WEFT_VERIFY_PACKING_H

#include "verify/array.h"

/* The channels in one block; 1 if a tensor of that shape has no blocks in that layout. */
int weft_packed_block(const weft_shape *shape, weft_layout layout);
/* The number of elements in that layout, padding lanes included. */
int64_t weft_packed_count(const weft_shape *shape, weft_layout layout);

/* Writes the array's elements in that layout, and leaves the padding lanes of `packed` alone. */
void weft_pack(const weft_array *array, weft_layout layout, void *packed);
/* Reads `packed` into an array that already has its shape and memory. Returns the number of padding
 * lanes that are not zero. */
int64_t weft_unpack(const void *packed, weft_layout layout, weft_array *array);

#endif
