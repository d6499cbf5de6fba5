/* Parsing, binding and filling the text of a case, and drawing random cases. */
#include <math.h>

#include "harness/cases/random_case.h"
#include "support/cases.h"

TEST(tags_come_in_any_order_and_letter_case) {
    weft_case test_case;
    assert_ok(bind_case("add 2X3x4:Zero=-5:NC4HW4:scale=0.5:I8:view scalar:i8:scale=2:value=7 "
                        "to=U8:nhwc:scale=0.25",
                        &test_case));
    const weft_operand *a = &test_case.inputs[0], *b = &test_case.inputs[1];
    assert_shape(a->description.shape, "2x3x4");
    assert_int_equal(a->description.layout, WEFT_NCHW4C);
    assert_int_equal(a->description.type, WEFT_I8);
    assert_true(
        weft_quantization_equal(a->description.quantization, (weft_quantization){0.5f, -5}));
    assert_true(a->is_view && !b->is_view && b->is_filled && b->value == 7);
    assert_shape(b->description.shape, "scalar");
    assert_int_equal(test_case.call.output.layout, WEFT_NHWC);
    assert_int_equal(test_case.call.output.type, WEFT_U8);
    weft_case_free(&test_case);
}

TEST(parameters_are_numbers_or_words) {
    weft_case test_case;
    assert_ok(weft_case_parse_line("relu 4 a=1,-2.5 b=0x3 c=True d=CRD then=clip:min=-inf:max=6",
                                   &test_case));
    const weft_argument *given = test_case.arguments;
    assert_true(given[0].numbers.count == 2 && given[0].numbers.values[1] == -2.5);
    assert_true(given[1].numbers.count == 2 && given[1].numbers.values[0] == 0);
    assert_true(given[2].numbers.count == 1 && given[2].numbers.values[0] == 1);
    assert_string_equal(given[3].word, "crd");
    assert_null(given[4].name);
    assert_string_equal(test_case.then, "clip");
    assert_true(test_case.then_arguments[0].numbers.values[0] == -INFINITY);
    assert_string_equal(test_case.then_arguments[1].name, "max");
    weft_case_free(&test_case);
}

TEST(words_survive_being_joined_and_split) {
    weft_words words = {5, {"relu", "my photo #1.png:nhwc", "it's \"$x\".npy", "", "to=f16"}},
               again;
    weft_text line = {0};
    weft_words_join(&words, &line);
    assert_string_equal(line.text, "relu 'my photo #1.png:nhwc' 'it'\"'\"'s \"$x\".npy' '' to=f16");
    weft_text_add(&line, "\t # a comment's end\r\n");
    assert_ok(weft_words_split(line.text, &again));
    assert_int_equal(again.count, words.count);
    for (int index = 0; index < words.count; index++)
        assert_string_equal(again.words[index], words.words[index]);
}

TEST(bad_text_is_refused_with_its_cause) {
    assert_refused(try_line("rule 2x3"), "rule");
    assert_refused(try_line("relu 2x"), "relu", "2x3x4");
    assert_refused(try_line("relu 1x1x1x1x1x1x1x1x1"), "9 axes", "8");
    assert_refused(try_line("relu 99999999999999999999"), "limit");
    assert_refused(try_line("relu missing.npy"), "missing.npy", "no file");
    assert_refused(try_line("relu 2x3:nwhc"), "nwhc", "nhwc");
    assert_refused(try_line("relu 2x3:nhwc:nchw"), "both layouts");
    assert_refused(try_line("relu 2x3:scale=0.5"), "f32");
    assert_refused(try_line("relu 2x3:u8:scale=0"), "positive");
    assert_refused(try_line("relu 2x3:u8:value=256"), "u8", "256");
    assert_refused(try_line("pad 2:i64 pads=1,1 value=9007199254740993"), "more digits");
    assert_refused(try_line("relu 2x3 to=view"), "view");
    assert_refused(try_line("relu '2x3"), "quote");
    assert_refused(try_line("relu 2x3 then=relu then=relu"), "twice");
    assert_refused(try_line("pixel_shuffle 1x4x2x2 factor= 2"), "factor=", "no value");
    assert_refused(try_line("add 3 2x3 to=input"), "3", "2x3");
}

static void bind_loaded(const char *line, weft_type type, const char *numbers,
                        weft_case *test_case) {
    assert_ok(weft_case_parse_line(line, test_case));
    weft_operand *operand = &test_case->inputs[0];
    assert_ok(weft_array_create(type, operand->description.shape, &operand->array));
    spell_array(&operand->array, numbers);
    assert_ok(weft_case_bind(test_case));
}

