/* Read before each file of the library, so that no public declaration needs a macro. */
#pragma GCC visibility push(default)
#include <weft/model.h>
#include <weft/opencl.h>
#include <weft/weft.h>
#pragma GCC visibility pop
