/* Reads a FlexBuffer, in which a custom op has its options, without trusting it. Unlike a
 * FlatBuffer it has no schema: each value carries its type, and a map its keys. */
#ifndef WEFT_IMPORT_TFLITE_FLEXBUFFER_H
#define WEFT_IMPORT_TFLITE_FLEXBUFFER_H

#include "import/tflite/flatbuffer.h"

/* Looks a key up in the map that is the root of those bytes. If the key is absent or its value is
 * null, `number` stays as it is. It fails if the bytes are damaged, or if the value is neither a
 * number nor a bool. */
weft_status weft_flexbuffer_find_number(weft_flatbuffer_vector bytes, const char *key,
                                        double *number);

#endif
