/* The planners of the search family, and the kernel arguments that they share. */
#ifndef WEFT_OPS_SEARCH_PLANNERS_H
#define WEFT_OPS_SEARCH_PLANNERS_H

#include "cl_kernels/search/args.h"
#include "ops/core/problem.h"

bool weft_argsort_plan_general(const weft_problem *problem, weft_launch *launch);
bool weft_nms_plan_general(const weft_problem *problem, weft_launch *launch);
bool weft_nonzero_plan_general(const weft_problem *problem, weft_launch *launch);

bool weft_argsort_plan_rows(const weft_problem *problem, weft_launch *launch);
bool weft_nms_plan_rows(const weft_problem *problem, weft_launch *launch);
bool weft_nonzero_plan_rows(const weft_problem *problem, weft_launch *launch);

/* A problem of argsort or nms, as rows that are sorted. */
typedef struct {
    weft_view input, output; /* with the sorted axis last */
    int64_t count, length;
    int64_t places; /* in a row of the output */
    bool is_descending, has_wide_keys;
} weft_sorted_rows;

weft_sorted_rows weft_argsort_rows(const weft_problem *problem);
weft_sorted_rows weft_nms_rows(const weft_problem *problem);

/* Those that take a launch also add the options that go with the arguments. */
rows_args weft_rows_args(const weft_problem *problem, const weft_sorted_rows *rows,
                         weft_launch *launch);
boxes_args weft_boxes_args(const weft_problem *problem);
/* Cuts x into at most `most_chunks` chunks, whose length is a multiple of `unit`. */
nonzero_args weft_nonzero_args(const weft_problem *problem, int64_t most_chunks, int64_t unit,
                               weft_launch *launch);

#endif
