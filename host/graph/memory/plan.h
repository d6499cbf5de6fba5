/* Where a net's values lie, and what is then left to launch. Many values may lie in one block of
 * memory: views of each other, the parts of a concat, and a result that replaces its input. */
#ifndef WEFT_GRAPH_MEMORY_PLAN_H
#define WEFT_GRAPH_MEMORY_PLAN_H

#include "graph/ir/net.h"
#include "graph/ir/signature.h"

typedef enum { WEFT_CALLERS_BLOCK, WEFT_CONSTANT_BLOCK, WEFT_OWN_BLOCK } weft_block_kind;

/* Times are the places of nodes in the net. */
typedef struct weft_block {
    weft_block_kind kind;
    const weft_value *value; /* the one that it was made for */
    int value_count;
    int first, last; /* the times when it is alive */
    size_t bytes;
    bool is_image, may_be_misaligned;
    bool prefers_image;
    /* Of a caller's block, the tensor's number among the inputs and then the outputs. Of an own
     * one, the piece. */
    int index;
    size_t offset; /* in the piece, in bytes */
} weft_block;

typedef struct {
    weft_block *block;
    weft_view view; /* from the start of the block */
} weft_place;

/* What is known of a value. */
typedef struct {
    weft_place place;
    int made, last_read;                /* times; its views' reads count too */
    bool is_feature;                    /* an image that convolutions work on */
    bool is_free;                       /* it is there without a launch of its node */
    weft_value *first_view, *next_view; /* the values that may be views of it, as a list */
    weft_view trial;                    /* while a layout is tried */
} weft_placement;

/* A node to launch, or else a value to copy. */
typedef struct {
    const weft_node *node;
    const weft_value *copied;
    const char *sources;
    weft_description output;
    weft_place place;
} weft_task;

/* A buffer or an image that own blocks lie in. */
typedef struct {
    weft_storage storage;
    weft_type type; /* of an image */
} weft_piece;

/* Its arrays are the net's. */
typedef struct {
    weft_net *net;
    const weft_profile *profile;
    const weft_device *device;
    const weft_signature *tensors;
    weft_placement *placements; /* by the values' numbers */
    int block_count, task_count, piece_count;
    weft_block *blocks;
    weft_task *tasks;
    weft_piece *pieces;
    size_t live_bytes; /* the most that own blocks hold at once, without padding */
} weft_memory_plan;

/* `tensors` are the caller's inputs and then its outputs. It needs no context. */
weft_status weft_memory_plan_create(weft_net *net, const weft_profile *profile,
                                    const weft_device *device, const weft_signature *tensors,
                                    weft_memory_plan *plan);
/* Of all the pieces. */
size_t weft_memory_plan_bytes(const weft_memory_plan *plan);
/* The place's view from the start of its buffer or image. */
weft_view weft_place_in_memory(const weft_place *place, weft_type type);

static inline weft_placement *weft_placement_of(const weft_memory_plan *plan,
                                                const weft_value *value) {
    return &plan->placements[value->number];
}

#endif
