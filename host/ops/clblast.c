/* The `clblast` variant: CLBlast's GEMM, on Weft's queue and with a temporary from its pool. */
#include <weft/opencl.h> /* first, since it says which OpenCL to compile for */

#include <clblast_c.h>

#include "base/integers.h"
#include "ops/general.h"
#include "ops/product.h"
#include "runtime/pool.h"
#include "runtime/status.h"

enum { MATRICES = OPERAND_WEIGHTS + 1, MOST_LOOPS = PLAN_BATCH_AXES + 3 };

typedef struct {
    int64_t offset, row_step, column_step;
} matrix;

/* One call. The operands are rows x columns, rows x depth, and depth x columns. */
typedef struct {
    int64_t rows, columns, depth;
    matrix operands[MATRICES];
} gemm;

typedef struct {
    int64_t size, steps[MATRICES];
} loop;

typedef struct {
    gemm first;
    int loop_count;
    int64_t calls;
    loop loops[MOST_LOOPS];
} gemm_batch;

/* Earlier versions give wrong results on some GPUs. */
static bool is_trusted_on(const weft_device *device) {
    int version =
        CLBLAST_VERSION_MAJOR * 10000 + CLBLAST_VERSION_MINOR * 100 + CLBLAST_VERSION_PATCH;
    return version >= 10603 || (device->type & ~CL_DEVICE_TYPE_DEFAULT) == CL_DEVICE_TYPE_CPU;
}

static bool is_plain(const weft_product *product) {
    const product_plan *plan = &product->plan;
    for (int operand = 0; operand < MATRICES; operand++) {
        const weft_view *view = &product->job.views[operand];
        if (weft_job_operand(&product->job, operand)->type != WEFT_F32 || view->block > 1)
            return false;
    }
    for (const sweep_plan *const *sweep = (const sweep_plan *[]){&plan->y, &plan->x, NULL}; *sweep;
         sweep++)
        if ((*sweep)->taps > 1 || (*sweep)->stride > 1 ||
            (*sweep)->input_size != (*sweep)->output_size)
            return false;
    return plan->groups == 1 && plan->channels > 0;
}

static void add_loop(gemm_batch *batch, loop more) {
    batch->loops[batch->loop_count++] = more;
    batch->calls *= more.size;
}

/* An axis joins the rows if it carries on at their spacing, and is otherwise looped over. */
static void add_rows(gemm_batch *batch, int64_t size, axis_plan output, axis_plan x) {
    gemm *first = &batch->first;
    matrix *c = &first->operands[OPERAND_OUTPUT], *a = &first->operands[OPERAND_X];
    if (first->rows == 1) {
        c->row_step = output.stride;
        a->row_step = x.stride;
    }
    if (first->rows == 1 || size == 1 ||
        (output.stride == c->row_step * first->rows && x.stride == a->row_step * first->rows))
        first->rows *= size;
    else
        add_loop(batch, (loop){size, {output.stride, x.stride}});
}

/* BLAS wants one step of 1, and another that clears a line; an axis of one element has any. */
static bool settle_steps(matrix *steps, int64_t rows, int64_t columns) {
    if (rows == 1)
        steps->row_step = steps->column_step == 1 ? columns : 1;
    else if (columns == 1)
        steps->column_step = steps->row_step == 1 ? rows : 1;
    return steps->column_step == 1 ? steps->row_step >= columns
                                   : steps->row_step == 1 && steps->column_step >= rows;
}

static bool as_gemms(const weft_job *job, weft_product *product, gemm_batch *batch) {
    if (!job->call->op->product(job, product) || !is_plain(product))
        return false;
    const product_plan *plan = &product->plan;
    const operand_plan *c = &plan->operands[OPERAND_OUTPUT], *a = c + OPERAND_X,
                       *b = c + OPERAND_WEIGHTS;
    *batch = (gemm_batch){.first = {1,
                                    plan->columns,
                                    plan->channels,
                                    {{c->offset, 0, c->channel.stride},
                                     {a->offset, 0, a->channel.stride},
                                     {b->offset, b->channel.stride, b->image.stride}}},
                          .calls = 1};
    add_rows(batch, plan->x.output_size, c->x, a->x);
    add_rows(batch, plan->y.output_size, c->y, a->y);
    add_rows(batch, plan->images, c->image, a->image);
    for (int axis = 0; axis < PLAN_BATCH_AXES && plan->batch_size[axis]; axis++)
        add_loop(batch,
                 (loop){plan->batch_size[axis],
                        {c->batch[axis].stride, a->batch[axis].stride, b->batch[axis].stride}});
    gemm *first = &batch->first;
    return settle_steps(&first->operands[OPERAND_OUTPUT], first->rows, first->columns) &&
           settle_steps(&first->operands[OPERAND_X], first->rows, first->depth) &&
           settle_steps(&first->operands[OPERAND_WEIGHTS], first->depth, first->columns);
}

/* Its tiles are up to 64 a side, and its first call compiles for seconds with no cache on disk. */
static bool is_large(const gemm *one) {
    return weft_min(weft_min(one->rows, one->columns), one->depth) >= 64 &&
           weft_multiply(one->rows * one->columns, one->depth) >= 1 << 24;
}

