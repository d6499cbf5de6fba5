#include "cli/arguments/named_files.h"

#include <glob.h>
#include <stdlib.h>

#include "cli/files/inputs.h"
#include "runtime/stores/store.h"

static weft_status protect_tuning_file(void) {
    weft_text home = weft_store_home();
    const char *chosen = getenv("WEFT_TUNING_DB"), *path = chosen ? chosen : home.text;
    return *path ? weft_input_protect(path, "the tuning file itself") : WEFT_OK;
}

static weft_status protect_kernels(const char *folder) {
    weft_text pattern = {0};
    weft_text_add(&pattern, "%s/*.cl", folder);
    glob_t found = {0};
    glob(pattern.text, 0, NULL, &found);
    weft_status status = WEFT_OK;
    for (size_t index = 0; status == WEFT_OK && index < found.gl_pathc; index++)
        status = weft_input_protect(found.gl_pathv[index], "a kernel of WEFT_KERNEL_DIR");
    globfree(&found);
    return status;
}

weft_status weft_named_files_protect(const weft_command *command) {
    struct stat dump;
    if (command->dump && stat(command->dump, &dump) == 0 && !S_ISDIR(dump.st_mode))
        return WEFT_REFUSE("--dump takes a folder, and %s is a file", command->dump);
    WEFT_TRY(weft_input_protect_argument(command->cases, "the list of cases"));
    WEFT_TRY(weft_input_protect_argument(command->imported, "the file of --import"));
    const char *kernels = getenv("WEFT_KERNEL_DIR");
    if (kernels && *kernels)
        WEFT_TRY(protect_kernels(kernels));
    return protect_tuning_file();
}
