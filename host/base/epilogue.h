/* An epilogue is a short list of elementwise ops that a kernel applies to each result before it
 * stores it. The op that the kernel itself computes is called the head. Epilogues compute in
 * floats. */
#ifndef WEFT_BASE_EPILOGUE_H
#define WEFT_BASE_EPILOGUE_H

enum { WEFT_EPILOGUE_STEPS = 8, WEFT_EPILOGUE_NUMBERS = 10 };

typedef struct weft_op weft_op;

typedef enum {
    WEFT_FROM_RESULT, /* index 0 is the head's result after its `then`; k + 1 is step k's */
    WEFT_FROM_INPUT,  /* the index is among the call's inputs */
    /* The index is into the epilogue's `numbers`. */
    WEFT_FROM_NUMBER,
} weft_epilogue_source;

typedef struct {
    weft_epilogue_source source;
    int index;
} weft_epilogue_operand;

typedef struct {
    const weft_op *op; /* an elementwise op with one input or two */
    weft_epilogue_operand operands[2];
    /* The index in `numbers` of the op's first real parameter. The others follow, in the order of
     * the op's row. */
    int first_parameter;
} weft_epilogue_step;

/* The last step's result is stored. Starts as {0}. */
typedef struct {
    int step_count, number_count;
    int input_count; /* how many of the call's last inputs only the epilogue reads */
    weft_epilogue_step steps[WEFT_EPILOGUE_STEPS];
    float numbers[WEFT_EPILOGUE_NUMBERS];
} weft_epilogue;

#endif
