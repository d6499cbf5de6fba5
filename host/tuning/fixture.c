#include "tuning/fixture.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/integers.h"
#include "base/type.h"
#include "ops/dispatch/naming.h"
#include "runtime/memory/host_access.h"
#include "runtime/memory/packed.h"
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

static weft_status create_operand(weft_fixture *fixture, const weft_subject *subject, int operand,
                                  place *where) {
    const weft_tensor *model = &subject->operands[operand];
    weft_description memory = {model->type, .layout = WEFT_NCHW};
    *where = (place){model->view};
    if (weft_problem_is_image(&fixture->problem, operand)) {
        int64_t last = weft_max(weft_view_end(&where->view) - 1, 0);
        where->row = weft_round_up(last % ROW_ELEMENTS + 1, TEXEL_LANES);
        memory.shape =
            WEFT_SHAPE(1, TEXEL_LANES, last / ROW_ELEMENTS + 1, where->row / TEXEL_LANES);
        memory.layout = WEFT_IMAGE;
    } else {
        where->view.offset = GUARD_ELEMENTS + weft_view_phase(&model->view, model->type);
        fixture->problem.views[operand].offset = where->view.offset;
        memory.shape = WEFT_SHAPE(weft_view_end(&where->view) + GUARD_ELEMENTS);
    }
    WEFT_TRY(weft_shape_check(&memory.shape));
    return weft_tensor_allocate(fixture->context, &memory, &fixture->operands[operand]);
}

/* Leaves the row-major elements in `array`, for the caller to free. */
static weft_status place_input(weft_fixture *fixture, const weft_subject *subject, int input,
                               void **array) {
    weft_tensor model = subject->operands[1 + input];
    size_t bytes = element_bytes(&model);
    place where;
    WEFT_TRY(create_operand(fixture, subject, 1 + input, &where));
    if (!(*array = calloc((size_t)count_of(&model) + 1, bytes)))
        return WEFT_NO_HOST_MEMORY();
    if (weft_problem_may_draw_input(&fixture->problem, input))
        weft_problem_draw_input(&fixture->problem, input, *array);
    else
        WEFT_TRY(weft_tensor_read(&model, *array, WEFT_NCHW));
    char *memory = allocate_poison(fixture->operands[1 + input]);
    if (!memory)
        return WEFT_NO_HOST_MEMORY();
    copy_elements(&where, bytes, *array, memory, false);
    copy_elements(&where, bytes, *array, memory, true); /* a view may repeat its elements */
    weft_status status = transfer(fixture->operands[1 + input], WEFT_UPLOAD, memory);
    free(memory);
    return status;
}

static weft_status place_output(weft_fixture *fixture, const weft_subject *subject,
                                const weft_expected *expected) {
    place where;
    WEFT_TRY(create_operand(fixture, subject, 0, &where));
    const weft_tensor *output = fixture->operands[0];
    fixture->expected = allocate_poison(output);
    fixture->got = allocate_poison(output);
    fixture->allowed = expected->allowed ? malloc((size_t)count_of(output) * sizeof(float)) : NULL;
    if (!fixture->expected || !fixture->got || (expected->allowed && !fixture->allowed))
        return WEFT_NO_HOST_MEMORY();
    place padded = where;
    padded.view.shape = weft_view_padded_shape(&where.view);
    if (weft_view_padding_lanes(&where.view))
        copy_elements(&padded, element_bytes(output), NULL, fixture->expected, false);
    copy_elements(&where, element_bytes(output), expected->values, fixture->expected, false);
    for (int64_t at = 0, count = count_of(output); fixture->allowed && at < count; at++)
        fixture->allowed[at] = -1;
    if (fixture->allowed)
        copy_elements(&where, sizeof(float), (char *)expected->allowed, (char *)fixture->allowed,
                      false);
    return WEFT_OK;
}

weft_status weft_fixture_create(const weft_subject *subject, weft_fixture *fixture) {
    *fixture = (weft_fixture){subject->operands[0].context, subject->problem};
    weft_context_hold_kernels(fixture->context, 1);
    void *inputs[WEFT_KERNEL_INPUTS] = {0};
    weft_expected expected = {0};
    weft_status status = WEFT_OK;
    for (int input = 0; !status && input < fixture->problem.call->input_count; input++)
        status = place_input(fixture, subject, input, &inputs[input]);
    if (!status)
        status = weft_problem_expect(&fixture->problem, (const void *const *)inputs, &expected);
    for (int input = 0; input < WEFT_KERNEL_INPUTS; input++)
        free(inputs[input]);
    if (!status)
        status = place_output(fixture, subject, &expected);
    weft_expected_free(&expected);
    return status;
}

