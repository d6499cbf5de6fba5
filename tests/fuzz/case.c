#include "harness/cases/case.h"

#include <stdlib.h>

#include "fuzz/target.h"

static bool names_a_file(const weft_case *trial) {
    for (int input = 0; input < trial->input_count; input++)
        if (trial->inputs[input].path)
            return true;
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    char *line = strndup((const char *)data, bytes);
    weft_case trial;
    if (weft_case_parse_line(line, &trial) == WEFT_OK && !names_a_file(&trial)) {
        trial.channels_last = bytes % 7 == 0;
        if (weft_case_bind(&trial) == WEFT_OK)
            sketch_variants(context_for(bytes), &trial.call, NULL);
    }
    weft_case_free(&trial);
    free(line);
    return 0;
}
