/* Measures a tile's inputs, so that winograd/cpu.cl can tell whether the transforms are accurate
 * enough for it.
 *
 * The transforms mix all 6x6 inputs of a tile, so each output's rounding error scales with the
 * whole tile. That is within the error bound of the output's own terms only if its 3x3 window holds
 * enough of the tile:
 *
 *     a window's share = the sum of |input| over the window / the Euclidean norm of the tile
 *
 * The share must be at least 1, and ordinary activations have 3 to 10. An outlier, a window of
 * zeros or a lone value leaves some window with less. Both sums run over all channels, and each
 * input is weighted by its channel's gain, which is the size of the weights that multiply it. */
#include "cl_kernels/cpu/scattered_lanes.cl"
#include "cl_kernels/gemm/winograd/cpu_transforms.cl"

/* The most input columns under a run of neighbouring tiles. */
enum { WIDEST = MOST_TILES * TILE + TAPS - 1 };

/* Sums down each input column of a run of tiles. Lane l sums the channels l, l + 16, ... */
typedef struct {
    real magnitudes[TILE][WIDEST]; /* of the three inputs under each row of outputs */
    real squares[WIDEST];          /* of all six in a column */
} column_sums;

/* Adds one column of a patch, whose rows lie `width` apart, to the sums. `is_first` marks the first
 * vector of channels, which starts them. */
INLINE void add_column(const real *inputs, int width, real gains, bool is_first, int column,
                       column_sums *sums) {
    real sizes[POINTS], squares = is_first ? 0 : sums->squares[column];
    UNROLLED(int i = 0; i < POINTS; i++) {
        sizes[i] = AS(float, AS(uint, inputs[i * width]) & INT_MAX) * gains;
        squares += sizes[i] * sizes[i];
    }
    sums->squares[column] = squares;
    real upper = sizes[1] + sizes[2], lower = sizes[3] + sizes[4];
    real threes[TILE] = {sizes[0] + upper, upper + sizes[3], sizes[2] + lower, lower + sizes[5]};
    UNROLLED(int i = 0; i < TILE; i++) {
        sums->magnitudes[i][column] =
            is_first ? threes[i] : sums->magnitudes[i][column] + threes[i];
    }
}

/* The least share among a tile's windows, or 0 if the inputs are too small, too large or not
 * finite. `rows` and `columns` count the outputs from the tile's corner to the image's edge. */
INLINE float least_share(const column_sums *sums, int tile, int rows, int columns) {
    const float least_size = 0x1p-50f; /* its square is still a normal float */
    real windows[TILE * TILE], squares = 0;
    UNROLLED(int j = 0; j < POINTS; j++) {
        squares += sums->squares[tile * TILE + j];
    }
    UNROLLED(int window = 0; window < TILE * TILE; window++) {
        const real *first = &sums->magnitudes[window / TILE][tile * TILE + window % TILE];
        windows[window] = first[0] + first[1] + first[2];
    }
    /* `energy` is the square of the norm, summed over all lanes. */
    float8 eight = squares.lo + squares.hi;
    float4 four = eight.lo + eight.hi;
    float energy = (four.x + four.y) + (four.z + four.w);
    real sizes = sums_of_lanes(windows);
    if (!any_lane(sizes != 0))
        return FLT_MAX; /* the transforms are exact on a tile of zeros */
    int16 is_output = LANE_NUMBERS / TILE < rows && LANE_NUMBERS % TILE < columns;
    /* The bits of non-negative floats have the same order as the floats. */
    uint16 ordered = as_uint16(is_output ? sizes : INFINITY);
    uint8 fewer = min(ordered.lo, ordered.hi);
    uint4 last = min(fewer.lo, fewer.hi);
    float least = as_float(min(min(last.x, last.y), min(last.z, last.w)));
    return energy < INFINITY && least >= least_size ? least / sqrt(energy) : 0;
}
