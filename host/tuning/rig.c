#include "tuning/rig.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/integers.h"
#include "base/type.h"
#include "ops/naming.h"
#include "runtime/host_access.h"
#include "runtime/packed.h"
#include "tuning/expectation.h"

enum { GUARD_ELEMENTS = 1024, ROW_ELEMENTS = TEXELS_PER_ROW * TEXEL_LANES };

/* Where an operand's elements lie in the host's copy of its memory. */
typedef struct {
    weft_view view;
    int64_t row; /* the elements in one of an image's; 0 for a buffer */
} place;

static int64_t position_of(const place *where, int64_t address) {
    return where->row ? address / ROW_ELEMENTS * where->row + address % ROW_ELEMENTS : address;
}

/* Between a row-major array and memory. With no array, it clears the elements. */
static void copy_elements(const place *where, size_t bytes, char *array, char *memory,
                          bool gathers) {
    const weft_view *view = &where->view;
    weft_shape rows = view->shape;
    bool has_rows = rows.rank > 0 && view->block_axis != rows.rank - 1;
    rows.rank -= has_rows;
    int64_t length = has_rows ? rows.size[rows.rank] : 1, index[WEFT_MAX_RANK] = {0}, at = 0;
    int64_t step = has_rows ? view->stride[rows.rank] : 0;
    if (weft_shape_count(&view->shape) == 0)
        return;
    do {
        int64_t first = weft_view_address(view, index);
        for (int64_t along = 0; along < length; along++, at++) {
            char *element = memory + position_of(where, first + along * step) * (int64_t)bytes;
            if (!array)
                memset(element, 0, bytes);
            else if (gathers)
                memcpy(array + at * (int64_t)bytes, element, bytes);
            else
                memcpy(element, array + at * (int64_t)bytes, bytes);
        }
    } while (weft_shape_next(&rows, index));
}

static int64_t count_of(const weft_tensor *tensor) {
    return weft_shape_count(&tensor->view.shape);
}

static size_t element_bytes(const weft_tensor *tensor) {
    return (size_t)weft_type_of(tensor->type)->bytes;
}

/* NaN, or a large integer. */
static void *poison(const weft_tensor *tensor, void *memory) {
    int byte = weft_type_of(tensor->type)->is_float ? 0xff : 0x7b;
    return memory ? memset(memory, byte, (size_t)count_of(tensor) * element_bytes(tensor)) : NULL;
}

static void *allocate_poison(const weft_tensor *tensor) {
    return poison(tensor, malloc((size_t)count_of(tensor) * element_bytes(tensor)));
}

static weft_status transfer(weft_tensor *tensor, weft_queue direction, void *memory) {
    cl_event event;
    WEFT_TRY(weft_host_copy(tensor, direction, memory, &event));
    return weft_host_wait(tensor->context, event);
}

static weft_status create_operand(weft_rig *rig, const weft_subject *subject, int operand,
                                  place *where) {
    const weft_tensor *model = &subject->operands[operand];
    weft_description memory = {model->type, .layout = WEFT_NCHW};
    *where = (place){model->view};
    if (weft_job_is_image(&rig->job, operand)) {
        int64_t last = weft_max(weft_view_end(&where->view) - 1, 0);
        where->row = weft_round_up(last % ROW_ELEMENTS + 1, TEXEL_LANES);
        memory.shape =
            WEFT_SHAPE(1, TEXEL_LANES, last / ROW_ELEMENTS + 1, where->row / TEXEL_LANES);
        memory.layout = WEFT_IMAGE;
    } else {
        where->view.offset = GUARD_ELEMENTS + weft_view_phase(&model->view, model->type);
        rig->job.views[operand].offset = where->view.offset;
        memory.shape = WEFT_SHAPE(weft_view_end(&where->view) + GUARD_ELEMENTS);
    }
    WEFT_TRY(weft_shape_check(&memory.shape));
    return weft_tensor_allocate(rig->context, &memory, &rig->operands[operand]);
}

/* Leaves the row-major elements in `array`, for the caller to free. */
static weft_status place_input(weft_rig *rig, const weft_subject *subject, int input,
                               void **array) {
    weft_tensor model = subject->operands[1 + input];
    size_t bytes = element_bytes(&model);
    place where;
    WEFT_TRY(create_operand(rig, subject, 1 + input, &where));
    if (!(*array = calloc((size_t)count_of(&model) + 1, bytes)))
        return WEFT_NO_HOST_MEMORY();
    if (weft_job_may_draw_input(&rig->job, input))
        weft_job_draw_input(&rig->job, input, *array);
    else
        WEFT_TRY(weft_tensor_read(&model, *array, WEFT_NCHW));
    char *memory = allocate_poison(rig->operands[1 + input]);
    if (!memory)
        return WEFT_NO_HOST_MEMORY();
    copy_elements(&where, bytes, *array, memory, false);
    copy_elements(&where, bytes, *array, memory, true); /* a view may repeat its elements */
    weft_status status = transfer(rig->operands[1 + input], WEFT_UPLOAD, memory);
    free(memory);
    return status;
}

