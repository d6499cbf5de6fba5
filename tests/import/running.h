/* Runs models on arrays: on a context's device, or with a NULL context on the CPU reference. */
#ifndef WEFT_TESTS_IMPORT_RUNNING_H
#define WEFT_TESTS_IMPORT_RUNNING_H

#include "import/script.h"
#include "support/testing.h"

enum { MOST_PORTS = 32 };

/* The inputs or the outputs of a model. It starts as {0}. */
typedef struct {
    int count;
    weft_array at[MOST_PORTS];
} arrays;

/* Parses arrays as array_of() does, separated by semicolons. */
arrays arrays_of(const char *text);
void arrays_free(arrays *list);

weft_status run_graph(weft_context *context, weft_graph *graph, const arrays *inputs, int count,
                      arrays *outputs);
weft_status run_model(weft_context *context, weft_model *model, const arrays *inputs,
                      arrays *outputs);
/* Compares at the tolerances of ONNX's own tests. If the arrays differ, weft_last_error() says
 * where. */
bool arrays_agree(const arrays *got, const arrays *expected);

/* These two run a model on the CPU reference, and return WEFT_DEVICE_ERROR if its outputs are not
 * the expected ones. */
weft_status try_model(weft_model *model, const char *inputs, const char *expected);
weft_status try_script(const char *script, const char *inputs, const char *expected);

#endif
