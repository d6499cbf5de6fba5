#include "cli/files/formats.h"
#include "fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    FILE *file = bytes ? fmemopen((void *)data, bytes, "rb") : NULL;
    if (!file)
        return 0;
    weft_array array = {0};
    weft_npy_read(file, WEFT_DEFAULT_TYPE, &array, &(weft_text){0});
    weft_array_free(&array);
    fclose(file);
    return 0;
}
