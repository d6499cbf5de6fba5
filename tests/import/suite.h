/* ONNX's own tests, from the package libonnx-testdata. */
#ifndef WEFT_TESTS_IMPORT_SUITE_H
#define WEFT_TESTS_IMPORT_SUITE_H

#include <weft/weft.h>

/* Runs those whose folders match, as run_model() does. Each must pass or be refused as unsupported,
 * and at least `fewest` must pass. */
void run_suite(weft_context *context, const char *pattern, int fewest);

#endif
