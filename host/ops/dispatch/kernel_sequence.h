/* A kernel sequence is the built kernels that a variant has planned for one problem, kept so that
 * they can be queued many times. They run in this order, and a sequence need not have all three: a
 * kernel that packs the weights, the main kernel, and a final kernel that combines the main one's
 * partial results. The main kernel may run in several passes. */
#ifndef WEFT_OPS_DISPATCH_KERNEL_SEQUENCE_H
#define WEFT_OPS_DISPATCH_KERNEL_SEQUENCE_H

#include "ops/core/problem.h"

typedef struct {
    const weft_variant *variant;
    weft_prepared_kernel main_kernel, pack_kernel, final_kernel;
    size_t scratch_bytes;      /* for the partial results; 0 if the kernels take none */
    weft_storage packed;       /* for the packed weights; 0 bytes if they are read as they are */
    weft_digest packed_recipe; /* identifies the way of packing, to find a copy that is kept */
    bool reads_unpacked_too;
    bool lacks_programs; /* they are in the problem's `missing_programs`, so it can't be queued */
    int passes;          /* how often the main kernel is launched; 0 stands for once */
} weft_kernel_sequence;

/* The buffers that a sequence may need besides its operands'. One that is needed and is NULL here
 * is borrowed from the pool. */
typedef struct {
    /* The packed copy of constant weights, or room for that of other weights. */
    weft_buffer *packed;
    weft_buffer *scratch;
    weft_buffer *status; /* for a call that reports faults; a borrowed one is never read */
} weft_spares;

/* What planning alone tells of a sequence, with nothing compiled. The tuner uses it to skip choices
 * that come to the same launches. */
typedef struct {
    weft_digest launches; /* equal for sequences with the same kernels, sizes and arguments */
    bool is_built;        /* the context has already built all of the sequence's programs */
} weft_sketch;

/* Plans the sequence without building it. False if the variant does not suit the problem. */
bool weft_sequence_sketch(const weft_context *context, const weft_variant *variant,
                          const weft_problem *problem, weft_sketch *sketch);
/* Plans and builds the sequence. It returns WEFT_UNSUPPORTED, with no message, if the variant does
 * not suit the problem. */
weft_status weft_sequence_prepare(weft_context *context, const weft_variant *variant,
                                  const weft_problem *problem, weft_kernel_sequence *sequence);
/* Queues the kernel that packs the weights into `copy`. */
weft_status weft_sequence_pack(weft_context *context, weft_queue queue,
                               const weft_kernel_sequence *sequence, weft_buffer *weights,
                               weft_buffer *copy);
/* Queues the sequence. `buffers` starts with the operands' buffers, and must have room for
 * WEFT_KERNEL_BUFFERS, since the spares are appended to it. */
weft_status weft_sequence_enqueue(weft_context *context, const weft_problem *problem,
                                  const weft_kernel_sequence *sequence, weft_buffer **buffers,
                                  weft_spares spares);
/* Replaces the number that the kernel's arguments start with: a pass's, or a random op's draw. */
void weft_prepared_kernel_renumber(weft_prepared_kernel *kernel, uint32_t number);

#endif
