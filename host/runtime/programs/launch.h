/* A kernel launch, from its description to the queue. Every op's kernel has the same signature:
 * the output, its inputs, and one struct of numbers that is called its plan. One that
 * reports faults then takes the status buffer and its place there. */
#ifndef WEFT_RUNTIME_PROGRAMS_LAUNCH_H
#define WEFT_RUNTIME_PROGRAMS_LAUNCH_H

#include "base/text/text.h"
#include "cl_kernels/common/fault_args.h"
#include "runtime/memory/buffer.h"

/* With the buffers, it fits the 1024 bytes of arguments that OpenCL's full profile promises. */
enum { WEFT_MAX_ARGS_BYTES = 952 };

/* The buffers that a kernel has as its arguments. */
typedef struct {
    uint64_t serials[WEFT_KERNEL_BUFFERS];
} weft_held;

/* All that is needed to queue the kernel again. */
typedef struct {
    cl_kernel kernel;
    weft_held *held; /* NULL if other launches share the kernel */
    size_t items, group_size;
    size_t piece_items; /* it is queued in pieces of so many; 0 for one piece */
    bool reports;
    fault_args faults;
    size_t args_bytes;
    unsigned char args[WEFT_MAX_ARGS_BYTES];
} weft_prepared_kernel;

/* Starts as {0}. */
typedef struct weft_launch {
    const char *kernel_name;
    weft_text options;
    weft_prepared_kernel prepared;
    size_t largest_group; /* that the built kernel can run in; it may be less than the device's */
    double operations; /* multiply-adds, or their worth in time, to start with by the job's size */
    /* A variant that wants its weights packed describes that kernel too. It takes the copy and the
     * weights, and the op's own kernel takes the copy after its inputs. */
    struct weft_launch *pack_kernel;
    weft_storage packed;
    /* One that works in two stages describes the second. Both take scratch memory last. */
    struct weft_launch *final_kernel;
    size_t scratch_bytes;
} weft_launch;

/* Rounds the items up to whole groups, and tells the kernel its GROUP_SIZE. */
void weft_launch_set(weft_launch *launch, const char *kernel_name, int64_t items, int group_size);
#define WEFT_LAUNCH_SET_ARGS(launch, value)                                                        \
    do {                                                                                           \
        _Static_assert(sizeof(value) <= WEFT_MAX_ARGS_BYTES, "the plan is too large");             \
        weft_launch_set_args(launch, &(value), sizeof(value));                                     \
    } while (0)
void weft_launch_set_args(weft_launch *launch, const void *args, size_t bytes);

/* Finds or builds the kernel, asks for its limits, and cuts it into pieces if it is long. */
weft_status weft_launch_prepare(weft_context *context, weft_launch *launch);
/* Gives it a kernel of its own, which keeps its arguments until weft_launch_disown(). */
weft_status weft_launch_own(weft_prepared_kernel *prepared, weft_held *held);
void weft_launch_disown(weft_prepared_kernel *prepared);
/* Buffer 0 is the output, and the last is the status buffer of a kernel that reports. If one of
 * them is shared, it goes on the compute queue. */
weft_status weft_launch_enqueue(weft_context *context, weft_queue queue,
                                const weft_prepared_kernel *prepared, weft_buffer *const *buffers,
                                int buffer_count);
/* A barrier on the compute queue, as the next use of all the buffers. Two of them fence in another
 * library's commands. */
weft_status weft_launch_barrier(weft_context *context, weft_buffer *const *buffers,
                                int buffer_count);
/* Starts the record of another op. */
void weft_launch_begin(weft_context *context, const char *variant);

#endif
