/* A caller's own context, queue and buffers. */
#include <stdlib.h>
#include <weft/opencl.h>

#include "runtime/device.h"
#include "support/device.h"

#define assert_opencl(call) assert_int_equal(call, CL_SUCCESS)

typedef struct {
    cl_context opencl;
    cl_command_queue queue;
    cl_mem buffer; /* 0, 1, ... 7 */
    weft_context *context;
} caller;

static const weft_description four_floats = {WEFT_F32, {1, {4}}, WEFT_NCHW};

static caller open_caller(cl_command_queue_properties properties) {
    weft_device_list list;
    int index;
    assert_ok(weft_device_list_all(&list));
    assert_ok(weft_device_choose(&list, getenv("WEFT_DEVICE"), &index));
    cl_device_id device = list.devices[index].id;
    weft_device_list_release(&list);
    cl_command_queue_properties offered = 0;
    assert_opencl(
        clGetDeviceInfo(device, CL_DEVICE_QUEUE_PROPERTIES, sizeof offered, &offered, NULL));
    if (properties & ~offered)
        skip();
    caller own = {.opencl = clCreateContext(NULL, 1, &device, NULL, NULL, NULL)};
    own.queue = clCreateCommandQueue(own.opencl, device, properties, NULL);
    float numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
    own.buffer = clCreateBuffer(own.opencl, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);
    weft_options options = test_options();
    assert_ok(weft_context_from_queue(&options, own.queue, &own.context));
    return own;
}

static void close_caller(const caller *own) {
    weft_context_release(own->context);
    assert_opencl(clReleaseMemObject(own->buffer));
    assert_opencl(clReleaseCommandQueue(own->queue));
    assert_opencl(clReleaseContext(own->opencl));
}

static weft_tensor *wrap(const caller *own, size_t first) {
    weft_tensor *tensor;
    assert_ok(weft_tensor_from_buffer(own->context, own->buffer, first * sizeof(float),
                                      &four_floats, &tensor));
    return tensor;
}

TEST(an_in_order_queue_needs_no_events) {
    static const float nine = 9, expected[] = {0, 1, -9, -3, -4, -5, 6, 7};
    float got[8];
    caller own = open_caller(0);
    assert_ptr_equal(weft_context_queue(own.context), own.queue);
    weft_tensor *x = wrap(&own, 2);
    assert_opencl(clEnqueueWriteBuffer(own.queue, own.buffer, CL_FALSE, 2 * sizeof nine,
                                       sizeof nine, &nine, 0, NULL, NULL));
    assert_ok(weft_neg(x, WEFT_RESULT(.into = x), NULL));
    assert_opencl(
        clEnqueueReadBuffer(own.queue, own.buffer, CL_TRUE, 0, sizeof got, got, 0, NULL, NULL));
    assert_memory_equal(got, expected, sizeof got);
    assert_int_equal(statistics_of(own.context).allocations, 0);
    weft_tensor_release(x);
    close_caller(&own);
}

