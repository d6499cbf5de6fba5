/* Sorting, suppression and scatters in models of both formats, on the CPU reference. */
#include <stdio.h>
#include <string.h>

#include "import/tflite_file.h"

TEST(top_k_has_its_k_as_an_attribute_before_opset_10) {
    assert_ok(try_script("opset 9; input x f32 4; v,i = TopK x k=2; output v i", "f32 4 1 5 5 5",
                         "f32 2 5 5; i64 2 1 2"));
}

TEST(top_k_tells_int64s_apart_by_every_bit) {
    assert_ok(try_script("input x i64 4; weight k i64 1 3; v,i = TopK x k; output i",
                         "i64 4 -1 4294967296 4294967297 4294967295", "i64 3 2 1 3"));
}

TEST(a_search_may_find_nothing) {
    assert_ok(try_script("input x f32 2 9; y = NonZero x; t = Transpose y; z = GatherND x t;"
                         "output y z",
                         "f32 2x9 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0", "i64 2x0; f32 0"));
    assert_ok(try_script("input b f32 1 2 4; input s f32 1 3 2; y = NonMaxSuppression b s;"
                         "output y",
                         "f32 1x2x4; f32 1x3x2", "i64 0x3"));
}

TEST(bools_are_added_by_or_and_multiplied_by_and) {
    assert_ok(try_script("input x bool 3; input u bool 3; weight i i64 3 0 0 2;"
                         "y = ScatterElements x i u reduction=add;"
                         "z = ScatterElements x i u reduction=mul; output y z",
                         "bool 3 1 0 1; bool 3 1 1 0", "bool 3 1 0 1; bool 3 1 0 0"));
}

TEST(unique_keeps_the_order_of_first_appearance_unless_it_sorts) {
    assert_ok(try_script("input x i32 3 2; y,f,i,n = Unique x sorted=0; output y f i n",
                         "i32 3x2 7 2 7 5 2 7",
                         "i32 3 7 2 5; i64 3 0 1 3; i64 6 0 1 0 2 1 0; i64 3 3 2 1"));
    assert_ok(try_script("input x i32 2 3; y,f,i,n = Unique x axis=1; output y f i n",
                         "i32 2x3 4 4 4 9 1 9",
                         "i32 2x2 4 4 1 9; i64 2 1 0; i64 3 1 0 1; i64 2 1 2"));
    assert_ok(try_script("input x f32 n; y,f,i,n = Unique x; output y i", "f32 0", "f32 0; i64 0"));
}

enum { MOST_OPTION_BYTES = 512, FLEX_FLOAT = 3 << 2 | 2, FLEX_MAP = 9 << 2 | 2 };

static void append_word(weft_array *bytes, const void *word) {
    memcpy((char *)bytes->data + bytes->shape.size[0], word, 4);
    bytes->shape.size[0] += 4;
}

static void append_offset(weft_array *bytes, int64_t place) {
    append_word(bytes, &(int32_t){(int32_t)(bytes->shape.size[0] - place)});
}

/* A FlexBuffer's map of floats, in `room`. */
static weft_array flexbuffer_of(const weft_argument *options, uint8_t *room) {
    weft_array bytes = {.type = WEFT_U8, .shape = WEFT_SHAPE(0), .data = room};
    int64_t *length = bytes.shape.size, names[WEFT_MAX_LIST];
    int32_t count = 0;
    for (; options[count].name; count++) {
        names[count] = *length;
        *length += 1 + sprintf((char *)room + *length, "%s", options[count].name);
    }
    append_word(&bytes, &count);
    int64_t keys = *length;
    for (int entry = 0; entry < count; entry++)
        append_offset(&bytes, names[entry]);
    append_offset(&bytes, keys);
    append_word(&bytes, &(int32_t){4});
    append_word(&bytes, &count);
    int64_t values = *length;
    for (int entry = 0; entry < count; entry++)
        append_word(&bytes, &(float){(float)options[entry].numbers.values[0]});
    for (int entry = 0; entry < count; entry++)
        room[(*length)++] = FLEX_FLOAT;
    append_offset(&bytes, values);
    room[(*length)++] = FLEX_MAP;
    room[(*length)++] = 4;
    return bytes;
}

