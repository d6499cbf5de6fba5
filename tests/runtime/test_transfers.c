/* Reads, writes and mappings. A user event holds commands back, so that the order in which they
 * finish is the test's choice and no matter of timing. */
#include <weft/opencl.h>

#include "support/device.h"

/* Commands on the tensor wait until open_gate() is called with the event that this returns. */
static cl_event close_gate_on(weft_tensor *tensor) {
    cl_context opencl;
    assert_int_equal(clGetCommandQueueInfo(weft_context_queue(shared_context), CL_QUEUE_CONTEXT,
                                           sizeof(cl_context), (void *)&opencl, NULL),
                     CL_SUCCESS);
    cl_event gate = clCreateUserEvent(opencl, NULL);
    assert_ok(weft_tensor_wait_for(tensor, gate));
    return gate;
}

static void open_gate(cl_event gate) {
    assert_int_equal(clSetUserEventStatus(gate, CL_COMPLETE), CL_SUCCESS);
    clReleaseEvent(gate);
}

static bool is_finished(weft_tensor *tensor) {
    cl_event event;
    cl_int status = CL_COMPLETE;
    assert_ok(weft_tensor_event(tensor, &event));
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    clReleaseEvent(event);
    return status == CL_COMPLETE;
}

static weft_tensor *three_numbers(void) {
    return ramp(shared_context, WEFT_SHAPE(3), WEFT_NCHW);
}

TEST(host_data_may_be_in_any_layout) {
    static const float pixels[] = {0, 2, 4, 1, 3, 5}, blocks[] = {0, 2, 4, 0, 1, 3, 5, 0};
    float got[8];
    weft_tensor *x;
    assert_ok(
        weft_tensor_create(shared_context, WEFT_F32, WEFT_SHAPE(1, 3, 1, 2), WEFT_NCHW8C, &x));
    assert_ok(weft_tensor_write(x, pixels, WEFT_NHWC));
    assert_holds(x, "0 1 2 3 4 5");
    assert_ok(weft_tensor_read(x, got, WEFT_NCHW4C));
    assert_memory_equal(got, blocks, sizeof blocks);
    assert_refused(weft_tensor_read(x, got, WEFT_STRIDED), "layout");
    assert_refused(weft_tensor_write(x, NULL, WEFT_NCHW), "NULL");
    weft_tensor_release(x);
}

TEST(transfers_pass_an_op_that_does_not_touch_their_tensor) {
    weft_tensor *x = three_numbers(), *other = three_numbers(), *y;
    cl_event gate = close_gate_on(x);
    assert_ok(weft_neg(x, NULL, &y));
    assert_ok(weft_tensor_write(other, (float[]){7, 8, 9}, WEFT_NCHW));
    assert_holds(other, "7 8 9");
    assert_false(is_finished(y));
    open_gate(gate);
    assert_holds(y, "0 -1 -2");
    RELEASE(x, other, y);
}

TEST(transfers_and_ops_on_one_tensor_keep_their_order) {
    static const float first[] = {1, 2, 3}, negated[] = {-1, -2, -3}, second[] = {4, 5, 6};
    float got[3] = {0};
    weft_transfer *transfers[3];
    weft_tensor *x = three_numbers();
    cl_event gate = close_gate_on(x);
    assert_ok(weft_tensor_start_write(x, first, WEFT_NCHW, &transfers[0]));
    assert_ok(weft_neg(x, WEFT_RESULT(.into = x), NULL));
    assert_ok(weft_tensor_start_read(x, got, WEFT_NCHW, &transfers[1]));
    assert_ok(weft_tensor_start_write(x, second, WEFT_NCHW, &transfers[2]));
    open_gate(gate);
    for (int transfer = 2; transfer >= 0; transfer--)
        assert_ok(weft_transfer_wait(transfers[transfer]));
    assert_memory_equal(got, negated, sizeof got);
    assert_holds(x, "4 5 6");
    weft_tensor_release(x);
}

TEST(a_reused_buffer_waits_for_the_op_that_still_reads_it) {
    static const float later[] = {7, 8, 9};
    weft_context_trim(shared_context);
    weft_tensor *x = three_numbers(), *y, *heir;
    weft_transfer *transfer;
    cl_event gate = close_gate_on(x);
    assert_ok(weft_neg(x, NULL, &y));
    weft_tensor_release(x);
    uint64_t reuses = statistics_of(shared_context).reuses;
    assert_ok(weft_tensor_create(shared_context, WEFT_F32, WEFT_SHAPE(3), WEFT_NCHW, &heir));
    assert_int_equal(statistics_of(shared_context).reuses, reuses + 1);
    assert_ok(weft_tensor_start_write(heir, later, WEFT_NCHW, &transfer));
    assert_false(is_finished(heir));
    open_gate(gate);
    assert_ok(weft_transfer_wait(transfer));
    assert_holds(y, "0 -1 -2");
    assert_holds(heir, "7 8 9");
    RELEASE(y, heir);
}

