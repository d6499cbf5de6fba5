/* Arranges the demo's results in a grid on a white sheet. */
#include <string.h>

#include "base/error.h"
#include "base/integers.h"
#include "pictures.h"

enum { GAP = 8, WHITE = 255 };

/* Copies one picture of a panel, which is a batch of pictures, onto the sheet. A single channel
 * gives grey. */
static void paint(const weft_array *panel, int64_t picture, int64_t top, int64_t left,
                  weft_array *sheet) {
    const int64_t *size = panel->shape.size, *sheet_size = sheet->shape.size;
    double scale = panel->type == WEFT_U8 ? 1 : WHITE;
    for (int64_t colour = 0; colour < 3; colour++) {
        int64_t from = (picture * size[1] + colour % size[1]) * size[2] * size[3];
        for (int64_t y = top; y < top + size[2]; y++)
            for (int64_t x = left; x < left + size[3]; x++)
                weft_element_store(
                    WEFT_U8, sheet->data, (colour * sheet_size[1] + y) * sheet_size[2] + x,
                    weft_element_load(panel->type, panel->data, from++) * scale + 0.5);
    }
}

weft_status sheet_paint(int columns, const weft_array *const *panels, weft_array *sheet) {
    int64_t cells = 0, height = 0, width = 0; /* of a cell with its gap */
    for (const weft_array *const *panel = panels; *panel; panel++) {
        cells += (*panel)->shape.size[0];
        height = weft_max(height, (*panel)->shape.size[2] + GAP);
        width = weft_max(width, (*panel)->shape.size[3] + GAP);
    }
    int64_t rows = weft_divide_up(cells, columns);
    WEFT_TRY(weft_array_create(WEFT_U8, WEFT_SHAPE(3, rows * height + GAP, columns * width + GAP),
                               sheet));
    memset(sheet->data, WHITE, weft_array_bytes(sheet));
    for (int64_t cell = 0; *panels; panels++) {
        const int64_t *size = (*panels)->shape.size;
        for (int64_t picture = 0; picture < size[0]; picture++, cell++)
            paint(*panels, picture, cell / columns * height + (height + GAP - size[2]) / 2,
                  cell % columns * width + (width + GAP - size[3]) / 2, sheet);
    }
    return WEFT_OK;
}
