/* Finds a subproblem from its number, for all the fast variants. A product has one subproblem,
 * which is one GEMM, for each batch index, group, and phase of a transposed convolution. A phase is
 * an ordinary convolution that makes every stride-th output.
 *
 * Options:
 * TRANSPOSED  the op is a transposed convolution
 * BATCH_AXES  the number of batch axes; defined only for GPU kernels */
#include "cl_kernels/gemm/axes.cl"

/* GPU kernels unroll this loop, because a GPU's compiler makes a private copy of kernel arguments
 * that are indexed by a variable. The last axis needs no division, and axis -1 stands for the
 * groups. */
#ifdef BATCH_AXES
#define EACH_BATCH_AXIS(axis, args) UNROLLED(int axis = 0; axis < BATCH_AXES; axis++)
#define IS_LAST_AXIS(axis, args) ((axis) + 1 == BATCH_AXES)
#else
#define EACH_BATCH_AXIS(axis, args)                                                                \
    ROLLED(int axis = 0; axis < MAX_BATCH_AXES && (args)->batch_size[axis] > 0; axis++)
#define IS_LAST_AXIS(axis, args)                                                                   \
    ((axis) + 1 == MAX_BATCH_AXES || (args)->batch_size[(axis) + 1] == 0)
#endif

/* One spatial axis of a subproblem, as an ordinary convolution. Its j-th output lies at
 * first_output + j * output_step. With its t-th tap, that output multiplies the input at
 * first_input + j * input_step + t * tap_distance by the weight at first_tap + t * tap_step. */
typedef struct {
    int first_output, output_step, outputs;
    int first_input, input_step, tap_distance;
    int first_tap, tap_step, taps;
} phase;

typedef struct {
    int number, group;
    int depth;                     /* K */
    int offsets[PRODUCT_OPERANDS]; /* each operand's address at this batch index */
    int ends_block; /* this batch index is the last along a blocked axis of the output */
    phase z, y, x;
} subproblem;

/* An ordinary convolution has one phase. Phase p of a transposed one computes the outputs p, p +
 * stride, ... from the taps t for which p + padding - t * dilation is a multiple of the stride, so
 * it never multiplies by an inserted zero. */
INLINE phase phase_of(const conv_axis_args *axis, int number) {
    int stride = axis->stride, dilation = axis->dilation, step = axis->tap_step;
    if (!TRANSPOSED)
        return (phase){0, 1, axis->output_size, -axis->padding, stride, dilation, 0, 1, axis->taps};
    /* Finds the phase's first tap. `spread` is p + padding - first * dilation, which is then the
     * stride times the position of the input that it reads for output p. */
    int first = 0, spread = number + axis->padding;
    ROLLED(; first < axis->taps && spread % stride != 0; first++) {
        spread -= dilation;
    }
    return (phase){.first_output = number,
                   .output_step = stride,
                   .outputs = divide_up(axis->output_size - number, stride),
                   .first_input = spread / stride,
                   .input_step = 1,
                   .tap_distance = -dilation / (stride / step),
                   .first_tap = first,
                   .tap_step = step,
                   .taps = divide_up(axis->taps - first, step)};
}

/* Splits the fastest coordinate off a flat index: returns *number % size, and leaves the
 * quotient. */
INLINE int take_coordinate(int *number, int size) {
    int coordinate = *number % size;
    *number /= size;
    return coordinate;
}

/* Subproblems are numbered by x phase (the fastest), y phase, z phase, group and batch index. A
 * product with batch axes has a single group. */
INLINE subproblem subproblem_numbered(const product_args *args, int number) {
    subproblem sub;
    sub.number = number;
    sub.ends_block = 0;
    /* The phases of three axes don't fit the scalar registers. */
    if (TRANSPOSED && IS_3D)
        TO_VECTOR_REGISTER(number);
    sub.x = phase_of(&args->x, TRANSPOSED ? take_coordinate(&number, args->x.phases) : 0);
    sub.y = phase_of(&args->y, TRANSPOSED ? take_coordinate(&number, args->y.phases) : 0);
#if IS_3D
    sub.z = phase_of(&args->z, TRANSPOSED ? take_coordinate(&number, args->z.phases) : 0);
#else
    sub.z = (phase){0, 1, 1, 0, 1, 1, 0, 1, 1};
#endif
    sub.group = IS_LAST_AXIS(-1, args) ? number : 0;
    sub.depth = sub.z.taps * sub.y.taps * sub.x.taps * args->channels;
    /* Until Mesa has unrolled a loop that indexes the arguments, it drags all of them through its
     * passes. Even a loop of no turns adds about a tenth to a GPU kernel's compile time. */
    sub.offsets[OPERAND_OUTPUT] = args->operands[OPERAND_OUTPUT].offset;
    sub.offsets[OPERAND_X] = args->operands[OPERAND_X].offset;
    sub.offsets[OPERAND_WEIGHTS] = args->operands[OPERAND_WEIGHTS].offset;
    sub.offsets[OPERAND_BIAS] = args->operands[OPERAND_BIAS].offset;
    sub.offsets[OPERAND_EXTRA] = args->operands[OPERAND_EXTRA].offset;
#if !defined(BATCH_AXES) || BATCH_AXES > 0
    EACH_BATCH_AXIS(axis, args) {
        int index =
            IS_LAST_AXIS(axis, args) ? number : take_coordinate(&number, args->batch_size[axis]);
        sub.ends_block |=
            args->operands[0].batch[axis].shift > 0 && index == args->batch_size[axis] - 1;
        UNROLLED(int operand = 0; operand < PRODUCT_OPERANDS; operand++) {
            sub.offsets[operand] += along(args->operands[operand].batch[axis], index);
        }
    }
#endif
    return sub;
}
