/* fused_linear and block_linear on a GPU, the `gemv` variant. It is made for a few rows, whose time
 * goes into reading the weights, and it also takes many rows of block_linear on a phone.
 *
 * A work-group computes ROWS rows by some columns. Its work-items lie across the columns, a vec4
 * each, and in layers along K. A layer takes every so many runs of RUN_TERMS terms, and reads x and
 * the weights through the caches. The layers then add their sums through local memory, a row at a
 * time, and one work-item finishes each output. With a gate, the second half of the work-items
 * across sum what the gate multiplies. The norm's factor is applied to the finished sums.
 *
 * Options, besides those of the included files:
 * ROWS       the rows that a work-item sums
 * RUN_TERMS  the terms of a run, which share a scale in weights by blocks
 * RUNS       bit i is set if each vec4 of operand i is contiguous and aligned. For x and the norm's
 *            weight that is along K, which must then be whole runs
 * IS_PACKED  the kernel takes packed weights, of the kind KIND_packed
 * UNROLLS_RUNS  there are registers for all of a run's loads to be in flight at once */
#include "cl_kernels/gemm/axes.cl"
#include "cl_kernels/gemm/linear/fusions.cl"
#include "cl_kernels/gpu/vectors.cl"
#include "layouts/accessors.cl"

#if IS_PACKED
#define DECLARE_PACKED INPUT(packed) packed,
#define WEIGHTS packed
#define KIND_weights KIND_packed
#else
#define DECLARE_PACKED
#define WEIGHTS input2
#define KIND_weights KIND_2
#endif

#define ITEM ((uint)get_local_id(0))
#define IS_RUN(operand) (RUNS >> (operand)&1)
#define EACH_ROW(row) EACH_INDEX(row, ROWS)
#define FOUR_OF(lane) (float4)(lane(0), lane(1), lane(2), lane(3))

/* The value of an operand's element at `place` along its last axis, in the row at `base`. */
#define NUMBER_IN_ROW(operand, args, base, place)                                                  \
    LOAD_NUMBER(operand, JOIN(input, operand),                                                     \
                (base) + offset_along(&(args)->views[operand], RANK - 1, place), &(args)->numbers)

INLINE int address_of_row(const gemv_args *args, int operand, int row) {
    return address_of_number(&args->views[operand], &args->row_shape, row);
}

/* Loads four contiguous floats or halves, `after` vec4s past the address `start`. `after` is a
 * constant, which becomes a part of the load instruction. */
INLINE float4 load_vec4(int operand, global const void *data, uint start, int after) {
    global const uchar *first = (global const uchar *)data + (size_t)start * bytes_of(operand);
    vector_bits stored = load_run_from_buffer(operand, first, after * VEC4, VEC4);
#define DECODED(lane) decode(operand, lane_of(operand, stored, lane), 0)
    return FOUR_OF(DECODED);
}

/* Defines a function that loads the vec4 of x, or of the norm's weight, that is `after` vec4s past
 * k = `first`. It gives zeros past the end of K. */
#define DEFINE_LOAD_TERMS(name, operand)                                                           \
    INLINE float4 name(INPUT(operand) JOIN(input, operand), const gemv_args *args, int base,       \
                       int first, int after) {                                                     \
        if (IS_RUN(operand))                                                                       \
            return BY_KIND(VEC4_FROM_, operand)(operand, JOIN(input, operand), base + first,       \
                                                after);                                            \
        float4 terms = 0;                                                                          \
        EACH_LANE(lane, VEC4) {                                                                    \
            int k = first + after * VEC4 + lane;                                                   \
            terms =                                                                                \
                (float4)(terms.yzw, k < args->depth ? NUMBER_IN_ROW(operand, args, base, k) : 0);  \
        }                                                                                          \
        return terms;                                                                              \
    }
/* An image is never taken to be in runs. */
#define VEC4_FROM_buffer load_vec4
#define VEC4_FROM_image(operand, image, start, after) 0

DEFINE_LOAD_TERMS(load_x, OPERAND_X)
#if NORMALIZES
DEFINE_LOAD_TERMS(load_norm_weight, OPERAND_EXTRA)
#endif

/* The inner loop's body: adds the vec4 of terms that is `after` vec4s past k = `first`. */
INLINE void add_products(EACH_INPUT(DECLARE_INPUT) const gemv_args *args, const int *rows,
                         int first, int after, const float4 *factors, float4 *sums) {
#if NORMALIZES
    float4 norm = load_norm_weight(input4, args, args->views[OPERAND_EXTRA].offset, first, after);
#else
    float4 norm = 1;
#endif
    EACH_ROW(row) {
        float4 x = load_x(input1, args, rows[row], first, after) * norm;
        sums[row] += x.x * factors[0];
        sums[row] += x.y * factors[1];
        sums[row] += x.z * factors[2];
        sums[row] += x.w * factors[3];
    }
}

