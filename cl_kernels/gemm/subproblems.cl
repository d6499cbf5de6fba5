/* A product is many problems: one for each place in the batch, group and phase. */
#include "cl_kernels/gemm/axes.cl"

/* A GPU's compiler copies a plan that is indexed by a variable. */
#ifdef BATCH_AXES
#define EACH_BATCH_AXIS(axis, args) UNROLLED(int axis = 0; axis < BATCH_AXES; axis++)
#else
#define EACH_BATCH_AXIS(axis, args)                                                                \
    ROLLED(int axis = 0; axis < MAX_BATCH_AXES && (args)->batch_size[axis] > 0; axis++)
#endif

/* One axis of a problem. Output j reads first_input + j * input_step + tap * tap_reach. */
typedef struct {
    int first_output, output_step, outputs;
    int first_input, input_step, tap_reach;
    int first_tap, tap_step, taps; /* among the weights' own */
} phase;

typedef struct {
    int number, group, depth;
    int offsets[PRODUCT_OPERANDS];
    bool ends_block; /* it is the last along a blocked batch axis of the output */
    phase y, x;
} subproblem;

INLINE phase phase_of(const sweep_args *sweep, int number) {
    int stride = sweep->stride, dilation = sweep->dilation, step = sweep->tap_step;
    if (!TRANSPOSED)
        return (phase){0, 1, sweep->output_size, -sweep->padding, stride, dilation,
                       0, 1, sweep->taps};
    int first = 0, reached = number + sweep->padding;
    ROLLED(; first < sweep->taps && reached % stride != 0; first++) {
        reached -= dilation;
    }
    return (phase){.first_output = number,
                   .output_step = stride,
                   .outputs = divide_up(sweep->output_size - number, stride),
                   .first_input = reached / stride,
                   .input_step = 1,
                   .tap_reach = -dilation / (stride / step),
                   .first_tap = first,
                   .tap_step = step,
                   .taps = divide_up(sweep->taps - first, step)};
}

/* Takes the fastest digit off a number. */
INLINE int take_coordinate(int *number, int size) {
    int coordinate = *number % size;
    *number /= size;
    return coordinate;
}

INLINE subproblem subproblem_numbered(const product_args *args, int number) {
    subproblem own = {number};
    own.x = phase_of(&args->x, TRANSPOSED ? take_coordinate(&number, args->x.phases) : 0);
    own.y = phase_of(&args->y, TRANSPOSED ? take_coordinate(&number, args->y.phases) : 0);
    own.group = take_coordinate(&number, args->groups);
    own.depth = own.y.taps * own.x.taps * args->channels;
    UNROLLED(int operand = 0; operand < PRODUCT_OPERANDS; operand++) {
        own.offsets[operand] = args->operands[operand].offset;
    }
    EACH_BATCH_AXIS(axis, args) {
        int index = take_coordinate(&number, args->batch_size[axis]);
        own.ends_block |=
            args->operands[0].batch[axis].shift > 0 && index == args->batch_size[axis] - 1;
        UNROLLED(int operand = 0; operand < PRODUCT_OPERANDS; operand++) {
            own.offsets[operand] += along(args->operands[operand].batch[axis], index);
        }
    }
    return own;
}