TEST(a_mapping_lends_the_tensors_own_bytes) {
    weft_tensor *x = ramp(shared_context, WEFT_SHAPE(1, 2, 2), WEFT_NHWC), *y;
    void *data;
    assert_ok(weft_neg(x, WEFT_RESULT(.into = x), NULL));
    assert_ok(weft_tensor_map(x, &data));
    assert_true(((float *)data)[1] == -2);
    ((float *)data)[2] = 9;
    assert_refused(weft_neg(x, NULL, &y), "mapped");
    assert_refused(weft_tensor_map(x, &data), "mapped");
    assert_ok(weft_tensor_unmap(x));
    assert_refused(weft_tensor_unmap(x), "not mapped");
    assert_holds(x, "0 9 -2 -3");
    weft_tensor_release(x);
}

TEST(a_strided_view_is_not_mapped) {
    weft_tensor *x = three_numbers(), *even;
    void *data;
    assert_ok(weft_slice(x, WEFT_NO_LIST, WEFT_NO_LIST, WEFT_LIST(2), NULL, &even));
    assert_refused(weft_tensor_map(even, &data), "strided");
    RELEASE(x, even);
}

TEST(an_empty_tensor_moves_nothing) {
    weft_tensor *x = ramp(shared_context, WEFT_SHAPE(2, 0, 3), WEFT_NCHW4C), *y;
    float untouched = 5;
    uint64_t launches = statistics_of(shared_context).launches;
    assert_ok(weft_tensor_write(x, &untouched, WEFT_NHWC));
    assert_ok(weft_relu(x, NULL, &y));
    assert_ok(weft_tensor_read(y, &untouched, WEFT_NCHW));
    assert_true(untouched == 5);
    assert_int_equal(statistics_of(shared_context).launches, launches);
    RELEASE(x, y);
}

TEST(a_transfer_that_changes_layout_passes_other_ops_too) {
    weft_tensor *held = three_numbers(), *result;
    weft_tensor *other = ramp(shared_context, WEFT_SHAPE(1, 3, 1, 2), WEFT_NHWC);
    cl_event gate = close_gate_on(held);
    assert_ok(weft_neg(held, NULL, &result));
    assert_ok(weft_tensor_write(other, (float[]){5, 4, 3, 2, 1, 0}, WEFT_NCHW));
    assert_holds(other, "5 4 3 2 1 0");
    assert_false(is_finished(result));
    open_gate(gate);
    assert_holds(result, "-0 -1 -2");
    RELEASE(held, result, other);
}

TEST(an_event_given_while_mapped_is_still_awaited) {
    weft_tensor *x = three_numbers();
    void *data, *again = NULL;
    assert_ok(weft_tensor_map(x, &data));
    assert_refused(weft_tensor_map(x, &again), "mapped");
    assert_null(again);
    cl_event gate = close_gate_on(x);
    assert_ok(weft_tensor_unmap(x));
    assert_false(is_finished(x));
    open_gate(gate);
    assert_holds(x, "0 1 2");
    RELEASE(x);
}

TEST(a_tensor_is_made_from_data_with_its_scale) {
    weft_description description = {WEFT_U8, WEFT_SHAPE(1, 2, 1, 2), WEFT_NHWC, {0.5F, 1}};
    weft_tensor *x, *y;
    assert_ok(weft_tensor_from_data(shared_context, (uint8_t[]){1, 3, 5, 7}, &description, &x));
    assert_ok(weft_dequantize(x, NULL, &y));
    assert_holds(y, "0 2 1 3");
    RELEASE(x, y);
    description.type = WEFT_F32;
    assert_refused(weft_tensor_from_data(shared_context, (float[4]){0}, &description, &x), "scale");
    assert_null(x);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(host_data_may_be_in_any_layout),
        cmocka_unit_test(a_tensor_is_made_from_data_with_its_scale),
        cmocka_unit_test(transfers_pass_an_op_that_does_not_touch_their_tensor),
        cmocka_unit_test(transfers_and_ops_on_one_tensor_keep_their_order),
        cmocka_unit_test(a_reused_buffer_waits_for_the_op_that_still_reads_it),
        cmocka_unit_test(a_mapping_lends_the_tensors_own_bytes),
        cmocka_unit_test(a_strided_view_is_not_mapped),
        cmocka_unit_test(an_empty_tensor_moves_nothing),
        cmocka_unit_test(a_transfer_that_changes_layout_passes_other_ops_too),
        cmocka_unit_test(an_event_given_while_mapped_is_still_awaited),
    };
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