static weft_status place_output(weft_rig *rig, const weft_subject *subject,
                                const weft_expected *expected) {
    place where;
    WEFT_TRY(create_operand(rig, subject, 0, &where));
    const weft_tensor *output = rig->operands[0];
    rig->expected = allocate_poison(output);
    rig->got = allocate_poison(output);
    rig->allowed = expected->allowed ? malloc((size_t)count_of(output) * sizeof(float)) : NULL;
    if (!rig->expected || !rig->got || (expected->allowed && !rig->allowed))
        return WEFT_NO_HOST_MEMORY();
    place padded = where;
    padded.view.shape = weft_view_padded_shape(&where.view);
    if (weft_view_padding_lanes(&where.view))
        copy_elements(&padded, element_bytes(output), NULL, rig->expected, false);
    copy_elements(&where, element_bytes(output), expected->values, rig->expected, false);
    for (int64_t at = 0, count = count_of(output); rig->allowed && at < count; at++)
        rig->allowed[at] = -1;
    if (rig->allowed)
        copy_elements(&where, sizeof(float), (char *)expected->allowed, (char *)rig->allowed,
                      false);
    return WEFT_OK;
}

weft_status weft_rig_create(const weft_subject *subject, weft_rig *rig) {
    *rig = (weft_rig){subject->operands[0].context, subject->job};
    weft_context_hold_kernels(rig->context, 1);
    void *inputs[WEFT_KERNEL_INPUTS] = {0};
    weft_expected expected = {0};
    weft_status status = WEFT_OK;
    for (int input = 0; !status && input < rig->job.call->input_count; input++)
        status = place_input(rig, subject, input, &inputs[input]);
    if (!status)
        status = weft_job_expect(&rig->job, (const void *const *)inputs, &expected);
    for (int input = 0; input < WEFT_KERNEL_INPUTS; input++)
        free(inputs[input]);
    if (!status)
        status = place_output(rig, subject, &expected);
    weft_expected_free(&expected);
    return status;
}

void weft_rig_release(weft_rig *rig) {
    if (rig->context)
        weft_context_hold_kernels(rig->context, -1);
    for (int operand = 0; operand < PLAN_OPERANDS; operand++)
        weft_tensor_release(rig->operands[operand]);
    free(rig->expected);
    free(rig->got);
    free(rig->allowed);
    *rig = (weft_rig){0};
}

/* Unless `replaced` is 0, that operand is read from the output's memory. */
static weft_status queue(weft_rig *rig, const weft_work *work, int replaced) {
    weft_buffer *buffers[WEFT_KERNEL_BUFFERS];
    for (int operand = 0; operand < weft_job_operands(&rig->job); operand++)
        buffers[operand] = rig->operands[operand == replaced ? 0 : operand]->buffer;
    weft_context_lock(rig->context);
    weft_status status =
        weft_work_enqueue(rig->context, &rig->job, work, buffers, (weft_spares){0});
    weft_context_unlock(rig->context);
    return status;
}

weft_status weft_rig_queue(void *rig, void *work) {
    return queue(rig, work, 0);
}

void weft_rig_tidy(weft_rig *rig) {
    weft_context_lock(rig->context);
    for (int operand = 1; operand < weft_job_operands(&rig->job); operand++)
        weft_packed_drop(rig->context, rig->operands[operand]->buffer);
    weft_context_unlock(rig->context);
}

/* Of an element whose bits are not the expected ones. An image may change a NaN's payload, and
 * flush a denormal. */
static bool is_near(const weft_rig *rig, weft_type type, int64_t at) {
    double got = weft_element_load(type, rig->got, at);
    double expected = weft_element_load(type, rig->expected, at);
    double allowed = rig->allowed ? rig->allowed[at] : -1;
    if (isnan(got) && isnan(expected))
        return allowed >= 0 || rig->job.images;
    if (rig->job.images && got == 0 && fabs(expected) < (type == WEFT_F16 ? 0x1p-14 : FLT_MIN))
        return true;
    return allowed == INFINITY || fabs(got - expected) <= allowed;
}

static bool matches(const weft_rig *rig) {
    const weft_tensor *output = rig->operands[0];
    int64_t bytes = (int64_t)element_bytes(output), count = count_of(output), wrong = 0, first = 0;
    const char *got = rig->got, *expected = rig->expected;
    if (memcmp(got, expected, (size_t)(count * bytes)) == 0)
        return true;
    for (int64_t at = count - 1; at >= 0; at--) {
        if (memcmp(got + at * bytes, expected + at * bytes, (size_t)bytes) != 0 &&
            !is_near(rig, output->type, at)) {
            first = at;
            wrong++;
        }
    }
    if (wrong)
        weft_error_set("%" PRId64
                       " elements in or around the result are wrong; the first is %.9g for %.9g",
                       wrong, weft_element_load(output->type, got, first),
                       weft_element_load(output->type, expected, first));
    return wrong == 0;
}

static weft_status run_over(weft_rig *rig, const weft_work *work, int replaced, bool *is_right) {
    WEFT_TRY(transfer(rig->operands[0], WEFT_UPLOAD, rig->got));
    WEFT_TRY(queue(rig, work, replaced));
    WEFT_TRY(transfer(rig->operands[0], WEFT_DOWNLOAD, rig->got));
    *is_right = matches(rig);
    return WEFT_OK;
}

static bool may_write_over(const weft_rig *rig, int operand) {
    const weft_job *job = &rig->job;
    return job->call->op->is_elementwise && !job->images &&
           rig->operands[operand]->type == rig->operands[0]->type &&
           weft_view_equal(&job->views[operand], &job->views[0]);
}

weft_status weft_rig_check(weft_rig *rig, const weft_work *work, bool *is_right) {
    poison(rig->operands[0], rig->got);
    WEFT_TRY(run_over(rig, work, 0, is_right));
    for (int operand = 1; *is_right && operand < weft_job_operands(&rig->job); operand++) {
        if (may_write_over(rig, operand)) {
            WEFT_TRY(transfer(rig->operands[operand], WEFT_DOWNLOAD, rig->got));
            return run_over(rig, work, operand, is_right);
        }
    }
    return WEFT_OK;
}
