/* An array's bytes with no header, as --raw writes them and as a .npy file ends. */
#include "cli/files/formats.h"

weft_status weft_raw_write(FILE *file, const weft_array *array) {
    fwrite(array->data, 1, weft_array_bytes(array), file);
    return WEFT_OK;
}
