/* The final kernel of nonzero_padded, after search/general_nonzero.cl:
 *
 *   y[axis, place] = the index along `axis` of element list[place], or -1 past the list's end
 *
 * A work-item stores one element or texel.
 *
 * Options: those of common/general_output.cl. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/search/args.h"

INLINE int coordinate_of(const coordinates_args *args, uint number, int wanted_axis) {
    int index[RANK], coordinate = 0;
    unravel(&args->shape, number, index);
    EACH_AXIS(axis) {
        coordinate |= axis == args->missing_axes + wanted_axis ? index[axis] : 0;
    }
    return coordinate;
}

KERNEL search_general_coordinates(OUTPUT output, INPUT(1) x, global const uint *scratch,
                                  coordinates_args args) {
    global const uint *total = scratch + args.chunks, *list = total + 1;
    EACH_RESULT(out, &args.general) {
        uint place = out.index[RANK - 1];
        int coordinate = out.is_element && place < *total
                             ? coordinate_of(&args, list[place], out.index[RANK - 2])
                             : -1;
        put_result(output, &args.general, &out, encode_whole(coordinate, &args.general.numbers));
    }
}
