#include <weft/types.h>

const char *weft_version(void) {
    return WEFT_VERSION;
}
