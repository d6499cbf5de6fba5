/* Convolution by 3x3 taps at stride 1 on a GPU, the `winograd` variant: F(2x2, 3x3) in one launch.
 *
 * A tile of 2x2 outputs reads a patch of 4x4 inputs. The transforms of winograd/gpu_transforms.cl
 * turn those inputs, and each filter, into 16 points. For each point p, a GEMM sums over the input
 * channels:
 *
 *     sums[p][tile, n] = the sum over c of inputs[p][tile, c] * packed[p][c, n]
 *
 * A 3-D convolution is transformed along y and x only. Each z of its window brings the input
 * channels once more, so c runs over the window's depth too: see term_numbered().
 *
 * A work-group computes TILES tiles for a panel of 32 output channels, and steps through the input
 * channels by STEP. A work-item has three jobs:
 *
 * 1. In each step it transforms one channel of one tile's patch into local memory. It does not load
 *    ahead, since the registers are better spent on a second work-group that runs meanwhile.
 * 2. It multiplies for one point, ITEM_TILES tiles by ITEM_VEC4S vec4s of output channels. Few
 *    work-items share a weight, so it reads those straight from the packed copy.
 * 3. At the end it collects the 16 sums of one tile and one vec4 through local memory, transforms
 *    them back and stores the outputs. Those that fail the range test (winograd/gpu_range.cl) it
 *    sums directly instead.
 *
 * Options, besides those of gemm/gpu_store.cl, whose ROWS are a tile's 4 outputs and VEC4S is 1:
 * TILES       the tiles of a work-group: 8, 16, 24 or 32
 * ITEM_VEC4S  1 or 2. GROUP_SIZE is 16 * TILES / ITEM_VEC4S */
#include "cl_kernels/gemm/winograd/gpu_patch.cl"
#include "cl_kernels/gemm/winograd/gpu_range.cl"

enum {
    STEP = GROUP_SIZE / TILES,
    /* The work-items of one point, along the tiles and along the panel. */
    ITEMS_DOWN = TILES / ITEM_TILES,
    ITEMS_ACROSS = PANEL_VEC4S / ITEM_VEC4S,
    /* Local memory holds inputs[point][channel][tile], and later sums[point][tile][vec4] for four
     * points at a time. A spare vec4 ends each row, so that rows lie in different banks. */
    INPUT_PITCH = TILES / VEC4 + 1,
    SUM_PITCH = PANEL_VEC4S + 1,
    LOCAL_VEC4S = SQUARE * STEP * INPUT_PITCH,
};

#define ITEM ((uint)get_local_id(0))
#define ITEM_ACROSS (ITEM % ITEMS_ACROSS)
#define ITEM_DOWN (ITEM / ITEMS_ACROSS % ITEMS_DOWN)
#define ITEM_POINT (ITEM / (ITEMS_ACROSS * ITEMS_DOWN))
/* A work-item's tiles come in fours, which interleave with its neighbours', as do its vec4s. */
#define TILE_OF(index)                                                                             \
    ((ITEM_DOWN + (uint)(index) / VEC4 * ITEMS_DOWN) * VEC4 + (uint)(index) % VEC4)

typedef struct {
    float4 of[ITEM_TILES][ITEM_VEC4S];
} point_sums;

/* One of the work-group's tiles, and one of `count` channels or vec4s of channels. */
typedef struct {
    uint tile, channel;
} assignment;

INLINE assignment assign(uint count, int goes_along_channels) {
    assignment own;
    own.tile = goes_along_channels ? ITEM / count % TILES : ITEM % TILES;
    own.channel = goes_along_channels ? ITEM % count : ITEM / TILES % count;
    return own;
}

INLINE void store_inputs(const float4 *rows, assignment own, local float4 *shared) {
    local float *first = (local float *)(shared + own.channel * INPUT_PITCH) + own.tile;
    EACH_INDEX(i, POINTS) {
        EACH_LANE(j, POINTS) {
            first[((int)i * POINTS + j) * STEP * INPUT_PITCH * VEC4] = LANE(rows[i], j);
        }
    }
}

/* The inner loop's body: adds one channel of the step to all of this work-item's sums. */
INLINE void multiply(local const float4 *inputs, global const float4 *weights, int channel,
                     point_sums *sums) {
    float4 low = inputs[channel * INPUT_PITCH], high = inputs[channel * INPUT_PITCH + ITEMS_DOWN];
    EACH_INDEX(across, ITEM_VEC4S) {
        float4 factors = weights[channel * PANEL_VEC4S + across * ITEMS_ACROSS];
        EACH_LANE(lane, VEC4) {
            sums->of[lane][across] += LANE(low, lane) * factors;
            sums->of[VEC4 + lane][across] += LANE(high, lane) * factors;
        }
    }
}