/* Its GEMM of several kernels relies on the queue's order, and its half GEMM sums in half. */
bool weft_clblast_plan(const weft_job *job, weft_launch *launch) {
    weft_product product;
    gemm_batch batch;
    if (!is_trusted_on(job->device) || job->is_out_of_order || !as_gemms(job, &product, &batch) ||
        (!job->is_forced && !is_large(&batch.first)))
        return false;
    if (job->call->then || weft_job_operands(job) > OPERAND_BIAS) {
        map_plan plan = weft_general_launch(&product.job, "product_finish", 1, launch);
        WEFT_LAUNCH_SET_PLAN(launch, plan);
    }
    return true;
}

static weft_status status_of(CLBlastStatusCode code) {
    const int lowest_opencl_code = -100;
    if (code >= lowest_opencl_code)
        return weft_opencl_status(code, "run CLBlast's GEMM");
    return WEFT_FAIL(WEFT_DEVICE_ERROR, "CLBlast's GEMM failed with its status %d", code);
}

static size_t leading(const matrix *steps) {
    return (size_t)(steps->column_step == 1 ? steps->row_step : steps->column_step);
}

static CLBlastTranspose transposition(const gemm *one, int operand) {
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

static weft_status ask_scratch(weft_context *context, const gemm *one, size_t *bytes) {
    return status_of(CLBlastSGemmTempBufferSize(
        SIZES_OF(one), PLACE_OF(one, OPERAND_X), PLACE_OF(one, OPERAND_WEIGHTS),
        PLACE_OF(one, OPERAND_OUTPUT), &context->queues[WEFT_COMPUTE], bytes));
}

/* GEMM takes no events to wait for, and gives one for only its last kernel. A barrier on each side
 * stands for it, and the second also for whatever it queued before a failure. */
static weft_status multiply(weft_context *context, const gemm *one, weft_buffer *const *buffers,
                            int count) {
    WEFT_TRY(weft_launch_barrier(context, buffers, count));
    weft_status status = status_of(CLBlastSgemmWithTempBuffer(
        SIZES_OF(one), 1, buffers[OPERAND_X]->memory, PLACE_OF(one, OPERAND_X),
        buffers[OPERAND_WEIGHTS]->memory, PLACE_OF(one, OPERAND_WEIGHTS), 0,
        buffers[OPERAND_OUTPUT]->memory, PLACE_OF(one, OPERAND_OUTPUT),
        &context->queues[WEFT_COMPUTE], NULL, count > MATRICES ? buffers[MATRICES]->memory : NULL));
    context->statistics.launches += !status;
    WEFT_TRY(weft_launch_barrier(context, buffers, count));
    return status;
}

static weft_status multiply_with_scratch(weft_context *context, const gemm *one,
                                         weft_buffer *const *operands, size_t bytes) {
    weft_buffer *buffers[MATRICES + 1] = {operands[0], operands[1], operands[2]};
    if (bytes == 0)
        return multiply(context, one, buffers, MATRICES);
    WEFT_TRY(weft_pool_take(context, bytes, &buffers[MATRICES]));
    weft_status status = multiply(context, one, buffers, MATRICES + 1);
    weft_pool_return(context, buffers[MATRICES]);
    return status;
}

/* The temporary holds padded copies of the matrices, so fewer rows at a time make it smaller. */
static weft_status multiply_in_bands(weft_context *context, gemm rest, size_t most_bytes,
                                     weft_buffer *const *buffers) {
    for (gemm band = rest; rest.rows > 0; band = rest) {
        size_t bytes;
        WEFT_TRY(ask_scratch(context, &band, &bytes));
        while (bytes > most_bytes && band.rows > 64) {
            band.rows = weft_round_up(weft_divide_up(band.rows, 2), 64);
            WEFT_TRY(ask_scratch(context, &band, &bytes));
        }
        WEFT_TRY(multiply_with_scratch(context, &band, buffers, bytes));
        rest.rows -= band.rows;
        for (int operand = OPERAND_OUTPUT; operand <= OPERAND_X; operand++)
            rest.operands[operand].offset += band.rows * rest.operands[operand].row_step;
    }
    return WEFT_OK;
}

static gemm gemm_numbered(const gemm_batch *batch, int64_t number) {
    gemm one = batch->first;
    for (const loop *axis = batch->loops; axis < batch->loops + batch->loop_count; axis++) {
        for (int operand = 0; operand < MATRICES; operand++)
            one.operands[operand].offset += number % axis->size * axis->steps[operand];
        number /= axis->size;
    }
    return one;
}

/* Its batched GEMM would allocate behind the pool's back. */
weft_status weft_clblast_call(weft_context *context, const weft_job *job,
                              weft_buffer *const *buffers) {
    weft_product product;
    gemm_batch batch = {0};
    as_gemms(job, &product, &batch);
    for (int64_t number = 0; number < batch.calls; number++)
        WEFT_TRY(multiply_in_bands(context, gemm_numbered(&batch, number),
                                   (size_t)weft_product_bytes(job), buffers));
    return WEFT_OK;
}
