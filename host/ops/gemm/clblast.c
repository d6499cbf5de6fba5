/* The `clblast` variant: CLBlast's GEMM, on Weft's queue and with its temporary buffer from Weft's
 * pool. A bias or an epilogue is applied afterwards by cl_kernels/gemm/split_k_reduction.cl. */
#include <weft/opencl.h> /* first, since it says which OpenCL to compile for */

#include <clblast_c.h>

#include "base/integers.h"
#include "ops/core/general.h"
#include "ops/gemm/blas_calls.h"
#include "ops/gemm/variants.h"
#include "runtime/devices/status.h"
#include "runtime/memory/pool.h"

/* CLBlast adds its terms one by one. To stay within the error bound, K is cut into at most
 * MOST_K_BLOCKS calls of at most MOST_TERMS terms. */
enum { MOST_TERMS = 1024, MOST_K_BLOCKS = 512 };
/* The side that blocks are rounded up to, since CLBlast pads matrices to whole tiles. */
enum { WIDEST_TILE = 64 };

/* Versions before 1.6.3 give wrong results on some GPUs. */
static bool is_trusted_on(const weft_device *device) {
    int version =
        CLBLAST_VERSION_MAJOR * 10000 + CLBLAST_VERSION_MINOR * 100 + CLBLAST_VERSION_PATCH;
    return version >= 10603 || (device->type & ~CL_DEVICE_TYPE_DEFAULT) == CL_DEVICE_TYPE_CPU;
}

/* CLBlast's first call compiles for seconds, with no cache on disk, so only large GEMMs repay
 * it. */
static bool is_large(const weft_blas_call *call) {
    return weft_min(weft_min(call->rows, call->columns), call->depth) >= WIDEST_TILE &&
           weft_multiply(call->rows * call->columns, call->depth) >= 1 << 24;
}

/* Plans only the kernel that follows the GEMM, if one is needed. CLBlast's GEMM is several kernels
 * that rely on an in-order queue. It is not used for f16, which it would sum in half. */
bool weft_gemm_plan_clblast(const weft_problem *problem, weft_launch *launch) {
    weft_product product;
    weft_blas_batch batch;
    if (!is_trusted_on(problem->device) || problem->is_out_of_order || problem->images ||
        problem->misaligned || !weft_as_blas_calls(problem, &product, &batch) ||
        weft_divide_up(batch.first.depth, MOST_TERMS) > MOST_K_BLOCKS ||
        (!problem->is_forced && !is_large(&batch.first)))
        return false;
    if (problem->call->then || problem->call->epilogue ||
        weft_problem_operands(problem) > OPERAND_BIAS) {
        split_k_args args = {
            weft_general_launch(&product.problem, "gemm/split_k_reduction", 1, launch),
            .split_count = 1};
        args.partial_sums = args.general.views[OPERAND_OUTPUT];
        weft_text_add(&launch->options, " -DIS_IN_OUTPUT=1");
        WEFT_LAUNCH_SET_ARGS(launch, args);
    }
    return true;
}

static weft_status status_of(CLBlastStatusCode code) {
    /* CLBlast passes OpenCL's codes on, and its own lie below them. */
    const int lowest_opencl_code = -100;
    if (code >= lowest_opencl_code)
        return weft_opencl_status(code, "run CLBlast's GEMM");
    return WEFT_FAIL(WEFT_DEVICE_ERROR, "CLBlast's GEMM failed with its status %d", code);
}

static size_t leading_dimension(const weft_matrix *steps) {
    return (size_t)(steps->column_step == 1 ? steps->row_step : steps->column_step);
}

static CLBlastTranspose transposition(const weft_blas_call *call, int operand) {
    bool is_like_output = (call->operands[operand].column_step == 1) ==
                          (call->operands[OPERAND_OUTPUT].column_step == 1);
    return is_like_output ? CLBlastTransposeNo : CLBlastTransposeYes;
}

/* Runs of arguments that CLBlast's functions share: the layout, the transpositions, M, N and K; and
 * a matrix's offset and leading dimension. */
#define SIZES_OF(call)                                                                             \
    (call)->operands[OPERAND_OUTPUT].column_step == 1 ? CLBlastLayoutRowMajor                      \
                                                      : CLBlastLayoutColMajor,                     \
        transposition(call, OPERAND_X), transposition(call, OPERAND_WEIGHTS), (call)->rows,        \
        (call)->columns, (call)->depth
#define PLACE_OF(call, operand)                                                                    \
    (call)->operands[operand].offset, leading_dimension(&(call)->operands[operand])

static weft_status ask_scratch(weft_context *context, const weft_blas_call *call, size_t *bytes) {
    return status_of(CLBlastSGemmTempBufferSize(
        SIZES_OF(call), PLACE_OF(call, OPERAND_X), PLACE_OF(call, OPERAND_WEIGHTS),
        PLACE_OF(call, OPERAND_OUTPUT), &context->queues[WEFT_COMPUTE], bytes));
}

