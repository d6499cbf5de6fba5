/* Which tiles Winograd's method may take.
 *
 * The transforms mix all 6x6 inputs of a tile, so each output is rounded as the whole tile is. That
 * is within the bound of the output's own terms only if its window holds enough of the tile. A
 * window's share is the sum of its magnitudes over the tile's Euclidean norm, and must be at least
 * 1. Ordinary activations have 3 to 10. An outlier, a window of zeros or a lone value leaves some
 * window less. Each input counts by its channel's gain, the size of the weights that meet it. */
#include "cl_kernels/cpu/scattered_lanes.cl"
#include "cl_kernels/gemm/winograd/cpu_transforms.cl"

enum { WIDEST = MOST_TILES * TILE + TAPS - 1 };

/* Of a stretch of tiles. Each lane sums over its own channels. */
typedef struct {
    real magnitudes[TILE][WIDEST]; /* of the three inputs under each row of outputs */
    real squares[WIDEST];          /* of all six in a column */
} column_sums;

/* `inputs` is a column of a patch, whose rows lie `width` apart. */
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

/* The least share of a tile's windows, or 0 if it can't be told. `rows` and `columns` count the
 * tile's outputs that lie in the image. */
INLINE float least_share(const column_sums *sums, int tile, int rows, int columns) {
    const float least_size = 0x1p-50f; /* whose square is still a normal float */
    real windows[TILE * TILE], squares = 0;
    UNROLLED(int j = 0; j < POINTS; j++) {
        squares += sums->squares[tile * TILE + j];
    }
    UNROLLED(int place = 0; place < TILE * TILE; place++) {
        const real *first = &sums->magnitudes[place / TILE][tile * TILE + place % TILE];
        windows[place] = first[0] + first[1] + first[2];
    }
    float8 eight = squares.lo + squares.hi;
    float4 four = eight.lo + eight.hi;
    float energy = (four.x + four.y) + (four.z + four.w);
    real sizes = sum_each(windows);
    if (!any_lane(sizes != 0))
        return FLT_MAX; /* all zeros, which the transforms keep */
    int16 is_output = LANE_NUMBERS / TILE < rows && LANE_NUMBERS % TILE < columns;
    uint16 ordered = as_uint16(is_output ? sizes : INFINITY); /* as the floats are */
    uint8 fewer = min(ordered.lo, ordered.hi);
    uint4 last = min(fewer.lo, fewer.hi);
    float least = as_float(min(min(last.x, last.y), min(last.z, last.w)));
    return energy < INFINITY && least >= least_size ? least / sqrt(energy) : 0;
}
