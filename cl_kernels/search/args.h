/* The arguments of the search family's kernels. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_SEARCH_ARGS_H
#define WEFT_CL_KERNELS_SEARCH_ARGS_H

#include "cl_kernels/gpu/sort_args.h"

enum {
    FLAGS_PER_ITEM = 8, /* see search/general_nonzero.cl */
    BLOCK_BOXES = 16,
    BLOCK_FIELDS = 5, /* see search/cpu_nms.cl */
};

/* The rows to sort, which lie along the last axis of `view`. */
typedef struct {
    numbers_args numbers;
    shape_args shape; /* with 1 on the last axis, so that it numbers the rows */
    view_args view;
    unsigned int flip; /* all ones for a descending order, and else 0 */
} rows_args;

/* The entries that a work-item of a processor collects before it drops all but the wanted ones. */
#define CAPACITY(wanted, length) (2 * (wanted) + 16 < (length) ? 2 * (wanted) + 16 : (length))

/* How the work-items of a variant for processors share the rows. */
typedef struct {
    view_args output; /* has the rows along its last axis too */
    int rows, rows_per_item, length;
    int places;     /* of a row of the output */
    int item_words; /* of scratch memory for each work-item */
} row_shares_args;

/* The boxes of nms, and when one is dropped. */
typedef struct {
    view_args view;
    view_args batches; /* that view without its last two axes, lined up with the scores' */
    int is_centered, has_score_threshold;
    float iou_threshold, score_threshold;
} boxes_args;

typedef struct {
    int pass;
    rows_args rows;
    sort_args sort;
} general_argsort_args;

typedef struct {
    int pass;
    rows_args rows;
    sort_args sort;
    boxes_args boxes;
    int sort_passes, places;
    /* Where the kept boxes and their positions lie in the scratch memory, in words. */
    unsigned int kept_boxes, kept_positions;
} general_nms_args;

typedef struct {
    rows_args rows;
    row_shares_args shares;
} cpu_argsort_args;

typedef struct {
    rows_args rows;
    row_shares_args shares;
    boxes_args boxes;
} cpu_nms_args;

typedef struct {
    general_args general;
    view_args found; /* the results, as ints in the scratch memory */
} positions_args;

/* A chunk is a stretch of x's elements in row-major order, for one work-group. */
typedef struct {
    int pass;
    numbers_args numbers;
    shape_args shape;
    view_args view;
    unsigned int count, chunks, chunk_length;
    int is_dense;                    /* x lies in row-major order */
    int output_offset, missing_axes; /* for processors: the second is RANK less the rank of x */
} nonzero_args;

typedef struct {
    general_args general;
    shape_args shape; /* of x */
    int missing_axes; /* RANK less the rank of x */
    unsigned int chunks;
} coordinates_args;

#endif
