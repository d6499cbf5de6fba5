/* cmocka, and the assertions that every test shares. */
#ifndef WEFT_TESTS_SUPPORT_TESTING_H
#define WEFT_TESTS_SUPPORT_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <weft/weft.h>

#include "base/error.h"

enum { TEST_SKIPPED = 77 }; /* as a program's exit status */

/* Defines a test that has no use for cmocka's state. */
#define TEST(name) static void name(void **state __attribute__((unused)))

/* Unlike cmocka's fail_msg(), it is known not to return. */
_Noreturn void fail_at(const char *file, int line, const char *format, ...) WEFT_PRINTF(3);
#define FAIL(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)

#define assert_ok(call) ((call) == WEFT_OK ? (void)0 : FAIL("%s: %s", #call, weft_last_error()))

/* The call fails with that status, and its message has each of the phrases. */
#define assert_fails(call, status, ...)                                                            \
    check_failure(call, status, (const char *const[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)
#define assert_refused(call, ...) assert_fails(call, WEFT_INVALID_ARGUMENT, __VA_ARGS__)
void check_failure(weft_status got, weft_status expected, const char *const *phrases,
                   const char *file, int line);

/* `text` is as in "2x3x4" or "scalar". */
#define assert_shape(shape, text) check_shape(shape, text, __FILE__, __LINE__)
void check_shape(weft_shape shape, const char *text, const char *file, int line);

#endif
