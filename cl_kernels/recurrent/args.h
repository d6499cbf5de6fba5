/* The arguments of the recurrent family's kernels. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_RECURRENT_ARGS_H
#define WEFT_CL_KERNELS_RECURRENT_ARGS_H

#include "cl_kernels/common/args.h"

enum {
    PLANE_ALIGNMENT = 16, /* a plane of the state has room for a multiple of this many units */
    MOST_GATES = 4,
};

/* The planes that every cell's state starts with. A step reads the hidden state from one of the
 * first two, and writes it to the other. */
enum { HIDDEN_PLANES = 2 };

/* A matrix of packed weights: see pack_weights.cl. Both sizes include the padding. */
typedef struct {
    int first; /* its address in a direction's packed weights */
    int units, depth;
} matrix_args;

typedef struct {
    matrix_args gate;       /* the first gate's matrix, which the others follow */
    matrix_args projection; /* it has no units if the cell has no projection */
    int direction_size;     /* the elements of all of a direction's matrices */
} packed_args;

typedef struct {
    view_args weights;
    packed_args packed;
    int gates, hidden, outputs;
    unsigned int count; /* of packed elements */
    divisor_args direction_size, gate_size, gate_runs, projection_runs;
} packing_args;

/* The number fraction * 2^(exponent - 31). */
typedef struct {
    int fraction, exponent;
} multiplier_args;

/* What only the integer LSTM needs: see lstm_integers.cl. */
typedef struct {
    multiplier_args input[MOST_GATES], recurrent[MOST_GATES];
    multiplier_args peephole[MOST_GATES], norm[MOST_GATES];
    multiplier_args hidden, projection;
    int least_variance[MOST_GATES];
    int hidden_zero_point, output_zero_point;
    int cell_bits; /* of the cell state's 15, those before the binary point */
    divisor_args hidden_size;
    unsigned int share_of_unit; /* 2^20 / hidden */
} fixed_point_args;

/* How the work is divided. A tick is the start or one phase of one step: see steps.cl. */
typedef struct {
    int ticks, ticks_per_pass;
    /* A share is what a work-group takes: one direction, some rows, and some units. */
    divisor_args unit_shares, directions;
    int share_rows, share_units;
    int turn_shift; /* on a GPU, a work-group takes 2^turn_shift of its units at a time */
} schedule_args;

typedef struct {
    int pass; /* counts the launches from 0 */
    numbers_args numbers;
    /* views[0] is where the results go, which is the scratch memory under STORES_IN_SCRATCH. */
    view_args views[MAX_OPERANDS];
    packed_args packed;
    schedule_args schedule;
    int steps, batch;
    int hidden, outputs; /* the units of a gate, and those of the hidden state */
    int result_units;    /* the size of the output's last axis */
    int plane_size;      /* the floats or ints of one plane */
    int state_rows;      /* the rows that the scratch memory has for each direction's states */
    int is_reverse, has_state, has_lengths;
    int lacks_input_gate, lacks_forget_gate;
    int first_norm, first_bias; /* where those lie in a row of `vectors` */
    /* The limits of the activations' inputs, of the cell state and of the projection. */
    number_arg gate_limit, cell_limit, projection_limit;
    number_arg coefficients[6]; /* alpha and beta of each activation */
    fixed_point_args fixed;
} recurrence_args;

#endif
