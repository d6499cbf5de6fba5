/* Runs models on arrays: on a context's device, or with a NULL context on the CPU reference. */
#ifndef WEFT_TESTS_IMPORT_RUNNING_H
#define WEFT_TESTS_IMPORT_RUNNING_H

#include "import/script.h"
#include "support/testing.h"

enum { MOST_PORTS = 16 };

/* Starts as {0}. */
typedef struct {
    int count;
    weft_array at[MOST_PORTS];
} arrays;

/* As array_of(), parted by semicolons. */
arrays arrays_of(const char *text);
void arrays_free(arrays *list);

weft_status run_graph(weft_context *context, weft_graph *graph, const arrays *inputs, int count,
                      arrays *outputs);
weft_status run_model(weft_context *context, weft_model *model, const arrays *inputs,
                      arrays *outputs);
/* At the tolerances of ONNX's own tests. If they differ, weft_last_error() says where. */
bool arrays_agree(const arrays *got, const arrays *expected);

/* On the reference. Other outputs than those expected are WEFT_DEVICE_ERROR. */
weft_status try_model(weft_model *model, const char *inputs, const char *expected);
weft_status try_script(const char *script, const char *inputs, const char *expected);

#endif
