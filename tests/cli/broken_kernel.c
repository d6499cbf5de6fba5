#include "cli/broken_kernel.h"

#include <string.h>

#include "base/system/system.h"
#include "cli/scratch.h"
#include "runtime/programs/source.h"

void write_map_kernel(const char *fault) {
    const weft_embedded_file *kernel = weft_embedded_files;
    while (strcmp(kernel->path, "cl_kernels/elementwise/general.cl") != 0)
        kernel++;
    weft_text source = {0};
    weft_text_add(&source, "#include \"cl_kernels/common/functions.cl\"\n%s\n%s", fault,
                  kernel->text);
    weft_folder_make("elementwise");
    write_text("elementwise/general.cl", source.text);
}
