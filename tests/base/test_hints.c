/* What a message says of a mistyped name, and of a file of the wrong kind. */
#include <string.h>

#include "base/system/file_kinds.h"
#include "base/text/spelling.h"
#include "support/cases.h"

TEST(the_nearest_name_is_suggested) {
    assert_refused(try_line("rleu 4"), "did you mean relu?");
    assert_refused(try_line("maxpool2d 1x1x4x4 kernel=2"), "did you mean max_pool2d?");
    assert_refused(try_line("relu 4 then=sigmod"), "did you mean sigmoid?");
    assert_refused(try_line("relu 1x1x2x2:nwhc"), "did you mean nhwc?");
    assert_refused(try_line("relu 4:u8:scael=0.5"), "did you mean scale?");
    assert_refused(try_line("mean 4x4 keepdim5=1"), "did you mean keepdims?");
    assert_refused(try_line("pad 4 pads=1,1 mode=reflection"), "did you mean reflect?");
}

TEST(a_name_that_is_like_none_gets_no_hint) {
    char longest[300] = "";
    memset(longest, 'r', sizeof longest - 1);
    assert_string_equal(weft_spelling_hint("toaster", "relu, add").text, "");
    assert_string_equal(weft_spelling_hint("", "relu, add").text, "");
    assert_string_equal(weft_spelling_hint("relu", "").text, "");
    assert_string_equal(weft_spelling_hint(longest, "relu").text, "");
}

TEST(letter_case_does_not_matter) {
    assert_ok(try_line("Pad 1x1x2x2:NHWC Pads=0,0,0,0,1,1,1,1 MODE=Reflect To=F16 Then=ReLU"));
}

static const char *kind_of_zip(const char *first_entry) {
    enum { NAME_LENGTH = 26, NAME = 30 };
    char start[64] = "PK\3\4";
    start[NAME_LENGTH] = (char)strlen(first_entry);
    memcpy(start + NAME, first_entry, strlen(first_entry) + 1);
    return weft_file_kind(start, NAME + strlen(first_entry));
}

TEST(a_file_is_known_by_its_start) {
    static const char pointer[] = "version https://git-lfs.github.com/spec/v1";
    assert_string_equal(kind_of_zip("arr_0.npy"), "a NumPy .npz archive");
    assert_string_equal(kind_of_zip("weights/data.pkl"), "a PyTorch .pt file");
    assert_non_null(strstr(kind_of_zip("notes.txt"), "a zip archive"));
    assert_non_null(strstr(weft_file_kind(pointer, sizeof pointer), "git lfs pull"));
    assert_string_equal(weft_file_kind("RIFF1234WEBP", 12), "a WebP picture");
    assert_null(weft_file_kind("RIFF1234WEBP", 11));
    assert_null(weft_file_kind("1,2,3", 5));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nearest_name_is_suggested),
        cmocka_unit_test(a_name_that_is_like_none_gets_no_hint),
        cmocka_unit_test(letter_case_does_not_matter),
        cmocka_unit_test(a_file_is_known_by_its_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
