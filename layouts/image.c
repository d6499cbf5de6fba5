/* Decides which tensors fit an OpenCL image, and gives the image's size and view. A texel holds
 * four channels of one pixel, so an image is nchw4c in which every row is TEXELS_PER_ROW texels
 * long as far as addresses go. */
#include "layouts/image.h"

#include "base/integers.h"
#include "base/type.h"

enum { N, C, H, W, RANK };

weft_sides weft_sides_within(int64_t width, int64_t height, size_t longest) {
    bool fits = weft_min(width, height) > 0 &&
                weft_max(width, height) <= weft_min((int64_t)longest, TEXELS_PER_ROW);
    return fits ? (weft_sides){width, height} : (weft_sides){0};
}

static bool suits_image(weft_type type, const weft_shape *shape) {
    return shape->rank == RANK && weft_type_of(type)->is_float && weft_shape_count(shape) > 0;
}

bool weft_may_be_image(const weft_description *tensor) {
    return tensor->layout == WEFT_IMAGE && suits_image(tensor->type, &tensor->shape);
}

weft_sides weft_image_sides(weft_type type, const weft_shape *shape, size_t longest) {
    if (!suits_image(type, shape))
        return (weft_sides){0};
    const int64_t *size = shape->size;
    return weft_sides_within(size[W], size[N] * weft_divide_up(size[C], TEXEL_LANES) * size[H],
                             longest);
}

weft_view weft_image_view(const weft_shape *shape) {
    weft_shape full_rows = *shape;
    full_rows.size[W] = TEXELS_PER_ROW;
    weft_view view = weft_view_dense(&full_rows, WEFT_NCHW4C);
    view.shape = *shape;
    return view;
}
