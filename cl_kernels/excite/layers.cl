/* What the kernels of squeeze_excite share: their boxes (excite/args.h), and their activations.
 *
 * Options, besides those of the included files:
 * ACTIVATION, GATE  the functions after the two layers, such as op_relu */
#include "cl_kernels/common/functions.cl"
#include "cl_kernels/excite/args.h"
#include "layouts/accessors.cl"

enum { N, C, H, W };

INLINE real activated_unit(const excite_args *args, real sum) {
    return ACTIVATION(&sum, args->activation);
}

INLINE real gate_of(const excite_args *args, real sum) {
    return GATE(&sum, args->gate);
}

/* The address of an element of a matrix, or with a row of 0 of a vector. */
INLINE int address_in_matrix(const view_args *view, int row, int column) {
    return view->offset + offset_along(view, H, row) + offset_along(view, W, column);
}

INLINE int address_of_pixel(const excite_args *args, const view_args *view, int image, int channel,
                            uint pixel) {
    int column = take_index(&pixel, args->width);
    return view->offset + offset_along(view, N, image) + offset_along(view, C, channel) +
           offset_along(view, H, pixel) + offset_along(view, W, column);
}

typedef struct {
    int image;
    int first_channel, channels, first_pixel, end_pixel;
    int first_share, shares; /* the numbers of its image's boxes */
} box;

/* Boxes are numbered by their slice (the fastest), their part, and their image. */
INLINE box box_numbered(const excite_args *args, uint number) {
    box found;
    found.first_channel = take_index(&number, args->slices) * args->slice_channels;
    found.channels = min(args->slice_channels, args->channels - found.first_channel);
    found.first_pixel = take_index(&number, args->parts) * args->part_pixels;
    found.end_pixel = found.first_pixel + min(args->part_pixels, args->pixels - found.first_pixel);
    found.image = number;
    found.shares = args->slices.size * args->parts.size;
    found.first_share = found.image * found.shares;
    return found;
}

/* One element of an input that is a matrix or a vector. It uses the caller's `args`. */
#define ELEMENT(operand, row, column)                                                              \
    LOAD_NUMBER(operand, JOIN(input, operand),                                                     \
                address_in_matrix(&args.general.views[operand], row, column),                      \
                &args.general.numbers)
