/* The `clblast` variant: CLBlast's GEMM, on Weft's queue and with a temporary from its pool. */
#include <weft/opencl.h> /* first, since it says which OpenCL to compile for */

#include <clblast_c.h>

#include "base/integers.h"
#include "ops/core/general.h"
#include "ops/gemm/blas_calls.h"
#include "runtime/devices/status.h"
#include "runtime/memory/pool.h"

/* GEMM adds its terms up one by one. So many at a time, in so many turns, stay within the bound. */
enum { MOST_TERMS = 1024, MOST_TURNS = 512 };
enum { WIDEST_TILE = 64 };

/* Earlier versions give wrong results on some GPUs. */
static bool is_trusted_on(const weft_device *device) {
    int version =
        CLBLAST_VERSION_MAJOR * 10000 + CLBLAST_VERSION_MINOR * 100 + CLBLAST_VERSION_PATCH;
    return version >= 10603 || (device->type & ~CL_DEVICE_TYPE_DEFAULT) == CL_DEVICE_TYPE_CPU;
}

/* Its first call compiles for seconds, with no cache on disk. */
static bool is_large(const weft_gemm *one) {
    return weft_min(weft_min(one->rows, one->columns), one->depth) >= WIDEST_TILE &&
           weft_multiply(one->rows * one->columns, one->depth) >= 1 << 24;
}

/* Its GEMM of several kernels relies on the queue's order, and its half GEMM sums in half. */
bool weft_clblast_plan(const weft_problem *problem, weft_launch *launch) {
    weft_product product;
    weft_gemm_batch batch;
    if (!is_trusted_on(problem->device) || problem->is_out_of_order || problem->images ||
        problem->misaligned || !weft_as_gemms(problem, &product, &batch) ||
        weft_divide_up(batch.first.depth, MOST_TERMS) > MOST_TURNS ||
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
    const int lowest_opencl_code = -100;
    if (code >= lowest_opencl_code)
        return weft_opencl_status(code, "run CLBlast's GEMM");
    return WEFT_FAIL(WEFT_DEVICE_ERROR, "CLBlast's GEMM failed with its status %d", code);
}

static size_t leading(const weft_matrix *steps) {
    return (size_t)(steps->column_step == 1 ? steps->row_step : steps->column_step);
}

static CLBlastTranspose transposition(const weft_gemm *one, int operand) {
    bool is_like_output = (one->operands[operand].column_step == 1) ==
                          (one->operands[OPERAND_OUTPUT].column_step == 1);
    return is_like_output ? CLBlastTransposeNo : CLBlastTransposeYes;
}

#define SIZES_OF(one)                                                                              \
    (one)->operands[OPERAND_OUTPUT].column_step == 1 ? CLBlastLayoutRowMajor                       \
                                                     : CLBlastLayoutColMajor,                      \
        transposition(one, OPERAND_X), transposition(one, OPERAND_WEIGHTS), (one)->rows,           \
        (one)->columns, (one)->depth
#define PLACE_OF(one, operand) (one)->operands[operand].offset, leading(&(one)->operands[operand])

static weft_status ask_scratch(weft_context *context, const weft_gemm *one, size_t *bytes) {
    return status_of(CLBlastSGemmTempBufferSize(
        SIZES_OF(one), PLACE_OF(one, OPERAND_X), PLACE_OF(one, OPERAND_WEIGHTS),
        PLACE_OF(one, OPERAND_OUTPUT), &context->queues[WEFT_COMPUTE], bytes));
}

/* GEMM takes no events to wait for, and gives one for only its last kernel. A barrier on each side
 * stands for it, and the second also for whatever it queued before a failure. */
static weft_status multiply(weft_context *context, const weft_gemm *one,
                            weft_buffer *const *buffers, int count) {
    WEFT_TRY(weft_launch_barrier(context, buffers, count));
    weft_status status = status_of(CLBlastSgemmWithTempBuffer(
        SIZES_OF(one), 1, buffers[OPERAND_X]->memory, PLACE_OF(one, OPERAND_X),
        buffers[OPERAND_WEIGHTS]->memory, PLACE_OF(one, OPERAND_WEIGHTS), one->adds_to_output,
        buffers[OPERAND_OUTPUT]->memory, PLACE_OF(one, OPERAND_OUTPUT),
        &context->queues[WEFT_COMPUTE], NULL,
        count > WEFT_MATRICES ? buffers[WEFT_MATRICES]->memory : NULL));
    context->statistics.launches += !status;
    WEFT_TRY(weft_launch_barrier(context, buffers, count));
    return status;
}

static weft_status multiply_with_scratch(weft_context *context, const weft_gemm *one,
                                         weft_buffer *const *operands) {
    size_t bytes;
    WEFT_TRY(ask_scratch(context, one, &bytes));
    weft_buffer *buffers[WEFT_MATRICES + 1] = {operands[0], operands[1], operands[2]};
    if (bytes == 0)
        return multiply(context, one, buffers, WEFT_MATRICES);
    WEFT_TRY(weft_pool_take(context, (weft_storage){bytes}, &buffers[WEFT_MATRICES]));
    weft_status status = multiply(context, one, buffers, WEFT_MATRICES + 1);
    weft_pool_return(context, buffers[WEFT_MATRICES]);
    return status;
}

static int64_t *longest_side(weft_gemm *one) {
    int64_t *side = one->rows >= one->columns ? &one->rows : &one->columns;
    return *side >= one->depth ? side : &one->depth;
}

/* The temporary holds padded copies of the matrices, so smaller parts make it smaller. It is
 * largest for a part at an offset, since then all three are copied. */
static weft_status choose_part(weft_context *context, size_t most_bytes, weft_gemm *part) {
    int64_t turns = weft_divide_up(part->depth, MOST_TERMS);
    part->depth =
        weft_min(weft_round_up(weft_divide_up(part->depth, turns), WIDEST_TILE), part->depth);
    for (int operand = 0; operand < WEFT_MATRICES; operand++)
        part->operands[operand].offset = 1;
    size_t bytes;
    WEFT_TRY(ask_scratch(context, part, &bytes));
    while (bytes > most_bytes && *longest_side(part) > WIDEST_TILE) {
        int64_t *side = longest_side(part);
        *side = weft_round_up(weft_divide_up(*side, 2), WIDEST_TILE);
        WEFT_TRY(ask_scratch(context, part, &bytes));
    }
    return WEFT_OK;
}

static weft_status multiply_in_parts(weft_context *context, weft_gemm whole, const weft_gemm *part,
                                     weft_buffer *const *buffers) {
    for (int64_t row = 0; row < whole.rows; row += part->rows) {
        for (int64_t column = 0; column < whole.columns; column += part->columns) {
            for (int64_t term = 0; term < whole.depth; term += part->depth) {
                weft_gemm one = weft_gemm_part(&whole, part, row, column, term);
                WEFT_TRY(multiply_with_scratch(context, &one, buffers));
            }
        }
    }
    return WEFT_OK;
}

/* Its batched GEMM would allocate behind the pool's back. */
weft_status weft_clblast_call(weft_context *context, const weft_problem *problem,
                              weft_buffer *const *buffers) {
    weft_product product;
    weft_gemm_batch batch = {0};
    weft_as_gemms(problem, &product, &batch);
    weft_gemm part = batch.first;
    WEFT_TRY(choose_part(context, (size_t)weft_product_bytes(problem), &part));
    for (int64_t number = 0; number < batch.calls; number++)
        WEFT_TRY(multiply_in_parts(context, weft_gemm_numbered(&batch, number), &part, buffers));
    return WEFT_OK;
}
