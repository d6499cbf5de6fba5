/* Patches: boxes of an image's pixels, which `depthwise` and `winograd` copy into vectors of
 * channels with the padding filled in. Their arithmetic then knows no layout and no edge. */
#include "cl_kernels/gemm/cpu_terms.cl"

/* `count` places along an axis of that `size`, `step` apart. */
typedef struct {
    int first, step, count, size;
} line;

/* The outputs of `count` strips, from strip `number` of all the axis's lattices on. */
INLINE line output_line(const sweep_args *sweep, const lattice_args *lattice, int number,
                        int count) {
    int strip = take_coordinate(&number, lattice->strips);
    return (line){number + strip * lattice->strip * lattice->spacing, lattice->spacing,
                  count * lattice->strip, sweep->output_size};
}

/* The inputs that those read. */
INLINE line input_line(const sweep_args *sweep, line outputs) {
    int reach = (sweep->taps - 1) * sweep->dilation / outputs.step;
    return (line){outputs.first * sweep->stride - sweep->padding, outputs.step,
                  (outputs.count - 1) * sweep->stride + reach + 1, sweep->input_size};
}

/* In row-major order. `places` has room for a vector past the last. */
INLINE void list_box(const operand_args *operand, int image, line y, line x, int *places) {
    int origin = operand->offset + along(operand->image, image);
    ROLLED(int i = 0; i < y.count; i++) {
        int row = y.first + i * y.step;
        uint width = (uint)row < y.size ? x.size : 0;
        ROLLED(int j = 0; j < x.count; j += LANES) {
            int16 columns = x.first + (j + LANE_NUMBERS) * x.step;
            int16 listed = origin + row * operand->y.stride + columns * operand->x.stride;
            UNALIGNED(private, int16, places + i * x.count + j) =
                as_uint16(columns) < width ? listed : OUTSIDE;
        }
    }
}