TEST(a_type_converts_a_file_and_a_scale_only_labels_it) {
    weft_case test_case;
    bind_loaded("identity 4:u8", WEFT_F32, "-1 2.9 300 nan", &test_case);
    assert_memory_equal(test_case.inputs[0].array.data, ((uint8_t[]){0, 2, 255, 0}), 4);
    weft_case_free(&test_case);
    bind_loaded("identity 3:i8:scale=0.5:zero=1", WEFT_F32, "0.25 0.75 -100", &test_case);
    assert_memory_equal(test_case.inputs[0].array.data, ((int8_t[]){1, 3, -128}), 3);
    weft_case_free(&test_case);
    bind_loaded("identity 2:scale=0.5:zero=1", WEFT_U8, "7 200", &test_case);
    assert_memory_equal(test_case.inputs[0].array.data, ((uint8_t[]){7, 200}), 2);
    weft_case_free(&test_case);
}

static void assert_same_inputs(const weft_case *a, const weft_case *b) {
    assert_string_equal(a->text.text, b->text.text);
    for (int input = 0; input < a->input_count; input++)
        if (!a->inputs[input].is_absent)
            assert_memory_equal(a->inputs[input].array.data, b->inputs[input].array.data,
                                weft_array_bytes(&a->inputs[input].array));
}

TEST(a_random_case_is_repeated_by_its_text_and_seed) {
    weft_random random = {.seed = 1};
    for (int turn = 0; turn < 10 * weft_op_count(); turn++) {
        weft_case drawn, repeated;
        assert_ok(weft_case_draw(weft_op_at(turn % weft_op_count()), &random, &drawn));
        assert_ok(bind_case(drawn.text.text, &repeated));
        repeated.seed = drawn.seed;
        assert_ok(weft_case_fill(&drawn));
        assert_ok(weft_case_fill(&repeated));
        assert_same_inputs(&drawn, &repeated);
        weft_case_free(&drawn);
        weft_case_free(&repeated);
    }
}

static void assert_alike(const weft_call *a, const weft_call *b) {
    assert_ptr_equal(a->op, b->op);
    assert_ptr_equal(a->then, b->then);
    assert_int_equal(a->inputs[0].type, b->inputs[0].type);
    assert_int_equal(a->inputs[0].layout == WEFT_IMAGE, b->inputs[0].layout == WEFT_IMAGE);
}

TEST(alike_cases_keep_the_op_and_types_and_change_the_rest) {
    weft_random random = {.seed = 2};
    int repeats = 0;
    for (int turn = 0; turn < 10 * weft_op_count(); turn++) {
        weft_case first, second;
        assert_ok(weft_case_draw(weft_op_at(turn % weft_op_count()), &random, &first));
        weft_likeness like = weft_case_likeness(&first);
        assert_ok(weft_case_draw_like(&like, &random, &second));
        assert_alike(&first.call, &second.call);
        repeats += strcmp(first.text.text, second.text.text) == 0;
        weft_case_free(&first);
        weft_case_free(&second);
    }
    assert_in_range(repeats, 0, 3);
}

static int count_where_not_positive(const weft_array *array) {
    int found = 0;
    for (int64_t index = 0; index < weft_shape_count(&array->shape); index++)
        found += !(weft_element_load(array->type, array->data, index) > 0);
    return found;
}

TEST(random_data_suits_the_op) {
    weft_case test_case;
    fill_case("batch_norm 1x70000 70000 70000", &test_case);
    assert_in_range(count_where_not_positive(&test_case.inputs[1].array), 30000, 40000);
    assert_int_equal(count_where_not_positive(&test_case.inputs[2].array), 0);
    assert_memory_not_equal(test_case.inputs[0].array.data, test_case.inputs[1].array.data, 64);
    weft_case_free(&test_case);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tags_come_in_any_order_and_letter_case),
        cmocka_unit_test(parameters_are_numbers_or_words),
        cmocka_unit_test(words_survive_being_joined_and_split),
        cmocka_unit_test(bad_text_is_refused_with_its_cause),
        cmocka_unit_test(a_type_converts_a_file_and_a_scale_only_labels_it),
        cmocka_unit_test(a_random_case_is_repeated_by_its_text_and_seed),
        cmocka_unit_test(alike_cases_keep_the_op_and_types_and_change_the_rest),
        cmocka_unit_test(random_data_suits_the_op),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
