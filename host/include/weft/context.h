/* A context is one device with its queues, compiled programs and buffer pool.
 *
 * Threads may share a context, since its calls take a lock. The lock stays held while a single op's
 * program compiles and while the context recovers from running out of memory. It is released while
 * a graph's programs are built, and during every other wait for the device.
 *
 * In a process that was forked after its parent created a context, every call that needs a device
 * fails with WEFT_DEVICE_ERROR, and releasing a handle does nothing. */
#ifndef WEFT_CONTEXT_H
#define WEFT_CONTEXT_H

#include <weft/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_context weft_context;

/* Initialize this struct with WEFT_DEFAULT_OPTIONS, and not with zeros: a memory limit of 0 really
 * allows 0 bytes. Where a field's comment names an environment variable, a NULL or 0 in the field
 * means that the variable is used. */
typedef struct {
    size_t struct_size;
    /* WEFT_DEVICE: an index, or part of a name. By default, the best device is chosen. */
    const char *device;
    /* WEFT_PROFILE: the class of device to choose kernels for. By default, it is detected. */
    const char *profile;
    /* Runs every op on this variant, and implies `strict`. */
    const char *variant;
    /* WEFT_AVOID: variants that are never chosen, as in "winograd,clblast". */
    const char *avoided_variants;
    /* WEFT_CACHE_DIR: where compiled programs are kept; by default in the user's XDG cache folder.
     * "" turns the disk cache off. */
    const char *cache_directory;
    /* WEFT_TUNING_DB: the tuning file; by default in the user's XDG data folder. "" means none. */
    const char *tuning_file;
    /* WEFT_KERNEL_DIR: a folder of kernel sources that replace the embedded ones. It mirrors the
     * subfolders of cl_kernels, as in FOLDER/gemm/cpu_tile.cl, or is the root of a checkout. */
    const char *kernel_directory;
    /* A folder that receives the source and the options of each program. */
    const char *dump_directory;
    /* The most device memory, in bytes, that tensors and idle buffers may hold together. */
    size_t memory_limit;
    /* The most bytes of idle buffers in the pool. With neither limit set, the pool's size follows
     * the peak in use. */
    size_t idle_limit;
    /* WEFT_LAUNCH_LIMIT: a launch of more multiply-adds than this is queued in pieces. */
    uint64_t launch_limit;
    /* Convolutions and matrix products of f16 multiply in half, if the device can. */
    bool half_arithmetic;
    /* WEFT_STRICT=1: a variant that fails to build or launch is an error. Otherwise the general
     * variant takes over. */
    bool strict;
    /* The queues record times in their events. */
    bool profiling;
    /* Called with a message when Weft recovers from a failure, such as a cache that can't be
     * written. It must not call into the same context. */
    void (*on_note)(const char *note, void *user_data);
    void *user_data; /* for on_note and on_progress */
    /* Called while a graph's programs are compiled or loaded, on the thread that needs them: first
     * with `done` at 0, and last with `done` equal to `total`. It must not call into the same
     * context. */
    void (*on_progress)(int done, int total, void *user_data);
    /* WEFT_COMPILE_THREADS: the most threads that build a graph's programs; by default one for each
     * core. They end before the call that started them returns. With 1, no thread is started. */
    int compile_threads;
} weft_options;

#define WEFT_DEFAULT_OPTIONS                                                                       \
    { .struct_size = sizeof(weft_options), .memory_limit = SIZE_MAX, .idle_limit = SIZE_MAX }

/* Creates a context, which the caller releases. NULL options are the defaults. The options' strings
 * are copied, but `user_data` must outlive the context. If there is no OpenCL device, it fails with
 * WEFT_DEVICE_ERROR. */
weft_status weft_context_create(const weft_options *options, weft_context **context);
/* Releases the caller's handle. The context lives on until its last tensor and graph are released,
 * and then waits for all queued work. NULL is ignored. */
void weft_context_release(weft_context *context);
/* Waits for all queued work. If a command failed on the device after it was queued, the context is
 * lost: this call and every later wait or read fail with WEFT_DEVICE_ERROR. */
weft_status weft_context_finish(weft_context *context);
/* Frees the pool's idle buffers, and resets `peak_bytes` to the bytes in use. */
void weft_context_trim(weft_context *context);
/* These strings belong to the context, and are valid while it lives. */
const char *weft_context_device_name(const weft_context *context);
const char *weft_context_profile_name(const weft_context *context);

typedef struct {
    size_t struct_size;
    size_t used_bytes;     /* device memory that tensors hold */
    size_t idle_bytes;     /* device memory that waits in the pool for reuse */
    size_t peak_bytes;     /* the highest that used_bytes + idle_bytes has been */
    uint64_t allocations;  /* buffers asked of the driver */
    uint64_t reuses;       /* buffers served from the pool */
    uint64_t compilations; /* programs built from source */
    uint64_t cache_loads;  /* programs read from the disk cache or from an import */
    uint64_t launches;     /* kernels queued */
    uint64_t arguments;    /* kernel arguments set */
    /* The variant that ran the last op: "view" if its result shares its input's buffer, and "none"
     * if the result is empty. */
    const char *last_variant;
    uint64_t uploaded_bytes; /* written from the host: tensors, and the constants of graphs */
} weft_statistics;

#define WEFT_EMPTY_STATISTICS                                                                      \
    { .struct_size = sizeof(weft_statistics) }

/* Fills a struct that was initialized with WEFT_EMPTY_STATISTICS. One whose `struct_size` is 0 is
 * left unchanged. `last_variant` is a static string. */
void weft_context_statistics(weft_context *context, weft_statistics *statistics);

#ifdef __cplusplus
}
#endif
#endif