#if BLOCK_BITS
/* One row scales the sum of a run, which spares a multiplication for each weight. More rows have no
 * registers for a second set of sums, and scale the weights. A loop that must stay rolled has its
 * count in the arguments, since Mesa ignores the pragma. */
#if UNROLLS_RUNS
#define EACH_LINE(line) UNROLLED(int line = 0; line < RUN_TERMS / FIELDS; line++)
#else
#define EACH_LINE(line) ROLLED(int line = 0; line < args->run_lines; line++)
#endif

/* Adds the run that starts at k = `first`, for the vec4 of columns from `column` on. */
INLINE void add_run(EACH_INPUT(DECLARE_INPUT) INPUT(weights) weights, const gemv_args *args,
                    const int *rows, int column, int first, float4 *sums) {
    enum { LINE = PANEL_ROWS / VEC4 };
    global const uint4 *panel =
        (global const uint4 *)weights +
        (uint)(args->weights_offset + along(args->along_columns, column)) / VEC4;
    global const uint4 *header = panel + (uint)header_of_term(first) * LINE;
    global const uint4 *lines = panel + (uint)word_of_term(first) * LINE;
    uint4 scale_bits = header[0], zero_point_bits = header[(HEADER_WORDS - 1) * LINE];
#define SCALE(lane) scale_in(scale_bits.s##lane)
#define ZERO_POINT(lane) zero_point_in(zero_point_bits.s##lane)
#define STEPS(lane) steps_in(fields.s##lane, after *VEC4 + (int)term, zero_points.s##lane)
    float4 scales = FOUR_OF(SCALE), zero_points = FOUR_OF(ZERO_POINT), run = 0;
    EACH_LINE(line) {
        uint4 fields = lines[line * LINE];
        UNROLLED(int after = 0; after < FIELDS / VEC4; after++) {
            float4 factors[VEC4];
            EACH_INDEX(term, VEC4) {
                factors[term] = ROWS == 1 ? FOUR_OF(STEPS) : FOUR_OF(STEPS) * scales;
            }
            if (ROWS == 1)
                add_products(EACH_INPUT(PASS_INPUT) args, rows, first,
                             line * (FIELDS / VEC4) + after, factors, &run);
            else
                add_products(EACH_INPUT(PASS_INPUT) args, rows, first + line * FIELDS, after,
                             factors, sums);
        }
    }
    if (ROWS == 1)
        sums[0] += run * scales;
}

#else
/* Loads the vec4 of columns from `column` on, of term k. Columns past the last repeat that one. */
INLINE float4 load_weights(INPUT(weights) weights, const gemv_args *args, int column, int k) {
    if (!IS_RUN(OPERAND_X) && k >= args->depth)
        return 0;
#if IS_PACKED && IS_IMAGE(packed)
    return read_imagef(weights, (int2)(column / VEC4, k));
#elif IS_RUN(OPERAND_WEIGHTS)
    return load_vec4(OPERAND_WEIGHTS, weights,
                     args->weights_offset + along(args->along_columns, column) +
                         k * args->along_terms.stride,
                     0);
#else
    int start = args->weights_offset + along(args->along_terms, k);
#define WEIGHT(lane)                                                                               \
    LOAD_NUMBER(OPERAND_WEIGHTS, weights,                                                          \
                start + along(args->along_columns, min(column + lane, SIDES * args->columns - 1)), \
                &args->numbers)
    return FOUR_OF(WEIGHT);
#endif
}

INLINE void add_run(EACH_INPUT(DECLARE_INPUT) INPUT(weights) weights, const gemv_args *args,
                    const int *rows, int column, int first, float4 *sums) {
    UNROLLED(int after = 0; after < RUN_TERMS / VEC4; after++) {
        float4 factors[VEC4];
        EACH_INDEX(term, VEC4) {
            factors[term] = load_weights(weights, args, column, first + after * VEC4 + (int)term);
        }
        add_products(EACH_INPUT(PASS_INPUT) args, rows, first, after, factors, sums);
    }
}
#endif

