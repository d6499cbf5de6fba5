#include "clblast_peer.h"

#include <math.h>
#include <string.h>
#include <weft/opencl.h>

#include <clblast_c.h>

#include "harness/device/device_case.h"

static size_t size_from_end(const weft_description *tensor, int place) {
    return (size_t)weft_shape_size_from_end(&tensor->shape, place);
}

static size_t argument(const weft_call *call, const char *name, int index) {
    return (size_t)weft_arguments_integer_or(&call->arguments, name, index, 0);
}

static bool is_op(const weft_call *call, const char *name) {
    return strcmp(call->op->name, name) == 0;
}

static bool is_pointwise(const weft_call *call) {
    return size_from_end(&call->inputs[1], 1) * size_from_end(&call->inputs[1], 2) == 1 &&
           argument(call, "stride", 0) * argument(call, "stride", 1) == 1 &&
           argument(call, "padding", 0) + argument(call, "padding", 1) == 0;
}

static bool has_one_batch(const weft_shape *a, const weft_shape *b) {
    return a->rank >= 2 && a->rank == b->rank &&
           memcmp(a->size, b->size, (size_t)(a->rank - 2) * sizeof *a->size) == 0;
}

bool peer_can_run(const weft_case *test_case, peer_routine routine) {
    const weft_call *call = &test_case->call;
    if (call->inputs[0].type != WEFT_F32 || call->inputs[1].type != WEFT_F32)
        return false;
    if (is_op(call, "conv2d"))
        return argument(call, "groups", 0) == 1 &&
               argument(call, "padding", 0) == argument(call, "padding", 2) &&
               argument(call, "padding", 1) == argument(call, "padding", 3) &&
               (routine == PEER_CONVGEMM || is_pointwise(call));
    return routine == PEER_GEMM &&
           (is_op(call, "linear") ||
            (is_op(call, "matmul") &&
             has_one_batch(&call->inputs[0].shape, &call->inputs[1].shape)));
}

weft_status peer_create(weft_context *context, const weft_case *test_case, peer *made) {
    *made = (peer){context, test_case};
    for (int input = 0; input < 2; input++)
        WEFT_TRY(weft_place_array(context, &test_case->inputs[input].array, WEFT_NCHW,
                                  &made->inputs[input]));
    return weft_tensor_create(context, WEFT_F32, test_case->call.output.shape, WEFT_NCHW,
                              &made->output);
}

void peer_release(peer *made) {
    weft_tensor_release(made->inputs[0]);
    weft_tensor_release(made->inputs[1]);
    weft_tensor_release(made->output);
}

static CLBlastStatusCode convgemm(const weft_call *call, cl_mem x, cl_mem w, cl_mem y,
                                  cl_command_queue queue) {
    const weft_description *image = &call->inputs[0], *weights = &call->inputs[1];
    return CLBlastSconvgemm(
        CLBlastKernelModeCrossCorrelation, size_from_end(image, 3), size_from_end(image, 2),
        size_from_end(image, 1), size_from_end(weights, 2), size_from_end(weights, 1),
        argument(call, "padding", 0), argument(call, "padding", 1), argument(call, "stride", 0),
        argument(call, "stride", 1), argument(call, "dilation", 0), argument(call, "dilation", 1),
        size_from_end(weights, 4), size_from_end(image, 4), x, 0, w, 0, y, 0, &queue, NULL);
}

/* A pointwise convolution is its weights times each image. */
static CLBlastStatusCode gemm(const weft_call *call, cl_mem x, cl_mem w, cl_mem y,
                              cl_command_queue queue) {
    bool is_conv = is_op(call, "conv2d"), is_linear = is_op(call, "linear");
    const weft_description *output = &call->output;
    size_t count = (size_t)weft_shape_count(&output->shape);
    size_t n = size_from_end(output, 1) * (is_conv ? size_from_end(output, 2) : 1);
    size_t m = is_linear ? count / n : size_from_end(output, is_conv ? 3 : 2);
    size_t k = size_from_end(&call->inputs[0], is_conv ? 3 : 1);
    cl_mem a = is_conv ? w : x, b = is_conv ? x : w;
    CLBlastTranspose turn = is_linear ? CLBlastTransposeYes : CLBlastTransposeNo;
    if (count == m * n)
        return CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, turn, m, n, k, 1, a, 0, k, b,
                            0, is_linear ? k : n, 0, y, 0, n, &queue, NULL);
    return CLBlastSgemmStridedBatched(CLBlastLayoutRowMajor, CLBlastTransposeNo, turn, m, n, k, 1,
                                      a, 0, k, is_conv ? 0 : m * k, b, 0, n, k * n, 0, y, 0, n,
                                      m * n, count / (m * n), &queue, NULL);
}

weft_status peer_run(const peer *made, peer_routine routine) {
    cl_command_queue queue = weft_context_queue(made->context);
    CLBlastStatusCode code = (routine == PEER_GEMM ? gemm : convgemm)(
        &made->test_case->call, weft_tensor_buffer(made->inputs[0], NULL),
        weft_tensor_buffer(made->inputs[1], NULL), weft_tensor_buffer(made->output, NULL), queue);
    if (code != CLBlastSuccess)
        return WEFT_FAIL(WEFT_DEVICE_ERROR, "CLBlast failed with its status %d", code);
    return weft_context_finish(made->context);
}

static weft_status compare(weft_tensor *theirs, weft_tensor *ours, int64_t count) {
    void *got, *wanted;
    WEFT_TRY(weft_tensor_map(theirs, &got));
    WEFT_TRY(weft_tensor_map(ours, &wanted));
    double largest = 0, worst = 0;
    for (int64_t at = 0; at < count; at++) {
        double value = ((float *)wanted)[at], distance = fabs(((float *)got)[at] - value);
        largest = fmax(largest, fabs(value));
        worst = isnan(distance) ? INFINITY : fmax(worst, distance);
    }
    WEFT_TRY(weft_tensor_unmap(theirs));
    if (worst > 1e-4 * largest)
        return WEFT_FAIL(WEFT_DEVICE_ERROR, "CLBlast and Weft differ by %g in %g", worst, largest);
    return WEFT_OK;
}

weft_status peer_verify(const peer *made) {
    const weft_case *test_case = made->test_case;
    weft_tensor *ours;
    WEFT_TRY(weft_run(test_case->op->name, made->inputs, 2, test_case->arguments, NULL, &ours));
    weft_status status =
        compare(made->output, ours, weft_shape_count(&test_case->call.output.shape));
    weft_tensor_release(ours);
    return status;
}
