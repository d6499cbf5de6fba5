/* Runs ONNX's own tests, from the package libonnx-testdata, and holds them to the lists of names in
 * passing/. To rewrite those lists from what passes, run this from the repository's root:
 *
 *     WEFT_REWRITE_LISTS=$PWD/tests/import/passing ./dev test -R import/translations
 */
#ifndef WEFT_TESTS_IMPORT_SUITE_H
#define WEFT_TESTS_IMPORT_SUITE_H

#include <weft/weft.h>

typedef struct onnx_suite onnx_suite;

/* The tests of single nodes, and those of layers and operators that PyTorch exported. */
extern const onnx_suite node_suite, pytorch_suite;

/* Runs each installed test as run_model() does. A listed test must pass, and any other must pass or
 * be refused as unsupported. ONNX's releases differ in their tests, so a listed test need not be
 * installed, but at least one must be. */
void run_suite(weft_context *context, const onnx_suite *suite);

#endif
