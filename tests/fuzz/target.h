/* A fuzzer gives one reader any bytes at all. It may refuse them, but must not fault, leak, hang or
 * take much memory. */
#ifndef WEFT_TESTS_FUZZ_TARGET_H
#define WEFT_TESTS_FUZZ_TARGET_H

#include "support/planning.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

/* The input's length chooses the profile, so that a fault repeats. */
static inline weft_context *context_for(size_t bytes) {
    static const char *const profiles[] = {"cpu", "nvidia", "adreno", "mali", "tiny"};
    return paper_context(profiles[bytes % (sizeof profiles / sizeof *profiles)]);
}

#endif
