/* What cpu_depthwise.cl and winograd/cpu.cl share. Both copy a patch, which is a box of input
 * pixels, into private vectors of channels with the zero padding filled in. Their arithmetic then
 * depends on no layout and no edge. A lattice is every `spacing`-th position of an axis, on which a
 * dilated convolution is dense, and a strip is some consecutive outputs of a lattice
 * (gemm/args.h). */
#include "cl_kernels/gemm/cpu_terms.cl"

/* `count` positions, `step` apart, along an axis of `size` pixels. Some may lie outside it. */
typedef struct {
    int first, step, count, size;
} range;

/* The outputs of `count` consecutive strips, from strip `number` on. The strips of an axis are
 * numbered through one lattice after another. */
INLINE range output_range(const conv_axis_args *axis, const lattice_args *lattice, int number,
                          int count) {
    int strip = take_coordinate(&number, lattice->strips);
    return (range){number + strip * lattice->strip * lattice->spacing, lattice->spacing,
                   count * lattice->strip, axis->output_size};
}

/* The inputs that a range of outputs reads. */
INLINE range input_range(const conv_axis_args *axis, range outputs) {
    int last_tap = (axis->taps - 1) * axis->dilation / outputs.step;
    return (range){outputs.first * axis->stride - axis->padding, outputs.step,
                   (outputs.count - 1) * axis->stride + last_tap + 1, axis->input_size};
}

/* The pixels of an operand that have one image and one z. A 2-D image is a single plane. */
typedef struct {
    int image, z;
} plane;

/* The planes of the output are numbered with z fastest. */
INLINE plane plane_numbered(const product_args *args, int number) {
    int z = IS_3D ? take_coordinate(&number, args->z.output_size) : 0;
    return (plane){number, z};
}

/* Lists the base (the address of channel 0) of each pixel of a box in row-major order, with OUTSIDE
 * for those outside the image. `bases` needs room for a vector past the last. */
INLINE void list_box(const operand_args *operand, plane at, range y, range x, int *bases) {
    int origin = operand->offset + along(operand->image, at.image) + offset_of_plane(operand, at.z);
    ROLLED(int i = 0; i < y.count; i++) {
        int row = y.first + i * y.step;
        /* A row outside the image gets a width of 0, so that all of its pixels are outside. */
        uint width = (uint)row < y.size ? x.size : 0;
        ROLLED(int j = 0; j < x.count; j += LANES) {
            int16 columns = x.first + (j + LANE_NUMBERS) * x.step;
            int16 listed = origin + row * operand->y.stride + columns * operand->x.stride;
            UNALIGNED(private, int16, bases + i * x.count + j) =
                as_uint16(columns) < width ? listed : OUTSIDE;
        }
    }
}

/* As list_box(), for the inputs that a box of outputs reads with the taps that have one z. */
INLINE void list_inputs(const product_args *args, plane at, int tap_z, range y, range x,
                        int *bases) {
    range rows = input_range(&args->y, y);
    at.z = at.z * args->z.stride + tap_z * args->z.dilation - args->z.padding;
    rows.size = has_plane(args, at.z) ? rows.size : 0;
    list_box(&args->operands[OPERAND_X], at, rows, input_range(&args->x, x), bases);
}
