#include "runtime/scratch.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/testing.h"

weft_text scratch_create(void) {
    const char *parent = getenv("TMPDIR");
    weft_text folder = {0};
    weft_text_add(&folder, "%s/weft-test-XXXXXX", parent ? parent : "/tmp");
    assert_non_null(mkdtemp(folder.text));
    return folder;
}

void scratch_remove(const weft_text *folder) {
    DIR *listing = opendir(folder->text);
    if (!listing)
        FAIL("%s is gone", folder->text);
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            assert_int_equal(remove(scratch_path(folder, entry->d_name).text), 0);
    closedir(listing);
    assert_int_equal(remove(folder->text), 0);
}

weft_text scratch_path(const weft_text *folder, const char *name) {
    weft_text path = *folder;
    weft_text_add(&path, "/%s", name);
    return path;
}

void scratch_write(const weft_text *folder, const char *name, const char *content) {
    FILE *file = fopen(scratch_path(folder, name).text, "w");
    if (!file)
        FAIL("%s can't be written in %s", name, folder->text);
    fputs(content, file);
    assert_int_equal(fclose(file), 0);
}
