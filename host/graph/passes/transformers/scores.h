/* Finds what a net does between the two matrix products of an attention. attention.c rewrites what
 * is found here. */
#ifndef WEFT_GRAPH_PASSES_TRANSFORMERS_SCORES_H
#define WEFT_GRAPH_PASSES_TRANSFORMERS_SCORES_H

#include "graph/passes/edit.h"

enum { WEFT_MOST_SCORE_STEPS = 12 };

/* One node on the way from the product of queries and keys to the softmax. */
typedef struct {
    enum {
        WEFT_RESHAPES_SCORES, /* only the axes before the last two, or only widens the type */
        WEFT_SCALES_SCORES,   /* multiplies them by `number` */
        WEFT_SCALES_ROWS,     /* multiplies them by `operand`, which is the same for all keys */
        WEFT_CLAMPS_SCORES,   /* raises them to at least `number` */
        WEFT_CAPS_SCORES,     /* takes their tanh */
        WEFT_ADDS_TO_SCORES,  /* adds `operand` */
        WEFT_FILLS_SCORES,    /* puts `number` where the bools `operand` are `fills_where` */
    } kind;
    weft_value *result, *operand;
    double number;
    bool fills_where;
} weft_score_step;

typedef struct {
    const weft_node *product; /* the matmul of the queries and the transposed keys */
    int step_count;
    weft_score_step steps[WEFT_MOST_SCORE_STEPS]; /* the last one first */
    bool zeroes_nans;                             /* the softmax's NaNs are replaced by 0 */
} weft_scores;

/* Whether `weights` is the softmax, along the last axis, of such steps on a product. No other node
 * may read the product or anything after it. */
bool weft_find_scores(const weft_value *weights, weft_scores *found);

/* Whether the two have the same last two sizes, so that a reshape of one to the other only regroups
 * its matrices. */
bool weft_has_same_matrices(const weft_value *a, const weft_value *b);
/* The x of a permute that only swaps x's last two axes, or NULL. */
weft_value *weft_transposed_in(const weft_value *value);

#endif
