/* What the GPU kernels share: their parameters, a work-group's tile of the output, the loads of x
 * and the weights, and a work-item's accumulators. They include it through gpu_store.cl.
 *
 * A vec4 is four neighbouring columns or terms, and `k4` is an index along K in vec4s. "Down" is
 * along M, and "across" is along N.
 *
 * Options, besides those of the two included files:
 * ROWS, VEC4S          a work-item computes ROWS rows by VEC4S vec4s of columns, 1 or 2
 * IS_PACKED            the kernel takes packed weights, of the kind KIND_packed
 * IS_PADDED            a tap may lie outside the input
 * IS_RAGGED            the last vec4 of x's channels is partly filled
 * TERM_LANES           the lanes of a vec4 of x that are used: 4, or the channels if there are
 *                      fewer, as in a picture
 * IS_X_BLOCKED         x's channels are blocked, so that a step along them is not always the same
 * HAS_LONG_SUMS        a work-item sums more than LONGEST_RUN_OF_TERMS float terms
 * STORES_PARTIAL_SUMS  the sums go to scratch memory, for gemm/split_k_reduction.cl */
#include "cl_kernels/gemm/epilogue.cl"
#include "cl_kernels/gemm/gpu_terms.cl"

typedef JOIN(SUMMED, 4) summed4;

#define EACH_ROW(row) UNROLLED(int row = 0; row < ROWS; row++)
#define EACH_VEC4(across) UNROLLED(int across = 0; across < VEC4S; across++)
#define EACH_SUM(row, across) EACH_ROW(row) EACH_VEC4(across)

/* DECLARE_BUFFERS declares a kernel's buffer parameters. Among them, WEIGHTS names the one that the
 * weights are read from, and TARGET the one that the sums are stored to. DECLARE_WEIGHTS and
 * DECLARE_TARGET declare a function's parameters for those two. */
#if IS_PACKED
#define DECLARE_PACKED INPUT(packed) packed,
#define WEIGHTS packed
#define DECLARE_WEIGHTS INPUT(packed) weights
#else
#define DECLARE_PACKED
#define WEIGHTS input2
#define DECLARE_WEIGHTS INPUT(OPERAND_WEIGHTS) weights
#endif
#if STORES_PARTIAL_SUMS
#define DECLARE_SCRATCH global summed *scratch,
#define TARGET scratch
#define DECLARE_TARGET global summed *target
#else
#define DECLARE_SCRATCH
#define TARGET output
#define DECLARE_TARGET OUTPUT target
#endif
#define DECLARE_BUFFERS OUTPUT output, EACH_INPUT(DECLARE_INPUT) DECLARE_PACKED DECLARE_SCRATCH

/* The part of the output that a work-group computes. It has no pointer to the kernel's arguments,
 * since Mesa takes a fifth longer to compile a kernel that reaches them through a struct. */
typedef struct {
    subproblem sub;
    int down, across;   /* the tile's number along M and N */
    int stored_columns; /* N, plus the output's padding lanes in the last group of channels */
    int split;          /* which of the work-groups that share the tile's K this is */
} gpu_tile;

/* Work-groups are numbered along N (the fastest), M, the splits of K, and the subproblems. The
 * number does not come from the work-item's id, so that a compiler sees that the whole work-group
 * shares it, and keeps all that follows from it in scalar registers. A long launch is queued in
 * pieces, each with an offset. */
INLINE void find_tile(const gpu_product_args *args, gpu_tile *tile) {
    uint group = (uint)get_group_id(0) + (uint)get_global_offset(0) / GROUP_SIZE;
    tile->across = take_index(&group, args->tiles_across);
    tile->down = take_index(&group, args->tiles_down);
    tile->split = STORES_PARTIAL_SUMS ? take_index(&group, args->splits) : 0;
    tile->sub = subproblem_numbered(&args->product, group);
    tile->stored_columns =
        args->product.columns +
        (tile->sub.group == args->product.groups - 1 ? args->product.padding_lanes : 0);
}

/* A row of the GEMM: a pixel among its subproblem's outputs. */
typedef struct {
    int image, z, y, x;
} pixel;

/* Inverts row = ((image * z_outputs + z) * y_outputs + y) * x_outputs + x. Rows past the end repeat
 * the last one. */
INLINE pixel pixel_numbered(const gpu_product_args *args, uint row) {
    pixel at;
    row = min(row, (uint)args->rows - 1);
    at.x = take_index(&row, args->x_outputs);
    at.y = take_index(&row, args->y_outputs);
    at.z = IS_3D ? take_index(&row, args->z_outputs) : 0;
    at.image = row;
    return at;
}

/* The position in the input, along one axis, of an output's tap. It is unsigned, so that a position
 * in the padding before the input is large, like one after it. */
INLINE uint input_position(const phase *axis, uint output, uint tap) {
    return axis->first_input + output * axis->input_step + tap * axis->tap_distance;
}

/* Gives zeros in the lanes of a vec4 of x whose channels, from `first` on, reach `end`. Memory may
 * hold anything there, and a NaN would survive its weight of zero. */
INLINE vec4 without_spare_lanes(vec4 values, int first, int end) {
    return IS_RAGGED && TERM_LANES == VEC4
               ? (vec4)(values.x, first + 1 < end ? values.y : 0, first + 2 < end ? values.z : 0,
                        first + 3 < end ? values.w : 0)
               : values;
}

