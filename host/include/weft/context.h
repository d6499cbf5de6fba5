/* A context is one device with its queues, compiled programs and buffer pool.
 * Threads may share a context: its calls take a lock. That is held while a program compiles or
 * memory has run out, but not in other waits for the device.
 * In a process that was forked after its parent created a context, every call that needs a device
 * gives WEFT_DEVICE_ERROR, and releasing a handle does nothing. */
#ifndef WEFT_CONTEXT_H
#define WEFT_CONTEXT_H

#include <weft/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_context weft_context;

/* Start from WEFT_DEFAULT_OPTIONS. A field that names a variable defers to it if NULL or 0. A limit
 * of 0 bytes is just that. */
typedef struct {
    size_t struct_size;
    const char *device;           /* an index or part of a name (WEFT_DEVICE); else the best */
    const char *profile;          /* WEFT_PROFILE; else detected from the device */
    const char *variant;          /* runs every op on this variant, and implies `strict` */
    const char *avoided_variants; /* WEFT_AVOID: never chosen, as in "winograd,clblast" */
    const char *cache_directory;  /* WEFT_CACHE_DIR; else the XDG home; "" for no disk cache */
    const char *tuning_file;      /* WEFT_TUNING_DB; else in the XDG home; "" for none */
    const char *kernel_directory; /* WEFT_KERNEL_DIR: .cl files that replace the embedded ones */
    const char *dump_directory;   /* receives each program's source and options */
    size_t memory_limit;          /* the cap on device bytes, in use and idle together */
    size_t idle_limit;            /* the cap on idle bytes; with no caps they follow the peak */
    uint64_t launch_limit;        /* WEFT_LAUNCH_LIMIT: cuts launches of more multiply-adds */
    bool half_arithmetic;         /* products of f16 multiply in half, where the device can */
    bool strict;                  /* a failing variant is an error (or WEFT_STRICT=1) */
    bool profiling;               /* the queues record times in their events */
    /* Hears of what went wrong and was survived. It must not call into the same context. */
    void (*on_note)(const char *note, void *user_data);
    void *user_data;
} weft_options;

#define WEFT_DEFAULT_OPTIONS                                                                       \
    { .struct_size = sizeof(weft_options), .memory_limit = SIZE_MAX, .idle_limit = SIZE_MAX }

/* NULL options are the defaults. Their texts are copied, and `user_data` must outlive the context.
 * With no OpenCL device it gives WEFT_DEVICE_ERROR. The caller releases the context. */
weft_status weft_context_create(const weft_options *options, weft_context **context);
/* The context lives on until its last tensor and graph are released, and then waits for what was
 * queued. NULL is ignored. */
void weft_context_release(weft_context *context);
/* Waits for all that was queued. If a command has failed since it was queued, this and every later
 * wait or read gives WEFT_DEVICE_ERROR: the context is lost. */
weft_status weft_context_finish(weft_context *context);
/* Frees the pool's idle buffers, and starts `peak_bytes` again from what is in use. */
void weft_context_trim(weft_context *context);
/* The texts are the context's, and valid while it lives. */
const char *weft_context_device_name(const weft_context *context);
const char *weft_context_profile_name(const weft_context *context);

typedef struct {
    size_t struct_size;
    size_t used_bytes;        /* device memory that tensors hold */
    size_t idle_bytes;        /* and that waits in the pool */
    size_t peak_bytes;        /* the most of both at once */
    uint64_t allocations;     /* buffers asked of the driver */
    uint64_t reuses;          /* buffers served from the pool */
    uint64_t compilations;    /* programs built from source */
    uint64_t cache_loads;     /* programs read from the disk cache */
    uint64_t launches;        /* kernels queued */
    uint64_t arguments;       /* set on kernels */
    const char *last_variant; /* of the last op; "view" if it shared its input, "none" if empty */
} weft_statistics;

#define WEFT_EMPTY_STATISTICS                                                                      \
    { .struct_size = sizeof(weft_statistics) }

/* Fills a struct that was started from WEFT_EMPTY_STATISTICS, and leaves one of no size as it is.
 * `last_variant` is never freed. */
void weft_context_statistics(weft_context *context, weft_statistics *statistics);

#ifdef __cplusplus
}
#endif
#endif
