#include "cli/broken_kernel.h"

#include <stdlib.h>

#include "base/system/system.h"
#include "cli/scratch.h"
#include "runtime/programs/source.h"

void write_map_kernel(const char *fault) {
    weft_kernel_file kernel;
    assert_int_equal(weft_source_read(NULL, "cl_kernels/elementwise/general.cl", &kernel), WEFT_OK);
    weft_text source = {0};
    weft_text_add(&source, "#include \"cl_kernels/common/functions.cl\"\n%s\n%s", fault,
                  kernel.text);
    free(kernel.allocated);
    weft_folder_make("elementwise");
    write_text("elementwise/general.cl", source.text);
}
