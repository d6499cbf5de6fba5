/* The building blocks of kernel arguments: structs that the host fills and a kernel takes by value,
 * after its buffers. Each family's own structs are made of these. This file is compiled both as C
 * and as OpenCL C, so it has only 32-bit members, which the two languages lay out alike. It has no
 * unions, since Mesa's compiler copies all the arguments to private memory in order to read one. */
#ifndef WEFT_CL_KERNELS_COMMON_ARGS_H
#define WEFT_CL_KERNELS_COMMON_ARGS_H

enum {
    MAX_AXES = 8,
    MAX_OPERANDS = 6,          /* the output, which is operand 0, and the inputs */
    MAX_MOVEMENT_PARTS = 18,   /* see layouts/movement.h */
    MAX_AFFINES = 10,          /* affine indices of a nest: see layouts/nest.h */
    MAX_OUTER_LOOPS = 10,      /* loops over the tiles of a `tile` variant */
    MAX_ROW_LOOPS = 4,         /* loops over the rows within one such tile */
    MAX_PARAMETERS = 2,        /* real parameters of an elementwise op */
    MAX_EPILOGUE_NUMBERS = 10, /* constants and parameters of an epilogue's steps */
};

enum { TEXEL_LANES = 4, TEXELS_PER_ROW = 16384 }; /* see layouts/image.h */

/* A divisor, prepared by the host because no GPU divides integers in hardware. For n below 2^31,
 * n / size is (mul_hi(n, magic) + n) >> shift. See quotient_of() in common/language.cl. */
typedef struct {
    unsigned int size, magic, shift;
} divisor_args;

/* An op's parameter: the bits of a float if the op computes in floats, and otherwise an integer. */
typedef int number_arg;

/* The common activations. THEN is the activation that is fused after an op, and a kernel built with
 * HAS_USUAL_THEN chooses it among these at run time. */
enum {
    USUAL_COPY,
    USUAL_RELU,
    USUAL_CLIP,
    USUAL_HARDSWISH,
    USUAL_HARDSIGMOID,
    USUAL_LEAKY_RELU,
    USUAL_SIGMOID,
    USUAL_SILU,
    USUAL_COUNT
};

/* A quantized GEMM whose terms could add up to more than this sums them in 64 bits. */
enum { LARGEST_NARROW_SUM = 1000000000 };

/* How a quantized GEMM turns an integer sum into a result. The sum's multiplier is its channel's
 * scale times factors that all channels share, `unit` and `ratio`. The way of rounding decides
 * which of them a kernel reads: see gemm/quantized/requantize.cl. */
typedef struct {
    float unit;
    unsigned int ratio[2]; /* 64 bits of a fraction, the high word first */
    int exponent;          /* the power of two that the fraction is multiplied by */
    int lowest, highest;   /* the bounds of a result, in steps from its zero point */
} requantizing_args;

/* The constants that a kernel needs to decode its inputs, apply its op and epilogue, and encode the
 * result. weft_problem_arithmetic() fills them in. */
typedef struct {
    float scale[MAX_OPERANDS], zero_point[MAX_OPERANDS]; /* of each quantized operand */
    /* The parameters of an elementwise op, and from MAX_PARAMETERS on those of the fused activation
     * THEN. In 64-bit arithmetic, which has no THEN, each of the op's takes two words. */
    number_arg parameters[2 * MAX_PARAMETERS];
    unsigned int fill[2]; /* the bits of the padding value, low word first */
    float terms;          /* what a mean divides by */
    /* The constants of the epilogue's steps. Under HAS_USUAL_THEN, the last is one of USUAL_COPY
     * and the rest. A quantized GEMM that is not dynamic has no epilogue, and keeps its
     * requantizing_args here. */
    number_arg epilogue[MAX_EPILOGUE_NUMBERS];
} numbers_args;

/* A view (layouts/view.h), raised to the kernel's RANK by axes of size 1 in front. A block holds
 * 2^block_shift elements of the axis block_axis, which is -1 if no axis is blocked. */
typedef struct {
    int offset, block_axis, block_shift;
    int stride[MAX_AXES];
} view_args;

/* The sizes of a shape, raised to the kernel's RANK, for unravel() in layouts/accessors.cl. */
typedef struct {
    divisor_args size[MAX_AXES];
} shape_args;

/* Where a GEMM with a fused shuffle stores each channel. The channel's number splits into three
 * indices, the fastest first: channel = (i2 * sizes[1] + i1) * sizes[0] + i0. It then adds
 * i0 * strides[0] + i1 * strides[1] + i2 * strides[2] to the address. */
typedef struct {
    divisor_args sizes[2];
    int strides[3];
} scatter_args;

/* Numbers a view's elements and padding lanes from 0 in memory order. index_of_number() in
 * layouts/accessors.cl turns such a number into an index. */
typedef struct {
    unsigned int count; /* of elements and padding lanes together */
    int block_axis, block_shift;
    int blocked_size; /* the blocked axis's size without its padding lanes */
    /* An axis's index is (number >> block_shift) / period % steps. The blocked axis counts in
     * blocks. */
    divisor_args period[MAX_AXES], steps[MAX_AXES];
} order_args;

/* The arguments that all the general variants share: see common/general_output.cl. */
typedef struct {
    numbers_args numbers;
    order_args order; /* over the output */
    view_args views[MAX_OPERANDS];
} general_args;

/* A pool's window along one axis: see common/pool_window.cl. An adaptive pool whose windows differ
 * has 0 taps, and its windows follow from the two sizes alone. */
typedef struct {
    int input_size, output_size;
    int taps, stride, dilation, padding;
    int counted_first, counted_end; /* the range of positions that an average counts */
} window_args;

#endif
