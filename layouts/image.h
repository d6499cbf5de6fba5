/* The image layout. Element (n, c, h, w) is lane c % 4 of the texel at x = w and y = (n * ceil(C/4)
 * + c/4) * H + h.
 *
 * An image has views like any buffer. Its addresses count as if every row had TEXELS_PER_ROW
 * texels, so that a kernel finds a texel by a shift and a mask whatever the image's width. */
#ifndef WEFT_LAYOUTS_IMAGE_H
#define WEFT_LAYOUTS_IMAGE_H

#include "cl_kernels/common/args.h"
#include "layouts/view.h"

/* An image's size in texels. Both sides are 0 for a tensor that is not an image. */
typedef struct {
    int64_t width, height;
} weft_sides;

/* Returns the given sides, or zeros if one is 0 or is longer than `longest` or TEXELS_PER_ROW. */
weft_sides weft_sides_within(int64_t width, int64_t height, size_t longest);
/* Whether the tensor asks for the image layout and is a non-empty float tensor of rank 4. Its size
 * may still rule an image out. */
bool weft_may_be_image(const weft_description *tensor);
/* The sides of the image that holds such a tensor, or zeros unless it is floats of rank 4 that
 * fit. */
weft_sides weft_image_sides(weft_type type, const weft_shape *shape, size_t longest);
/* The view of a whole image that holds this shape. */
weft_view weft_image_view(const weft_shape *shape);

#endif
