#include "runtime/scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/system/system.h"
#include "runtime/programs/source.h"
#include "support/testing.h"

weft_text scratch_create(void) {
    const char *parent = getenv("TMPDIR");
    weft_text folder = {0};
    weft_text_add(&folder, "%s/weft-test-XXXXXX", parent ? parent : "/tmp");
    assert_non_null(mkdtemp(folder.text));
    return folder;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind, (void)place;
    return remove(path);
}

void scratch_remove(const weft_text *folder) {
    enum { OPEN_FOLDERS = 8 };
    assert_int_equal(nftw(folder->text, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS), 0);
}

weft_text scratch_path(const weft_text *folder, const char *name) {
    weft_text path = *folder;
    weft_text_add(&path, "/%s", name);
    return path;
}

void scratch_write(const weft_text *folder, const char *name, const char *content) {
    weft_text parent = scratch_path(folder, name);
    *strrchr(parent.text, '/') = '\0';
    weft_folder_make(parent.text);
    FILE *file = fopen(scratch_path(folder, name).text, "w");
    if (!file)
        FAIL("%s can't be written in %s", name, folder->text);
    fputs(content, file);
    assert_int_equal(fclose(file), 0);
}

void scratch_write_kernel(const weft_text *folder, const char *name, const char *before) {
    weft_text path = {0};
    weft_text_add(&path, "cl_kernels/%s", name);
    weft_kernel_file embedded;
    char *source;
    if (weft_source_read(NULL, path.text, &embedded) ||
        asprintf(&source, "%s%s", before, embedded.text) < 0)
        FAIL("there is no stand-in for %s", name);
    scratch_write(folder, name, source);
    free(embedded.allocated);
    free(source);
}
