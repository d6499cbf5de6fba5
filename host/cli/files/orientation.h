/* A camera stores a picture as its sensor lay, and says in EXIF which way is up. */
#ifndef WEFT_CLI_FILES_ORIENTATION_H
#define WEFT_CLI_FILES_ORIENTATION_H

#include "base/text/text.h"
#include "verify/array.h"

/* What a JPEG has before its EXIF, and a PNG has not. */
#define WEFT_EXIF_HEADING "Exif\0"

/* Turns a 1,H,W,C picture as a viewer would, with a note. `exif` is without the heading. If it
 * is damaged or has no orientation, the picture stays as it is. */
weft_status weft_turn_upright(const uint8_t *exif, size_t bytes, weft_array *picture,
                              weft_text *note);

#endif
