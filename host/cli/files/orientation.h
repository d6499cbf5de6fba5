/* Applies a picture's EXIF orientation. A camera stores the pixels in its sensor's order, and
 * records in that tag which way is up. */
#ifndef WEFT_CLI_FILES_ORIENTATION_H
#define WEFT_CLI_FILES_ORIENTATION_H

#include "base/text/text.h"
#include "verify/array.h"

/* The bytes before the EXIF data in a JPEG. A PNG has no such heading. */
#define WEFT_EXIF_HEADING "Exif\0"

/* Turns a 1,H,W,C picture as a viewer would, with a note. `exif` is without the heading. If it
 * is damaged or has no orientation, the picture stays as it is. */
weft_status weft_turn_upright(const uint8_t *exif, size_t bytes, weft_array *picture,
                              weft_text *note);

#endif
