/* The demo's pictures: the one that goes in, as u8 1,3,H,W, and the sheets that come out. */
#ifndef WEFT_DEMO_PICTURES_H
#define WEFT_DEMO_PICTURES_H

#include "verify/array.h"

/* A PNG or JPEG in RGB, scaled by whole factors if it is too small or too large for the tour. */
weft_status picture_read(const char *path, weft_array *picture);
weft_status picture_draw(weft_array *picture);

/* Lays every picture of the panels out in a grid, as u8 3,H,W. A panel is N,3,H,W or N,1,H,W, in u8
 * or in floats from 0 to 1, and NULL ends them. */
weft_status sheet_paint(int columns, const weft_array *const *panels, weft_array *sheet);

#endif
