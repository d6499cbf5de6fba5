/* The version of the built library, which a program may compare with that of its headers. */
#include <weft/types.h>

const char *weft_version(void) {
    return WEFT_VERSION;
}
