/* A movement and its inverse give back every bit, through any layouts. No reference is involved. */
#include <string.h>

#include "harness/cases/random_case.h"
#include "harness/device/device_case.h"
#include "support/device.h"

enum { ROUNDS = 4 };

/* Turns the arguments of a call into those of its inverse. */
typedef void inversion(weft_argument *arguments);

static void crop_the_paddings(weft_argument *arguments) {
    weft_argument *kept = arguments;
    for (; arguments->name; arguments++) {
        if (strcmp(arguments->name, "paddings") == 0)
            arguments->name = "crops";
        if (strcmp(arguments->name, "pad_value") != 0)
            *kept++ = *arguments;
    }
    kept->name = NULL;
}

static void invert_the_order(weft_argument *arguments) {
    weft_list order = arguments->numbers;
    for (int place = 0; place < order.count; place++)
        arguments->numbers.values[((int)order.values[place] + order.count) % order.count] = place;
}

static weft_tensor *run_into_any_layout(weft_random *random, const char *op, weft_tensor *x,
                                        const weft_argument *arguments) {
    int64_t layout = weft_random_between(random, WEFT_FIRST_LAYOUT, WEFT_LAST_LAYOUT);
    weft_tensor *y;
    assert_ok(weft_run(op, &x, 1, arguments, WEFT_RESULT(.layout = (weft_layout)layout), &y));
    return y;
}

static void assert_round_trip(weft_random *random, weft_case *test_case, const char *inverse,
                              inversion *invert) {
    weft_device_case stage;
    assert_ok(weft_device_case_create(shared_context, test_case, NULL, &stage));
    weft_tensor *there =
        run_into_any_layout(random, test_case->op->name, stage.inputs[0], test_case->arguments);
    if (invert)
        invert(test_case->arguments);
    weft_tensor *back = run_into_any_layout(random, inverse, there, test_case->arguments);
    weft_array got = read_array(back), *given = &test_case->inputs[0].array;
    if (!weft_shape_equal(&got.shape, &given->shape) ||
        memcmp(got.data, given->data, weft_array_bytes(given)) != 0)
        FAIL("%s does not undo %s", inverse, test_case->text.text);
    weft_array_free(&got);
    RELEASE(there, back);
    weft_device_case_release(&stage);
}

static void assert_undoes(uint64_t seed, const char *name, const char *inverse, inversion *invert) {
    const weft_op *op;
    assert_ok(weft_op_find(name, &op));
    weft_random random = {.seed = seed};
    for (int round = 0; round < ROUNDS; round++) {
        weft_case test_case;
        assert_ok(weft_case_draw(op, &random, &test_case));
        assert_ok(weft_case_fill(&test_case));
        assert_round_trip(&random, &test_case, inverse, invert);
        weft_case_free(&test_case);
    }
}

TEST(pixel_unshuffle_undoes_pixel_shuffle) {
    assert_undoes(1, "pixel_shuffle", "pixel_unshuffle", NULL);
}

TEST(depth_to_space_undoes_space_to_depth) {
    assert_undoes(2, "space_to_depth", "depth_to_space", NULL);
}

TEST(batch_to_space_undoes_space_to_batch) {
    assert_undoes(3, "space_to_batch_nd", "batch_to_space_nd", crop_the_paddings);
}

TEST(permute_undoes_permute) {
    assert_undoes(4, "permute", "permute", invert_the_order);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pixel_unshuffle_undoes_pixel_shuffle),
        cmocka_unit_test(depth_to_space_undoes_space_to_depth),
        cmocka_unit_test(batch_to_space_undoes_space_to_batch),
        cmocka_unit_test(permute_undoes_permute),
    };
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
