/* A kernel launch, from a planner's description of it to the queue. Every op's kernel takes its
 * buffers, the output first, and then one struct of kernel arguments by value. A kernel that
 * reports faults takes two more: the status buffer, and a fault_args with its slot there. */
#ifndef WEFT_RUNTIME_PROGRAMS_LAUNCH_H
#define WEFT_RUNTIME_PROGRAMS_LAUNCH_H

#include "base/text/text.h"
#include "cl_kernels/common/fault_args.h"
#include "runtime/memory/buffer.h"

/* The largest struct of kernel arguments. Together with the buffers, it fits the 1024 bytes of
 * arguments that OpenCL's full profile promises. */
enum { WEFT_MAX_ARGS_BYTES = 952 };

/* The serials of the buffers that are set as a kernel's arguments, so that they are not set again.
 * 0 means that none is set. */
typedef struct {
    uint64_t serials[WEFT_KERNEL_BUFFERS];
} weft_bound_buffers;

/* All that is needed to queue the kernel again. */
typedef struct {
    cl_kernel kernel;
    weft_bound_buffers *held; /* NULL if other launches share the kernel */
    size_t items, group_size;
    size_t piece_items; /* the work-items in each piece of a long launch; 0 if it is not cut */
    bool is_flushed; /* it is one of many long passes, of which each must reach the device alone */
    bool reports;    /* the kernel takes the status buffer and `faults` */
    fault_args faults;
    size_t args_bytes;
    unsigned char args[WEFT_MAX_ARGS_BYTES];
} weft_prepared_kernel;

/* A planner's description of a launch. It starts as {0}. */
typedef struct weft_launch {
    const char *kernel_name; /* the kernel's file is cl_kernels/NAME.cl */
    weft_text options;       /* for the OpenCL compiler */
    unsigned features;       /* bit k: the options select feature k, which must be proven first */
    weft_prepared_kernel prepared;
    /* The largest work-group that the built kernel can run in. It may be less than the device's. */
    size_t largest_group;
    /* The launch's cost in multiply-adds, or their worth in time, to compare with the launch limit.
     * It starts as an estimate from the problem's size, which a planner may change. */
    double operations;
    /* A variant that wants its weights packed also describes the packing kernel, and the size of
     * the copy in `packed`. That kernel takes the copy and the weights, and the main kernel takes
     * the copy after its inputs. */
    struct weft_launch *pack_kernel;
    weft_storage packed;
    bool reads_unpacked_too; /* the main kernel needs the weights as they were, besides the copy */
    /* A variant that computes partial results also describes the final kernel, which combines them.
     * The main and the final kernel both take the scratch memory as their last buffer. */
    struct weft_launch *final_kernel;
    size_t scratch_bytes;
    /* A main kernel with scratch memory may be launched this many times, if its work-groups need
     * each other's results. Its arguments then start with an int, which counts the passes from 0.
     */
    int passes;
} weft_launch;

/* Sets the kernel and its work sizes. It rounds `items` up to whole work-groups, and adds
 * -DGROUP_SIZE. */
void weft_launch_set(weft_launch *launch, const char *kernel_name, int64_t items, int group_size);
#define WEFT_LAUNCH_SET_ARGS(launch, value)                                                        \
    do {                                                                                           \
        _Static_assert(sizeof(value) <= WEFT_MAX_ARGS_BYTES,                                       \
                       "the kernel arguments are too large");                                      \
        weft_launch_set_args(launch, &(value), sizeof(value));                                     \
    } while (0)
void weft_launch_set_args(weft_launch *launch, const void *args, size_t bytes);

/* Finds or builds the kernel, asks for its limits, and cuts the launch into pieces if it is
 * long. */
weft_status weft_launch_prepare(weft_context *context, weft_launch *launch);
/* Replaces the shared, cached kernel with a private copy, which keeps its arguments between
 * launches. `held` must live until the caller releases that copy. */
weft_status weft_launch_copy_kernel(weft_prepared_kernel *prepared, weft_bound_buffers *held);
/* Queues the launch. Buffer 0 is the output, and the last is the status buffer if the kernel
 * reports. If any buffer is shared with the caller, the launch goes on the compute queue whatever
 * `queue` says. */
weft_status weft_launch_enqueue(weft_context *context, weft_queue queue,
                                const weft_prepared_kernel *prepared, weft_buffer *const *buffers,
                                int buffer_count);
/* Queues a barrier on the compute queue as the next use of all the buffers. One before and one
 * after another library's commands order those with Weft's. */
weft_status weft_launch_barrier(weft_context *context, weft_buffer *const *buffers,
                                int buffer_count);
/* Starts a new op: forgets the last op's events, and notes the variant in the statistics. */
void weft_launch_begin(weft_context *context, const char *variant);

#endif
