/* The structs that the host fills and the kernels take by value. This file is both C and
 * OpenCL C, so it has only 32-bit members, which the two lay out alike. */
#ifndef WEFT_CL_KERNELS_COMMON_ARGS_H
#define WEFT_CL_KERNELS_COMMON_ARGS_H

enum {
    MAX_AXES = 8,
    MAX_OPERANDS = 6, /* the output is operand 0 */
    MAX_MOVEMENT_PARTS = 18,
    MAX_AFFINES = 10,
    MAX_OUTER_LOOPS = 10,
    MAX_ROW_LOOPS = 4,
    MAX_EPILOGUE_NUMBERS = 10,
};

enum { TEXEL_LANES = 4, TEXELS_PER_ROW = 16384 }; /* see layouts/image.h */

/* No GPU divides integers in hardware. For n below 2^31, n / size is
 * (mul_hi(n, magic) + n) >> shift. */
typedef struct {
    unsigned int size, magic, shift;
} divisor_args;

/* A parameter, in the kind of number that the op computes with. */
typedef union {
    float real;
    int whole;
} number_arg;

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
 * ratio its way of rounding reads: see gemm/quantized/requantize.cl. */
typedef struct {
    float unit;
    unsigned int ratio[2]; /* 64 bits of a fraction, the high first, */
    int exponent;          /* and its power of two */
    int lowest, highest;   /* of a result, in steps from its zero point */
} requantizing_args;

/* What every kernel needs to turn bits into numbers and back. */
typedef struct {
    float scale[MAX_OPERANDS], zero_point[MAX_OPERANDS];
    number_arg parameters[2], then_parameters[2];
    unsigned int fill[2]; /* the bits of a padding element, low word first */
    float terms;          /* of a mean */
    union {
        number_arg epilogue[MAX_EPILOGUE_NUMBERS];
        requantizing_args requantizing;
        int usual; /* the activation, under HAS_USUAL_THEN */
    } last;
} numbers_args;

/* A view (layouts/view.h), with axes of size 1 in front up to the kernel's RANK. */
typedef struct {
    int offset, block_axis, block_shift;
    int stride[MAX_AXES];
} view_args;

/* Where a shuffle sends each channel: it has three digits, the fastest first, each with a stride.
 */
typedef struct {
    divisor_args sizes[2];
    int strides[3];
} scatter_args;

/* Numbers a view's elements and padding lanes in memory order. */
typedef struct {
    unsigned int count;
    int block_axis, block_shift;
    int blocked_size;
    divisor_args period[MAX_AXES], steps[MAX_AXES];
} order_args;

/* The general variants. */
typedef struct {
    numbers_args numbers;
    order_args order; /* over the output */
    view_args views[MAX_OPERANDS];
} general_args;

/* One axis of a pool. An adaptive one has no taps, and its sizes say all. */
typedef struct {
    int input_size, output_size;
    int taps, stride, dilation, padding;
    int counted_first, counted_end; /* the part of the padded axis that an average divides by */
} window_args;

#endif
