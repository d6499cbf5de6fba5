/* Weights in other files. The tests work in a scratch folder that holds model/ and its neighbours.
 */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/integers.h"
#include "base/text/text.h"
#include "import/running.h"
#include "import/scratch.h"

static int make_files(void **state __attribute__((unused))) {
    if (enter_scratch(NULL) || mkdir("model", 0700) || mkdir("model/parts", 0700))
        return -1;
    write_file("model/parts/a..b", array_of("f32 4 10 20 30 40"));
    write_file("model-private", array_of("f32 4"));
    return symlink("parts/a..b", "model/near") || symlink("../model-private", "model/far") ||
           symlink("..", "model/up") || symlink("model", "alias");
}

static weft_status add_weight(const char *path, const char *entries, const char *expected) {
    weft_text script = {0};
    weft_text_add(&script, "input x f32 2; weight w f32 2 %s; y = Add x w; output y", entries);
    write_file("model/m.onnx", script_bytes(script.text));
    weft_model *model;
    WEFT_TRY(weft_model_load(path, &model));
    weft_status status = try_model(model, "f32 2 1 2", expected);
    weft_model_release(model);
    return status;
}

static weft_status load(const char *entries) {
    return add_weight("model/m.onnx", entries, "");
}

TEST(weights_are_read_from_the_models_folder) {
    assert_ok(add_weight("model/m.onnx", "location=parts/a..b", "f32 2 11 22"));
    assert_ok(add_weight("model/m.onnx", "location=near offset=8 length=8", "f32 2 31 42"));
    assert_ok(add_weight("alias/m.onnx", "location=./near offset=4", "f32 2 21 32"));
}

TEST(no_file_outside_it_is_read) {
    weft_text absolute = {0};
    weft_text_add(&absolute, "location=%s/model-private", scratch_folder());
    assert_refused(load(absolute.text), "the weight 'w'", "outside the model's folder");
    assert_refused(load("location=../model-private"), "outside the model's folder");
    assert_refused(load("location=parts/../../model-private"), "outside the model's folder");
    assert_refused(load("location=far"), "link to outside");
    assert_refused(load("location=up/model-private"), "link to outside");
}

/* As in Hugging Face's cache, with model/ as its folder of blobs. A model that is no link has none.
 */
TEST(links_into_one_folder_of_blobs_are_followed) {
    static const char *const links[][2] = {{"../../model/m.onnx", "cache/onnx/model.onnx"},
                                           {"../../model/blob", "cache/onnx/data"},
                                           {"../../model-private", "cache/onnx/private"},
                                           {"../../model/far", "cache/onnx/onward"},
                                           {"../../model/parts/a..b", "cache/onnx/deeper"}};
    assert_false(mkdir("cache", 0700) || mkdir("cache/onnx", 0700));
    write_file("model/blob", array_of("f32 2 50 60"));
    for (int index = 0; index < WEFT_LENGTH(links); index++)
        assert_false(symlink(links[index][0], links[index][1]));
    static const char path[] = "cache/onnx/model.onnx";
    assert_ok(add_weight(path, "location=data", "f32 2 51 62"));
    assert_refused(add_weight(path, "location=private", ""), "link to outside");
    assert_refused(add_weight(path, "location=onward", ""), "link to outside");
    assert_refused(add_weight(path, "location=deeper", ""), "link to outside");
    assert_refused(add_weight(path, "location=../../model/blob", ""), "outside the model's folder");
    assert_false(remove(path) || link("model/m.onnx", path));
    assert_refused(add_weight(path, "location=data", ""), "link to outside");
    for (int index = 0; index < WEFT_LENGTH(links); index++)
        assert_false(remove(links[index][1]));
    assert_false(remove("model/blob") || remove("cache/onnx") || remove("cache"));
}

TEST(a_missing_or_short_file_is_named) {
    assert_refused(load("location=absent"), "absent", "No such file");
    assert_refused(load("location=parts"), "not an ordinary file");
    assert_refused(load("location=near offset=12"), "has 16 bytes");
    assert_refused(load("location=near offset=18446744073709551615"), "has 16 bytes");
    assert_refused(load("location=near offset=-4"), "not a number of bytes");
    assert_refused(load("location=near length=12"), "needs 8");
    assert_refused(load("offset=0"), "not named");
}

TEST(a_model_from_memory_has_no_other_files) {
    assert_refused(try_script("weight w f32 2 location=model/near; output w", "", ""),
                   "by its path");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weights_are_read_from_the_models_folder),
        cmocka_unit_test(no_file_outside_it_is_read),
        cmocka_unit_test(links_into_one_folder_of_blobs_are_followed),
        cmocka_unit_test(a_missing_or_short_file_is_named),
        cmocka_unit_test(a_model_from_memory_has_no_other_files),
    };
    return cmocka_run_group_tests(tests, make_files, leave_scratch);
}
