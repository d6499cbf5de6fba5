#include "import/suite.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "base/text/text.h"
#include "import/onnx/parsed_model.h"
#include "import/running.h"

struct onnx_suite {
    const char *name;    /* its list is passing/NAME.inc */
    const char *pattern; /* matches its tests' folders, below WEFT_ONNX_TEST_DATA */
    const char *const *listed;
    int listed_count;
};

static const char *const passing_node[] = {
#include "import/passing/node.inc"
};
static const char *const passing_pytorch[] = {
#include "import/passing/pytorch.inc"
};

const onnx_suite node_suite = {"node", "node/*", passing_node, WEFT_LENGTH(passing_node)};
const onnx_suite pytorch_suite = {"pytorch", "pytorch-*/*", passing_pytorch,
                                  WEFT_LENGTH(passing_pytorch)};

/* With limits of 0, every tensor that can stay in its file does. */
static weft_array read_tensor(const char *path) {
    weft_heap heap = {0};
    weft_source_files sources = {0};
    weft_model_file file = {path, .heap = &heap, .sources = &sources};
    ProtobufCMessage *stored;
    assert_ok(weft_model_file_start(&file));
    assert_ok(weft_onnx_unpack(&file, &weft_onnx__tensor__descriptor, NULL, &stored));
    weft_onnx_constant constant;
    weft_array array;
    assert_ok(weft_onnx_decode(&(weft_onnx_reader){.file = &file, .heap = &heap},
                               (const WeftOnnx__Tensor *)stored, &constant));
    weft_model_file_finish(&file);
    assert_ok(weft_array_create(constant.type, constant.shape, &array));
    assert_ok(weft_stored_bytes_read(&constant.elements, 0, weft_array_bytes(&array), array.data));
    protobuf_c_message_free_unpacked(stored, NULL);
    weft_source_files_close(&sources);
    weft_heap_free(&heap);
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

/* These tests expect Resize to align corners to a fractional size, and MaxUnpool to ignore
 * its output_shape when it reads indices, which no runtime does. Later releases of ONNX have mended
 * them. Bernoulli's expect the numbers of NumPy's generator, which the standard does not ask for.
 * The inverse DFT's expects exact zeros, where its later version expects a float's rounding. */
static bool is_mistaken(const char *folder) {
    return (strstr(folder, "resize_downsample_scales_") && strstr(folder, "_align_corners")) ||
           strstr(folder, "maxunpool_export_with_output_shape") || strstr(folder, "bernoulli") ||
           strstr(folder, "dft_inverse");
}

/* The index of a test in the suite's list, or -1. */
static int find_listed(const onnx_suite *suite, const char *name) {
    for (int index = 0; index < suite->listed_count; index++)
        if (strcmp(suite->listed[index], name) == 0)
            return index;
    return -1;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Writes the names that are not NULL, in order, as the suite's list in that folder. */
static void write_list(const char *folder, const onnx_suite *suite, const char **names, int count) {
    int kept = 0;
    for (int index = 0; index < count; index++)
        if (names[index])
            names[kept++] = names[index];
    qsort((void *)names, kept, sizeof *names, compare_names);
    weft_text path = {0};
    weft_text_add(&path, "%s/%s.inc", folder, suite->name);
    FILE *file = fopen(path.text, "w");
    if (!file)
        FAIL("%s can't be written", path.text);
    fprintf(file, "/* ONNX's tests that must pass. ../suite.h says how to rewrite this list. */\n");
    for (int index = 0; index < kept; index++)
        fprintf(file, "\"%s\",\n", names[index]);
    assert_int_equal(fclose(file), 0);
}

typedef struct {
    int passed, refused, failed;
    int listed;    /* installed tests that are in the list */
    int regressed; /* listed tests that were refused */
    /* The list as it should be: the listed names, with NULL for each that was refused, and then
     * the unlisted ones that passed. */
    const char **names;
    int name_count;
} tally;

static void count_test(const onnx_suite *suite, const char *name, weft_status status, tally *sum) {
    int index = find_listed(suite, name);
    sum->listed += index >= 0;
    if (status == WEFT_OK) {
        sum->passed++;
        if (index < 0) {
            print_message("%s passes, and is not in passing/%s.inc\n", name, suite->name);
            sum->names[sum->name_count++] = name;
        }
    } else if (status == WEFT_UNSUPPORTED) {
        sum->refused++;
        if (index >= 0) {
            print_error("%s is listed as passing, and was refused: %s\n", name, weft_last_error());
            sum->names[index] = NULL;
            sum->regressed++;
        }
    } else {
        print_error("%s failed: %s\n", name, weft_last_error());
        sum->failed++;
    }
}

void run_suite(weft_context *context, const onnx_suite *suite) {
    weft_text folders = {0};
    weft_text_add(&folders, "%s/%s", WEFT_ONNX_TEST_DATA, suite->pattern);
    glob_t found;
    if (glob(folders.text, 0, NULL, &found) != 0)
        FAIL("there is no %s; install libonnx-testdata", folders.text);
    tally sum = {.name_count = suite->listed_count};
    sum.names = (const char **)calloc(suite->listed_count + found.gl_pathc, sizeof *sum.names);
    if (!sum.names)
        FAIL("there is no memory for the tests' names");
    memcpy((void *)sum.names, (const void *)suite->listed, suite->listed_count * sizeof *sum.names);
    for (size_t index = 0; index < found.gl_pathc; index++) {
        const char *folder = found.gl_pathv[index];
        if (!is_mistaken(folder))
            count_test(suite, folder + strlen(WEFT_ONNX_TEST_DATA "/"), run_folder(context, folder),
                       &sum);
    }
    print_message("%s: %d passed, %d were refused and %d failed\n", suite->pattern, sum.passed,
                  sum.refused, sum.failed);
    const char *rewritten = getenv("WEFT_REWRITE_LISTS");
    if (rewritten)
        write_list(rewritten, suite, sum.names, sum.name_count);
    else if (sum.regressed || sum.name_count > suite->listed_count)
        print_message("To rewrite the list: WEFT_REWRITE_LISTS=$PWD/tests/import/passing "
                      "./dev test -R import/translations\n");
    free((void *)sum.names);
    globfree(&found);
    assert_int_equal(sum.failed, 0);
    if (!rewritten && sum.regressed)
        FAIL("%d tests of passing/%s.inc no longer pass", sum.regressed, suite->name);
    /* Another version of ONNX's data has other tests, but CI's must have all that are listed. */
    int wanted = getenv("WEFT_WHOLE_LISTS") ? suite->listed_count : 1;
    if (!rewritten && sum.listed < wanted)
        FAIL("only %d of the %d tests of passing/%s.inc are among %s", sum.listed,
             suite->listed_count, suite->name, folders.text);
}
