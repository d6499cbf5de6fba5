#include "runtime/context.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/integers.h"
#include "base/sized.h"
#include "base/text/names.h"
#include "runtime/devices/status.h"
#include "runtime/memory/pool.h"
#include "runtime/programs/launch.h"
#include "runtime/programs/program.h"
#include "runtime/stores/disk_cache.h"
#include "runtime/stores/store.h"

static const char *setting(const char *option, const char *variable) {
    return option ? option : getenv(variable);
}

/* An empty one is none. */
static weft_status keep_text(const char *text, char **kept) {
    if (!text || !*text)
        return WEFT_OK;
    *kept = strdup(text);
    return *kept ? WEFT_OK : WEFT_NO_HOST_MEMORY();
}

static weft_status limit_launches(weft_profile *profile, uint64_t limit) {
    const char *text = getenv("WEFT_LAUNCH_LIMIT");
    if (!limit && text && *text) {
        char *end;
        double number = strtod(text, &end);
        if (*end || !(number >= 1))
            return WEFT_REFUSE("WEFT_LAUNCH_LIMIT is '%s', and must be a number of multiply-adds, "
                               "such as 1e9",
                               text);
        limit = number < 0x1p64 ? (uint64_t)number : UINT64_MAX;
    }
    profile->launch_limit = limit ? limit : profile->launch_limit;
    return WEFT_OK;
}

static weft_status choose_profile(weft_context *context, const weft_options *options) {
    const char *name = setting(options->profile, "WEFT_PROFILE");
    const weft_profile *profile = weft_profile_detect(&context->device);
    if (name && *name)
        WEFT_TRY(weft_profile_find(name, &profile));
    context->profile = *profile;
    weft_profile_limit(profile, &context->device);
    context->multiplies_halves = options->half_arithmetic && context->device.has_halves;
    WEFT_TRY(limit_launches(&context->profile, options->launch_limit));
    WEFT_TRY(keep_text(setting(options->avoided_variants, "WEFT_AVOID"), &context->avoided));
    return weft_profile_avoid(&context->profile, context->avoided);
}

static weft_status apply_options(weft_context *context, const weft_options *options) {
    const char *strict = getenv("WEFT_STRICT");
    WEFT_TRY(choose_profile(context, options));
    weft_context_force_variant(context, options->variant);
    context->is_strict = options->strict || (strict && *strict && strcmp(strict, "0") != 0);
    context->on_note = options->on_note;
    context->user_data = options->user_data;
    context->memory_limit = options->memory_limit;
    cl_ulong quarter = context->device.memory_bytes / 4;
    context->idle_limit = options->idle_limit < quarter ? options->idle_limit : (size_t)quarter;
    context->follows_peak = options->idle_limit == SIZE_MAX && options->memory_limit == SIZE_MAX;

    const char *cache = setting(options->cache_directory, "WEFT_CACHE_DIR");
    WEFT_TRY(keep_text(cache ? cache : weft_disk_cache_home().text, &context->cache_directory));
    const char *tunings = setting(options->tuning_file, "WEFT_TUNING_DB");
    WEFT_TRY(keep_text(tunings ? tunings : weft_store_home().text, &context->tunings.file));
    WEFT_TRY(keep_text(setting(options->kernel_directory, "WEFT_KERNEL_DIR"),
                       &context->kernel_directory));
    if (context->kernel_directory && access(context->kernel_directory, R_OK) != 0)
        return WEFT_REFUSE(
            "the kernel folder %s can't be opened: %s; mend or unset WEFT_KERNEL_DIR",
            context->kernel_directory, strerror(errno));
    return keep_text(options->dump_directory, &context->dump_directory);
}

static weft_status choose_device(const char *wanted, weft_device *device) {
    weft_device_list list;
    int index;
    WEFT_TRY(weft_device_list_all(&list));
    weft_status status = weft_device_choose(&list, wanted, &index);
    if (!status) {
        *device = list.devices[index];
        list.devices[index] = (weft_device){0};
    }
    weft_device_list_release(&list);
    return status;
}

