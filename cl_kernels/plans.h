/* The structs that the host fills and the kernels take by value. This file is both C and
 * OpenCL C, so it has only 32-bit members, which the two lay out alike. */
#ifndef WEFT_CL_KERNELS_PLANS_H
#define WEFT_CL_KERNELS_PLANS_H

enum {
    PLAN_AXES = 8,
    PLAN_OPERANDS = 6, /* the output is operand 0 */
    PLAN_PARTS = 18,
    PLAN_FORMS = 10,
    PLAN_LOOPS = 10,
    PLAN_ROW_DIGITS = 4,
    PLAN_CHAIN_NUMBERS = 10,
};

enum { TEXEL_LANES = 4, TEXELS_PER_ROW = 16384 }; /* see layouts/image.h */

/* No GPU divides integers in hardware. For n below 2^31, n / size is
 * (mul_hi(n, magic) + n) >> shift. */
typedef struct {
    unsigned int size, magic, shift;
} divisor_plan;

/* A parameter, in the kind of number that the op computes with. */
typedef union {
    float real;
    int whole;
} plan_number;

enum {
    USUAL_COPY,
    USUAL_RELU,
    USUAL_CLIP,
    USUAL_HARDSWISH,
    USUAL_HARDSIGMOID,
    USUAL_LEAKY_RELU,
    USUAL_COUNT
};

/* A quantized product whose terms could add up to more than this sums them in 64 bits. */
enum { LARGEST_NARROW_SUM = 1000000000 };

/* Of a quantized product. Its multiplier is a channel's scale times whichever of the unit and the
 * ratio its way of rounding reads: see requantize.cl. */
typedef struct {
    float unit;
    unsigned int ratio[2]; /* 64 bits of a fraction, the high first, */
    int exponent;          /* and its power of two */
    int lowest, highest;   /* of a result, in steps from its zero point */
} requantizing_plan;

/* What every kernel needs to turn bits into numbers and back. */
typedef struct {
    float scale[PLAN_OPERANDS], zero_point[PLAN_OPERANDS];
    plan_number parameters[2], then_parameters[2];
    unsigned int fill[2]; /* the bits of a padding element, low word first */
    float terms;          /* of a mean */
    union {
        plan_number chain[PLAN_CHAIN_NUMBERS];
        requantizing_plan requantizing;
        int usual; /* the activation, under HAS_USUAL_THEN */
    } last;
} numbers_plan;

/* A view (layouts/view.h), with axes of size 1 in front up to the kernel's RANK. */
typedef struct {
    int offset, block_axis, block_shift;
    int stride[PLAN_AXES];
} view_plan;

/* Where a shuffle sends each channel: it has three digits, the fastest first, each with a stride.
 */
typedef struct {
    divisor_plan sizes[2];
    int strides[3];
} scatter_plan;

/* Numbers a view's elements and padding lanes in memory order. */
typedef struct {
    unsigned int count;
    int block_axis, block_shift;
    int blocked_size;
    divisor_plan period[PLAN_AXES], steps[PLAN_AXES];
} walk_plan;

/* The general variants. */
typedef struct {
    numbers_plan numbers;
    walk_plan walk; /* over the output */
    view_plan views[PLAN_OPERANDS];
} map_plan;

typedef struct {
    map_plan map;
    int target_start[PLAN_AXES], target_size[PLAN_AXES];
    int part_count; /* from the target's innermost outwards */
    int part_size[PLAN_PARTS], part_source_stride[PLAN_PARTS];
    int source_start[PLAN_AXES], source_step[PLAN_AXES], source_size[PLAN_AXES];
    int input_size[PLAN_AXES];
} remap_plan;

typedef struct {
    map_plan map;
    walk_plan terms; /* over the reduced axes */
} reduce_plan;

typedef struct {
    map_plan map;
    int size, stride, block_shift; /* of the axis that the indices go along */
    int wrap;                      /* what is added to a negative index: the size, or 0 */
} lookup_plan;

/* One axis of a pool. An adaptive one has no taps, and its sizes say all. */
typedef struct {
    int input_size, output_size;
    int taps, stride, dilation, padding;
    int counted_first, counted_end; /* the part of the padded axis that an average divides by */
} window_plan;

typedef struct {
    map_plan map;
    window_plan rows, columns;
} pool_plan;

/* The `rows` variant. A strip is some channels, output rows and output columns, and a work-item
 * takes the strips of some rows. */
typedef struct {
    numbers_plan numbers;
    view_plan views[2];
    window_plan rows, columns;
    int channels, padded_channels;
    int ahead; /* how many elements prefetches run before loads */
    int strip_channels, strip_rows, strip_columns;
    int line_pitch;
    int channel_strips, items_per_plane, item_rows;
} pool_rows_plan;

/* The `tile` variants. A form (layouts/nest.h) by lane, row digit and loop. */
typedef struct {
    int start, limit;
    int reach; /* from a tile's first element to the last that it touches */
    int lane_step, row_step[PLAN_ROW_DIGITS], loop_step[PLAN_LOOPS];
} form_plan;

typedef struct {
    numbers_plan numbers;
    form_plan forms[PLAN_FORMS];
    int block_shift[PLAN_OPERANDS];
    int loop_size[PLAN_LOOPS]; /* the innermost first */
    int tile_count, tiles_per_item;
    int tiles_ahead;      /* how far prefetches run before loads */
    int tiles_per_result; /* of a reduction */
} tile_plan;

#endif