TEST(an_out_of_order_queue_is_ordered_by_events) {
    static const float given[] = {1, 2, 3, 4}, expected[] = {-1024, -2048, -3072, -4096};
    float got[4];
    caller own = open_caller(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    weft_tensor *x = wrap(&own, 0), *y;
    cl_event gate = clCreateUserEvent(own.opencl, NULL), written, computed;
    assert_opencl(clEnqueueWriteBuffer(own.queue, own.buffer, CL_FALSE, 0, sizeof given, given, 1,
                                       &gate, &written));
    assert_ok(weft_tensor_wait_for(x, written));
    for (int step = 0; step < 10; step++)
        assert_ok(weft_add(x, x, WEFT_RESULT(.into = x), NULL));
    assert_ok(weft_neg(x, NULL, &y));
    assert_ok(weft_tensor_event(y, &computed));
    assert_opencl(clSetUserEventStatus(gate, CL_COMPLETE));

    size_t offset;
    cl_mem result = weft_tensor_buffer(y, &offset);
    assert_opencl(clEnqueueReadBuffer(own.queue, result, CL_TRUE, offset, sizeof got, got, 1,
                                      &computed, NULL));
    assert_memory_equal(got, expected, sizeof got);
    clReleaseEvent(gate);
    clReleaseEvent(written);
    clReleaseEvent(computed);
    RELEASE(x, y);
    close_caller(&own);
}

TEST(a_buffer_that_is_wrapped_again_keeps_its_order) {
    caller own = open_caller(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    weft_tensor *x = wrap(&own, 0);
    cl_event gate = clCreateUserEvent(own.opencl, NULL);
    assert_ok(weft_tensor_wait_for(x, gate));
    assert_ok(weft_neg(x, WEFT_RESULT(.into = x), NULL));
    weft_tensor_release(x);
    x = wrap(&own, 0);
    assert_ok(weft_abs(x, WEFT_RESULT(.into = x), NULL));
    /* Time for an op that waits for nothing to run first. */
    weft_tensor *other = ramp(own.context, WEFT_SHAPE(4), WEFT_NCHW);
    assert_ok(weft_abs(other, WEFT_RESULT(.into = other), NULL));
    assert_holds(other, "0 1 2 3");
    assert_opencl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_holds(x, "0 1 2 3");
    clReleaseEvent(gate);
    RELEASE(x, other);
    close_caller(&own);
}

TEST(a_buffer_that_an_unordered_queue_may_still_use_is_not_reused) {
    caller own = open_caller(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    weft_tensor *x = ramp(own.context, WEFT_SHAPE(4), WEFT_NCHW);
    size_t idle = statistics_of(own.context).idle_bytes;
    assert_non_null(weft_tensor_buffer(x, NULL));
    weft_tensor_release(x);
    assert_int_equal(statistics_of(own.context).idle_bytes, idle);
    close_caller(&own);
}

TEST(the_flags_of_a_buffer_are_respected) {
    caller own = open_caller(0);
    cl_mem input = clCreateBuffer(own.opencl, CL_MEM_READ_ONLY, 16, NULL, NULL);
    cl_mem output = clCreateBuffer(own.opencl, CL_MEM_WRITE_ONLY, 16, NULL, NULL);
    weft_tensor *x, *y;
    assert_refused(weft_tensor_from_buffer(own.context, output, 0, &four_floats, &y),
                   "CL_MEM_WRITE_ONLY");
    assert_ok(weft_tensor_from_buffer(own.context, input, 0, &four_floats, &x));
    assert_ok(weft_tensor_write(x, (float[]){1, 2, 3, 4}, WEFT_NCHW));
    assert_refused(weft_neg(x, WEFT_RESULT(.into = x), NULL), "CL_MEM_READ_ONLY");
    assert_ok(weft_neg(x, NULL, &y));
    assert_holds(y, "-1 -2 -3 -4");
    RELEASE(x, y);
    clReleaseMemObject(input);
    clReleaseMemObject(output);
    close_caller(&own);
}

TEST(what_the_caller_gave_is_retained) {
    caller own = open_caller(0);
    weft_tensor *x = wrap(&own, 4);
    close_caller(&own);
    assert_ok(weft_neg(x, WEFT_RESULT(.into = x), NULL));
    assert_holds(x, "-4 -5 -6 -7");
    weft_tensor_release(x);
}

TEST(a_view_tells_its_offset_in_bytes) {
    caller own = open_caller(0);
    weft_tensor *x = wrap(&own, 2), *tail;
    size_t offset;
    assert_ok(weft_slice(x, WEFT_LIST(3), WEFT_NO_LIST, WEFT_NO_LIST, NULL, &tail));
    assert_ptr_equal(weft_tensor_buffer(tail, &offset), own.buffer);
    assert_int_equal(offset, 5 * sizeof(float));
    RELEASE(x, tail);
    close_caller(&own);
}

TEST(two_tensors_on_one_buffer_may_not_overlap_in_an_op) {
    caller own = open_caller(0);
    weft_tensor *x = wrap(&own, 0), *shifted = wrap(&own, 1);
    assert_refused(weft_neg(x, WEFT_RESULT(.into = shifted), NULL), "would overwrite");
    RELEASE(x, shifted);
    close_caller(&own);
}

TEST(a_buffer_that_does_not_suit_is_refused) {
    caller own = open_caller(0), stranger = open_caller(0);
    weft_tensor *x;
    assert_refused(weft_tensor_from_buffer(own.context, own.buffer, 20, &four_floats, &x), "16",
                   "20", "32");
    assert_refused(weft_tensor_from_buffer(own.context, own.buffer, 2, &four_floats, &x),
                   "multiple");
    assert_refused(weft_tensor_from_buffer(own.context, stranger.buffer, 0, &four_floats, &x),
                   "context");
    close_caller(&own);
    close_caller(&stranger);
}

TEST(a_tensor_on_one_of_wefts_buffers_keeps_it_from_the_pool) {
    weft_context *context = open_context(test_options());
    weft_tensor *first = ramp(context, WEFT_SHAPE(4), WEFT_NCHW), *alias;
    size_t offset;
    cl_mem memory = weft_tensor_buffer(first, &offset);
    assert_ok(weft_tensor_from_buffer(context, memory, offset, &four_floats, &alias));
    RELEASE(first);
    weft_tensor *next = tensor_of(context, WEFT_F32, WEFT_SHAPE(4), WEFT_NCHW, "9 9 9 9");
    assert_holds(alias, "0 1 2 3");
    RELEASE(alias, next);
    weft_context_release(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_in_order_queue_needs_no_events),
        cmocka_unit_test(an_out_of_order_queue_is_ordered_by_events),
        cmocka_unit_test(a_buffer_that_is_wrapped_again_keeps_its_order),
        cmocka_unit_test(a_buffer_that_an_unordered_queue_may_still_use_is_not_reused),
        cmocka_unit_test(the_flags_of_a_buffer_are_respected),
        cmocka_unit_test(what_the_caller_gave_is_retained),
        cmocka_unit_test(a_view_tells_its_offset_in_bytes),
        cmocka_unit_test(two_tensors_on_one_buffer_may_not_overlap_in_an_op),
        cmocka_unit_test(a_buffer_that_does_not_suit_is_refused),
        cmocka_unit_test(a_tensor_on_one_of_wefts_buffers_keeps_it_from_the_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
