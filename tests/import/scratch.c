#include "import/scratch.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text/text.h"
#include "support/testing.h"

static weft_text scratch;

int enter_scratch(void **state __attribute__((unused))) {
    const char *parent = getenv("TMPDIR");
    weft_text_add(&scratch, "%s/weft-test-XXXXXX", parent ? parent : "/tmp");
    return !mkdtemp(scratch.text) || chdir(scratch.text);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info, (void)kind, (void)place;
    return remove(path);
}

int leave_scratch(void **state __attribute__((unused))) {
    enum { MOST_OPEN = 8 };
    return chdir("..") ||
           nftw(strrchr(scratch.text, '/') + 1, remove_entry, MOST_OPEN, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_folder(void) {
    return scratch.text;
}

static void write_with(int flags, const char *path, int64_t offset, weft_array content) {
    int file = open(path, O_WRONLY | O_CREAT | flags, 0600);
    if (file < 0)
        FAIL("%s can't be written", path);
    size_t bytes = weft_array_bytes(&content);
    assert_int_equal(pwrite(file, content.data, bytes, offset), bytes);
    assert_int_equal(close(file), 0);
    weft_array_free(&content);
}

void write_file(const char *path, weft_array content) {
    write_with(O_TRUNC, path, 0, content);
}

void write_file_at(const char *path, int64_t offset, weft_array content) {
    write_with(0, path, offset, content);
}
