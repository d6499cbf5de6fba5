/* Random views for the tests of layouts/, small enough to check element by element. */
#ifndef WEFT_TESTS_LAYOUTS_VIEWS_H
#define WEFT_TESTS_LAYOUTS_VIEWS_H

#include "harness/samplers/draw.h"
#include "layouts/transform.h"

enum { MOST_VIEW_ELEMENTS = 400 };

/* A view of that shape in any layout: dense, or a stepped window of a larger tensor. */
weft_view draw_view(weft_random *random, const weft_shape *shape);
/* A window that is not empty and lies inside the shape. */
weft_window draw_window(weft_random *random, const weft_shape *shape);
/* Another shape of that many elements. */
weft_shape draw_reshaping(weft_random *random, int64_t count);

/* The index, and the address, of element number `place` in row-major order. */
void index_at(const weft_shape *shape, int64_t place, int64_t *index);
int64_t address_at(const weft_view *view, int64_t place);

#endif
