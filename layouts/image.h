/* The image layout: x = w, and y = (n * ceil(C/4) + c/4) * H + h, with four channels in a texel.
 *
 * An image has views like any buffer. Its addresses count as if every row had TEXELS_PER_ROW
 * texels, so that a kernel finds a texel by a shift and a mask whatever the width. */
#ifndef WEFT_LAYOUTS_IMAGE_H
#define WEFT_LAYOUTS_IMAGE_H

#include "cl_kernels/common/args.h"
#include "layouts/view.h"

/* In texels. Both are 0 for what is not an image. */
typedef struct {
    int64_t width, height;
} weft_sides;

/* Those sides, or none if one is 0, or is longer than `longest` or than addresses allow. */
weft_sides weft_sides_within(int64_t width, int64_t height, size_t longest);
/* Whether it asks for the image layout and is of a kind that has it, if its size allows. */
bool weft_may_be_image(const weft_description *tensor);
/* None unless the tensor is floats of rank 4 that fit. */
weft_sides weft_image_sides(weft_type type, const weft_shape *shape, size_t longest);
/* The whole of an image that holds this shape. */
weft_view weft_image_view(const weft_shape *shape);

#endif
