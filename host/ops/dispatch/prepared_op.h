/* A prepared op is a problem that is planned once and run many times, as a graph's steps are. It
 * has its own cl_kernel objects, which keep their arguments from run to run. The caller of each
 * function must hold the context's lock. */
#ifndef WEFT_OPS_DISPATCH_PREPARED_OP_H
#define WEFT_OPS_DISPATCH_PREPARED_OP_H

#include "ops/core/problem.h"
#include "runtime/memory/tensor.h"

typedef struct weft_prepared_op weft_prepared_op;

typedef struct {
    bool ignores_tunings;
    weft_open_sizes open;
    bool is_short_lived; /* it is for one value of an open size, and may run only once */
    /* Unless this is NULL, nothing is built. If the context lacks a program, that is listed here,
     * and the prepared op is NULL. */
    weft_program_list *missing_programs;
    /* NULL, or a table of the short-lived ops that were prepared with it, by their problems. None
     * of them may have been run or released. An op with the problem of one of them copies its plan,
     * as the later layers of a transformer do. */
    weft_hash_table *earlier_ops;
} weft_preparation;

/* Chooses a variant and builds its kernels. A variant that the context forces is used if the op has
 * it and it suits the problem. `operands` are the output, which must not be empty, and then the
 * inputs; their memory is not touched. The call is copied, with its epilogue and its shuffle. */
weft_status weft_prepared_op_create(const weft_call *call, const weft_tensor *const *operands,
                                    const weft_preparation *preparation,
                                    weft_prepared_op **prepared_op);
/* Plans the op again for other views of its operands, as a short-lived op. The inputs' shapes may
 * change, but not the output's. It is WEFT_UNSUPPORTED if the weights would have to be packed in
 * another way. After a failure, the op can only be released. */
weft_status weft_prepared_op_move(weft_context *context, weft_prepared_op *prepared_op,
                                  const weft_view *views, const weft_preparation *preparation);
/* NULL is ignored. */
void weft_prepared_op_release(weft_context *context, weft_prepared_op *prepared_op);

/* The size of the scratch buffer that a run needs. Other ops may use that buffer between runs. */
size_t weft_prepared_op_scratch_bytes(const weft_prepared_op *prepared_op);
const weft_problem *weft_prepared_op_problem(const weft_prepared_op *prepared_op);
const char *weft_prepared_op_variant(const weft_prepared_op *prepared_op);

/* How an op wants its constant weights. By default it keeps a packed copy with their buffer. A
 * graph packs them itself, with the two calls below, so that it can let the originals go. */
typedef struct {
    weft_storage
        storage;        /* of the packed copy; 0 bytes if there is none, or they are not constant */
    weft_digest recipe; /* identifies the way of packing */
    bool needs_original; /* the kernel reads the weights as they were, too */
} weft_packing;

weft_packing weft_prepared_op_packing(const weft_prepared_op *prepared_op);
/* Queues the packing with the uploads, so that it waits for none of the caller's commands. */
weft_status weft_prepared_op_pack(weft_context *context, const weft_prepared_op *prepared_op,
                                  weft_buffer *weights, weft_buffer *packed);
/* Makes every run read `packed`, which must outlive the op. Unless `has_original`, runs get a
 * placeholder for the weights, and so a run that fails can't fall back. */
void weft_prepared_op_use_packed(weft_prepared_op *prepared_op, weft_buffer *packed,
                                 bool has_original);
bool weft_prepared_op_lacks_original(const weft_prepared_op *prepared_op);
/* Changes to the general variant for good, as weft_choose_fallback() describes. */
weft_status weft_prepared_op_fall_back(weft_context *context, weft_prepared_op *prepared_op,
                                       weft_status failure);

/* Makes the later runs of a random op add `count` to its `draw`. Other ops ignore it. */
void weft_prepared_op_skip_draws(weft_prepared_op *prepared_op, uint32_t count);

/* Queues the kernels, as one op for weft_launch_begin(). The operands' buffers may change from run
 * to run, but not whether each is an image or may be misaligned. If the
 * variant fails, the op may fall back on the general one for good. */
weft_status weft_prepared_op_run(weft_context *context, weft_prepared_op *prepared_op,
                                 weft_buffer *const *operands, weft_buffer *scratch,
                                 weft_buffer *status_buffer);

#endif