/* Intel's compiler would not unroll a loop over a step's channels, whatever the pragma. */
INLINE void multiply_four(local const float4 *inputs, global const float4 *weights, int first,
                          point_sums *sums) {
    multiply(inputs, weights, first, sums);
    multiply(inputs, weights, first + 1, sums);
    multiply(inputs, weights, first + 2, sums);
    multiply(inputs, weights, first + 3, sums);
}

/* Jobs 1 and 2. For the range test, each work-item adds the channels that it reads to its own
 * element of `sizes`, and their squares to the one GROUP_SIZE further on. Were those registers, a
 * compiler would put the additions off until after the multiplications, and keep the patch in
 * registers until then. */
INLINE void sum_channels(INPUT(OPERAND_X) x, global const float4 *packed,
                         const gpu_product_args *args, const gpu_tile *tile, assignment read,
                         pixel corner, local float4 *shared, local float4 *sizes,
                         point_sums *sums) {
    patch from;
    find_patch(args, tile, corner, &from);
    local const float4 *inputs = shared + ITEM_POINT * STEP * INPUT_PITCH + ITEM_DOWN;
    int first_vec4 = loaded_vec4(args, tile->across * PANEL_VEC4S, PANEL_VEC4S);
    uint address = plane_address(&args->terms, first_vec4 + ITEM_ACROSS, ITEM_POINT);
    int first = 0;
    sizes[ITEM] = sizes[GROUP_SIZE + ITEM] = 0;
    do {
        float4 rows[POINTS];
        load_patch(x, args, &from, first + read.channel, rows);
        float4 size = sizes_of_windows(rows);
        sizes[ITEM] += size;
        sizes[GROUP_SIZE + ITEM] += size * size;
        transform_inputs(rows);
        store_inputs(rows, read, shared);
        barrier(CLK_LOCAL_MEM_FENCE);
        global const float4 *weights = packed + (address + first * PANEL_VEC4S);
        multiply_four(inputs, weights, 0, sums);
        multiply_four(inputs, weights, 4, sums);
#if ITEM_VEC4S == 1
        multiply_four(inputs, weights, 8, sums);
        multiply_four(inputs, weights, 12, sums);
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
        first += STEP;
    } while (first < count_terms(args));
}

/* Passes all the sums through local memory, a row of four points at a time, and transforms this
 * work-item's share of them into outputs. `squares` are for the range test. */
