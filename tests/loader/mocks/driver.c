/* Exports each of Weft's calls, at an address of its own. They are only looked up, never called. */
#include "runtime/devices/loader.h"

#ifdef LACKS_A_CALL
__attribute__((visibility("hidden"))) extern char mock_CreateImage;
#endif

#define EXPORT(name) char mock_##name __asm__("cl" #name);
WEFT_OPENCL_CALLS(EXPORT)
