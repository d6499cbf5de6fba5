/* Statuses and the per-thread message that goes with them. */
#ifndef WEFT_BASE_ERROR_H
#define WEFT_BASE_ERROR_H

#include <weft/types.h>

/* Has the compiler check a printf-like function whose format is argument number `index`. GCC gets
 * `gnu_printf`, because under MinGW `printf` means Microsoft's formats, which MinGW's programs
 * don't use. */
#ifdef __clang__
#define WEFT_PRINTF(index) __attribute__((format(printf, index, (index) + 1)))
#else
#define WEFT_PRINTF(index) __attribute__((format(gnu_printf, index, (index) + 1)))
#endif

void weft_error_set(const char *format, ...) WEFT_PRINTF(1);

/* Sets the thread's message and evaluates to the status. It is a macro so that static analysers can
 * see which status is returned. */
#define WEFT_FAIL(status, ...) (weft_error_set(__VA_ARGS__), (status))
#define WEFT_REFUSE(...) WEFT_FAIL(WEFT_INVALID_ARGUMENT, __VA_ARGS__)
#define WEFT_NO_HOST_MEMORY() WEFT_FAIL(WEFT_OUT_OF_MEMORY, "out of host memory")

/* If `call` fails, returns its status from the enclosing function. Use it only where that function
 * has nothing to clean up. */
#define WEFT_TRY(call)                                                                             \
    do {                                                                                           \
        weft_status tried_ = (call);                                                               \
        if (tried_ != WEFT_OK)                                                                     \
            return tried_;                                                                         \
    } while (0)

/* Returns `status`. If that is a failure, its message becomes "subject: message". */
static inline weft_status weft_error_about(const char *subject, weft_status status) {
    if (status != WEFT_OK)
        weft_error_set("%s: %s", subject, weft_last_error());
    return status;
}

#endif