/* What each of the four channels of x from `first` on adds to an address. Those from `end` on
 * repeat the one before. Each channel fills `repeats` lanes, which is 1 except in a depthwise
 * convolution that makes several outputs from each input. A run needs only its first lane's. */
INLINE int4 offsets_of_channels(const product_args *product, int first, int end, uint repeats) {
    axis_args axis = product->operands[OPERAND_X].channel;
    if (IS_RUN(OPERAND_X))
        return along(axis, first);
    int4 lanes = IS_RAGGED && TERM_LANES == VEC4 ? min((int4)(0, 1, 2, 3), (int4)(end - 1 - first))
                                                 : (int4)(0, 1, 2, 3);
    if (!IS_X_BLOCKED && repeats == 1)
        return first * axis.stride + lanes * axis.stride;
    return OFFSET_ALONG(axis, as_int4(as_uint4(first + lanes) / repeats));
}

/* Loads those channels of the pixel of x at `address`. */
INLINE vec4 load_channels(INPUT(OPERAND_X) x, const product_args *product, int address,
                          int4 offsets) {
#if IS_RUN(OPERAND_X)
    return CENTRED(LOAD_VEC4(OPERAND_X, x, address + offsets.x), &product->operands[OPERAND_X]);
#else
#define CHANNEL(lane)                                                                              \
    (lane < TERM_LANES ? LOAD_NUMBER(OPERAND_X, x, address + offsets.s##lane, &product->numbers)   \
                       : 0)
    return to_vec4(VEC4_OF(CHANNEL));
#endif
}

/* The first of `count` vec4s of columns to load, in place of `first`, which may lie past the end of
 * the packed weights. `first` is a multiple of `count`, and so is the length of their rows. */
INLINE int loaded_vec4(const gpu_product_args *args, int first, int count) {
    return min(first, args->terms.column_vec4s - count);
}

/* Packed weights have a row for each term. A row is found by its offset: its y in an image, or the
 * vec4s before it in a buffer. Offsets are PACKED_PITCH apart, so a loop steps them by adding. */
#if IS_PACKED && IS_IMAGE(packed)
#define PACKED_PITCH(args) 1
#else
#define PACKED_PITCH(args) (args)->terms.column_vec4s
#endif

INLINE uint offset_of_term(const gpu_product_args *args, const gpu_tile *tile, uint term) {
    return (tile->sub.number * args->terms.packed_terms + term) * PACKED_PITCH(args);
}

/* Loads the vec4 of columns number `first + across` of the packed term at `offset`. `across` is a
 * constant, and is added last so that it becomes a part of the load instruction. */
#if IS_PACKED
INLINE vec4 load_packed(DECLARE_WEIGHTS, const gpu_product_args *args, uint offset, uint first,
                        int across) {
#if IS_IMAGE(packed)
    return read_vec4(weights, (int2)(first + across, offset));
#else
    global const char *start =
        (global const char *)weights + (size_t)(offset + first) * VEC4 * bytes_of(OPERAND_WEIGHTS);
    return CENTRED(load_vec4_from_buffer(OPERAND_WEIGHTS, start, across * VEC4),
                   &args->product.operands[OPERAND_WEIGHTS]);
#endif
}
#endif

/* A work-item's sums. Terms are added to `running`. Where that would lose too many digits, because
 * it holds halves or the sum is very long, it takes a run of at most RUN_VEC4S vec4s of K at a
 * time, and settle() then moves it to `settled`. */
#if IN_HALVES
typedef half4 running4;
enum { SETTLES = 1, RUN_VEC4S = LONGEST_RUN_OF_HALVES / VEC4 };
#else
typedef summed4 running4;
enum { SETTLES = HAS_LONG_SUMS, RUN_VEC4S = 256 };
#endif
typedef struct {
    running4 running[ROWS][VEC4S];
    summed4 settled[ROWS][VEC4S];
} accumulators;

INLINE void start_sums(accumulators *sums) {
    EACH_SUM(row, across) {
        sums->running[row][across] = 0;
        sums->settled[row][across] = 0;
    }
}

/* Where the run that starts at k4 = `first` ends, in a range of K that ends at `end`. */
INLINE int end_of_run(int first, int end) {
    return SETTLES ? min(first + RUN_VEC4S, end) : end;
}

/* Ends a run. */
INLINE void settle(accumulators *sums) {
    EACH_SUM(row, across) {
        summed4 run = JOIN(convert_, JOIN(SUMMED, 4))(sums->running[row][across]);
        sums->settled[row][across] = SETTLES ? sums->settled[row][across] + run : run;
        sums->running[row][across] = 0;
    }
}

#if !REQUANTIZES
/* Adds a vec4 of terms to a row's sums. A compiler may fuse each multiplication with its addition.
 * fma() would insist on that, and some phones can only emulate it. */
INLINE void add_products(accumulators *sums, int row, vec4 terms, vec4 factors[VEC4][VEC4S]) {
    EACH_LANE(lane, TERM_LANES) {
        EACH_VEC4(across) {
            sums->running[row][across] += LANE(terms, lane) * factors[lane][across];
        }
    }
}
#endif
