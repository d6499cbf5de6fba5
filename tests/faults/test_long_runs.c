/* What a context holds must not grow with the work that it has done. */
#include <weft/model.h>

#include "base/random.h"
#include "faults/shim.h"
#include "import/script.h"
#include "runtime/context.h"
#include "support/device.h"

/* Plans and watched events come and go in waves, so each stretch gives its highest tide. */
typedef struct {
    int held;
    size_t device_bytes;
} tide;

typedef void chore(weft_random *random);

static tide highest_in(chore *work, weft_random *random, int count) {
    tide highest = {0};
    for (int index = 0; index < count; index++) {
        work(random);
        if (index % 64 == 0)
            assert_ok(weft_context_finish(shared_context));
        highest.held = count_held() > highest.held ? count_held() : highest.held;
    }
    highest.device_bytes = statistics_of(shared_context).peak_bytes;
    return highest;
}

static void assert_flat(chore *work, int count) {
    weft_random random = {1};
    weft_context_trim(shared_context);
    tide early = highest_in(work, &random, count / 4);
    tide late = highest_in(work, &random, count - count / 4);
    print_message("held: %d, then %d; device bytes: %zu, then %zu\n", early.held, late.held,
                  early.device_bytes, late.device_bytes);
    assert_true(late.held <= early.held + early.held / 20);
    assert_true(late.device_bytes <= early.device_bytes + early.device_bytes / 4);
}

static weft_tensor *any_picture(weft_random *random, weft_layout layout) {
    weft_shape shape =
        WEFT_SHAPE(1, 4, weft_random_between(random, 2, 15), weft_random_between(random, 2, 15));
    shape.size[0] = layout == WEFT_NCHW ? 1 : weft_random_between(random, 1, 6);
    weft_tensor *x;
    assert_ok(weft_tensor_create(shared_context, WEFT_F32, shape, layout, &x));
    return x;
}

static void run_four_ops(weft_random *random) {
    weft_layout layout = (weft_layout)weft_random_between(random, WEFT_NHWC, WEFT_NCHW16C);
    weft_tensor *x = any_picture(random, layout);
    weft_tensor *y, *turned, *doubled;
    assert_ok(weft_neg(x, WEFT_RESULT(.layout = WEFT_NCHW), &y));
    assert_ok(weft_permute(y, WEFT_LIST(0, 1, 3, 2), NULL, &turned));
    assert_ok(weft_add(turned, turned, NULL, &doubled));
    assert_ok(weft_add(x, y, WEFT_RESULT(.into = x), NULL));
    RELEASE(x, y, turned, doubled);
}

TEST(ops_of_changing_shapes) {
    assert_flat(run_four_ops, 100000 / 4);
}

static weft_graph *graph;

static void run_model(weft_random *random) {
    weft_tensor *x = any_picture(random, WEFT_NCHW), *y = NULL;
    assert_ok(weft_graph_run(graph, &x, 1, &y, 1));
    RELEASE(x, y);
}

TEST(runs_of_a_model_on_changing_shapes) {
    weft_model *model;
    assert_ok(script_parse("input x f32 1 4 h w; n = Neg x; t = Transpose n perm=[0,1,3,2];"
                           "y = Add t t; output y",
                           &model));
    assert_ok(weft_model_graph(model, shared_context, NULL, &graph));
    assert_flat(run_model, 10000);
    weft_graph_release(graph);
    weft_model_release(model);
}

TEST(a_context_with_too_many_kernels_lets_them_go) {
    weft_context *context = open_context(test_options());
    context->most_kernels = 1;
    weft_tensor *x = ramp(context, WEFT_SHAPE(3), WEFT_NCHW), *symbol, *negated, *y = NULL;
    assert_ok(weft_graph_create(context, NULL, &graph));
    assert_ok(weft_graph_input(graph, WEFT_F32, WEFT_SHAPE(3), &symbol));
    assert_ok(weft_neg(symbol, NULL, &negated));
    assert_ok(weft_graph_output(graph, negated));
    for (int round = 0; round < 3; round++) {
        assert_ok(weft_graph_run(graph, &x, 1, &y, 1));
        assert_ok(weft_add(y, y, WEFT_RESULT(.into = y), NULL));
        assert_ok(weft_neg(y, WEFT_RESULT(.into = x), NULL));
        assert_int_equal(context->kernels.count, 1);
    }
    assert_holds(x, "0 8 16");
    RELEASE(x, y, symbol, negated);
    weft_graph_release(graph);
    weft_context_release(context);
}

static int open_general_context(void **state __attribute__((unused))) {
    weft_options options = test_options();
    options.variant = "general"; /* which needs one program for all shapes */
    shared_context = open_context(options);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_of_a_model_on_changing_shapes),
        cmocka_unit_test(ops_of_changing_shapes),
        cmocka_unit_test(a_context_with_too_many_kernels_lets_them_go),
    };
    return cmocka_run_group_tests(tests, open_general_context, close_shared_context);
}
