/* Writes ONNX files from text. Statements are separated by semicolons, and each is one of:
 *
 *     opset NUMBER                    by default 21
 *     input NAME TYPE SIZE...         a size is a number or a name
 *     output NAME...
 *     weight NAME TYPE SHAPE VALUE... with location=, offset= or length=, it is in another file
 *     list NAME TYPE SHAPE VALUE...   a weight in float_data or int32_data, and not in raw_data
 *     nibbles NAME TYPE SHAPE VALUE...  a weight of int4 for the type i8, and of uint4 for u8
 *     OUTPUT,... = OP INPUT... ATTRIBUTE=VALUE...
 *     graph NAME ... end              for a later attribute {NAME}
 *     function NAME INPUT... end      for a later op local.NAME
 *
 * A node is named after its first output, and _ leaves an input out. An attribute's value is an
 * integer, a float with a point, a word, [integers] or [floats] with commas, {GRAPH} or @REFERENCE.
 * A value of % takes the last weight out of its graph, to be the attribute's tensor. */
#ifndef WEFT_TESTS_IMPORT_SCRIPT_H
#define WEFT_TESTS_IMPORT_SCRIPT_H

#include <weft/model.h>

#include "verify/array.h"

/* A row of bytes, for the caller to free. */
weft_array script_bytes(const char *script);
weft_status script_parse(const char *script, weft_model **model);
/* From words such as "f32 2x3 1 2 3 4 5 6". With no values, it holds 0, 1, 2... */
weft_array array_of(const char *text);

#endif
