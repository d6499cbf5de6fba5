/* A fixture is where the tuner runs a problem's candidates: operands of its own, with the problem's
 * strides, and the result that the reference expects. The memory around and between their elements
 * is poison, a bit pattern that shows a stray read or write. */
#include "tuning/fixture.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/type.h"
#include "ops/dispatch/naming.h"
#include "runtime/memory/host_access.h"
#include "runtime/memory/packed.h"
#include "tuning/expectation.h"
#include "verify/poison.h"

static int64_t count_of(const weft_tensor *tensor) {
    return weft_shape_count(&tensor->view.shape);
}

static size_t element_bytes(const weft_tensor *tensor) {
    return (size_t)weft_type_of(tensor->type)->bytes;
}

static weft_status transfer(weft_tensor *tensor, weft_queue direction, void *memory) {
    cl_event event;
    WEFT_TRY(weft_host_copy(tensor, direction, memory, &event));
    return weft_host_wait(tensor->context, event);
}

/* Allocates a buffer or an image for the operand, and says where in it the elements lie. */
static weft_status create_operand(weft_fixture *fixture, const weft_subject *subject, int operand,
                                  weft_strided *place) {
    const weft_tensor *original = &subject->operands[operand];
    weft_description memory = {original->type, .layout = WEFT_NCHW};
    if (weft_problem_is_image(&fixture->problem, operand)) {
        *place = weft_strided_in_image(&original->view);
        memory.shape = WEFT_SHAPE(1, TEXEL_LANES, place->count / place->row_elements,
                                  place->row_elements / TEXEL_LANES);
        memory.layout = WEFT_IMAGE;
    } else {
        *place = weft_strided_in_buffer(&original->view, original->type);
        fixture->problem.views[operand].offset = place->view.offset;
        memory.shape = WEFT_SHAPE(place->count);
    }
    WEFT_TRY(weft_shape_check(&memory.shape));
    return weft_tensor_allocate(fixture->context, &memory, &fixture->operands[operand]);
}

/* Uploads the input amid poison. Its row-major elements stay in `array`, for the caller to free. */
static weft_status place_input(weft_fixture *fixture, const weft_subject *subject, int input,
                               void **array) {
    weft_tensor original = subject->operands[1 + input];
    size_t bytes = element_bytes(&original);
    weft_strided place;
    WEFT_TRY(create_operand(fixture, subject, 1 + input, &place));
    if (!(*array = calloc((size_t)count_of(&original) + 1, bytes)))
        return WEFT_NO_HOST_MEMORY();
    if (weft_problem_may_draw_input(&fixture->problem, input))
        weft_problem_draw_input(&fixture->problem, input, *array);
    else
        WEFT_TRY(weft_tensor_read(&original, *array, WEFT_NCHW));

    void *memory = malloc((size_t)place.count * bytes);
    if (!memory)
        return WEFT_NO_HOST_MEMORY();
    weft_strided_write(&place, original.type, *array, memory);
    /* A broadcast view keeps one value for many elements, and the reference must see that value. */
    weft_strided_read(&place, original.type, memory, *array);
    weft_status status = transfer(fixture->operands[1 + input], WEFT_UPLOAD, memory);
    free(memory);
    return status;
}

static weft_status place_output(weft_fixture *fixture, const weft_subject *subject,
                                const weft_expected *expected) {
    weft_strided place;
    WEFT_TRY(create_operand(fixture, subject, 0, &place));
    const weft_tensor *output = fixture->operands[0];
    if (!(fixture->got = malloc((size_t)place.count * element_bytes(output))))
        return WEFT_NO_HOST_MEMORY();
    return weft_expected_memory_create(&place, output->type, expected, &fixture->expected);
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
    weft_expected_memory_free(&fixture->expected);
    free(fixture->got);
    *fixture = (weft_fixture){0};
}

/* Queues the kernels. Unless `replaced` is 0, that operand is read from the output's memory, as it
 * is in a call that works in place. */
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

void weft_fixture_drop_packed_weights(weft_fixture *fixture) {
    weft_context_lock(fixture->context);
    for (int operand = 1; operand < weft_problem_operands(&fixture->problem); operand++)
        weft_packed_drop(fixture->context, fixture->operands[operand]->buffer);
    weft_context_unlock(fixture->context);
}

static bool matches(const weft_fixture *fixture) {
    weft_rules rules = {fixture->problem.call->domain, fixture->problem.images != 0};
    weft_mismatches wrong = weft_compare_memory(fixture->got, &fixture->expected, rules);
    if (wrong.count)
        weft_error_set("%" PRId64
                       " elements in or around the result are wrong; the first is %.9g for %.9g",
                       wrong.count, wrong.got, wrong.expected);
    return wrong.count == 0;
}

/* Uploads `got`, which holds poison or the input that is `replaced`, into the output's memory, runs
 * the kernels, and judges what they leave there. */
static weft_status run_over(weft_fixture *fixture, const weft_kernel_sequence *sequence,
                            int replaced, bool *is_right) {
    WEFT_TRY(transfer(fixture->operands[0], WEFT_UPLOAD, fixture->got));
    WEFT_TRY(queue(fixture, sequence, replaced));
    WEFT_TRY(transfer(fixture->operands[0], WEFT_DOWNLOAD, fixture->got));
    *is_right = matches(fixture);
    return WEFT_OK;
}

/* Whether a call of this problem could work in place, with its output in that operand's memory. */
static bool may_write_over(const weft_fixture *fixture, int operand) {
    const weft_problem *problem = &fixture->problem;
    return problem->call->op->may_run_in_place && !problem->images &&
           fixture->operands[operand]->type == fixture->operands[0]->type &&
           weft_view_equal(&problem->views[operand], &problem->views[0]);
}

weft_status weft_fixture_check(weft_fixture *fixture, const weft_kernel_sequence *sequence,
                               bool *is_right) {
    weft_fill_poison(fixture->expected.type, fixture->got, fixture->expected.count);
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
