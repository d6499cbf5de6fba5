#include "harness/cases/case.h"

#include <stdlib.h>

#include "fuzz/target.h"

static bool names_a_file(const weft_case *test_case) {
    for (int input = 0; input < test_case->input_count; input++)
        if (test_case->inputs[input].path)
            return true;
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    char *line = strndup((const char *)data, bytes);
    weft_case test_case;
    if (weft_case_parse_line(line, &test_case) == WEFT_OK && !names_a_file(&test_case)) {
        test_case.channels_last = bytes % 7 == 0;
        if (weft_case_bind(&test_case) == WEFT_OK)
            sketch_variants(context_for(bytes), &test_case.call, NULL);
    }
    weft_case_free(&test_case);
    free(line);
    return 0;
}
