/* A chain is elementwise ops that a kernel applies to each of its results before it stores it. The
 * op whose kernel that is, is the chain's head. Chains compute in floats. */
#ifndef WEFT_BASE_EPILOGUE_H
#define WEFT_BASE_EPILOGUE_H

enum { WEFT_EPILOGUE_STEPS = 8, WEFT_EPILOGUE_NUMBERS = 10 };

typedef struct weft_op weft_op;

typedef enum {
    WEFT_FROM_RESULT, /* 0 is the head's, after its `then`, and k + 1 is step k's */
    WEFT_FROM_INPUT,  /* of the call, from 0 */
    WEFT_FROM_NUMBER,
} weft_epilogue_source;

typedef struct {
    weft_epilogue_source source;
    int index;
} weft_epilogue_operand;

typedef struct {
    const weft_op *op; /* of one input or two */
    weft_epilogue_operand operands[2];
    int first_parameter; /* among the numbers, where the op's real ones follow in its row's order */
} weft_epilogue_step;

/* The last step's result is stored. Starts as {0}. */
typedef struct {
    int step_count, number_count;
    int input_count; /* the call's last inputs, which are the chain's alone */
    weft_epilogue_step steps[WEFT_EPILOGUE_STEPS];
    float numbers[WEFT_EPILOGUE_NUMBERS];
} weft_epilogue;

#endif