/* Makes one call. `buffers` are the three matrices', and then any temporary. CLBlast takes no
 * events to wait for, and returns one for only its last kernel. So a barrier on each side of the
 * call stands for it, and the second also covers whatever was queued before a failure. */
static weft_status multiply(weft_context *context, const weft_blas_call *call,
                            weft_buffer *const *buffers, int count) {
    WEFT_TRY(weft_launch_barrier(context, buffers, count));
    weft_status status = status_of(CLBlastSgemmWithTempBuffer(
        SIZES_OF(call), 1, buffers[OPERAND_X]->memory, PLACE_OF(call, OPERAND_X),
        buffers[OPERAND_WEIGHTS]->memory, PLACE_OF(call, OPERAND_WEIGHTS), call->adds_to_output,
        buffers[OPERAND_OUTPUT]->memory, PLACE_OF(call, OPERAND_OUTPUT),
        &context->queues[WEFT_COMPUTE], NULL,
        count > WEFT_MATRICES ? buffers[WEFT_MATRICES]->memory : NULL));
    context->statistics.launches += !status;
    WEFT_TRY(weft_launch_barrier(context, buffers, count));
    return status;
}

static weft_status multiply_with_scratch(weft_context *context, const weft_blas_call *call,
                                         weft_buffer *const *operands) {
    size_t bytes;
    WEFT_TRY(ask_scratch(context, call, &bytes));
    weft_buffer *buffers[WEFT_MATRICES + 1] = {operands[0], operands[1], operands[2]};
    if (bytes == 0)
        return multiply(context, call, buffers, WEFT_MATRICES);
    WEFT_TRY(weft_pool_take(context, (weft_storage){bytes}, &buffers[WEFT_MATRICES]));
    weft_status status = multiply(context, call, buffers, WEFT_MATRICES + 1);
    weft_pool_return(context, buffers[WEFT_MATRICES]);
    return status;
}

static int64_t *longest_side(weft_blas_call *call) {
    int64_t *side = call->rows >= call->columns ? &call->rows : &call->columns;
    return *side >= call->depth ? side : &call->depth;
}

/* Shrinks `block`, which starts as a whole call, until its K is short enough and its temporary
 * buffer is at most `most_bytes`, or no side is above WIDEST_TILE. The temporary holds padded
 * copies of the matrices. It is largest when they have offsets, since then all three are copied. */
static weft_status choose_block(weft_context *context, size_t most_bytes, weft_blas_call *block) {
    int64_t k_blocks = weft_divide_up(block->depth, MOST_TERMS);
    block->depth =
        weft_min(weft_round_up(weft_divide_up(block->depth, k_blocks), WIDEST_TILE), block->depth);
    for (int operand = 0; operand < WEFT_MATRICES; operand++)
        block->operands[operand].offset = 1;
    size_t bytes;
    WEFT_TRY(ask_scratch(context, block, &bytes));
    while (bytes > most_bytes && *longest_side(block) > WIDEST_TILE) {
        int64_t *side = longest_side(block);
        *side = weft_round_up(weft_divide_up(*side, 2), WIDEST_TILE);
        WEFT_TRY(ask_scratch(context, block, &bytes));
    }
    return WEFT_OK;
}

static weft_status multiply_in_blocks(weft_context *context, weft_blas_call whole,
                                      const weft_blas_call *block, weft_buffer *const *buffers) {
    for (int64_t row = 0; row < whole.rows; row += block->rows) {
        for (int64_t column = 0; column < whole.columns; column += block->columns) {
            for (int64_t term = 0; term < whole.depth; term += block->depth) {
                weft_blas_call call = weft_blas_call_block(&whole, block, row, column, term);
                WEFT_TRY(multiply_with_scratch(context, &call, buffers));
            }
        }
    }
    return WEFT_OK;
}

/* Enqueues the GEMMs of a problem that weft_gemm_plan_clblast() has accepted. The calls are made
 * one by one, since CLBlast's batched GEMM would allocate outside the pool. */
weft_status weft_gemm_call_clblast(weft_context *context, const weft_problem *problem,
                                   weft_buffer *const *buffers) {
    weft_product product;
    weft_blas_batch batch = {0};
    weft_as_blas_calls(problem, &product, &batch);
    weft_blas_call block = batch.first;
    WEFT_TRY(choose_block(context, (size_t)weft_product_bytes(problem), &block));
    for (int64_t number = 0; number < batch.calls; number++)
        WEFT_TRY(
            multiply_in_blocks(context, weft_blas_call_numbered(&batch, number), &block, buffers));
    return WEFT_OK;
}
