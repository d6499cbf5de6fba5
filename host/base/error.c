/* Keeps the message of each thread's last failure, which weft_last_error() gives to the user. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* The calling thread's last error. It has room for the first errors of a compiler's log. */
static _Thread_local char message[2048];

const char *weft_last_error(void) {
    return message;
}

void weft_error_set(const char *format, ...) {
    char next[sizeof message]; /* the old message may be among the arguments */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next, sizeof next, format, arguments);
    va_end(arguments);
    memcpy(message, next, strlen(next) + 1);
}
