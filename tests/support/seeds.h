/* Saves the inputs that the tests make, as the corpus that the fuzzers start from. */
#ifndef WEFT_TESTS_SUPPORT_SEEDS_H
#define WEFT_TESTS_SUPPORT_SEEDS_H

#include <stddef.h>

/* Saves the bytes in $WEFT_SEEDS/TARGET, if that variable is set. */
void keep_seed(const char *target, const void *data, size_t bytes);

#endif
