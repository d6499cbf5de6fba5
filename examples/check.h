/* The examples' error handling: print the message and exit. A larger program would return the
 * status to its caller. */
#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <weft/weft.h>

static inline void give_up(const char *why) {
    fprintf(stderr, "%s\n", why);
    exit(EXIT_FAILURE);
}

static inline void check(weft_status status) {
    if (status != WEFT_OK)
        give_up(weft_last_error());
}

#endif