void weft_fixture_release(weft_fixture *fixture) {
    if (fixture->context)
        weft_context_hold_kernels(fixture->context, -1);
    for (int operand = 0; operand < MAX_OPERANDS; operand++)
        weft_tensor_release(fixture->operands[operand]);
    free(fixture->expected);
    free(fixture->got);
    free(fixture->allowed);
    *fixture = (weft_fixture){0};
}

/* Unless `replaced` is 0, that operand is read from the output's memory. */
static weft_status queue(weft_fixture *fixture, const weft_kernel_sequence *sequence,
                         int replaced) {
    weft_buffer *buffers[WEFT_KERNEL_BUFFERS];
    for (int operand = 0; operand < weft_problem_operands(&fixture->problem); operand++)
        buffers[operand] = fixture->operands[operand == replaced ? 0 : operand]->buffer;
    weft_context_lock(fixture->context);
    weft_status status = weft_sequence_enqueue(fixture->context, &fixture->problem, sequence,
                                               buffers, (weft_spares){0});
    weft_context_unlock(fixture->context);
    return status;
}

weft_status weft_fixture_queue(void *fixture, void *sequence) {
    return queue(fixture, sequence, 0);
}

void weft_fixture_tidy(weft_fixture *fixture) {
    weft_context_lock(fixture->context);
    for (int operand = 1; operand < weft_problem_operands(&fixture->problem); operand++)
        weft_packed_drop(fixture->context, fixture->operands[operand]->buffer);
    weft_context_unlock(fixture->context);
}

/* Of an element whose bits are not the expected ones. An image may change a NaN's payload, and
 * flush a denormal. */
static bool is_near(const weft_fixture *fixture, weft_type type, int64_t at) {
    double got = weft_element_load(type, fixture->got, at);
    double expected = weft_element_load(type, fixture->expected, at);
    double allowed = fixture->allowed ? fixture->allowed[at] : -1;
    if (isnan(got) && isnan(expected))
        return allowed >= 0 || fixture->problem.images;
    if (fixture->problem.images && got == 0 &&
        fabs(expected) < (type == WEFT_F16 ? 0x1p-14 : FLT_MIN))
        return true;
    return allowed == INFINITY || fabs(got - expected) <= allowed;
}

static bool matches(const weft_fixture *fixture) {
    const weft_tensor *output = fixture->operands[0];
    int64_t bytes = (int64_t)element_bytes(output), count = count_of(output), wrong = 0, first = 0;
    const char *got = fixture->got, *expected = fixture->expected;
    if (memcmp(got, expected, (size_t)(count * bytes)) == 0)
        return true;
    for (int64_t at = count - 1; at >= 0; at--) {
        if (memcmp(got + at * bytes, expected + at * bytes, (size_t)bytes) != 0 &&
            !is_near(fixture, output->type, at)) {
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

static weft_status run_over(weft_fixture *fixture, const weft_kernel_sequence *sequence,
                            int replaced, bool *is_right) {
    WEFT_TRY(transfer(fixture->operands[0], WEFT_UPLOAD, fixture->got));
    WEFT_TRY(queue(fixture, sequence, replaced));
    WEFT_TRY(transfer(fixture->operands[0], WEFT_DOWNLOAD, fixture->got));
    *is_right = matches(fixture);
    return WEFT_OK;
}

static bool may_write_over(const weft_fixture *fixture, int operand) {
    const weft_problem *problem = &fixture->problem;
    return problem->call->op->is_elementwise && !problem->images &&
           fixture->operands[operand]->type == fixture->operands[0]->type &&
           weft_view_equal(&problem->views[operand], &problem->views[0]);
}

weft_status weft_fixture_check(weft_fixture *fixture, const weft_kernel_sequence *sequence,
                               bool *is_right) {
    poison(fixture->operands[0], fixture->got);
    WEFT_TRY(run_over(fixture, sequence, 0, is_right));
    for (int operand = 1; *is_right && operand < weft_problem_operands(&fixture->problem);
         operand++) {
        if (may_write_over(fixture, operand)) {
            WEFT_TRY(transfer(fixture->operands[operand], WEFT_DOWNLOAD, fixture->got));
            return run_over(fixture, sequence, operand, is_right);
        }
    }
    return WEFT_OK;
}