INLINE void collect_outputs(const point_sums *sums, assignment written, int is_writer,
                            local float4 *shared, float4 *outputs, float4 *squares) {
    const int pitch = TILES * SUM_PITCH;
    local float4 *given = shared + ITEM_POINT % POINTS * pitch + ITEM_ACROSS;
    local const float4 *taken = shared + written.tile * SUM_PITCH + written.channel;
    EACH_INDEX(output, ROWS) {
        outputs[output] = squares[output] = 0;
    }
    ROLLED(int i = 0; i < POINTS; i++) {
        if (ITEM_POINT / POINTS == i)
            EACH_INDEX(index, ITEM_TILES) {
                EACH_INDEX(across, ITEM_VEC4S) {
                    given[TILE_OF(index) * SUM_PITCH + (uint)across * ITEMS_ACROSS] =
                        sums->of[index][across];
                }
            }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (is_writer) {
            float4 m0 = taken[0], m1 = taken[pitch], m2 = taken[2 * pitch], m3 = taken[3 * pitch];
            add_row_of_sums(i, m0, m1, m2, m3, outputs);
            add_row_of_squares(i, m0, m1, m2, m3, squares);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

/* Adds up the sizes of one tile's windows, or their squares. The order is the same in any layout.
 */
INLINE float4 collect_sizes(local const float4 *sizes, uint tile, int reads_along_channels) {
    uint first = reads_along_channels ? tile * STEP : tile,
         pitch = reads_along_channels ? 1 : TILES;
    float4 sum = 0;
    UNROLLED(int channel = 0; channel < STEP; channel++) {
        sum += sizes[first + channel * pitch];
    }
    return sum;
}

INLINE int is_in_output(const product_args *product, pixel at) {
    return at.y < product->y.output_size & at.x < product->x.output_size;
}

/* Applies the range test to a tile's outputs, and replaces those that fail it. The others stay as
 * they are, so that an outlier changes no bit outside its windows. */
INLINE void repair_outputs(EACH_INPUT(DECLARE_INPUT) global const float4 *packed,
                           const gpu_product_args *args, const gpu_tile *tile, pixel corner,
                           uint vec4_number, float4 sizes, float4 size_squares,
                           const float4 *squares, float4 *outputs) {
    const product_args *product = &args->product;
    global const float4 *measures = packed + measures_address(&args->terms, vec4_number);
    filter_measures filters;
    filters.root_mean_squares = measures[ROOT_MEAN_SQUARES];
    filters.largest_taps = measures[LARGEST_TAPS];
    filters.kinds = convert_int4(measures[KINDS]);
    float4 bias = bias_of(EACH_INPUT(PASS_INPUT) args, tile, vec4_number * VEC4);
    const int4 lane_bits = (int4)(1, 2, 4, 8);
    /* Bit 4 * output + lane is set for each failure. Outputs past the image's edge don't count. */
    int failures = 0;
    EACH_INDEX(output, ROWS) {
        int4 passes =
            test_outputs(&outputs[output], squares[output], LANE(sizes, output),
                         LANE(size_squares, output), summed_channels(product), &filters, bias);
        int is_stored = is_in_output(product, output_of(product, corner, output));
        failures |= is_stored ? bits_where(~passes, lane_bits) << (int)output * VEC4 : 0;
    }
    if (!failures)
        return;
    float4 direct[ROWS];
    convolve_directly(input1, packed, args, tile, corner, vec4_number, direct);
    EACH_INDEX(output, ROWS) {
        outputs[output] =
            (failures >> (int)output * VEC4 & lane_bits) != 0 ? direct[output] : outputs[output];
    }
}

/* As address_of_pixel(), but with fewer arguments, since a convolution's z, y and x are not
 * blocked.
 */
INLINE int address_in(const product_args *product, int operand, pixel at) {
    const operand_args *axes = &product->operands[operand];
    return axes->offset + along(axes->image, at.image) + (IS_3D ? at.z * axes->z.stride : 0) +
           at.y * axes->y.stride + at.x * axes->x.stride;
}

INLINE void store_outputs(DECLARE_TARGET, EACH_INPUT(DECLARE_INPUT) const gpu_product_args *args,
                          const gpu_tile *tile, pixel corner, int column, const float4 *outputs,
                          peaks *seen) {
    const product_args *product = &args->product;
    destinations to;
    accumulators sums;
    to.columns[0] = column;
    EACH_ROW(row) {
        pixel at = output_of(product, corner, row);
        to.exists[row] = is_in_output(product, at);
        to.output[row] = address_in(product, OPERAND_OUTPUT, at);
        to.extra[row] = to.exists[row] ? address_in(product, OPERAND_EXTRA, at)
                                       : product->operands[OPERAND_EXTRA].offset;
        sums.settled[row][0] = outputs[row];
    }
    store_sums(target, EACH_INPUT(PASS_INPUT) args, tile, &to, &sums, seen);
}

KERNEL gemm_winograd_gpu(DECLARE_BUFFERS gpu_winograd_args args DECLARE_STATUS) {
    local float4 shared[LOCAL_VEC4S], sizes[2 * GROUP_SIZE];
    /* Working these out again for job 3 would keep a dozen arguments in registers until then. */
    local int4 corners[TILES];
    gpu_tile tile;
    find_tile(&args.gemm, &tile);
    /* There is one group, and a compiler that is told so needs fewer scalar registers. */
    tile.sub.group = 0;
    tile.stored_columns = args.gemm.product.columns + args.gemm.product.padding_lanes;
    point_sums sums;
    EACH_INDEX(index, ITEM_TILES) {
        EACH_INDEX(across, ITEM_VEC4S) {
            sums.of[index][across] = 0;
        }
    }
    assignment read = assign(STEP, args.reads_along_channels);
    pixel corner = corner_of(&args, tile.down * TILES + read.tile);
    if (read.channel == 0)
        corners[read.tile] = (int4)(corner.image, corner.y, corner.x, corner.z);
    sum_channels(input1, packed, &args.gemm, &tile, read, corner, shared, sizes, &sums);

    assignment written = assign(PANEL_VEC4S, args.writes_along_channels);
    uint number = tile.down * TILES + written.tile,
         vec4_number = tile.across * PANEL_VEC4S + written.channel;
    int column = vec4_number * VEC4;
    int is_writer =
        ITEM < TILES * PANEL_VEC4S & number < args.gemm.rows & column < tile.stored_columns;
    float4 outputs[ROWS], squares[ROWS];
    collect_outputs(&sums, written, is_writer, shared, outputs, squares);
    if (!is_writer)
        return;
    corner.image = corners[written.tile].x;
    corner.y = corners[written.tile].y;
    corner.x = corners[written.tile].z;
    corner.z = IS_3D ? corners[written.tile].w : 0;
    if (column < args.gemm.product.columns)
        repair_outputs(EACH_INPUT(PASS_INPUT) packed, &args.gemm, &tile, corner, vec4_number,
                       collect_sizes(sizes, written.tile, args.reads_along_channels),
                       collect_sizes(sizes + GROUP_SIZE, written.tile, args.reads_along_channels),
                       squares, outputs);
    peaks seen = NO_PEAKS;
    store_outputs(TARGET, EACH_INPUT(PASS_INPUT)(&args.gemm), &tile, corner, column, outputs,
                  &seen);
    REPORT_PEAKS(seen);
}
