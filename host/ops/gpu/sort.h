/* Plans the passes of cl_kernels/gpu/sort.cl, for a kernel that sorts rows as a part of its work.
 */
#ifndef WEFT_OPS_GPU_SORT_H
#define WEFT_OPS_GPU_SORT_H

#include "cl_kernels/gpu/sort_args.h"
#include "ops/core/problem.h"

typedef struct {
    int64_t rows, length;
    int64_t wanted; /* how many of each row's first entries are needed; at most `length` */
    bool has_wide_keys;
} weft_sort_task;

typedef struct {
    sort_args args;
    int passes;
    int64_t items; /* the work-items that the passes need */
    /* These count in words of 32 bits. An entry's first word is its position. */
    int64_t entry_words, memory_words;
    int64_t first_result; /* where the first row's entries are in the end */
} weft_sort_plan;

/* Refuses a tensor so large that 32 bits could not address the memory for sorting it. */
weft_status weft_check_sortable(const weft_shape *shape);
/* Also adds the kernel's options to the launch. */
weft_sort_plan weft_plan_sort(const weft_problem *problem, weft_sort_task task,
                              weft_launch *launch);

#endif
