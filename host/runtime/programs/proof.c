/* Runs a feature's proof, and keeps its verdict in the program cache. A verdict is a text, which is
 * empty for a pass and otherwise gives the reason. Its key covers the proof's whole source, the
 * device and the driver, so a change to any of them has the proof run again. */
#include "runtime/programs/proof.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/devices/status.h"
#include "runtime/programs/program.h"

enum { MOST_ITEMS = 256 };

/* A proof's launch, which is a single work-group. */
typedef struct {
    const char *kernel_name;
    weft_text options;
    size_t items;
    /* The queue is the proof's own, since the context's may be waiting for the caller. */
    cl_command_queue queue;
    cl_mem marks; /* a byte for each work-item, which sets it to 1 if its answers are right */
    /* The launch itself failed. A full or a reset device does that too, so the verdict is not kept.
     */
    bool did_not_run;
} proof_launch;

static weft_status run(weft_context *context, proof_launch *proof) {
    const cl_uint seed = 0x2545f491;
    cl_uchar marks[MOST_ITEMS] = {0};
    cl_kernel kernel;
    WEFT_TRY(weft_program_kernel(context, proof->kernel_name, proof->options.text, &kernel));
    cl_int code = clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&proof->marks);
    code = code ? code : clSetKernelArg(kernel, 1, sizeof seed, &seed);
    code = code ? code
                : clEnqueueNDRangeKernel(proof->queue, kernel, 1, NULL, &proof->items,
                                         &proof->items, 0, NULL, NULL);
    code = code ? code
                : clEnqueueReadBuffer(proof->queue, proof->marks, CL_TRUE, 0, proof->items, marks,
                                      0, NULL, NULL);
    proof->did_not_run = code != CL_SUCCESS;
    WEFT_TRY(weft_opencl_status(code, "run the test"));
    for (size_t item = 0; item < proof->items; item++)
        if (marks[item] != 1)
            return WEFT_FAIL(WEFT_DEVICE_ERROR, "work-item %zu got a wrong answer", item);
    return WEFT_OK;
}

static weft_status reach_verdict(weft_context *context, proof_launch *proof, weft_text *verdict) {
    cl_uchar zeros[MOST_ITEMS] = {0};
    cl_int code;
    proof->queue = clCreateCommandQueue(context->opencl, context->device.id, 0, &code);
    WEFT_TRY(weft_opencl_status(code, "create a queue"));
    proof->marks =
        clCreateBuffer(context->opencl, CL_MEM_COPY_HOST_PTR, proof->items, zeros, &code);
    weft_status status = weft_opencl_status(code, "allocate a buffer");
    if (!status) {
        status = run(context, proof);
        clFinish(proof->queue);
        clReleaseMemObject(proof->marks);
        if (status == WEFT_DEVICE_ERROR) {
            weft_text_add(verdict, "%.800s", weft_last_error());
            status = WEFT_OK;
        }
    }
    clReleaseCommandQueue(proof->queue);
    return status;
}

static bool recall_verdict(weft_context *context, weft_digest key, weft_text *verdict) {
    size_t bytes;
    char *text = weft_program_cache_load(&context->program_cache, key, &bytes);
    if (!text)
        return false;
    weft_text_add(verdict, "%.*s", (int)bytes, text);
    free(text);
    return true;
}

static weft_status find_verdict(weft_context *context, weft_feature feature, weft_text *verdict) {
    proof_launch proof = {weft_features[feature].proof, .items = MOST_ITEMS};
    while (proof.items > context->device.largest_group ||
           proof.items > (size_t)context->profile.group_size)
        proof.items /= 2;
    weft_text_add(&proof.options, "%s -DGROUP_SIZE=%zu", context->device.features[feature],
                  proof.items);
    weft_digest key;
    WEFT_TRY(weft_program_identity(context, proof.kernel_name, proof.options.text, &key));
    /* The program's binary is kept under the identity itself. */
    weft_digest_add(&key, "verdict", strlen("verdict"));
    if (!recall_verdict(context, key, verdict))
        WEFT_TRY(reach_verdict(context, &proof, verdict));
    if (proof.did_not_run)
        return WEFT_OK;
    /* A verdict from the disk is held too, so that an export has it. */
    return weft_program_cache_hold(&context->program_cache, key, verdict->text,
                                   strlen(verdict->text) + 1, NULL);
}

weft_status weft_features_prove(weft_context *context, unsigned features, bool *have_passed) {
    *have_passed = true;
    for (int feature = 0; feature < WEFT_FEATURE_COUNT; feature++) {
        if (!((features & ~context->proven_features) >> feature & 1))
            continue;
        weft_text verdict = {0};
        WEFT_TRY(find_verdict(context, feature, &verdict));
        if (!*verdict.text) {
            context->proven_features |= 1U << feature;
            continue;
        }
        *have_passed = false;
        context->device.features[feature] = NULL;
        weft_error_set("portable kernels run in place of those with %s, which failed a test on "
                       "this device: %s",
                       weft_features[feature].name, verdict.text);
        weft_context_note(context);
    }
    return WEFT_OK;
}
