/* The models of $WEFT_TEST_DATA/models/tflite.txt on the CPU reference, against LiteRT's results.
 */
#include <math.h>
#include <stdlib.h>

#include "base/type.h"
#include "cli/files/formats.h"
#include "import/running.h"

static weft_text path_of(const char *folder, const char *name, const char *ending) {
    weft_text path = {0};
    weft_text_add(&path, "%s/models/%s%s%s", getenv("WEFT_TEST_DATA"), folder, name, ending);
    return path;
}

static weft_array read_data(const char *name, const char *ending) {
    weft_array array;
    assert_ok(weft_array_read(path_of("data/", name, ending).text, &array, &(bool){false},
                              &(weft_text){0}));
    return array;
}

/* Of the last output. */
static void assert_within(const char *name, double allowed) {
    weft_model *model;
    assert_ok(weft_model_load(path_of("", name, ".tflite").text, &model));
    arrays inputs = {1, {read_data(name, "-in.npy")}}, outputs = {0};
    assert_ok(run_model(NULL, model, &inputs, &outputs));
    weft_array expected = read_data(name, outputs.count > 1 ? "-out1.npy" : "-out0.npy");
    const weft_array *got = &outputs.at[outputs.count - 1];
    assert_shape(got->shape, weft_shape_text(&expected.shape).text);
    for (int64_t at = 0; at < weft_shape_count(&got->shape); at++) {
        double value = weft_element_load(got->type, got->data, at);
        double wanted = weft_element_load(expected.type, expected.data, at);
        if (!(fabs(value - wanted) <= allowed))
            FAIL("%s: element %d is %g, not %g", name, (int)at, value, wanted);
    }
    weft_array_free(&expected);
    arrays_free(&inputs);
    arrays_free(&outputs);
    weft_model_release(model);
}

TEST(float_models_give_the_same_probabilities) {
    assert_within("selfie_segmentation", 1e-4);
    assert_within("ultraface_rfb_320", 1e-4);
}

/* A pool and a softmax may each round a step off. */
TEST(quantized_classifiers_are_within_a_step) {
    assert_within("mobilenet_v1_025_128_u8", 1);
    assert_within("vww_96_i8", 1);
}

TEST(the_atrous_block_is_exact) {
    assert_within("atrous_block_i8", 0);
}

/* The probabilities are those of LiteRT's reference kernels, for these stripes. */
TEST(the_integer_lstm_is_exact) {
    weft_model *model;
    assert_ok(weft_model_load(path_of("", "lstm_mnist_i8", ".tflite").text, &model));
    arrays inputs = arrays_of("u8 1x28x28"), outputs = {0};
    for (int at = 0; at < 28 * 28; at++)
        ((uint8_t *)inputs.at[0].data)[at] = (uint8_t)(3 * at);
    assert_ok(run_model(NULL, model, &inputs, &outputs));
    const uint8_t expected[] = {0, 0, 2, 10, 0, 19, 2, 0, 222, 0};
    assert_shape(outputs.at[0].shape, "1x10");
    assert_memory_equal(outputs.at[0].data, expected, sizeof expected);
    arrays_free(&inputs);
    arrays_free(&outputs);
    weft_model_release(model);
}

int main(void) {
    const char *folder = getenv("WEFT_TEST_DATA");
    if (!folder || !*folder) {
        print_message("skipped: WEFT_TEST_DATA is not set\n");
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(float_models_give_the_same_probabilities),
        cmocka_unit_test(quantized_classifiers_are_within_a_step),
        cmocka_unit_test(the_atrous_block_is_exact),
        cmocka_unit_test(the_integer_lstm_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
