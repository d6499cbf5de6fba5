/* A memory plan says where each value of a net lies, and which nodes then still need a launch. Many
 * values may lie in one block of memory: views of each other, the inputs of a concat with its
 * result, and a result that overwrites its input.
 *
 * This file has the plan's types and the two ways to place a value. The rest of the folder is a
 * stack, in which each file uses only those listed before it:
 *
 *   sharing.h       which views and concats need no launch
 *   layouts.h       the layout of a value that gets a new block
 *   destinations.h  values that are written straight into an output or a concat's result
 *   tied_weights.h  the layout of a matrix that is both a table and a layer's weights
 *   arena.h         the buffer or image and the offset of each block, by interval_index.h
 *   planning.h      the driver, which makes a whole plan
 *
 * A time is a node's position in the net, from 0. */
#ifndef WEFT_GRAPH_MEMORY_PLAN_H
#define WEFT_GRAPH_MEMORY_PLAN_H

#include "graph/ir/net.h"
#include "graph/ir/signature.h"

typedef enum {
    WEFT_CALLERS_BLOCK,  /* an input or an output of the graph, which the caller provides */
    WEFT_CONSTANT_BLOCK, /* a constant, such as a layer's weights */
    WEFT_ARENA_BLOCK,    /* an intermediate result, which lies in the graph's arena */
} weft_block_kind;

/* A stretch of memory that holds one value, or several that share it. */
typedef struct weft_block {
    weft_block_kind kind;
    const weft_value *value; /* the value that the block was made for; NULL in a caller's block */
    int value_count;         /* how many values are placed in the block */
    int first, last;         /* the block is alive between these times, both included */
    size_t bytes;
    bool is_image, may_be_misaligned;
    bool prefers_image; /* the arena makes the block an image if it can afford one */
    bool is_tied;       /* its constant is not row-major, and is not to be packed: tied_weights.h */
    int64_t fixed_run;  /* as in weft_open_sizes, for all the values in the block */
    /* In a caller's block, the tensor's number among the inputs and then the outputs. In an arena
     * block, the number of its chunk. In a constant's block, its slot in the executable. */
    int index;
    size_t offset; /* of an arena block within its chunk, in bytes */
} weft_block;

/* Where a value's elements lie. */
typedef struct {
    weft_block *block; /* NULL until the value is placed */
    weft_view view;    /* relative to the start of the block */
} weft_place;

/* A value's place, and what is known of the value for choosing that place. */
typedef struct {
    weft_place place;
    /* The times when the value is computed and last read. A read of a view of it counts too. */
    int made, last_read;
    bool is_feature; /* it is a feature map: an N,C,H,W tensor of the kind that convolutions use */
    bool needs_no_launch; /* it is in its place without a launch of its node */
    /* The results of the view ops that read this value are a list, which starts at this value's
     * `first_view` and goes on by each result's `next_view`. */
    weft_value *first_view, *next_view;
    weft_view trial; /* scratch for layouts.c: the value's view in the layout that is being tried */
} weft_placement;

/* One thing to launch: either a node, or a copy of a value. */
typedef struct {
    const weft_node *node;    /* NULL for a copy */
    const weft_value *copied; /* NULL for a node */
    const char *sources;      /* the name for reports and errors, as in a node */
    weft_description output;
    weft_place place; /* where the output is written */
} weft_task;

/* A chunk of the arena is one OpenCL buffer or image, in which arena blocks lie. */
typedef struct {
    weft_storage storage;
    weft_type type; /* the element type of an image; 0 for a buffer */
} weft_chunk;

/* The arrays are allocated from the net, and are freed with the net. */
typedef struct {
    weft_net *net;
    const weft_profile *profile;
    const weft_device *device;
    const weft_signature *tensors; /* the caller's inputs and then its outputs */
    weft_placement *placements;    /* indexed by a value's number */
    int block_count, task_count, chunk_count;
    weft_block *blocks; /* the caller's come first, in the order of `tensors` */
    weft_task *tasks;   /* in the order that they run in */
    weft_chunk *chunks;
    size_t live_bytes; /* the most that the arena blocks hold at one time, without padding */
} weft_memory_plan;

static inline weft_placement *weft_placement_of(const weft_memory_plan *plan,
                                                const weft_value *value) {
    return &plan->placements[value->number];
}

/* Lowers the block's `fixed_run` to suit a value that lies at that place. */
void weft_place_note_open_axes(weft_place place, const weft_value *value);
/* Places the value in an existing block, and extends the block's lifetime to cover the value's. */
void weft_place_at(weft_memory_plan *plan, const weft_value *value, weft_place place);
/* Places the value in a new block, densely in that layout. */
void weft_place_alone(weft_memory_plan *plan, const weft_value *value, weft_layout layout);

/* The size of the arena: the sum over its chunks. */
size_t weft_memory_plan_bytes(const weft_memory_plan *plan);
/* The place's view relative to the start of its buffer or image, once the arena is laid out. */
weft_view weft_place_in_memory(const weft_place *place, weft_type type);

#endif