/* This work-item's share of the squares of a row of x. */
INLINE float share_of_squares(INPUT(OPERAND_X) input1, const gemv_args *args, int row) {
    int base = address_of_row(args, OPERAND_X, row);
    float squares = 0;
    ROLLED(int k = ITEM; k < args->depth; k += GROUP_SIZE) {
        float x = NUMBER_IN_ROW(OPERAND_X, args, base, k);
        squares += x * x;
    }
    return squares;
}

/* Adds every `step`-th of `count` floats. */
INLINE float sum_in_local(local const float *terms, int count, int step) {
    float sum = 0;
    for (int index = 0; index < count; index += step)
        sum += terms[index];
    return sum;
}

/* One side of an output, by row n of the weights. `layers` starts at its sum in the first layer. */
INLINE float side_of(EACH_INPUT(DECLARE_INPUT) const gemv_args *args, local const float *layers,
                     float factor, int n) {
    float sum = sum_in_local(layers, VEC4 * GROUP_SIZE, VEC4 << args->across_bits) * factor;
#if HAS_BIAS
    sum += NUMBER_IN_ROW(OPERAND_BIAS, args, args->views[OPERAND_BIAS].offset, n);
#endif
    return sum;
}

/* Adds up the layers for one output, and stores it. */
INLINE void finish_output(OUTPUT output, EACH_INPUT(DECLARE_INPUT) const gemv_args *args, int row,
                          int column, local const float *layers, local const float *squares,
                          peaks *seen) {
    float factor = NORMALIZES ? norm_factor(sum_in_local(squares, min(args->depth, GROUP_SIZE), 1),
                                            args->depth, &args->numbers)
                              : 1;
    float first = side_of(EACH_INPUT(PASS_INPUT) args, layers, factor, column), last = 0, extra = 0;
    if (SIDES > 1)
        last = side_of(EACH_INPUT(PASS_INPUT) args, layers + (VEC4 / 2 << args->across_bits),
                       factor, args->columns + column);
#if HAS_EXTRA
    extra = NUMBER_IN_ROW(OPERAND_EXTRA, args, address_of_row(args, OPERAND_EXTRA, row), column);
#endif
    store_one(output,
              address_of_row(args, OPERAND_OUTPUT, row) +
                  offset_along(&args->views[OPERAND_OUTPUT], RANK - 1, column),
              finish_sum(gated(first, last), extra, &args->numbers, true, seen));
}

/* Work-groups are numbered along M first, so that neighbours read the same weights. Rows and
 * columns past the end repeat the last ones, and are not stored. */
KERNEL gemm_linear_gpu_gemv(OUTPUT output, EACH_INPUT(DECLARE_INPUT)
                                               DECLARE_PACKED gemv_args args DECLARE_STATUS) {
    local float4 layers[GROUP_SIZE];
    local float squares[NORMALIZES ? GROUP_SIZE : 1];
    uint group = (uint)get_group_id(0) + (uint)get_global_offset(0) / GROUP_SIZE;
    int first_row = take_index(&group, args.row_groups) * ROWS;
    int width = (VEC4 << args.across_bits) / SIDES, first_column = group * width;
    int across = ITEM * VEC4 & (width * SIDES - 1);
    int column = min(first_column + (across & (width - 1)), (args.columns - 1) & -VEC4) +
                 (across >= width ? args.columns : 0);
    int rows[ROWS];
    float4 sums[ROWS];
    EACH_ROW(row) {
        rows[row] = address_of_row(&args, OPERAND_X, min(first_row + (int)row, args.rows - 1));
        TO_VECTOR_REGISTER(rows[row]);
        sums[row] = 0;
    }
    ROLLED(int k = (ITEM >> args.across_bits) * RUN_TERMS; k < args.depth;
           k += (GROUP_SIZE >> args.across_bits) * RUN_TERMS) {
        add_run(EACH_INPUT(PASS_INPUT) WEIGHTS, &args, rows, column, k, sums);
    }
    peaks seen = NO_PEAKS;
    /* The sums move down after each row, since a rolled loop can't index registers. */
    ROLLED(int row = first_row; row < min(first_row + ROWS, args.rows); row++) {
        layers[ITEM] = sums[0];
        UNROLLED(ptrdiff_t next = 1; next < ROWS; next++) {
            sums[next - 1] = sums[next];
        }
        if (NORMALIZES)
            squares[ITEM] = share_of_squares(input1, &args, row);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (ITEM < min(width, args.columns - first_column))
            finish_output(output, EACH_INPUT(PASS_INPUT)(&args), row, first_column + ITEM,
                          (local const float *)layers + ITEM, squares, &seen);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    REPORT_PEAKS(seen);
}
