/* The disk cache of a build without SQLite, which keeps nothing. */
#include <stdlib.h>
#include <string.h>

#include "runtime/scratch.h"
#include "support/device.h"

/* Compiles two programs, and returns the notes. */
static weft_text notes_with_cache(const char *folder) {
    weft_text notes = {0};
    weft_options options = test_options();
    options.cache_directory = folder;
    options.on_note = keep_note;
    options.user_data = &notes;
    weft_context *context = open_context(options);
    weft_tensor *x = tensor_of(context, WEFT_F32, WEFT_SHAPE(2), WEFT_NCHW, "1 -2");
    assert_ok(weft_neg(x, WEFT_RESULT(.into = x), NULL));
    assert_ok(weft_relu(x, WEFT_RESULT(.into = x), NULL));
    assert_holds(x, "0 2");
    RELEASE(x);
    weft_context_release(context);
    return notes;
}

TEST(the_default_is_no_cache_and_no_note) {
    unsetenv("WEFT_CACHE_DIR");
    assert_string_equal(notes_with_cache(NULL).text, "");
}

TEST(a_folder_that_was_named_gets_one_note) {
    weft_text folder = scratch_create(), notes = notes_with_cache(folder.text);
    const char *mend = strstr(notes.text, "WEFT_SQLITE=ON");
    if (!mend)
        FAIL("the notes name no mend: %s", notes.text);
    assert_null(strstr(mend + 1, "WEFT_SQLITE=ON"));
    scratch_remove(&folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_is_no_cache_and_no_note),
        cmocka_unit_test(a_folder_that_was_named_gets_one_note),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
