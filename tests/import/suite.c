#include "import/suite.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/text/text.h"
#include "import/files.h"
#include "import/onnx/parsed_model.h"
#include "import/running.h"

static weft_array read_tensor(const char *path) {
    uint8_t *data;
    size_t bytes;
    assert_ok(weft_file_read(path, &data, &bytes));
    WeftOnnx__Tensor *stored = weft_onnx__tensor__unpack(NULL, bytes, data);
    free(data);
    if (!stored)
        FAIL("%s is not a tensor", path);
    weft_heap heap = {0};
    weft_onnx_constant constant;
    weft_array array;
    assert_ok(weft_onnx_decode(&(weft_onnx_reader){.heap = &heap}, stored, &constant));
    assert_ok(weft_array_create(constant.type, constant.shape, &array));
    if (weft_array_bytes(&array) > 0)
        memcpy(array.data, constant.data, weft_array_bytes(&array));
    weft_heap_free(&heap);
    weft_onnx__tensor__free_unpacked(stored, NULL);
    return array;
}

static arrays read_tensors(const char *folder, const char *role, int count) {
    arrays list = {0};
    assert_true(count <= MOST_PORTS);
    for (; list.count < count; list.count++) {
        weft_text path = {0};
        weft_text_add(&path, "%s/test_data_set_0/%s_%d.pb", folder, role, list.count);
        list.at[list.count] = read_tensor(path.text);
    }
    return list;
}

static weft_status run_loaded(weft_context *context, const char *folder, weft_model *model) {
    WEFT_TRY(weft_model_check(model));
    arrays inputs = read_tensors(folder, "input", weft_model_input_count(model));
    arrays expected = read_tensors(folder, "output", weft_model_output_count(model)), got = {0};
    weft_status status = run_model(context, model, &inputs, &got);
    if (!status && !arrays_agree(&got, &expected))
        status = WEFT_DEVICE_ERROR;
    arrays_free(&inputs);
    arrays_free(&expected);
    arrays_free(&got);
    return status;
}

static weft_status run_folder(weft_context *context, const char *folder) {
    weft_text path = {0};
    weft_text_add(&path, "%s/model.onnx", folder);
    weft_model *model;
    WEFT_TRY(weft_model_load(path.text, &model));
    weft_status status = run_loaded(context, folder, model);
    weft_model_release(model);
    return status;
}

/* These expect corners to be aligned to a fractional size, which no runtime does. Later releases of
 * ONNX have mended them. */
static bool is_mistaken(const char *folder) {
    return strstr(folder, "resize_downsample_scales_") && strstr(folder, "_align_corners");
}

void run_suite(weft_context *context, const char *pattern, int fewest) {
    weft_text folders = {0};
    weft_text_add(&folders, "%s/%s", WEFT_ONNX_TEST_DATA, pattern);
    glob_t found;
    if (glob(folders.text, 0, NULL, &found) != 0)
        FAIL("there is no %s; install libonnx-testdata", folders.text);
    int passed = 0, refused = 0, total = 0;
    for (size_t index = 0; index < found.gl_pathc; index++) {
        if (is_mistaken(found.gl_pathv[index]))
            continue;
        weft_status status = run_folder(context, found.gl_pathv[index]);
        total++;
        passed += status == WEFT_OK;
        refused += status == WEFT_UNSUPPORTED;
        if (status != WEFT_OK && status != WEFT_UNSUPPORTED)
            print_error("%s: %s\n", found.gl_pathv[index], weft_last_error());
    }
    globfree(&found);
    print_message("%s: of %d, %d passed and %d were refused\n", pattern, total, passed, refused);
    assert_int_equal(passed + refused, total);
    assert_in_range(passed, fewest, total);
}
