/* Worked examples of softmax and the norms. */
#include "support/examples.h"

#define ROWS_WITH_INFINITIES "-inf 0 -inf -inf inf 0 nan 0 3e38 -3e38"

const example norm_examples[] = {
    {"softmax 2x3",
     {"1 2 3 0 0 0"},
     "2x3:f32",
     "0.0900305732 0.244728471 0.665240956 0.333333333 0.333333333 0.333333333",
     ROUNDED},
    {"softmax 1x3x2:nchw4c axis=1",
     {"0 0.25 1 2.25 4 6.25"},
     "1x3x2:f32",
     "0.0171478255 0.00242825803 0.0466126226 0.0179425348 0.936239552 0.979629207",
     ROUNDED},
    {"softmax scalar", {"-7"}, "scalar:f32", "1", ROUNDED},
    {"softmax 5x2", {ROWS_WITH_INFINITIES}, "5x2:f32", "0 1 nan nan nan nan nan nan 1 0", ROUNDED},
    {"log_softmax 5x2",
     {ROWS_WITH_INFINITIES},
     "5x2:f32",
     "-inf 0 nan nan nan nan nan nan 0 -inf",
     ROUNDED},
    /* The second row's softmax is 1, 0, 0 in float. */
    {"log_softmax 2x3",
     {"1 2 3 0 -200 -1000"},
     "2x3:f32",
     "-2.40760596 -1.40760596 -0.407605964 0 -200 -1000",
     ROUNDED},

    {"layer_norm 2x3",
     {"1 2 6 5 5 5"},
     "2x3:f32",
     "-0.925819108 -0.462909554 1.38872866 0 0 0",
     ROUNDED},
    {"layer_norm 2x2", {"1 inf nan 1"}, "2x2:f32", "nan nan nan nan"},
    /* The mean is 3 and the variance 4. */
    {"layer_norm 1x2x2:nhwc 2x2 2x2 axis=1 eps=0",
     {"1 5 5 1", "1 2 3 4", "10 20 30 40"},
     "1x2x2:f32",
     "9 22 33 36",
     ROUNDED},
    {"group_norm 1x4x2:nchw8c 4 4 groups=2 eps=0.5",
     {"0 1 4 9 16 25 36 49", "1 2 3 4", "0 10 20 30"},
     "1x4x2:f32",
     "-0.980196059 -0.700140042 10.280056 13.0806162 16.2376227 18.4222289 31.4564041 35.6637938",
     ROUNDED},
    {"group_norm 2x2 groups=1 eps=0", {"1 3 8 -8"}, "2x2:f32", "-1 1 1 -1", ROUNDED},
    {NULL},
};