static weft_status open_device(weft_context *context, const weft_options *options) {
    WEFT_TRY(choose_device(setting(options->device, "WEFT_DEVICE"), &context->device));
    cl_int code;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)context->device.platform, 0};
    context->opencl = clCreateContext(properties, 1, &context->device.id, NULL, NULL, &code);
    return weft_opencl_status(code, "open the device");
}

static weft_status ask_queue(cl_command_queue queue, cl_command_queue_info name, size_t bytes,
                             void *place) {
    return weft_opencl_status(clGetCommandQueueInfo(queue, name, bytes, place, NULL),
                              "use the caller's queue");
}

static weft_status adopt_queue(weft_context *context, cl_command_queue queue) {
    cl_device_id device;
    cl_command_queue_properties properties;
    WEFT_TRY(weft_opencl_load());
    WEFT_TRY(ask_queue(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void *)&device));
    WEFT_TRY(ask_queue(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties));
    WEFT_TRY(ask_queue(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&context->opencl));
    clRetainContext(context->opencl);
    clRetainCommandQueue(queue);
    context->queues[WEFT_COMPUTE] = queue;
    context->may_await_caller = true;
    context->is_out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    return weft_device_describe(device, &context->device);
}

static weft_status start(weft_context *context, const weft_options *options,
                         cl_command_queue callers_queue) {
    WEFT_TRY(callers_queue ? adopt_queue(context, callers_queue) : open_device(context, options));
    if (context->device.defect)
        return WEFT_FAIL(WEFT_DEVICE_ERROR, "%.200s can't be used: %s", context->device.name,
                         context->device.defect);
    WEFT_TRY(apply_options(context, options));
    cl_int code = CL_SUCCESS;
    for (int queue = 0; queue < WEFT_QUEUE_COUNT && code == CL_SUCCESS; queue++)
        if (!context->queues[queue])
            context->queues[queue] =
                clCreateCommandQueue(context->opencl, context->device.id,
                                     options->profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    return weft_opencl_status(code, "create a queue");
}

static weft_status create(const weft_options *given, cl_command_queue callers_queue,
                          weft_context **result) {
    if (!result)
        return WEFT_REFUSE("the place for the new context is NULL");
    *result = NULL;
    WEFT_TRY(weft_fork_check());
    weft_options options = WEFT_DEFAULT_OPTIONS;
    WEFT_TRY(weft_sized_read(given, &options, sizeof options, "WEFT_DEFAULT_OPTIONS"));
    weft_context *context = calloc(1, sizeof *context);
    if (!context)
        return WEFT_NO_HOST_MEMORY();
    pthread_mutex_init(&context->lock, NULL);
    context->references = 1;
    context->most_kernels = WEFT_MOST_KERNELS;
    context->statistics.last_variant = "none";
    weft_status status = start(context, &options, callers_queue);
    if (status)
        weft_context_release(context);
    else
        *result = context;
    return status;
}

weft_status weft_context_create(const weft_options *options, weft_context **context) {
    return create(options, NULL, context);
}

weft_status weft_context_from_queue(const weft_options *options, cl_command_queue queue,
                                    weft_context **context) {
    return queue ? create(options, queue, context) : WEFT_REFUSE("the queue is NULL");
}

static void destroy(weft_context *context) {
    /* A driver that is still compiling or running when the process exits may crash it. */
    for (int queue = 0; queue < WEFT_QUEUE_COUNT; queue++) {
        if (context->queues[queue]) {
            clFinish(context->queues[queue]);
            clReleaseCommandQueue(context->queues[queue]);
        }
    }
    weft_launch_begin(context, "none");
    weft_checks_release(context);
    weft_watch_release(&context->watch);
    weft_pool_trim(context, 0);
    weft_programs_release(context);
    if (context->opencl)
        clReleaseContext(context->opencl);
    weft_tunings_release(&context->tunings);
    weft_device_release(&context->device);
    free(context->avoided);
    free(context->cache_directory);
    free(context->kernel_directory);
    free(context->dump_directory);
    pthread_mutex_destroy(&context->lock);
    free(context);
}

void weft_context_release(weft_context *context) {
    if (!context || weft_is_forked)
        return;
    weft_context_lock(context);
    bool was_last = --context->references == 0;
    weft_context_unlock(context);
    if (was_last)
        destroy(context);
}

weft_status weft_context_drain(weft_context *context) {
    cl_int trouble = CL_SUCCESS;
    for (int queue = 0; queue < WEFT_QUEUE_COUNT; queue++) {
        cl_int code = clFinish(context->queues[queue]);
        trouble = trouble ? trouble : code;
    }
    WEFT_TRY(weft_context_check(context));
    return weft_opencl_status(trouble, "finish the queued work");
}

weft_status weft_context_finish(weft_context *context) {
    if (!context)
        return WEFT_REFUSE("the context is NULL");
    WEFT_TRY(weft_fork_check());
    WEFT_TRY(weft_context_drain(context));
    return weft_checks_conclude(context);
}

weft_status weft_context_check(weft_context *context) {
    weft_context_lock(context);
    weft_status status = weft_watch_check(&context->watch);
    weft_context_unlock(context);
    return status;
}

void weft_context_hold_kernels(weft_context *context, int change) {
    weft_context_lock(context);
    context->kernel_holders += change;
    weft_context_unlock(context);
}

void weft_context_trim(weft_context *context) {
    if (weft_is_forked)
        return;
    weft_context_lock(context);
    weft_pool_trim(context, 0);
    context->statistics.peak_bytes = context->statistics.used_bytes;
    weft_allowance_restart(&context->allowance);
    weft_context_unlock(context);
}

void weft_context_statistics(weft_context *context, weft_statistics *statistics) {
    size_t size = statistics->struct_size;
    weft_context_lock(context);
    memcpy(statistics, &context->statistics, size < sizeof *statistics ? size : sizeof *statistics);
    weft_context_unlock(context);
    statistics->struct_size = size;
}

void weft_context_force_variant(weft_context *context, const char *variant) {
    weft_context_lock(context);
    snprintf(context->variant, sizeof context->variant, "%s", variant ? variant : "");
    weft_context_unlock(context);
}

bool weft_context_avoids(const weft_context *context, const char *variant) {
    for (weft_name name = {context->avoided}; weft_name_next(&name);)
        if (weft_name_is(name, variant))
            return true;
    return false;
}

void weft_context_note(const weft_context *context) {
    if (context->on_note)
        context->on_note(weft_last_error(), context->user_data);
}

const char *weft_context_device_name(const weft_context *context) {
    return context->device.name;
}

const char *weft_context_profile_name(const weft_context *context) {
    return context->profile.name;
}

cl_command_queue weft_context_queue(const weft_context *context) {
    return context->queues[WEFT_COMPUTE];
}

const weft_device *weft_context_device(const weft_context *context) {
    return &context->device;
}

bool weft_context_multiplies_halves(const weft_context *context) {
    return context->multiplies_halves;
}

static double last_op_ms(const weft_context *context) {
    cl_event first = context->op_events[0];
    cl_event last = context->op_events[1] ? context->op_events[1] : first;
    cl_ulong start, end;
    if (!first ||
        clGetEventProfilingInfo(first, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) ||
        clGetEventProfilingInfo(last, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL))
        return 0;
    return (double)(end - start) * 1e-6;
}

double weft_context_last_op_ms(weft_context *context) {
    weft_context_lock(context);
    double milliseconds = last_op_ms(context);
    weft_context_unlock(context);
    return milliseconds;
}
