/* Statuses and the per-thread message that goes with them. */
#ifndef WEFT_BASE_ERROR_H
#define WEFT_BASE_ERROR_H

#include <weft/types.h>

/* To MinGW's compiler, `printf` is Microsoft's, which its programs don't use. */
#ifdef __clang__
#define WEFT_PRINTF(index) __attribute__((format(printf, index, (index) + 1)))
#else
#define WEFT_PRINTF(index) __attribute__((format(gnu_printf, index, (index) + 1)))
#endif

void weft_error_set(const char *format, ...) WEFT_PRINTF(1);

/* Leaves a message and yields the status. A macro, so that analysers see which status it is. */
#define WEFT_FAIL(status, ...) (weft_error_set(__VA_ARGS__), (status))
#define WEFT_REFUSE(...) WEFT_FAIL(WEFT_INVALID_ARGUMENT, __VA_ARGS__)
#define WEFT_NO_HOST_MEMORY() WEFT_FAIL(WEFT_OUT_OF_MEMORY, "out of host memory")

/* Returns a failure to the caller. Only for functions that hold nothing to clean up. */
#define WEFT_TRY(call)                                                                             \
    do {                                                                                           \
        weft_status tried_ = (call);                                                               \
        if (tried_ != WEFT_OK)                                                                     \
            return tried_;                                                                         \
    } while (0)

/* Passes a status on; a failure's message becomes "subject: message". */
static inline weft_status weft_error_about(const char *subject, weft_status status) {
    if (status != WEFT_OK)
        weft_error_set("%s: %s", subject, weft_last_error());
    return status;
}

#endif
