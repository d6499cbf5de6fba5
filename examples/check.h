/* How the examples take a failure. A larger program would pass the status on. */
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