static weft_array detector_options(bool is_regular, uint8_t *room) {
    return flexbuffer_of(
        WEFT_ARGUMENTS(WEFT_NUMBERS("h_scale", 5), WEFT_NUMBERS("max_classes_per_detection", 1),
                       WEFT_NUMBERS("max_detections", 4), WEFT_NUMBERS("nms_iou_threshold", 0.5),
                       WEFT_NUMBERS("nms_score_threshold", 0.25), WEFT_NUMBERS("num_classes", 2),
                       WEFT_NUMBERS("use_regular_nms", is_regular), WEFT_NUMBERS("w_scale", 4),
                       WEFT_NUMBERS("x_scale", 8), WEFT_NUMBERS("y_scale", 10)),
        room);
}

/* The first two boxes are the same. The third moves by 1 and 2, and doubles its width. */
static weft_status try_detector(const weft_array *options, const char *expected) {
    weft_model *model;
    WEFT_TRY(tflite_parse(TENSORS({"e", "f32 1x3x4"}, {"s", "f32 1x3x3"},
                                  {"a", "f32 3x4 1 1 2 2  1 1 2 2  8 8 2 2", STORED},
                                  NODE("boxes", "f32 1", "TFLite_Detection_PostProcess", "e s a",
                                       .custom_options = options),
                                  ALSO("classes", "f32 1"), ALSO("scores", "f32 1"),
                                  ALSO("count", "f32 1"), OUTPUTS("boxes classes scores count")),
                          &model));
    weft_status status = expected ? try_model(model,
                                              "f32 1x3x4 0 0 0 0  0 0 0 0  5 8 0 2.7725887;"
                                              "f32 1x3x3 1 0.5 0  1 0.1 0.75  1 0.25 0.2",
                                              expected)
                                  : weft_model_check(model);
    weft_model_release(model);
    return status;
}

TEST(a_detector_suppresses_across_classes_unless_it_is_regular) {
    uint8_t room[MOST_OPTION_BYTES];
    weft_array options = detector_options(false, room);
    assert_ok(try_detector(&options, "f32 1x4x4 0 0 2 2  8 8 10 12  0 0 0 0  0 0 0 0;"
                                     "f32 1x4 1 0 0 0; f32 1x4 0.75 0.25 0 0; f32 1 2"));
    options = detector_options(true, room);
    assert_ok(try_detector(&options, "f32 1x4x4 0 0 2 2  0 0 2 2  8 8 10 12  0 0 0 0;"
                                     "f32 1x4 1 0 0 0; f32 1x4 0.75 0.5 0.25 0; f32 1 3"));
}

TEST(damaged_options_are_refused) {
    uint8_t room[MOST_OPTION_BYTES];
    weft_array options = flexbuffer_of(WEFT_ARGUMENTS(WEFT_NUMBERS("max_detections", 1e10)), room);
    assert_refused(try_detector(&options, NULL), "max_detections is 1e+10");
    options = flexbuffer_of(WEFT_ARGUMENTS(WEFT_NUMBERS("max_detections", 1)), room);
    assert_refused(try_detector(&options, NULL), "max_classes_per_detection is missing");
    /* Without its first bytes, some offset points before the start. */
    for (options = detector_options(false, room); options.shape.size[0] > 0;) {
        options.data = (char *)options.data + 1;
        options.shape.size[0]--;
        assert_refused(try_detector(&options, NULL), "not a FlexBuffer's map");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(top_k_has_its_k_as_an_attribute_before_opset_10),
        cmocka_unit_test(top_k_tells_int64s_apart_by_every_bit),
        cmocka_unit_test(a_search_may_find_nothing),
        cmocka_unit_test(bools_are_added_by_or_and_multiplied_by_and),
        cmocka_unit_test(unique_keeps_the_order_of_first_appearance_unless_it_sorts),
        cmocka_unit_test(a_detector_suppresses_across_classes_unless_it_is_regular),
        cmocka_unit_test(damaged_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
